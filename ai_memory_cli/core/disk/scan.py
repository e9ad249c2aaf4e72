"""Walking the vault: which files are pages, and a stamp that changes whenever one does."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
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


class Scan(NamedTuple):
    """The first three lists run in step."""

    paths: list[str]
    stamps: list[int]
    mtimes: list[float]
    problems: list[Problem]
    editor_folders: list[str]  # Obsidian's and Logseq's own
    symlinks: list[str]  # which are not followed


Scanner = Callable[[str, tuple[str, ...]], Scan]


def scan(root: str, ignore: tuple[str, ...], entering: Callable[[str], object] | None = None) -> Scan:
    """Every page and board, and every file in the trash. `entering` is told of each folder first."""
    folders = [""]
    found = _walk(root, ignore, entering, folders, until=_WORTH_SHARING)
    if len(folders) > 1 and not entering and cores() > 1:
        # The walk takes folders from the end, so the pages come in the same order as from one process.
        half = max(1, len(folders) * 7 // 15)  # a little less, since that process must also hand them over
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
    found = Scan([], [], [], [], [], [])
    while folders and len(found.paths) < until:
        folder = folders.pop()
        if entering:
            entering(f"{root}/{folder}")
        if folder and os.path.exists(f"{root}/{folder}{CONFIG}"):
            continue  # another vault, with its own rules and pins
        try:
            folders += _read_folder(root, folder, ignore, found)
        except OSError as error:
            message = f"{CANNOT_OPEN}: {error.strerror}"
            found.problems.append(Problem(well_formed(folder or "."), None, message))
    return found


def _read_folder(root: str, folder: str, ignore: tuple[str, ...], found: Scan) -> list[str]:
    """Adds its own files to `found`, and returns the subfolders to walk."""
    paths, stamps, mtimes, problems, editor_folders, symlinks = found
    in_trash, subfolders = folder.startswith(TRASH), []
    ignored = matcher(ignore) if ignore and not in_trash else None
    with _entries(f"{root}/{folder}") as entries:
        for entry in entries:
            path = folder + (name := entry.name)
            if not entry.is_file(follow_symlinks=False):
                if entry.is_dir(follow_symlinks=False) and not (os.name == "nt" and is_link(entry.path)):
                    if name.startswith(".obsidian") or name == "logseq":
                        editor_folders.append(path)
                    if f"{path}/" == TRASH or not is_skipped_folder(path):
                        subfolders.append(f"{path}/")
                elif not (is_skipped_folder(path) or (ignored and (ignored(path) or ignored(f"{path}/")))):
                    symlinks.append(path)
            elif (name.endswith(".md") and name[0] != ".") or _is_listed(name, in_trash):
                if (ignored and ignored(path)) or not (path.isascii() or _is_utf8(path, problems)):
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:  # an editor is saving it
                    continue
                paths.append(path)
                mtimes.append(status.st_mtime)
                # As in git's index: an editor or a sync tool can set mtime back, but not ctime.
                stamps.append(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)))
            elif name.endswith(".md.icloud") and not (ignored and ignored(folder + name[1:-7])):
                problems.append(Problem(well_formed(path), None, f"{CANNOT_OPEN}: download it from iCloud"))
    return [path for path in subfolders if path == TRASH or not (ignored and ignored(path))]


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where the system allows, so that a stat need not walk the whole path again."""
    with ExitStack() as stack:
        opened: str | int = folder
        if os.scandir in os.supports_fd:
            stack.callback(os.close, opened := os.open(folder, os.O_RDONLY))
        yield stack.enter_context(os.scandir(opened))


def _is_listed(name: str, every_file: bool) -> bool:
    if name[0] == ".":
        return is_page_path(name)
    return every_file or is_markdown(name) or name.endswith(BOARDS)


def _is_utf8(path: str, problems: list[Problem]) -> bool:
    if (shown := well_formed(path)) != path:
        problems.append(Problem(shown, None, f"{CANNOT_OPEN}: its name is not UTF-8; rename it"))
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
