"""Which pages git would treat more openly in the trash than where they live.

Ignore rules and filters, such as git-crypt's, go by path, and so do not follow a page that moves.
"""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache

from ..disk import access
from ..disk.files import folders_above
from ..disk.system import flush
from ..values.paths import TRASH, nfc
from .repository import fields, git, ignored, joined


def exposed(root: str, homes: Mapping[str, str]) -> dict[str, str]:
    """Given each place in the trash and the path of its page: the places that lose a guard, and which."""
    paths = {*homes, *homes.values()}
    unseen, filters = ignored(root, paths), _filters(root, paths)
    is_repository = cache(lambda folder: os.path.lexists(f"{root}/{folder}/.git"))
    found = {}
    for place, home in homes.items():
        if place in unseen:
            continue
        if home in unseen:
            found[place] = f"git ignores {home}"
        elif home in filters and filters[home] != filters.get(place):
            found[place] = f"git passes {home} through the filter `{filters[home]}`"
        elif any(map(is_repository, folders_above(home))):
            found[place] = f"{home} belongs to another repository"
    return found


def kept_out_of_git(root: str, paths: Collection[str]) -> set[str]:
    """The places of those pages that git would see deleted, and not moved, if they were trashed."""
    homes = {TRASH + path: path for path in paths}
    return ignored(root, homes) | exposed(root, homes).keys()


def _filters(root: str, paths: Collection[str]) -> dict[str, str]:
    parts = fields(git(root, "check-attr", "-z", "--stdin", "filter", stdin=joined(paths))) if paths else []
    rows = zip(parts[::3], parts[2::3], strict=True)
    return {path: name for path, name in rows if name not in ("unspecified", "unset")}


# Keeping a private page out of git while it is in the trash.
#
# Its folder there gets a `.gitignore` that names it. That file ignores itself, as a name can be a secret.


_OPENING = b"# Written by mem: these pages were private before they were trashed.\n/.gitignore\n"


def list_for(place: str) -> str:
    return f"{place.rpartition('/')[0]}/.gitignore"


def is_foreign(root: str, listing: str) -> bool:
    """Whether the user keeps a file of their own there, which git may well publish."""
    try:
        with open(f"{root}/{listing}", "rb") as file:
            return not _OPENING.startswith(file.read(len(_OPENING))) or os.path.islink(file.name)
    except OSError:
        return os.path.lexists(f"{root}/{listing}")


def add(root: str, place: str) -> None:
    """Before the page arrives."""
    with open(f"{root}/{list_for(place)}", "ab") as file:
        file.write(_OPENING[file.tell() :] + _entry(place))
        file.flush()
        flush(file.fileno())
    access.share(file.name)


def remove(root: str, place: str) -> None:
    """After the page has left. Its name is blanked in place, so the others are never unlisted."""
    listing, entry = list_for(place), _entry(place)
    with suppress(OSError):
        with open(f"{root}/{listing}", "r+b") as file:
            if not (data := file.read()).startswith(_OPENING):
                return
            start = 0
            while (start := data.find(entry, start + 1)) > 0:
                file.seek(start)
                file.write(b"\n" * len(entry))
        if data.count(b"/", len(_OPENING)) == data.count(entry) * entry.count(b"/"):
            os.unlink(file.name)


def _entry(place: str) -> bytes:
    name = re.sub(r"[][*?\\ ]", r"\\\g<0>", place.rpartition("/")[2])
    name = re.sub(r"[\r\n]", "?", name)
    spellings = dict.fromkeys((name, nfc(name)))  # on macOS git sees the composed one
    return os.fsencode("".join(f"\n/{spelling}\n" for spelling in spellings))
