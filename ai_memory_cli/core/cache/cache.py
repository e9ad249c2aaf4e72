"""One command's hold on the cache file. One that fails is made anew, and after that done without."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from typing import Any

from ..values.errors import MemError
from .catalogue import Catalogue
from .database import MEMORY, cache_file, cache_folder, discard, is_busy, transaction


class Cache:
    def __init__(self, root: str) -> None:
        self.root = root
        self.patience: float | None = None  # seconds to wait for a busy file, where the usual is too long
        self.others: list[Cache] = []  # other folders' caches, to be closed with this one
        self._failures = 0
        self._catalogue: Catalogue | None = None

    def catalogue(self) -> Catalogue:
        """As it was left. A `View` has it up to date."""
        while self._catalogue is None:
            try:
                file = cache_file(self.root) if self._failures < 2 else MEMORY
                self._catalogue = Catalogue(file, self.patience)
            except (OSError, sqlite3.DatabaseError) as error:
                self.give_up(error)
        return self._catalogue

    def give_up(self, error: Exception) -> None:
        """The next `catalogue` is another. A file that is only busy is left alone."""
        if self._failures >= 2:
            raise MemError(f"The index cannot be built: {error}.") from error
        self.close()
        if isinstance(error, sqlite3.Error) and is_busy(error):
            self._failures = 2
        else:
            self._failures += 1
            discard(cache_file(self.root))

    def exists(self) -> bool:
        return self._catalogue is not None or os.path.isfile(cache_file(self.root))

    def recall(self, key: str) -> Any:
        """None for what was never remembered, or is lost."""
        with suppress(sqlite3.DatabaseError):
            return self.catalogue().recall(key)
        return None

    def remember(self, key: str, value: Any) -> None:
        with suppress(sqlite3.DatabaseError):
            self.catalogue().remember(key, value)

    def close(self) -> None:
        for other in self.others:
            other.close()
        if self._catalogue:
            self._catalogue.db.close()
            self._catalogue = None


# Leaving nothing of a purged page in the cache.


SCRUB_OWED = "scrub owed"


def scrub(catalogue: Catalogue, paths: Collection[str], hooks: Iterable[Callable[[Catalogue], None]]) -> None:
    """`secure_delete` zeroes the freed space, and the checkpoint empties the log of older copies.

    `hooks` are those offered as `SCRUB`. Each deletes what it holds of pages that the catalogue has lost.
    """
    with transaction(catalogue.db):
        catalogue.remove(paths)
        catalogue.remember("scanned", None)
        catalogue.remember(SCRUB_OWED, False)
        for hook in hooks:
            hook(catalogue)
    catalogue.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    _discard_orphans()


def _discard_orphans() -> None:
    """A vault that was moved has left an index behind, with the text that it had then."""
    with suppress(OSError):
        for file in (entry.path for entry in os.scandir(cache_folder()) if entry.name.endswith(".sqlite")):
            with suppress(sqlite3.Error):
                with closing((other := Catalogue(file)).db):  # Windows deletes no open file
                    root = other.recall("root")
                if root and not os.path.isdir(root):
                    discard(file)
