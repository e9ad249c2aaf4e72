"""The full-text index: a row for each section of a page. Only a search builds it, never a sweep.

`texts` has the text as the page does, and `words` indexes its stems. FTS5 marks a match in the first
by its place among the second.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ...core.cache.catalogue import Catalogue, unpack
from ...core.cache.database import IN_LIST, transaction
from ...core.disk.parallel import BATCH, in_batches
from ...core.editors.settings import Journal
from ...core.run.refresh import Alongside
from ...core.run.view import View, query
from ...core.values.errors import UnreadableError
from ...core.values.paths import is_markdown, stem
from ...core.values.times import day_of
from .passages import Passage, cuts, passages_in
from .periods import Timespan
from .spelling import CLOSE, OPEN, Span, parts, prepare, unmark, words_within
from .stems import Stems, stemmers_version, stems_for, tokenized, unaccented

if TYPE_CHECKING:
    from ...core.pages.read import PageFile

PARTS = 1 << 16  # a section's id is its page's id times this, plus its place in the page
COLUMNS = ("names", "labels", "properties", "body")
WEIGHTS = (4.0, 2.0, 1.0, 1.0)
_STORED = ", ".join((*COLUMNS, "inner_words"))  # the last has the words inside the others' identifiers
# `completions` tries so many longer stems. For each stem it reads sections until a few have given a word.
# A word that none of 200 has would be lost anyway, among the hits for its stem.
_MOST_STEMS, _MOST_READ, _SAMPLES = 50, 200, 3
_LAYOUT = 3  # raise it when the same page would give other rows
_MAX_NAMES = 1000  # characters. Every section of a page repeats its names and labels
_PROMPT_AS_NAME = 80  # characters
_ZONED = r"(?i)\d{9,}(?:\.\d+)?|.{,40}\d:\d\d.{,10}(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, length INTEGER, path TEXT, "
    "stamp INTEGER, digest TEXT, line INTEGER, day REAL, is_zoned INTEGER, heading TEXT, kind TEXT)",
    f"CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, {_STORED})",
    "CREATE TABLE IF NOT EXISTS vectors "
    "(digest TEXT, part INTEGER, keys BLOB, data BLOB, UNIQUE (digest, part))",
)
# Fewer merges, larger leaves and a larger buffer: a third off the time to write the index.
_TUNING = "('automerge', 16), ('pgsz', 16000), ('hashsize', 16000000)"
_INSERTS = (
    "INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    "INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)",
    f"INSERT INTO words (rowid, {_STORED}) VALUES (?, ?, ?, ?, ?, ?)",
)
_ABSENT = f"NOT EXISTS (SELECT 1 FROM sections WHERE id = p.id * {PARTS})"


class Section(NamedTuple):
    """Its text is spelled for the index: see `spelling.restore`."""

    id: int
    path: str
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


class PageRows(NamedTuple):
    """What the index is to hold of one page."""

    path: str
    stamp: int  # as in the catalogue
    sections: list[list[tuple[object, ...]]]  # for each, its values for each of `_INSERTS`, but for its id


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

    def missing(self) -> list[tuple[int, bytes]]:
        """In a transaction: drop what is stale, and give the stamp and record of each page to be `put`."""
        self.make_tables()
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
        return self.db.execute(f"SELECT stamp, record FROM pages p WHERE {_ABSENT} ORDER BY id").fetchall()

    def make_tables(self) -> None:
        """Empty ones, unless it has them by this recipe. The vectors stay: they do not depend on stems."""
        if self.catalogue.recall("recipe") == self._recipe:
            return
        for table in ("words", "texts", "sections"):
            self.db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            self.db.execute(statement)
        options = f'content = texts, content_rowid = id, tokenize = "{self.stems.tokenizer}"'
        self.db.execute(f"CREATE VIRTUAL TABLE words USING fts5({_STORED}, {options})")
        self.db.execute(f"INSERT INTO words (words, rank) VALUES {_TUNING}")
        self.catalogue.remember("recipe", self._recipe)

    def put(self, pages: Iterable[PageRows]) -> None:
        """Another process may have indexed, moved or purged any of these, or changed the languages."""
        wanted = f"SELECT id * {PARTS} FROM pages p WHERE path = ? AND stamp = ? AND {_ABSENT}"
        with transaction(self.db):
            if self.catalogue.recall("recipe") != self._recipe:
                return
            new = [
                numbered
                for path, stamp, sections in pages
                for first_id in self.catalogue.column(wanted, path, stamp)
                for numbered in enumerate(sections, first_id)
            ]
            for table, insert in enumerate(_INSERTS):
                self.db.executemany(insert, ((id, *rows[table]) for id, rows in new))

    def finish(self, pages: Iterable[PageRows]) -> None:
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
        for term in stems:
            rows = self.db.execute(f"SELECT {_STORED} FROM texts WHERE id IN ({using})", (term,))
            found = (_words_that_begin(start, "\n".join(row)) for row in rows)
            words.update(*islice(filter(None, found), _SAMPLES))
        return sorted(words)[: 2 * _MOST_STEMS]

    def pages_with(self, match: str) -> set[int]:
        return {row[0] for row in self.db.execute(f"SELECT rowid / {PARTS} FROM words(?)", (match,))}

    def ranked(self, match: str, between: tuple[float, float] | None = None) -> Iterator[int]:
        """The sections that match, best first by BM25, and if asked only those dated within two times."""
        dated = "WHERE +rowid IN (SELECT id FROM sections WHERE day BETWEEN ? AND ?)" if between else ""
        order = f"bm25(words, {', '.join(map(str, WEIGHTS))})"
        return _ids(self.db, f"SELECT rowid FROM words(?) {dated} ORDER BY {order}", match, *between or ())

    def dated(self, period: Timespan) -> Iterator[int]:
        """The first sections of the pages of that time, and its turns."""
        within = "day + ? * is_zoned >= ? AND day + ? * is_zoned < ?"
        query = f"SELECT id FROM sections WHERE {within} AND (kind != '' OR NOT id % {PARTS}) ORDER BY -day"
        return _ids(self.db, query, period.offset, period.start, period.offset, period.end)

    def paths(self, ids: Sequence[int]) -> dict[int, str]:
        return dict(self.db.execute(f"SELECT id, path FROM sections WHERE id {IN_LIST}", (json.dumps(ids),)))

    def first_section(self, path: str) -> Section | None:
        ids = list(_ids(self.db, f"SELECT id * {PARTS} FROM pages WHERE path = ?", path))
        return next(iter(self.sections(ids)), None)

    def sections(self, ids: Sequence[int]) -> list[Section]:
        query = f"SELECT {', '.join(Section._fields)} FROM sections CROSS JOIN texts USING (id)"
        return [Section(*row) for row in self.db.execute(f"{query} WHERE id {IN_LIST}", (json.dumps(ids),))]

    def matches(self, match: str, ids: Sequence[int]) -> dict[int, list[list[Span]]]:
        """For each of these sections that matches, where it does in each column."""
        marked = ", ".join(f"highlight(words, {n}, '{OPEN}', '{CLOSE}')" for n in range(len(COLUMNS) + 1))
        rows = self.db.execute(
            f"SELECT rowid, {marked} FROM words(?) WHERE rowid {IN_LIST}", (match, json.dumps(ids))
        )
        return {id: list(_placed(columns, inner_words)) for id, *columns, inner_words in rows}


@query
def full_text(view: View) -> FullText:
    """The index, brought up to date with the catalogue."""
    run, languages, journal = view.run, view.run.settings.search.languages, view.run.journal
    settings = languages, (journal.folder, journal.format)
    rows_of = partial(_rows, stems_for(languages), journal)

    def put_first(catalogue: Catalogue, pages: list[PageRows]) -> None:
        new = FullText(catalogue, settings)
        new.make_tables()
        new.put(pages)

    view.alongside = Alongside(rows_of, put_first)
    index = FullText(view.catalogue, settings)
    if index.version == (index.catalogue.version or ""):
        return index

    from ...core.pages.read import reread  # a warm search needs no YAML

    def read(pages: Sequence[tuple[int, bytes]]) -> list[PageRows]:
        return [rows_of(stamp, reread(run.root, unpack(record).note)) for stamp, record in pages]

    # A few changes are one transaction, so that other searches never see a page missing.
    with transaction(index.db):
        if len(missing := index.missing()) <= BATCH:
            index.finish(read(missing))
            return index
    # Many are committed a batch at a time, so that other commands need not wait for the rest.
    for done, rows in in_batches(read, missing):
        index.put(rows)
        run.progress("Indexing", done, len(missing))
    with transaction(index.db):
        index.finish(read(index.missing()))
    return index


def scrub_index(catalogue: Catalogue) -> None:
    """In a transaction: leave no word or vector of a page that is gone, nor of a page's older text."""
    if catalogue.recall("recipe"):
        FullText(catalogue).missing()
        # FTS5 only marks a row as deleted. Its words stay until the index is merged.
        catalogue.db.execute("INSERT INTO words (words) VALUES ('optimize')")
        catalogue.db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM pages)")


