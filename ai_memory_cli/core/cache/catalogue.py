"""The catalogue: a row for each file, so that an unchanged page is never parsed again.

A row also holds the time at which its page goes cold, which does not depend on the clock.
So a sweep loads only the pages that are due, and counts the rest.
"""

import json
import marshal
import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, starmap
from typing import Any, NamedTuple

from ..values.errors import Problem
from ..values.page import Keys, Link, Note
from ..values.paths import folded_tag, matcher
from ..values.selection import EVERY_PAGE, Selection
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
CREATE INDEX IF NOT EXISTS pages_tasks ON pages (tasks) WHERE tasks IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_projects ON pages (project) WHERE project IS NOT NULL
"""
_CHORES = "SELECT {} FROM pages INDEXED BY pages_chores WHERE chore AND chore = ?"
_CAN_DECAY = f"kind = {LIVE} AND unreadable = 0 AND pinned = 0 AND tier {IN_LIST}"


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


class Record(NamedTuple):
    """What the catalogue keeps of a page."""

    note: Note
    edited_at: float
    age_source: str


class Group(NamedTuple):
    """Live pages that share a fate, unless they are cold or expired."""

    tier: str | None
    pinned: bool
    unreadable: bool
    when_cold: str
    archived: bool


_UPSERT = (
    f"INSERT INTO pages ({', '.join(Row._fields)}) VALUES ({', '.join('?' * len(Row._fields))}) "
    f"ON CONFLICT (path) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in Row._fields[1:])}"
)
_SHAPE = repr([kind._fields for kind in (Row, Record, Note, Keys, Link, Problem)])
_KEYS, _LINKS, _PROBLEM = map(Note._fields.index, ("keys", "links", "problem"))
_new = tuple.__new__  # several times as quick as a NamedTuple's own constructor


class _PackedLinks(bytes):
    """A stored page's links. They are most of its record, and few commands look at them."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Link]:  # type: ignore[override]
        return iter([_new(Link, link) for link in _load(self)])


def pack(note: Note, edited_at: float, age_source: str) -> bytes:
    """marshal takes only plain tuples."""
    fields: list[Any] = list(note)
    fields[_KEYS], fields[_PROBLEM] = tuple(note.keys), note.problem and tuple(note.problem)
    fields[_LINKS] = marshal.dumps([*map(tuple, note.links)]) if note.links else ()
    return marshal.dumps((fields, edited_at, age_source))


def _unpack(blob: bytes) -> Record:
    fields, edited_at, age_source = _load(blob)
    fields[_KEYS] = _new(Keys, fields[_KEYS])
    if links := fields[_LINKS]:
        fields[_LINKS] = _PackedLinks(links)
    if problem := fields[_PROBLEM]:
        fields[_PROBLEM] = Problem(*problem)
    return _new(Record, (_new(Note, fields), edited_at, age_source))


def _load(blob: bytes) -> Any:
    try:
        return marshal.loads(blob)
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("a damaged record in the cache") from error


def listed(items: Iterable[str]) -> str:
    """The value for `IN_LIST`."""
    return json.dumps(list(items))


