"""The full-text index: a row for each section of a page. Only a search builds it, never a sweep.

`texts` has the text as the page does, and `words` indexes its stems. FTS5 marks a match in the first
by its place among the second.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...core.cache.catalogue import Catalogue
from ...core.cache.database import IN_LIST, transaction
from .passages import Passage, passages_in
from .periods import Period
from .spelling import CLOSE, OPEN, Span, parts, restore
from .stems import stemmers_version, stems_for, tokenized, unaccented

PARTS = 1 << 16  # a section's id is its page's id times this, plus its place in the page
COLUMNS = ("names", "labels", "properties", "body")
WEIGHTS = (4.0, 2.0, 1.0, 1.0)
_STORED = ", ".join((*COLUMNS, "inner_words"))  # the last has the words inside the others' identifiers
_MOST_STEMS, _MOST_READ, _SAMPLES = 50, 2000, 3  # what `completions` looks at: see there
_LAYOUT = 3  # raise it when the same page would give other rows

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, length INTEGER, path TEXT, "
    "stamp INTEGER, digest TEXT, line INTEGER, day REAL, is_zoned INTEGER, heading TEXT, kind TEXT)",
    f"CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, {_STORED})",
    "CREATE TABLE IF NOT EXISTS vectors "
    "(digest TEXT, part INTEGER, keys BLOB, data BLOB, UNIQUE (digest, part))",
)
_ABSENT = f"NOT EXISTS (SELECT 1 FROM sections WHERE id = p.id * {PARTS})"


class Section(NamedTuple):
    """Its text is spelled for the index: see `spelling.restore`."""

    id: int
    digest: str  # the same for pages whose `heading`, `properties` and `body` are
    line: int  # of the file
    day: float | None  # the date that it is about, or was written
    is_zoned: bool  # whether that is a moment, whose day depends on where the reader is
    heading: str  # the page's, or the opening of a turn's prompt
    kind: str  # of the entry that it begins in. Empty unless it is part of a turn
    names: str  # one a line
    properties: str
    body: str

    def passages(self) -> list[Passage]:
        return list(passages_in(self.body, self.kind))

    def line_at(self, offset: int) -> int:
        return self.line + self.body.count("\n", 0, offset)


class File(NamedTuple):
    """A page as the catalogue has it."""

    id: int
    path: str
    stamp: int


class Rows(NamedTuple):
    """A page, ready for each table."""

    file: File
    sections: list[tuple[object, ...]]
    texts: list[tuple[object, ...]]
    words: list[tuple[object, ...]]


class FullText:
    def __init__(self, catalogue: Catalogue, settings: tuple[tuple[str, ...], object] | None = None) -> None:
        """`settings` are the languages, and how daily notes are named. By default, those it has."""
        languages, days = settings or catalogue.recall("recipe")[:2]
        self.catalogue, self.db, self.stems = catalogue, catalogue.db, stems_for(languages)
        self._recipe = (languages, days, _LAYOUT, stemmers_version())  # under another, the rows would differ

    @property
    def version(self) -> object:
        """That of the catalogue when the index last had every page. None while some are missing."""
        return self.catalogue.recall("words") if self.catalogue.recall("recipe") == self._recipe else None

    def missing(self) -> list[File]:
        """In a transaction: drop what is stale, and list the pages that must be `put`."""
        if self.catalogue.recall("recipe") != self._recipe:
            self._start_again()
        # A stamp of 0 vouches for nothing.
        current = f"p.id = s.id / {PARTS} AND p.path = s.path AND p.stamp = s.stamp AND p.stamp != 0"
        stale = f"SELECT id FROM sections s WHERE NOT EXISTS (SELECT 1 FROM pages p WHERE {current})"
        ids = json.dumps(list(_ids(self.db, stale)))
        texts = self.db.execute(f"SELECT * FROM texts WHERE id {IN_LIST}", (ids,))
        self.db.executemany(  # FTS5 deletes a row by being told its stems
            f"INSERT INTO words (words, rowid, {_STORED}) VALUES ('delete', ?, ?, ?, ?, ?, ?)",
            ((id, *map(self.stems.of, columns)) for id, *columns in texts),
        )
        for table in ("texts", "sections"):
            self.db.execute(f"DELETE FROM {table} WHERE id {IN_LIST}", (ids,))
        self.catalogue.remember("words", None)
        absent = self.db.execute(f"SELECT id, path, stamp FROM pages p WHERE {_ABSENT} ORDER BY id")
        return list(map(File._make, absent))

    def _start_again(self) -> None:
        """The vectors stay: they do not depend on stems."""
        for table in ("words", "texts", "sections"):
            self.db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            self.db.execute(statement)
        options = f'content = texts, content_rowid = id, tokenize = "{self.stems.tokenizer}"'
        self.db.execute(f"CREATE VIRTUAL TABLE words USING fts5({_STORED}, {options})")
        # Fewer merges and larger leaves: a quarter off the time to write it.
        self.db.execute("INSERT INTO words (words, rank) VALUES ('automerge', 16), ('pgsz', 16000)")
        self.catalogue.remember("recipe", self._recipe)

    def put(self, pages: Iterable[Rows]) -> None:
        """Another process may have indexed, moved or purged any of these, or changed the languages."""
        wanted = f"SELECT 1 FROM pages p WHERE id = ? AND path = ? AND stamp = ? AND {_ABSENT}"
        with transaction(self.db):
            if self.catalogue.recall("recipe") != self._recipe:
                return
            insert = self.db.executemany
            new = [page for page in pages if self.db.execute(wanted, page.file).fetchone()]
            insert(f"INSERT INTO sections VALUES (?{', ?' * 9})", (r for p in new for r in p.sections))
            insert("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", (r for p in new for r in p.texts))
            words = f"INSERT INTO words (rowid, {_STORED}) VALUES (?, ?, ?, ?, ?, ?)"
            insert(words, (r for p in new for r in p.words))

    def finish(self, pages: Iterable[Rows]) -> None:
        """In the transaction that found these to be all that is `missing`."""
        self.put(pages)
        [usual] = self.db.execute("SELECT avg(length) FROM sections").fetchone()
        self.catalogue.remember("usual length", usual)
        self.catalogue.remember("words", self.catalogue.version or "")

    def size(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM sections").fetchone()[0])

    def count(self, match: str) -> int:
        return int(self.db.execute("SELECT count(*) FROM words(?)", (match,)).fetchone()[0])

    def completions(self, beginning: str) -> list[str]:
        """Words of the pages that begin so, and that FTS5's own search for a prefix may miss.

        That looks among stems, for the stem of the prefix. So `runn*` misses `running`, whose stem is `run`,
        and `key*` looks for `kei`. This reads a few sections that have each stem that could be such a word's.
        """
        self.db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.uses USING fts5vocab(main, words, instance)")
        start = unaccented(beginning)
        # A stemmer cuts a word short, and may change the last letter: hoping, happy and ability.
        stems = [start[:end] + last for end in range(2, min(len(start), 30)) for last in ("", "e", "i", "l")]
        if not start.startswith(self.stems.each([beginning.lower()])[0]):
            longer = f"SELECT DISTINCT term FROM uses WHERE term >= ? AND term < ? LIMIT {_MOST_STEMS}"
            stems += [row[0] for row in self.db.execute(longer, (start, f"{start}\U0010ffff"))]
        using = f"SELECT DISTINCT doc FROM uses WHERE term = ? LIMIT {_MOST_READ}"
        words: set[str] = set()
        for stem in stems:
            rows = self.db.execute(f"SELECT {_STORED} FROM texts WHERE id IN ({using})", (stem,))
            texts = (text for text in map(" ".join, rows) if start in unaccented(text))
            found = ({w.lower() for w in set(tokenized(t)) if unaccented(w).startswith(start)} for t in texts)
            words.update(*islice(filter(None, found), _SAMPLES))
        return sorted(words)[: 2 * _MOST_STEMS]

    def pages_with(self, match: str) -> set[int]:
        return {row[0] for row in self.db.execute(f"SELECT rowid / {PARTS} FROM words(?)", (match,))}

    def ranked(self, match: str, between: tuple[float, float] | None = None) -> Iterator[int]:
        """The sections that match, best first by BM25, and if asked only those dated within two times."""
        dated = "WHERE +rowid IN (SELECT id FROM sections WHERE day BETWEEN ? AND ?)" if between else ""
        order = f"bm25(words, {', '.join(map(str, WEIGHTS))})"
        return _ids(self.db, f"SELECT rowid FROM words(?) {dated} ORDER BY {order}", match, *between or ())

    def dated(self, period: Period) -> Iterator[int]:
        """The first sections of the pages of that time, and its turns."""
        within = "day + ? * is_zoned >= ? AND day + ? * is_zoned < ?"
        query = f"SELECT id FROM sections WHERE {within} AND (kind != '' OR NOT id % {PARTS}) ORDER BY -day"
        return _ids(self.db, query, period.offset, period.start, period.offset, period.end)

    def paths(self, ids: Sequence[int]) -> dict[int, str]:
        return dict(self.db.execute(f"SELECT id, path FROM sections WHERE id {IN_LIST}", (json.dumps(ids),)))

    def ids(self, path: str) -> list[int]:
        within = f"s.id BETWEEN p.id * {PARTS} AND p.id * {PARTS} + {PARTS - 1}"
        return list(
            _ids(self.db, f"SELECT s.id FROM pages p JOIN sections s ON {within} WHERE p.path = ?", path)
        )

    def sections(self, ids: Sequence[int]) -> list[Section]:
        query = f"SELECT {', '.join(Section._fields)} FROM sections CROSS JOIN texts USING (id)"
        return [Section(*row) for row in self.db.execute(f"{query} WHERE id {IN_LIST}", (json.dumps(ids),))]

    def body(self, path: str) -> str:
        return restore("".join(section.body for section in sorted(self.sections(self.ids(path)))))

    def matches(self, match: str, ids: Sequence[int]) -> dict[int, list[list[Span]]]:
        """For each of these sections that matches, where it does in each column."""
        marked = ", ".join(f"highlight(words, {n}, '{OPEN}', '{CLOSE}')" for n in range(len(COLUMNS) + 1))
        rows = self.db.execute(
            f"SELECT rowid, {marked} FROM words(?) WHERE rowid {IN_LIST}", (match, json.dumps(ids))
        )
        return {id: _placed(columns, inner_words) for id, *columns, inner_words in rows}


def scrub_index(catalogue: Catalogue) -> None:
    """In a transaction: leave no word or vector of a page that is gone, nor of a page's older text."""
    if catalogue.recall("recipe"):
        FullText(catalogue).missing()
        # FTS5 only marks a row as deleted. Its words stay until the index is merged.
        catalogue.db.execute("INSERT INTO words (words) VALUES ('optimize')")
        catalogue.db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM pages)")


def _ids(db: sqlite3.Connection, query: str, *values: object) -> Iterator[int]:
    return (row[0] for row in db.execute(query, values))


def _placed(columns: list[str], inner_words: str) -> list[list[Span]]:
    """The matches in each marked column, with those inside its identifiers."""
    found = [_spans(column) for column in columns]
    if OPEN not in inner_words:
        return found
    words, is_open = iter(inner_words.split()), False
    for column, spans in zip(columns, found, strict=True):
        for span, word in zip(parts(column.replace(OPEN, "").replace(CLOSE, "")), words, strict=False):
            if is_open or OPEN in word:
                spans.append(span)
                is_open = CLOSE not in word  # a phrase goes on
    return found


def _spans(marked: str) -> list[Span]:
    if OPEN not in marked:
        return []
    before, *pieces = marked.split(OPEN)
    at, spans = len(before), []
    for piece in pieces:
        spans.append((at, at + piece.index(CLOSE)))
        at += len(piece) - 1
    return spans
