"""Which project a folder belongs to. It reads git's files, because a hook has no time to run git."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from ..core.disk.locations import upwards
from ..core.local.record import Record
from ..core.values.paths import nfc

_ORIGIN = re.compile(r'(?mi)^[ \t]*\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)')
# The scheme, user and port, in which two addresses of one repository may differ.
_ADDRESS = re.compile(r"\w[\w+]*://(?:[^/]*@)?([^/:]*)(?::\d*)?/(.*)|(?:[^/]*@)?([^/:]{2,}):/?(.*)")
_MOST_BYTES = 2**20
# A repository's mark with its project's id, for each origin that it has had.
_ORIGINS = Record("origins", lambda pair: (str(pair[0]), str(pair[1])))


class Project(NamedTuple):
    ids: tuple[str, ...]  # new pages get the first. The others are those that its older pages may have
    top: str  # the working tree, or the folder itself


def project_of(folder: str, vault: str | None = None, *, record: bool = False) -> Project:
    """Worktrees, clones and submodules of one repository are one project. Outside git, a folder is its own.

    A `vault` knows the origins that a repository had before, as far as they were seen with `record`.
    """
    folder = os.path.realpath(folder)
    if not (top := _top(folder)):
        return Project((_folder_id(folder),), folder)
    shared = _shared_folder(top)
    ids = [_folder_id(os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared)]
    origin = _ORIGIN.search(_text(os.path.join(shared, "config")))
    if address := origin and _ADDRESS.fullmatch(origin[1].strip()):
        place = "/".join(filter(None, address.groups())).lower().rstrip("/").removesuffix(".git")
        current = _id(place.rpartition("/")[2], place)
        earlier = _earlier(vault, _mark(shared, ids[0]), current, record) if vault else []
        ids = [current, *earlier, *ids]
    if (outer := _top(os.path.dirname(top))) and _is_submodule(top, outer):
        whole = project_of(outer, vault, record=record)
        return Project((*whole.ids, *ids), whole.top)
    return Project(tuple(ids), top)


def _top(folder: str) -> str | None:
    home = os.path.realpath(os.path.expanduser("~"))  # a repository of dotfiles there holds no projects
    inside = takewhile(lambda above: above != home, upwards(folder))
    return next((above for above in inside if os.path.exists(os.path.join(above, ".git"))), None)


def _is_submodule(top: str, outer: str) -> bool:
    paths = re.findall(r'(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)', _text(f"{outer}/.gitmodules"))
    return os.path.relpath(top, outer).replace(os.sep, "/") in map(str.strip, paths)


def _mark(shared: str, folder_id: str) -> str:
    """Tells a repository from a later one in the same folder: git writes `description` only once."""
    file = os.path.join(shared, "description")
    return f"{folder_id}:{os.stat(file).st_mtime_ns if os.path.exists(file) else 0}"


def _earlier(vault: str, repository: str, current: str, record: bool) -> list[str]:
    """The ids that this repository had before, and those that any other had before it got the same one."""
    seen, own = _ORIGINS.load(vault), (repository, current)
    if record and own not in seen:
        with suppress(OSError):
            _ORIGINS.add(vault, [own])
    had: dict[str, list[str]] = {}
    earlier = []
    for mark, project in [*seen, own]:
        if project == current:
            earlier += had.get(mark, [])
        had.setdefault(mark, []).append(project)
    return [project for project in dict.fromkeys(earlier) if project != current]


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