def _ids(db: sqlite3.Connection, query: str, *values: object) -> Iterator[int]:
    return (row[0] for row in db.execute(query, values))


def _words_that_begin(start: str, text: str) -> set[str]:
    """A line at a time, since most lines are ASCII, which is quick to take the accents from."""
    lines = (line for line in text.split("\n") if start in unaccented(line))
    return {word.lower() for line in lines for word in tokenized(line) if unaccented(word).startswith(start)}


def _placed(columns: list[str], inner_words: str) -> Iterator[list[Span]]:
    """The matches in each marked column, with those inside its identifiers."""
    words, is_open = iter(inner_words.split()), False
    for plain, spans in map(unmark, columns):
        found = list(spans)
        for span, word in zip(parts(plain) if OPEN in inner_words else (), words, strict=False):
            if is_open or OPEN in word:
                found.append(span)
                is_open = CLOSE not in word  # a phrase goes on
        yield found


def _rows(stems: Stems, journal: Journal, stamp: int, page: "PageFile") -> PageRows:
    """The costly part of indexing, which can run in another process."""
    note = page.note
    digest, block, body, line = _contents(page)
    names = "\n".join(dict.fromkeys((note.title, stem(note.home), *note.aliases)))[:_MAX_NAMES]
    labels = "\n".join((note.home.rpartition("/")[0], *note.tags))[:_MAX_NAMES]
    if not is_markdown(note.path):  # a canvas, or a picture in the trash
        names = labels = ""
    # Not `note.title`, which may be the file's name: a rename must leave the page's vectors as they are.
    titled = re.search(r"(?im)^title:(.+)", block) or re.match(r"\s*#+ (.+)", body)
    heading, day = titled[1][:100].strip(" \r\"'") if titled else "", _day(page, journal)
    names, labels, properties, body = map(prepare, (names, labels, _values(block), body))
    rows: list[list[tuple[object, ...]]] = []
    for start, end, kind, prompt, time in cuts(body):
        # Only the first turn goes by its session's names. Each later one goes by its own prompt.
        own_names = " ".join(prompt.split())[:_PROMPT_AS_NAME] if kind and start else names
        columns = [own_names, labels, "" if start else properties, body[start:end]]
        columns.append(" ".join(words_within("\n".join(columns))))
        when = (time, True) if time else day
        section = (end - start, note.path, stamp, digest, line, *when, prompt if kind else heading, kind)
        rows.append([section, tuple(columns), tuple(map(stems.of, columns))])
        line += body.count("\n", start, end)
    return PageRows(note.path, stamp, rows)


