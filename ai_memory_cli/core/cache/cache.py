"""One command's hold on the cache file. One that fails is made anew, and after that done without."""

import os
import sqlite3
from contextlib import suppress
from typing import Any

from ..values.errors import MemError
from .catalogue import Catalogue
from .database import MEMORY, cache_file, discard, is_busy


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
