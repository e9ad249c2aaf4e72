"""The catalogue: a row for each file, so that an unchanged page is never parsed again.

A row also holds the time at which its page goes cold, which does not depend on the clock.
So a sweep loads only the pages that are due, and counts the rest. The questions are in `run/view.py`.
In those, `+kind` keeps SQLite from using the index on `kind`, where another or none is quicker.
"""

import json
import marshal
import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import Any, NamedTuple

from ..values.errors import Problem
from ..values.page import Keys, Link, Note
from .database import IN_LIST, connect, transaction

LIVE, TRASHED, BOARD = 0, 1, 2  # a row's `kind`
# A row's `chore`: a live page has trash keys, or a missing or stale hash; a trashed one may come back.
RETURNED, UNSTAMPED, MAY_RETURN = 1, 2, 3

_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER, digest TEXT,
    kind INTEGER, unreadable INTEGER, pinned INTEGER, tier TEXT, when_cold TEXT, archived INTEGER,
    due REAL, expires REAL, used REAL, used_by_person REAL,
    latest REAL, adopted INTEGER, chore INTEGER, from_git INTEGER, has_query INTEGER,
    links TEXT, curve BLOB, tags TEXT, names TEXT, tasks TEXT, project TEXT, record BLOB
);
CREATE INDEX IF NOT EXISTS pages_standing ON pages (kind, unreadable, pinned, tier, when_cold, archived, due);
CREATE INDEX IF NOT EXISTS pages_expiring ON pages (expires) WHERE expires IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_chores ON pages (chore, path) WHERE chore;
CREATE INDEX IF NOT EXISTS pages_from_git ON pages (from_git) WHERE from_git;
CREATE INDEX IF NOT EXISTS pages_queries ON pages (has_query) WHERE has_query;
CREATE INDEX IF NOT EXISTS pages_trashed ON pages (due, path) WHERE kind = 1;
CREATE INDEX IF NOT EXISTS pages_days ON pages (CAST(used_by_person / 86400 AS INTEGER), used_by_person);
CREATE INDEX IF NOT EXISTS pages_tasks ON pages (tasks) WHERE tasks IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_projects ON pages (project) WHERE project IS NOT NULL
"""


class Row(NamedTuple):
    path: str
    stamp: int  # 0 where the file was too fresh for its stamp to be trusted
    digest: str
    kind: int
    unreadable: bool
    pinned: bool
    tier: str | None
    when_cold: str
    archived: bool
    due: float | None  # when it goes cold. In the trash, when mem put it there
    expires: float | None
    used: float | None  # its last edit or read
    used_by_person: float | None
    latest: float  # the latest of its times, but for its expiry
    adopted: bool  # mem has written to it, but did not make it
    chore: int  # why a sweep has to write to it, if it does
    from_git: bool  # its age may come from git
    has_query: bool
    links: str
    curve: bytes
    tags: str  # these three have an item a line
    names: str
    tasks: str | None
    project: str | None
    record: bytes


class Stored(NamedTuple):
    """What the catalogue keeps of a page."""

    note: Note
    edited_at: float
    age_source: str


_UPSERT = (
    f"INSERT INTO pages ({', '.join(Row._fields)}) VALUES ({', '.join('?' * len(Row._fields))}) "
    f"ON CONFLICT (path) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in Row._fields[1:])}"
)
_SHAPE = repr([kind._fields for kind in (Row, Stored, Note, Keys, Link, Problem)])
_KEYS, _LINKS, _PROBLEM = map(Note._fields.index, ("keys", "links", "problem"))
_new = tuple.__new__  # several times as quick as a NamedTuple's own constructor


class _PackedLinks(bytes):
    """A stored page's links. They are most of its record, and few commands look at them."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Link]:  # type: ignore[override]
        return iter([_new(Link, link) for link in decode(self)])


