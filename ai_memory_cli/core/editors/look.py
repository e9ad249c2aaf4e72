"""A look at every editor's files: what they say now, and what is new since the last look.

The last look is kept in `.mem/local`, with no path from outside the vault. So an unchanged file costs one
stat, and a half-written one counts as what it last said.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..disk.files import LOCAL, local_folder, overwrite
from ..git.repository import PLAIN_LOG, GitError, blob, git, in_repository
from ..local import audiences
from ..local.queue import machine
from ..local.record import parse_lines
from ..values.paths import is_markdown, is_page_path
from .records import EditorFile, EditorRecord, logseq_files, neovim_files, obsidian_files, vim_files
from .settings import is_logseq, read_file, settings_folders

MAX_PATHS = 10_000  # of each list in a file


class Opening(NamedTuple):
    path: str
    at: float
    listed: bool = False  # from a list with no times. `at` is when that was saved, and it may be no real read
    since: float | None = None  # when the editor's file was last looked at, by the clock that dates files


class _Seen(NamedTuple):
    stamp: list[int]
    looked_at: float
    record: EditorRecord


class Look:
    def __init__(self, root: str, folders: Iterable[str] = (), *, vims: bool = True) -> None:
        """`folders` are the editors' settings folders below the root. Those at or above it are found here."""
        self._root = root
        self._name = f"editors-{machine()}"
        self._file: str | None = None  # of the last look
        self._seen: dict[str, _Seen] | None = None
        self._changed = False
        self.records: list[tuple[EditorFile, EditorRecord]] = []
        self.openings: list[Opening] = []
        self.unreadable: list[str] = []  # files that may hold bookmarks
        for folder in settings_folders(root, folders):
            for source in (logseq_files if is_logseq(folder) else obsidian_files)(folder):
                if not self._look_at(source):
                    self.unreadable.append(source.file)
        for source in vim_files() + neovim_files() if vims else ():
            self._look_at(source)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted({source.editor for source, _ in self.records}))

    def _look_at(self, source: EditorFile) -> bool:
        """False if the file is there, and has something in it that cannot be read."""
        try:
            status = os.stat(source.file)
        except OSError as error:
            return not isinstance(error, PermissionError)
        if self._seen is None:
            self._file, self._seen = _last_look(self._root, self._name)
        # A digest of its path from the root, which stays the same when the vault is moved.
        key = str(zlib.crc32(os.fsencode(source.file.removeprefix(self._root))))
        stamp = [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]
        seen = self._seen.get(key)
        if not seen or seen.stamp != stamp:
            with suppress(OSError, ValueError, RecursionError):
                data = read_file(source.file)
                record = _inside(self._root, source, source.read(data))
                self.openings += _news(source, data, status.st_mtime, record, seen)
                seen = self._seen[key] = _Seen(stamp, time.time(), record)
                self._changed = True
        if seen:
            self.records.append((source, seen.record))
        return bool(seen and seen.stamp == stamp) or not status.st_size

    @contextmanager
    def handing_over(self) -> Iterator[None]:
        """For a block that stores the openings. If it succeeds, the next look gives only later ones."""
        yield
        if not self._seen:
            return
        folder, records = local_folder(self._root), (seen.record for seen in self._seen.values())
        paths = (path for r in records for path in (*r.opened, *r.recent, *r.bookmarks, *r.folders))
        audience = audiences.narrowest(audiences.split(self._root, paths, str))
        name = f"{self._name}{audience.suffix}.json"
        is_same_file = self._file == f"{folder}/{name}"
        if self._changed or not is_same_file:
            overwrite(self._root, f"{LOCAL}/{name}", json.dumps(self._seen).encode(), audience)
        if self._file and not is_same_file:
            os.unlink(self._file)


def path_in(root: str, file: str) -> str | None:
    """The path that a markdown file has in the vault, through any symlink. None for any other file."""
    if is_markdown(file):
        with suppress(ValueError, OSError):  # a NUL, or another drive
            path = os.path.relpath(os.path.realpath(file), os.path.realpath(root)).replace(os.sep, "/")
            return path if is_page_path(path) else None
    return None


def _inside(root: str, source: EditorFile, record: EditorRecord) -> EditorRecord:
    def paths(files: Iterable[str]) -> dict[str, str]:
        pages = [file for file in dict.fromkeys(files) if is_markdown(file) and len(file) < 4096][:MAX_PATHS]
        return {file: path for file in pages if (path := path_in(root, os.path.join(source.base, file)))}

    oldest_first = sorted(paths(record.opened).items(), key=lambda names: record.opened[names[0]])
    return EditorRecord(
        opened={path: record.opened[file] for file, path in oldest_first},
        recent=list(dict.fromkeys(paths(record.recent).values())),
        bookmarks=list(paths(record.bookmarks).values()),
        favourites=record.favourites[:MAX_PATHS],
        folders=[
            path.removesuffix(".md") for path in paths(f"{name}.md" for name in record.folders).values()
        ],
    )


def _news(
    source: EditorFile, data: bytes, saved_at: float, record: EditorRecord, seen: _Seen | None
) -> Iterator[Opening]:
    before, since = (seen.record, seen.looked_at) if seen else (EditorRecord(), None)
    for path, at in record.opened.items():
        if at > before.opened.get(path, 0):
            yield Opening(path, at, since=since)
    if ahead := _moved_ahead(record.recent, before.recent):
        saved_at = min(saved_at, _committed_at(source.file, data) or saved_at)
        for path in ahead:
            yield Opening(path, saved_at, listed=True, since=since)


def _moved_ahead(now: Sequence[str], before: Sequence[str]) -> Sequence[str]:
    """A note that is opened goes to the front. So the untouched ones are the tail that kept its order."""
    ranks = {path: rank for rank, path in enumerate(before)}
    present, count, behind = set(now), len(now), len(before)
    while count:
        rank = ranks.get(now[count - 1])
        if rank is None and 1 < count <= behind and before[count - 1] not in present and now[0] == before[0]:
            rank = count - 1  # renamed where it stood
        if rank is None or rank >= behind:
            break
        count, behind = count - 1, rank
    return now[:count]


def _committed_at(file: str, data: bytes) -> float | None:
    """When git got this text. The file's time is its checkout's, so a pull would pass for reading."""
    folder, name = os.path.split(file)
    with suppress(GitError, ValueError):
        if in_repository(folder) and blob(folder, f"HEAD:./{name}").split() == data.split():
            return float(git(folder, *PLAIN_LOG, "-1", "--format=%ct", "--", name))
    return None


def _last_look(root: str, name: str) -> tuple[str | None, dict[str, _Seen]]:
    """Its file, and what it saw. A user's own comes before one that others share."""
    with suppress(OSError):
        files = audiences.files_of(root, name, ".json")
        ours = (file for file in files if file.endswith(f"/{name}{audiences.suffix_of(file)}.json"))
        if file := max(ours, key=audiences.suffix_of, default=None):
            with open(file, "rb") as opened:
                return file, next(parse_lines(opened.read(), _parse_look), {})
    return None, {}


def _parse_look(said: Any) -> dict[str, _Seen]:
    """Raises for a damaged one."""
    look = {}
    for key, (stamp, looked_at, (opened, *lists)) in said.items():
        times = {path: int(at) for path, at in opened.items()}
        look[key] = _Seen(
            stamp, float(looked_at), EditorRecord(times, *([*map(str, each)] for each in lists))
        )
    return look