class Catalogue:
    def __init__(self, file: str, patience: float | None = None) -> None:
        self.file = file
        self.db = connect(file, _SCHEMA, _SHAPE, patience)

    def recall(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row and _load(row[0])

    def remember(self, key: str, value: Any) -> None:
        with transaction(self.db):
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

    def stored(self, *, only_from_git: bool) -> list[tuple[int, Record]]:
        """Stamps and records, for making rows again when the settings or git's history change."""
        rows = self.db.execute(f"SELECT stamp, record FROM pages {'WHERE from_git' if only_from_git else ''}")
        return [(stamp, _unpack(record)) for stamp, record in rows]

    def uses_git(self) -> bool:
        return self.db.execute("SELECT 1 FROM pages WHERE from_git LIMIT 1").fetchone() is not None

    def records(self, where: str, *values: object) -> Iterator[Record]:
        return starmap(_unpack, self.db.execute(f"SELECT record FROM pages WHERE {where}", values))

    def live(self, wanted: Selection = EVERY_PAGE) -> Iterator[Record]:
        """The live pages, less those that the row alone shows not to be wanted."""
        tests: list[tuple[str, object]] = [("instr(tags, ?)", folded_tag(tag)) for tag in wanted.tags]
        indexed = f"kind = {LIVE} AND unreadable IN (0, 1) AND pinned IN ({'1' if wanted.pinned else '0, 1'})"
        if "none" in wanted.tiers:
            tests.append((f"coalesce(tier, 'none') {IN_LIST}", listed(wanted.tiers)))
        elif wanted.tiers:
            tests.append((f"tier {IN_LIST}", listed(wanted.tiers)))
        if wanted.cold_by is not None:
            tests.append(("due <= ?", wanted.cold_by))
        if wanted.since is not None:
            tests.append(("used >= ?", wanted.since))
        if wanted.paths:
            self.db.create_function("matches", 1, matcher(wanted.paths))
            tests.append(("matches(path) = ?", True))
        where = [
            indexed if wanted.tiers or wanted.pinned else f"+kind = {LIVE}",
            *(test for test, _ in tests),
        ]
        return self.records(" AND ".join(where), *(value for _, value in tests))

    def of_kind(self, kind: int) -> Iterator[Record]:
        return self.records("kind = ?", kind)

    def at(self, paths: Iterable[str]) -> Iterator[Record]:
        return self.records(f"path {IN_LIST}", listed(paths))

    def with_digests(self, digests: Collection[str]) -> Iterable[Record]:
        return self.records(f"digest {IN_LIST} AND +kind = {LIVE}", listed(digests)) if digests else ()

    def chores(self, chore: int) -> Iterator[Record]:
        return self.records(f"id IN ({_CHORES.format('id')})", chore)

    def chore_paths(self, chore: int) -> list[str]:
        return [row[0] for row in self.db.execute(_CHORES.format("path"), (chore,))]

    def problems(self, *kinds: int) -> list[Problem]:
        records = self.records(f"kind {IN_LIST} AND unreadable = 1", json.dumps(kinds))
        return [record.note.problem for record in records if record.note.problem]

    def due(self, tiers: Collection[str], by: float) -> list[Record]:
        """The live pages that may be cold or expired by then."""
        cold = self.records(f"{_CAN_DECAY} AND due <= ?", listed(tiers), by)
        return [*cold, *self.records(f"expires <= ? AND +kind = {LIVE}", by)]

    def dated_after(self, time: float) -> Iterator[Record]:
        """The live pages with a time that is later, or with an expiry."""
        return self.records(f"+kind = {LIVE} AND (latest > ? OR expires IS NOT NULL)", time)

    def adopted(self) -> list[str]:
        return [row[0] for row in self.db.execute("SELECT path FROM pages WHERE adopted")]

    def census(self) -> Counter[Group]:
        rows = self.db.execute(
            f"SELECT count(*), tier, pinned, unreadable, when_cold, archived FROM pages WHERE kind = {LIVE} "
            "GROUP BY unreadable, pinned, tier, when_cold, archived"
        )
        return Counter({Group(*group): count for count, *group in rows})

    def uses(self, column: str, but: Iterable[float] = ()) -> list[float]:
        """For each day on which some page was last edited or read, the latest time that is not left out."""
        where = f"{column} IS NOT NULL AND {column} NOT {IN_LIST}"
        query = f"SELECT max({column}) FROM pages WHERE {where} GROUP BY CAST({column} / 86400 AS INTEGER)"
        return [row[0] for row in self.db.execute(query, (json.dumps(list(but)),))]

    def first_use(self) -> float | None:
        first: float | None = self.db.execute("SELECT min(used) FROM pages").fetchone()[0]
        return first

    def trashed_between(self, start: float, end: float) -> Iterator[tuple[str, float]]:
        """The place and `trashed_at` of the files that mem trashed in that time, earliest first."""
        query = f"SELECT path, due FROM pages INDEXED BY pages_trashed WHERE kind = {TRASHED}"
        return self.db.execute(f"{query} AND due BETWEEN ? AND ? ORDER BY due", (start, end))

    def starting_with(self, starts: Iterable[str]) -> list[str]:
        """The paths that start with any of these."""
        within = "pages.path BETWEEN value AND value || char(0x10FFFF)"
        query = f"SELECT pages.path FROM json_each(?) JOIN pages ON {within}"
        return [row[0] for row in self.db.execute(query, (listed(starts),))]

    def task_counts(self) -> Counter[str]:
        """How many pages, live or trashed, have each open task."""
        rows = self.db.execute("SELECT tasks FROM pages WHERE tasks IS NOT NULL")
        return Counter(task for (tasks,) in rows for task in tasks.split("\n"))

    def curves(self) -> Iterator[tuple[str, tuple[float, ...]]]:
        """The path and curve of each readable live page."""
        rows = self.db.execute(f"SELECT path, curve FROM pages WHERE +kind = {LIVE} AND NOT unreadable")
        return ((path, _load(curve)) for path, curve in rows)

    def cold_times(self, tiers: Collection[str], by: float, but: Iterable[str]) -> list[float]:
        skipped = f"id NOT IN (SELECT id FROM pages WHERE path {IN_LIST})"
        query = f"SELECT due FROM pages WHERE {_CAN_DECAY} AND due <= ? AND {skipped}"
        return [row[0] for row in self.db.execute(query, (listed(tiers), by, listed(but)))]

    def named(self, names: set[str], *, trashed: bool = False) -> dict[str, list[str]]:
        """The paths of the pages that answer to each of these names. Names that none does are left out."""
        found: dict[str, list[str]] = {}
        for path, own in self.mentioning("names", names, f"+kind = {TRASHED if trashed else LIVE}"):
            for name in names.intersection(own.split("\n")):
                found.setdefault(name, []).append(path)
        return found

    def lines(self, column: str, *kinds: int) -> Iterator[str]:
        """Every item that a column lists, in rows of these kinds."""
        rows = self.db.execute(
            f"SELECT {column} FROM pages WHERE +kind {IN_LIST} AND {column} != ''", (json.dumps(kinds),)
        )
        batches = iter(lambda: "\n".join([row[0] for row in rows.fetchmany(2000)]), "")
        return chain.from_iterable(batch.split("\n") for batch in batches)

    def trashed_named(self, names: set[str]) -> list[str]:
        """The paths of the trashed pages that have any of these names."""
        rows = self.db.execute(f"SELECT path, names FROM pages WHERE +kind = {TRASHED}") if names else ()
        return [path for path, own in rows if not names.isdisjoint(own.split("\n"))]

    def mentioning(self, column: str, words: set[str], where: str = "1") -> list[tuple[str, str]]:
        """The path and that column of each row in which it lists one of these words."""
        few = list(words) if len(words) <= 8 else []  # SQLite finds a few faster than Python can
        where += (
            f" AND ({' OR '.join(f'instr({column}, ?)' for _ in few)})" if few else f" AND {column} != ''"
        )
        rows = self.db.execute(f"SELECT path, {column} FROM pages WHERE {where}", few) if words else ()
        return [row for row in rows if not words.isdisjoint(row[1].split("\n"))]