def pack(note: Note, edited_at: float, age_source: str) -> bytes:
    """marshal takes only plain tuples."""
    fields: list[Any] = list(note)
    fields[_KEYS], fields[_PROBLEM] = tuple(note.keys), note.problem and tuple(note.problem)
    fields[_LINKS] = marshal.dumps([*map(tuple, note.links)]) if note.links else ()
    return marshal.dumps((fields, edited_at, age_source))


def unpack(blob: bytes) -> Stored:
    fields, edited_at, age_source = decode(blob)
    fields[_KEYS] = _new(Keys, fields[_KEYS])
    if links := fields[_LINKS]:
        fields[_LINKS] = _PackedLinks(links)
    if problem := fields[_PROBLEM]:
        fields[_PROBLEM] = Problem(*problem)
    return _new(Stored, (_new(Note, fields), edited_at, age_source))


def decode(blob: bytes) -> Any:
    try:
        return marshal.loads(blob)
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("a damaged record in the cache") from error


def listed(items: Iterable[str | float]) -> str:
    """The value for `IN_LIST`."""
    return json.dumps(list(items))


class Catalogue:
    def __init__(self, file: str, patience: float | None = None) -> None:
        self.file = file
        self.db = connect(file, _SCHEMA, _SHAPE, patience)

    def recall(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row and decode(row[0])

    def remember(self, key: str, value: Any) -> None:
        with transaction(self.db):
            self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, marshal.dumps(value)))

    @property
    def version(self) -> str | None:
        """Changes whenever a row does."""
        version: str | None = self.recall("version")
        return version

    def put(self, rows: Iterable[tuple[Any, ...]]) -> None:
        self._touch(self.db.executemany(_UPSERT, rows))

    def reserve(self, files: Iterable[tuple[str, int]]) -> None:
        """Give an id to each path and stamp whose row will be `put` later in this transaction."""
        self.db.executemany("INSERT INTO pages (path, stamp) VALUES (?, ?)", files)

    def remove(self, paths: Iterable[str]) -> None:
        self._touch(self.db.executemany("DELETE FROM pages WHERE path = ?", ((path,) for path in paths)))

    def _touch(self, cursor: sqlite3.Cursor) -> None:
        if cursor.rowcount > 0:
            self.remember("version", os.urandom(8).hex())

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def records(self, where: str, *values: object) -> Iterator[Stored]:
        return starmap(unpack, self.db.execute(f"SELECT record FROM pages WHERE {where}", values))

    def at(self, paths: Iterable[str]) -> Iterator[Stored]:
        return self.records(f"path {IN_LIST}", listed(paths))

    def uses_git(self) -> bool:
        return bool(self.column("SELECT 1 FROM pages WHERE from_git LIMIT 1"))

    def lines(self, column: str, *kinds: int) -> Iterator[str]:
        """Every item that a column lists, in rows of these kinds."""
        rows = self.db.execute(
            f"SELECT {column} FROM pages WHERE +kind {IN_LIST} AND {column} != ''", (listed(kinds),)
        )
        batches = iter(lambda: "\n".join([row[0] for row in rows.fetchmany(2000)]), "")
        return chain.from_iterable(batch.split("\n") for batch in batches)

    def mentioning(self, column: str, words: set[str], where: str = "1") -> list[tuple[str, str]]:
        """The path and that column of each row in which it lists one of these words."""
        self.db.create_function("lists_one", 1, lambda items: not words.isdisjoint(items.split("\n")))
        few = list(words) if len(words) <= 8 else []  # SQLite finds a few faster than Python can
        test = " OR ".join(f"instr({column}, ?)" for _ in few) or f"{column} != ''"
        sql = f"SELECT path, {column} FROM pages WHERE {where} AND ({test}) AND lists_one({column})"
        return self.db.execute(sql, few).fetchall() if words else []

    def named(self, names: set[str], *kinds: int) -> dict[str, list[str]]:
        """The paths of the pages that answer to each of these names. Names that none does are left out."""
        found: dict[str, list[str]] = {}
        for path, own in self.mentioning("names", names, f"+kind IN ({', '.join(map(str, kinds))})"):
            for name in names.intersection(own.split("\n")):
                found.setdefault(name, []).append(path)
        return found
