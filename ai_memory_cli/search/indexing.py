"""Bringing the full-text index up to date with the catalogue."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING

from ..core.cache.database import transaction
from ..core.disk.parallel import BATCH, in_batches
from ..core.editors.settings import EditorSettings, Journal
from ..core.run.view import View, query
from ..core.values.days import day_of
from ..core.values.errors import UnreadableError
from ..core.values.page import Note
from ..core.values.paths import is_markdown, stem
from .index.fulltext import File, FullText, Rows, Text, to_rows

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

_AT_ONCE = 10_000  # pages. Readers outrun the one writer, and what they have read waits in memory
_MAX_NAMES = 1000  # characters. Every section of a page repeats its names and labels
_ZONED = re.compile(r"\d{9,}(?:\.\d+)?|.{,40}\d:\d\d.{,10}(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)", re.IGNORECASE)


@query
def full_text(view: View) -> FullText:
    run, catalogue = view.run, view.catalogue
    index, languages = FullText(catalogue), run.settings.search.languages
    journal = EditorSettings(run.root, view.scan.editor_folders).journal(run.settings.daily)
    days = (journal.folder, journal.format)
    if index.is_current(languages, days):
        return index

    from ..core.pages.read import reread  # a warm search needs no YAML

    def read(pages: Sequence[tuple[File, Note]]) -> list[Rows]:
        return [to_rows(file, _text(reread(run.root, note), journal), languages) for file, note in pages]

    def with_notes(files: Sequence[File]) -> list[tuple[File, Note]]:
        """Another process may have taken some out of the catalogue meanwhile."""
        notes = {record.note.path: record.note for record in catalogue.at(file.path for file in files)}
        return [(file, notes[file.path]) for file in files if file.path in notes]

    # A few changes are one transaction, so that other searches never see a page missing.
    with transaction(catalogue.db):
        index.set_up(languages, days)
        if len(missing := index.missing()) <= BATCH:
            index.finish(read(with_notes(missing)))
            return index
    # Many are committed a batch at a time, so that other commands need not wait for the rest.
    for start in range(0, len(missing), _AT_ONCE):
        for done, rows in in_batches(read, with_notes(missing[start : start + _AT_ONCE])):
            index.put(rows)
            run.progress("Indexing", start + done, len(missing))
    with transaction(catalogue.db):
        index.set_up(languages, days)
        index.finish(read(with_notes(index.missing())))
    return index


def _text(file: "PageFile", journal: Journal) -> Text:
    note, document = file.note, file.document
    if not is_markdown(note.path):
        return Text("", "", "", "", "", "", 1, None)
    if document:
        digest, block = document.digest, document.their_block()
        text, start = document.text, document.header.body
    else:  # whatever is wrong with it, its words can still be found
        text = re.sub(r"\r\n?", "\n", file.text.replace("\0", ""))
        block, start = _unread_header(text)
        digest = sha256(file.data).hexdigest()
    body, line = text[start:], text.count("\n", 0, start) + 1
    names = "\n".join(dict.fromkeys((note.title, stem(note.home), *note.aliases)))
    labels = "\n".join((note.home.rpartition("/")[0], *note.tags))
    # Not `note.title`, which may be the file's name: a rename must leave the page's vectors as they are.
    heading = re.search(r"(?im)^title:(.+)", block) or re.match(r"\s*#+ (.+)", body)
    return Text(
        digest,
        names[:_MAX_NAMES],
        labels[:_MAX_NAMES],
        heading[1][:100].strip(" \r\"'") if heading else "",
        _values(block),
        body,
        line,
        *_day(file, journal),
    )


def _unread_header(text: str) -> tuple[str, int]:
    """With where the body starts."""
    from ..core.pages.header import locate  # only for a page that is read

    try:
        start, end, body = locate(text)
    except UnreadableError:
        return "", 0
    return text[start:end], body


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
