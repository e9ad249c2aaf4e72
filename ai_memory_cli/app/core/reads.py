"""Which queued reads belong to which page."""

import os
from collections.abc import Iterable
from functools import cache, cached_property

from ...domain.errors import Problem
from ...domain.page import Note, Read
from ...store import queue
from ...store.files import LOCAL


def identity(note: Note) -> str:
    """What a rename leaves as it is, and a copy from the same template does not share."""
    return f"{note.digest} {note.mtime}"


class QueuedReads:
    def __init__(self, root: str) -> None:
        self.root = root
        self.problems: list[Problem] = []
        try:
            self.all = queue.load(root)
        except PermissionError as error:
            self.all = []
            self.problems.append(Problem(LOCAL, None, f"queued reads cannot be read: {error.strerror}"))
        self.by_path: dict[str, list[Read]] = {}
        self._same_file: dict[str | None, list[Read]] = {}
        for read in self.all:
            self.by_path.setdefault(read.path, []).append(read)
            self._same_file.setdefault(read.identity, []).append(read)
        # Asked once a path, and only when it matters: a search looks at a few pages of a long queue.
        self._is_gone = cache(lambda path: not os.path.lexists(f"{root}/{path}"))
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
        """A read whose page is gone follows the file, to a new name, or the path, into the trash."""
        if not self.all:
            return []
        if note.in_trash:
            return self.by_path[note.home] if note.home in self.by_path and self._is_gone(note.home) else []
        return self.by_path.get(note.path, []) + self._moved(identity(note))

    def settle(self, reads: Iterable[Read]) -> None:
        """Mark reads that are in their page now, or that no page will ever want."""
        self._settled.update(reads)

    def drop_settled(self) -> None:
        if self._settled:
            queue.retain(self.root, lambda read: read not in self._settled)
