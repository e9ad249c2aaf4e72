"""Leaving nothing of a purged page in the cache."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress

from .catalogue import Catalogue
from .database import cache_folder, discard, transaction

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
