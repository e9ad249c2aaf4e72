"""Which queued reads belong to which page."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from math import inf

from ...domain.errors import Problem
from ...domain.page import Note, Read
from ...domain.paths import TRASH, unnumbered
from ...store import queue
from ...store.files import LOCAL


def identity(note: Note) -> str:
    """What a rename leaves as it is, and a copy from the same template does not share."""
    return f"{note.digest} {note.mtime}"


def _digest(read: Read) -> str | None:
    return read.identity and read.identity.partition(" ")[0]


def _trashed_page(read: Read, copies: list[Note], live: Note | None) -> Note | None:
    """Which of these trashed pages was read, if any. They come latest first; `live` has their path now."""
    if live and _digest(read) in (None, live.digest):
        return None
    seen = -inf
    with suppress(ValueError):
        seen = float((read.identity or "").partition(" ")[2])
    # A file that is older than the one that was read was in the trash already.
    later = [copy for copy in copies if copy.mtime > seen]
    same_text = [copy for copy in (later if live else copies) if copy.digest == _digest(read)]
    return next(iter(same_text if live else same_text + later), None)


class QueuedReads:
    def __init__(self, root: str, unqueued: list[Read]) -> None:
        self.root = root
        self.problems: list[Problem] = []
        try:
            self.all = queue.load(root) + unqueued
        except PermissionError as error:
            self.all = unqueued
            self.problems.append(Problem(LOCAL, None, f"queued reads cannot be read: {error.strerror}"))
        self.by_path: dict[str, list[Read]] = {}
        self._same_file: dict[str | None, list[Read]] = {}
        for read in self.all:
            self.by_path.setdefault(read.path, []).append(read)
            self._same_file.setdefault(read.identity, []).append(read)
        self._digests = {key.partition(" ")[0] for key in self._same_file if key}
        # Asked once a path, and only when it matters: a search looks at a few pages of a long queue.
        self._is_gone = cache(lambda path: not os.path.lexists(f"{root}/{path}"))
        self._in_trash, self._names_in = cache(self._share_out), cache(self._list)
        self._settled: set[Read] = set()

    @cached_property
    def gone(self) -> set[str]:
        return set(filter(self._is_gone, self.by_path))

    def moved_digests(self) -> set[str]:
        """Of the pages that were read under a path that is gone."""
        return {key.partition(" ")[0] for key in self._same_file if key and self._moved(key)}

    def _moved(self, key: str) -> list[Read]:
        return [read for read in self._same_file.get(key, ()) if self._is_gone(read.path)]

    def of(self, note: Note) -> list[Read]:
        """A read follows its page to a new name, or into the trash."""
        if note.digest not in self._digests and note.home not in self.by_path:
            return []
        reads = self.by_path.get(home := note.home, [])
        if note.in_trash:
            if not reads:
                return []
            # One that git is about to give back is not on disk yet.
            return self._in_trash(home).get(note.path, self.lost(home))
        if any(_digest(read) != note.digest for read in reads):
            reads = self._not_in_trash(home)
        return reads + self._moved(identity(note))

    def lost(self, path: str) -> list[Read]:
        """The reads of a page that is neither at its path nor in the trash."""
        return self._not_in_trash(path) if self._is_gone(path) else []

    def _not_in_trash(self, path: str) -> list[Read]:
        taken = {read for reads in self._in_trash(path).values() for read in reads}
        return [read for read in self.by_path[path] if read not in taken]

    def _share_out(self, path: str) -> dict[str, list[Read]]:
        """The reads of each trashed page that has had this path."""
        folder, _, name = (TRASH + path).rpartition("/")
        if not (names := self._names_in(folder).get(name)):
            return {}
        from ...store.pages import read_page  # a warm dry run needs no YAML

        notes = (read_page(self.root, f"{folder}/{name}").note for name in names)
        copies = [note for note in notes if note.home == path]
        copies.sort(key=lambda note: (note.keys.trashed_at or 0, note.mtime), reverse=True)
        live = None if self._is_gone(path) else read_page(self.root, path).note
        shares: dict[str, list[Read]] = {copy.path: [] for copy in copies}
        for read in self.by_path[path]:
            if copy := _trashed_page(read, copies, live):
                shares[copy.path].append(read)
        return shares

    def _list(self, folder: str) -> dict[str, list[str]]:
        """The files in a folder of the trash, under each name that their pages may have had."""
        found: dict[str, list[str]] = {}
        with suppress(OSError):
            for name in os.listdir(f"{self.root}/{folder}"):
                for own in {name, unnumbered(name)} if "~" in name else (name,):
                    found.setdefault(own, []).append(name)
        return found

    def settle(self, reads: Iterable[Read]) -> None:
        """Mark reads that are in their page now, or that no page will ever want."""
        self._settled.update(reads)

    def drop_settled(self) -> None:
        if self._settled:
            queue.retain(self.root, lambda read: read not in self._settled)