def _contents(page: "PageFile") -> tuple[str, str, str, int]:
    """Its digest, the user's part of its header, its body, and the line on which that starts."""
    if document := page.document:
        return document.digest, document.their_block(), document.body, document.body_line
    from ...core.pages.header import locate  # a warm search reads no page

    # Whatever is wrong with it, its words can still be found.
    text, start, end, body = re.sub(r"\r\n?", "\n", page.text.replace("\0", "")), 0, 0, 0
    with suppress(UnreadableError):
        start, end, body = locate(text)
    return sha256(page.data).hexdigest(), text[start:end], text[body:], text.count("\n", 0, body) + 1


def _values(block: str) -> str:
    """Front matter without its keys and punctuation, a value to a line."""
    bare = re.sub(r"""(?m)^[ \t]*+(?:- )?(?:[\w "'-]{1,60}+:(?!\S))?""", "", block)
    return "\n".join(filter(None, (line.strip(" \t\"'[]|>") for line in bare.splitlines())))


def _day(file: "PageFile", journal: Journal) -> tuple[float | None, bool]:
    """With whether it is zoned. A daily note's name says which day it is about, whenever it was made."""
    note, values = file.note, file.document.values if file.document else {}
    if (named := journal.day_of(note.home) or day_of(note.home)) is not None:
        return named, False
    written = values.get("created", values.get("date")) if note.created else values.get("created_at")
    return note.created or note.keys.created_at, type(written) is str and bool(re.fullmatch(_ZONED, written))
