"""Which project a folder belongs to. It reads git's files, because a hook has no time to run git."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from ..core.disk.places import upwards
from ..core.values.paths import nfc

_ORIGIN = re.compile(r'(?mi)^[ \t]*\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)')
# The scheme, user and port, in which two addresses of one repository may differ.
_ADDRESS = re.compile(r"\w[\w+]*://(?:[^/]*@)?([^/:]*)(?::\d*)?/(.*)|(?:[^/]*@)?([^/:]{2,}):/?(.*)")
_MOST_BYTES = 2**20


class Project(NamedTuple):
    # New pages get the first. A repository with a remote keeps the id of its folder too, which its pages
    # got before it had one.
    ids: tuple[str, ...]
    top: str  # the working tree, or the folder itself


def project_of(folder: str) -> Project:
    """Worktrees and clones of one repository are one project. Outside git, a folder is its own."""
    folder = os.path.realpath(folder)
    home = os.path.realpath(os.path.expanduser("~"))  # a repository of dotfiles there holds no projects
    inside = takewhile(lambda above: above != home, upwards(folder))
    if not (top := next((above for above in inside if os.path.exists(os.path.join(above, ".git"))), None)):
        return Project((_folder_id(folder),), folder)
    shared = _shared_folder(top)
    own = _folder_id(os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared)
    origin = _ORIGIN.search(_text(os.path.join(shared, "config")))
    if address := origin and _ADDRESS.fullmatch(origin[1].strip()):
        place = "/".join(filter(None, address.groups())).lower().rstrip("/").removesuffix(".git")
        return Project((_id(place.rpartition("/")[2], place), own), top)
    return Project((own,), top)


def _shared_folder(top: str) -> str:
    """The git folder that all of a repository's worktrees use. See gitrepository-layout(5)."""
    own = os.path.join(top, ".git")
    if pointer := _text(own).removeprefix("gitdir:").strip():
        own = os.path.join(top, pointer)
    return os.path.realpath(os.path.join(own, _text(os.path.join(own, "commondir")).strip()))


def _text(path: str) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="surrogateescape") as file:
                return file.read(_MOST_BYTES)
    return ""


def _folder_id(folder: str) -> str:
    return _id(os.path.basename(folder).removesuffix(".git"), os.path.normcase(folder))


def _id(name: str, place: str) -> str:
    name = "-".join(re.findall(r"[\w.]+", nfc(name).lower()))[:40].strip(".-") or "root"
    return f"{name}@{sha256(nfc(place).encode('utf-8', 'replace')).hexdigest()[:8]}"
