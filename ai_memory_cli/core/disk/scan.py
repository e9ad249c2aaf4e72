"""Walking the vault: which files are pages, and a stamp that changes whenever one does."""

import os
import stat
from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress, repeat
from math import inf
from typing import NamedTuple

from ..values.errors import CANNOT_OPEN, Problem
from ..values.paths import (
    BOARDS,
    CONFIG,
    TRASH,
    is_markdown,
    is_page_path,
    is_skipped_folder,
    matcher,
    well_formed,
)
from .parallel import cores, forked
from .system import is_link

_WORTH_SHARING = 5000  # files, found with more folders to go
_BY_DESCRIPTOR = os.scandir in os.supports_fd  # then a stat need not walk the whole path again


class Scan(NamedTuple):
    """The first three lists run in step."""

    paths: list[str]
    stamps: list[int]
    mtimes: list[float]
    problems: list[Problem]
    editor_folders: list[str]  # Obsidian's and Logseq's own


Scanner = Callable[[str, tuple[str, ...]], Scan]


def scan(root: str, ignore: tuple[str, ...], entering: Callable[[str], object] | None = None) -> Scan:
    """Every page and board, and every file in the trash. `entering` is told of each folder first."""
    folders = [""]
    found = _walk(root, ignore, entering, folders, until=_WORTH_SHARING)
    if len(folders) > 1 and not entering and cores() > 1:
        # The walk takes folders from the end, so the pages come in the same order as from one process.
        half = len(folders) // 2
        with forked([partial(_walk, root, ignore, None, folders[:half])], workers=1) as other_half:
            rest = [_walk(root, ignore, None, folders[half:]), *other_half]
    else:
        rest = [_walk(root, ignore, entering, folders)]
    for part in rest:
        for whole, more in zip(found, part, strict=True):
            whole.extend(more)  # type: ignore[attr-defined]
    return found


def _walk(
    root: str,
    ignore: tuple[str, ...],
    entering: Callable[[str], object] | None,
    folders: list[str],
    until: float = inf,
) -> Scan:
    """It takes from `folders` and adds to them, and stops early once it has found `until` files."""
    found = Scan([], [], [], [], [])
    while folders and len(found.paths) < until:
        folder = folders.pop()
        in_trash = folder.startswith(TRASH)
        ignored = matcher(ignore) if ignore and not in_trash else None
        if entering:
            entering(f"{root}/{folder}")
        try:
            own, subfolders = _read_folder(root, folder, in_trash)
        except OSError as error:
            found.problems.append(
                Problem(well_formed(folder or "."), None, f"{CANNOT_OPEN}: {error.strerror}")
            )
            continue
        if folder and ".mem" in subfolders and os.path.exists(f"{root}/{folder}{CONFIG}"):
            continue  # another vault, with its own rules and pins
        found.editor_folders.extend(
            folder + n for n in subfolders if n.startswith(".obsidian") or n == "logseq"
        )
        for path in (f"{folder}{name}/" for name in subfolders):
            if path == TRASH or not (is_skipped_folder(path[:-1]) or (ignored and ignored(path))):
                folders.append(path)
        wanted: Iterable[bool] = repeat(True)
        if ignored or not all(map(str.isascii, own.paths)):
            wanted = [
                not (ignored and ignored(path)) and _is_utf8(path, found.problems) for path in own.paths
            ]
        found.paths.extend(compress(own.paths, wanted))
        found.stamps.extend(compress(own.stamps, wanted))
        found.mtimes.extend(compress(own.mtimes, wanted))
    return found


def _read_folder(root: str, folder: str, every_file: bool) -> tuple[Scan, list[str]]:
    """Its own files, and its subfolders' names."""
    paths, stamps, mtimes, *_ = own = Scan([], [], [], [], [])
    subfolders: list[str] = []
    descriptor = os.open(f"{root}/{folder}", os.O_RDONLY) if _BY_DESCRIPTOR else None
    try:
        with os.scandir(f"{root}/{folder}" if descriptor is None else descriptor) as entries:
            for entry in entries:
                name = entry.name
                if not entry.is_file(follow_symlinks=False):
                    if entry.is_dir(follow_symlinks=False) and not (os.name == "nt" and is_link(entry.path)):
                        subfolders.append(name)
                elif (name.endswith(".md") and name[0] != ".") or _is_listed(name, every_file):
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:  # an editor is saving it
                        continue
                    paths.append(folder + name)
                    mtimes.append(status.st_mtime)
                    # As in git's index: an editor or a sync tool can set mtime back, but not ctime.
                    stamps.append(
                        hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
                    )
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return own, subfolders


def _is_listed(name: str, every_file: bool) -> bool:
    if name[0] == ".":
        return is_page_path(name)
    return every_file or is_markdown(name) or name.endswith(BOARDS)


def _is_utf8(path: str, problems: list[Problem]) -> bool:
    if (shown := well_formed(path)) != path:
        problems.append(Problem(shown, None, "its name is not UTF-8; rename it"))
    return shown == path


def is_page(root: str, path: str, ignore: tuple[str, ...]) -> bool:
    """Whether `scan` would list this live path, without the walk."""
    try:
        return may_hold_page(root, path, ignore) and stat.S_ISREG(os.lstat(f"{root}/{path}").st_mode)
    except (OSError, ValueError):
        return False


def may_hold_page(root: str, path: str, ignore: tuple[str, ...]) -> bool:
    if not is_page_path(path) or well_formed(path) != path:
        return False
    folders = [path[: index + 1] for index, char in enumerate(path) if char == "/"]
    if ignore and any(map(matcher(ignore), (*folders, path))):
        return False
    return not any(is_link(f"{root}/{f[:-1]}") or os.path.exists(f"{root}/{f}{CONFIG}") for f in folders)
