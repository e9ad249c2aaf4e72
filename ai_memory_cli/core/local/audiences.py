"""A name can be a secret, so a record that names a page is for those who may list the page's folder.

Each such record is up to three files: one for everyone, one for the group that shares the vault, and one
that is a user's own. A reader takes all that are open to it.
"""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from ..disk.access import EVERYONE, Audience, user
from ..disk.files import LOCAL, folders_above
from ..values.paths import TRASH

T = TypeVar("T")

_GROUP, _PRIVATE = "-for-group", "-for-user-"


def private(owner: int) -> Audience:
    """This user alone. Root acts for `owner`."""
    owner = user() or owner
    return Audience(f"{_PRIVATE}{owner}", 0o600, owner)


def split(root: str, items: Iterable[T], path: Callable[[T], str]) -> dict[Audience, list[T]]:
    """Each item under those who may know of its page."""
    local = os.stat(f"{root}/{LOCAL}")
    known: dict[str, Audience] = {}
    found: dict[Audience, list[T]] = {}
    for item in items:
        if (folder := path(item).rpartition("/")[0]) not in known:
            known[folder] = narrowest(_of(root, above, local) for above in folders_above(path(item))[::-1])
        found.setdefault(known[folder], []).append(item)
    return found


def narrowest(audiences: Iterable[Audience]) -> Audience:
    return min(audiences, key=lambda audience: audience.mode, default=EVERYONE)


def _of(root: str, folder: str, local: os.stat_result) -> Audience:
    if sys.platform == "win32":
        return EVERYONE
    for place in (folder, TRASH + folder):  # the trash remembers the mode of a folder that has gone
        with suppress(OSError, ValueError):
            status = os.stat(f"{root}/{place}")
            if status.st_mode & 0o055 == 0o055:
                return EVERYONE
            if (
                status.st_mode & 0o050 == 0o050
                and status.st_gid == local.st_gid
                and local.st_mode & stat.S_IWGRP
            ):
                return Audience(_GROUP, 0o660)
            return private(status.st_uid)
    return private(local.st_uid)


def suffix_of(file: str) -> str:
    """Empty for a file that is for everyone."""
    found = re.search(rf"({_GROUP}|{_PRIVATE}\d+)\.jsonl?\Z", file)
    return found[1] if found else ""


def files_of(root: str, start: str, end: str = "") -> list[str]:
    """The files of a record, but for those that are meant only for others."""
    try:
        with os.scandir(f"{root}/{LOCAL}") as entries:
            names = [e.name for e in entries if e.name.startswith(start) and e.is_file()]
    except OSError as error:
        if isinstance(error, PermissionError) or os.path.isdir(f"{root}/{LOCAL}"):
            raise
        return []
    # Spelled as its writers spell it. An entry's own path has a backslash on Windows.
    files = (f"{root}/{LOCAL}/{name}" for name in sorted(names) if name.endswith(end))
    return [file for file in files if not suffix_of(file) or _may_read(file)]


def _may_read(file: str) -> bool:
    return os.access(file, os.R_OK, effective_ids=os.access in os.supports_effective_ids)
