"""Bringing the full-text index up to date with the catalogue."""

import re
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING

from ..core.cache.database import transaction
from ..core.disk.parallel import BATCH, in_batches
from ..core.editors.settings import Journal
from ..core.run.view import View, query
from ..core.values.errors import UnreadableError
from ..core.values.page import Note
from ..core.values.paths import is_markdown, stem
from ..core.values.times import day_of
from .index.fulltext import PARTS, File, FullText, Rows
from .index.passages import cuts
from .index.spelling import prepare, words_within
from .index.stems import Stems

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

_AT_ONCE = 10_000  # pages. Readers outrun the one writer, and what they have read waits in memory
_MAX_NAMES = 1000  # characters. Every section of a page repeats its names and labels
_PROMPT_AS_NAME = 80  # characters
_ZONED = re.compile(r"\d{9,}(?:\.\d+)?|.{,40}\d:\d\d.{,10}(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)", re.IGNORECASE)


@query
def full_text(view: View) -> FullText:
    run, catalogue = view.run, view.catalogue
    journal = run.journal
    index = FullText(catalogue, (run.settings.search.languages, (journal.folder, journal.format)))
    if index.version == (catalogue.version or ""):
        return index

    from ..core.pages.read import reread  # a warm search needs no YAML

    def read(pages: Sequence[tuple[File, Note]]) -> list[Rows]:
        return [_rows(file, reread(run.root, note), index.stems, journal) for file, note in pages]

    def with_notes(files: Sequence[File]) -> list[tuple[File, Note]]:
        """Another process may have taken some out of the catalogue meanwhile."""
        notes = {record.note.path: record.note for record in catalogue.at(file.path for file in files)}
        return [(file, notes[file.path]) for file in files if file.path in notes]

    # A few changes are one transaction, so that other searches never see a page missing.
    with transaction(catalogue.db):
        if len(missing := index.missing()) <= BATCH:
            index.finish(read(with_notes(missing)))
            return index
    # Many are committed a batch at a time, so that other commands need not wait for the rest.
    for start in range(0, len(missing), _AT_ONCE):
        for done, rows in in_batches(read, with_notes(missing[start : start + _AT_ONCE])):
            index.put(rows)
            run.progress("Indexing", start + done, len(missing))
    with transaction(catalogue.db):
        index.finish(read(with_notes(index.missing())))
    return index


def _rows(file: File, page: "PageFile", stems: Stems, journal: Journal) -> Rows:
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
    rows = Rows(file, [], [], [])
    for id, (start, end, kind, prompt, time) in enumerate(cuts(body), file.id * PARTS):
        # Only the first turn goes by its session's names. Each later one goes by its own prompt.
        own_names = " ".join(prompt.split())[:_PROMPT_AS_NAME] if kind and start else names
        columns = [own_names, labels, "" if start else properties, body[start:end]]
        columns.append(" ".join(words_within("\n".join(columns))))
        facts = (*((time, True) if time else day), prompt if kind else heading, kind)
        rows.sections.append((id, end - start, file.path, file.stamp, digest, line, *facts))
        rows.texts.append((id, *columns))
        rows.words.append((id, *map(stems.of, columns)))
        line += body.count("\n", start, end)
    return rows


def _contents(page: "PageFile") -> tuple[str, str, str, int]:
    """Its digest, the user's part of its header, its body, and the line on which that starts."""
    if document := page.document:
        return document.digest, document.their_block(), document.body, document.body_line
    from ..core.pages.header import locate  # a warm search reads no page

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
    return note.created or note.keys.created_at, type(written) is str and bool(_ZONED.fullmatch(written))
