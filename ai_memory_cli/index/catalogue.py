"""The catalogue: a row for each page, so that an unchanged page is never parsed again.

A row also holds the time at which its page goes cold, which does not depend on the clock.
So a sweep loads only the pages that are due, and counts the rest.
"""

import json
import marshal
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ..domain.errors import Problem
from ..domain.filters import EVERY_PAGE, Filter, folded_tag
from ..domain.page import Keys, Note
from ..domain.settings import matcher
from .database import IN_LIST, connect, writing

_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER, digest TEXT,
    trashed INTEGER, unreadable INTEGER, pinned INTEGER, tier TEXT, due REAL, expires REAL,
    chore INTEGER, from_git INTEGER, keeps_links INTEGER, links TEXT, curve BLOB, tags TEXT, names TEXT,
    record BLOB
);
CREATE INDEX IF NOT EXISTS pages_standing ON pages (trashed, unreadable, pinned, tier, due);
CREATE INDEX IF NOT EXISTS pages_expiring ON pages (expires) WHERE expires IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_chores ON pages (trashed) WHERE chore;
CREATE INDEX IF NOT EXISTS pages_from_git ON pages (from_git) WHERE from_git
"""
_CAN_DECAY = f"trashed = 0 AND unreadable = 0 AND pinned = 0 AND tier {IN_LIST}"


class Row(NamedTuple):
    path: str
    stamp: int  # 0 where the file was too fresh for its stamp to be trusted
    digest: str
    trashed: bool
    unreadable: bool
    pinned: bool
    tier: str | None
    due: float | None  # when a live page goes cold, or a trashed one may be purged
    expires: float | None
    chore: bool  # a sweep has to write to it, or to revive it
    from_git: bool  # its age may come from git
    keeps_links: bool
    links: str  # folded targets, between line ends and tabs
    curve: bytes
    tags: str
    names: str
    record: bytes


# A stored page: its note, the time of its last edit, and where that time came from.
Entry = tuple[Note, float, str]

_UPSERT = (
    f"INSERT INTO pages ({', '.join(Row._fields)}) VALUES ({', '.join('?' * len(Row._fields))}) "
    f"ON CONFLICT (path) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in Row._fields[1:])}"
)


def pack(note: Note, edited_at: float, age_source: str) -> bytes:
    plain = note._replace(keys=tuple(note.keys), problem=note.problem and tuple(note.problem))  # type: ignore[arg-type]
    return marshal.dumps((tuple(plain), edited_at, age_source))


def _unpack(record: bytes) -> Entry:
    (path, keys, *rest), edited_at, age_source = _load(record)
    note = tuple.__new__(Note, (path, tuple.__new__(Keys, keys), *rest))
    if note.problem:
        note = note._replace(problem=Problem(*note.problem))
    return note, edited_at, age_source


def _load(blob: bytes) -> Any:
    try:
        return marshal.loads(blob)
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("a damaged record in the cache") from error


def _listed(items: Iterable[str]) -> str:
    return json.dumps(list(items))


class Catalogue:
    def __init__(self, file: str) -> None:
        self.file = file
        self.db = connect(file, _SCHEMA)

    def recall(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row and _load(row[0])

    def remember(self, key: str, value: Any) -> None:
        with writing(self.db):
            self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, marshal.dumps(value)))

    @property
    def version(self) -> str | None:
        """Changes whenever a row does."""
        version: str | None = self.recall("version")
        return version

    def stamps(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT path, stamp FROM pages"))

    def put(self, rows: Iterable[tuple[Any, ...]]) -> None:
        self._touch(self.db.executemany(_UPSERT, rows))

    def remove(self, paths: Iterable[str]) -> None:
        self._touch(self.db.executemany("DELETE FROM pages WHERE path = ?", ((path,) for path in paths)))

    def _touch(self, cursor: sqlite3.Cursor) -> None:
        if cursor.rowcount > 0:
            self.remember("version", os.urandom(8).hex())

    def stored(self, *, only_from_git: bool) -> list[tuple[int, Entry]]:
        """Stamps and entries, for making rows again when the settings or git's history change."""
        rows = self.db.execute(f"SELECT stamp, record FROM pages {'WHERE from_git' if only_from_git else ''}")
        return [(stamp, _unpack(record)) for stamp, record in rows]

    def uses_git(self) -> bool:
        return self.db.execute("SELECT 1 FROM pages WHERE from_git LIMIT 1").fetchone() is not None

    def _select(self, where: str, *values: object) -> list[Entry]:
        return [_unpack(row[0]) for row in self.db.execute(f"SELECT record FROM pages WHERE {where}", values)]

    def live(self, wanted: Filter = EVERY_PAGE) -> list[Entry]:
        """The live pages, less those that the row alone shows to fail the filter."""
        tests: list[tuple[str, object]] = [("instr(tags, ?)", folded_tag(tag)) for tag in wanted.tags]
        if wanted.tiers:
            tests.append((f"coalesce(tier, 'none') {IN_LIST}", _listed(wanted.tiers)))
        if wanted.pinned:
            tests.append(("pinned = ?", True))
        if wanted.cold_by is not None:
            tests.append(("due <= ?", wanted.cold_by))
        if wanted.paths:
            self.db.create_function("matches", 1, matcher(wanted.paths))
            tests.append(("matches(path) = ?", True))
        where = " AND ".join(["NOT trashed", *(test for test, _ in tests)])
        return self._select(where, *(value for _, value in tests))

    def in_tier(self, tier: str) -> list[Entry]:
        """The readable live pages of one tier."""
        return self._select("trashed = 0 AND unreadable = 0 AND pinned IN (0, 1) AND tier = ?", tier)

    def trashed(self) -> list[Entry]:
        return self._select("trashed = 1")

    def at(self, paths: Iterable[str], due_by: float | None = None) -> list[Entry]:
        """With `due_by`, only those that may be cold or expired by then."""
        if due_by is None:
            return self._select(f"path {IN_LIST}", _listed(paths))
        return self._select(f"path {IN_LIST} AND (due <= ? OR +expires <= ?)", _listed(paths), due_by, due_by)

    def with_digests(self, digests: Collection[str]) -> list[Entry]:
        return self._select(f"digest {IN_LIST} AND NOT trashed", _listed(digests)) if digests else []

    def chores(self, *, trashed: bool) -> list[Entry]:
        where = "id IN (SELECT id FROM pages INDEXED BY pages_chores WHERE chore AND trashed = ?)"
        return self._select(where, trashed)

    def unreadable(self, *, trashed: bool = False) -> list[Entry]:
        return self._select("trashed = ? AND unreadable = 1", trashed)

    def due(self, tiers: Collection[str], by: float) -> list[Entry]:
        """The live pages that may be cold or expired by then."""
        cold = self._select(f"{_CAN_DECAY} AND due <= ?", _listed(tiers), by)
        return cold + self._select("expires <= ? AND NOT trashed", by)

    def purgeable(self, by: float) -> list[Entry]:
        return self._select("trashed = 1 AND unreadable = 0 AND pinned = 0 AND due <= ?", by)

    def census(self) -> list[tuple[str | None, bool, bool, int]]:
        """How many live pages there are of each (tier, pinned, unreadable)."""
        return self.db.execute(
            "SELECT tier, pinned, unreadable, count(*) FROM pages WHERE trashed = 0 "
            "GROUP BY unreadable, pinned, tier"
        ).fetchall()

    def trash_census(self) -> tuple[int, float | None]:
        """How many files the trash holds, and the first time that one may be purged."""
        count, first = self.db.execute("SELECT count(*), min(due) FROM pages WHERE trashed = 1").fetchone()
        return count, first

    def curves(self) -> Iterator[tuple[str, tuple[float, ...]]]:
        """The path and curve of each readable live page."""
        rows = self.db.execute("SELECT path, curve FROM pages WHERE NOT trashed AND NOT unreadable")
        return ((path, _load(curve)) for path, curve in rows)

    def cold_times(self, tiers: Collection[str], by: float, but: Iterable[str]) -> list[float]:
        skipped = f"id NOT IN (SELECT id FROM pages WHERE path {IN_LIST})"
        query = f"SELECT due FROM pages WHERE {_CAN_DECAY} AND due <= ? AND {skipped}"
        return [row[0] for row in self.db.execute(query, (_listed(tiers), by, _listed(but)))]

    def linking_to(self, targets: set[str], *, keeping: bool = False) -> list[tuple[str, str]]:
        """The path and links of each live page with a link that mentions one of these."""
        return self._mentioning("links", targets, "NOT trashed" + (" AND keeps_links" if keeping else ""))

    def named(self, names: set[str], *, trashed: bool = False) -> dict[str, list[str]]:
        """The paths of the pages that answer to each of these names. Names that none does are left out."""
        found: dict[str, list[str]] = {}
        for path, own in self._mentioning("names", names, "trashed" if trashed else "NOT trashed"):
            for name in names.intersection(own.split("\n")):
                found.setdefault(name, []).append(path)
        return found

    def _mentioning(self, column: str, words: set[str], where: str) -> list[tuple[str, str]]:
        few = list(words) if len(words) <= 8 else []  # SQLite finds a few faster than Python can
        where += (
            f" AND ({' OR '.join(f'instr({column}, ?)' for _ in few)})" if few else f" AND {column} != ''"
        )
        rows = self.db.execute(f"SELECT path, {column} FROM pages WHERE {where}", few) if words else ()
        return [row for row in rows if not words.isdisjoint(row[1].replace("\t", "\n").split("\n"))]
