"""Where the cache file lives, and how it is opened. All of it can be rebuilt from the pages."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from ..values.version import __version__

IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes a JSON array, of any length
MEMORY = ":memory:"
_BUSY_SECONDS = 20  # another process may be building the index. After that, one in memory will do


def cache_folder() -> str:
    if os.path.isabs(chosen := os.environ.get("XDG_CACHE_HOME", "")):  # on Windows and macOS too
        return os.path.join(chosen, "ai-memory-cli")
    if sys.platform == "linux":  # what platformdirs would say, which is slow to import
        return os.path.expanduser("~/.cache/ai-memory-cli")
    from platformdirs import user_cache_dir

    return user_cache_dir("ai-memory-cli", appauthor=False)


def cache_file(root: str) -> str:
    """Outside the vault, because sync tools corrupt databases."""
    return os.path.join(cache_folder(), f"{sha256(os.fsencode(root)).hexdigest()[:20]}.sqlite")


def connect(file: str, schema: str, shape: str, patience: float | None = None) -> sqlite3.Connection:
    """Raises sqlite3.DatabaseError for a file that is corrupt or that another version wrote.

    The version follows the `schema`, the `shape` of the values in it, and the release that read the pages.
    """
    if file != MEMORY and not os.path.exists(file):
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(file, timeout=patience or _BUSY_SECONDS, isolation_level=None)
    version = int(sha256(f"{__version__} {schema} {shape}".encode()).hexdigest()[:7], 16)
    try:
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        if _version(db) == 0:
            db.execute("PRAGMA page_size = 16384")
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
        elif _version(db) != version:
            raise sqlite3.DatabaseError("the cache is of another version")
        else:  # from the second run on, because a log would have the first build written twice
            with suppress(sqlite3.OperationalError):  # this does not wait its turn; a later run will set it
                db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_busy(error: sqlite3.Error) -> bool:
    """Whether another process holds the file, which is then sound."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def discard(file: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        with suppress(OSError):
            os.unlink(file + suffix)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """It takes the write lock at once, so it waits its turn rather than fail later."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
