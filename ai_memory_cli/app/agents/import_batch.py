"""From an importer's records to pages on disk."""

import os
import re
from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from ...domain.errors import PageError, Problem, UsageError
from ...domain.page import Note, Page
from ...domain.paths import stem, without_suffix
from ...domain.secrets import redact
from ...store import files
from ...store.importers import ledger
from ...store.importers.page import clean, header_lines, page_bytes
from ...store.importers.record import ForeignRecord
from ...store.pages import parse_page
from ...store.scan import may_hold_page
from ..core.create import slug
from ..core.parallel import in_batches
from ..core.write import Writer
from ..survey import Survey

_TITLE = 70  # characters, of one that is taken from the text
_SEARCHED = 4096  # characters at the start of a text, in which a title is sought
_NOT_IN_A_NAME = re.compile(r'[\0-\x1f<>:"\\|?*\ud800-\udfff]|(?:^|(?<=/))(?:\.|(?=/))')


class Attempt(NamedTuple):
    id: str
    path: str = ""
    is_new: bool = False
    is_cold: bool = False
    redacted: tuple[str, ...] = ()
    problem: Problem | None = None


class _Name(NamedTuple):
    title: str
    path: str


class Batch:
    def __init__(
        self, run: Writer, kind: str, prefix: str, records: Sequence[ForeignRecord], *, again: bool
    ) -> None:
        self.run, self.kind, self.prefix, self.survey = run, kind, prefix, Survey(run)
        self.records = {record.id: record for record in reversed(records)}  # of two with one id, the first
        self.known = ledger.load(run.root, kind)
        ids = dict.fromkeys(record.id for record in records)
        self.wanted = [key for key in ids if again or ledger.digest(key) not in self.known]
        self._names: dict[str, _Name] = {}
        self._open_folders: set[str] = set()

    def write(self) -> list[Attempt]:
        attempts: list[Attempt] = []
        for done, more in in_batches(lambda ids: list(map(self._attempt, ids)), self.wanted):
            attempts += more
            self.run.progress("Importing", done, len(self.wanted))
        if not self.run.dry_run:
            came = {ledger.digest(attempt.id) for attempt in attempts if not attempt.problem}
            ledger.add(self.run.root, self.kind, came - self.known)
            self.run.uses.add(floor(self.run.now))
        return attempts

    def _attempt(self, key: str) -> Attempt:
        record = self.records[key]
        try:
            return self._write(record)
        except OSError as error:
            cause = f"cannot be written: {error.strerror}"
        except RecursionError:
            cause = "is nested too deeply"
        except (ValueError, PageError, UsageError) as error:
            cause = str(error)
        return Attempt(key, problem=Problem(redact(record.place).text, None, cause))

    def _write(self, record: ForeignRecord) -> Attempt:
        run, (title, path) = self.run, self._name(record)
        folder = path.rpartition("/")[0]
        if run.settings.ignore or folder not in self._open_folders:
            if not may_hold_page(run.root, path, run.settings.ignore):
                raise ValueError(f"{path} is in a place that mem skips")
            self._open_folders.add(folder)
        own = {"title": record.title or title, "project": record.project}
        header = redact(header_lines(own | {key: v for key, v in record.theirs.items() if not own.get(key)}))
        body = redact(clean(f"{record.text.strip()}\n\n{self._links(record)}").strip())
        page = self._page(record, path, title)
        data = page_bytes(header.text, page.keys, body.text)
        if os.path.lexists(f"{run.root}/{path}"):
            # An import that was cut short has left no word of its pages in the ledger.
            if (
                ledger.digest(record.id) in self.known
                or run.read(path).note.digest == parse_page(path, data).note.digest
            ):
                return Attempt(record.id)
            raise ValueError(f"{path} exists already, and was left as it is")
        if not run.dry_run:
            files.create(run.root, path, data)
        return Attempt(record.id, path, True, self.survey.scored([page])[0].trash, header.kinds + body.kinds)

    def _page(self, record: ForeignRecord, path: str, title: str) -> Page:
        keys = record.keys
        edited_at = keys.updated_at or keys.created_at or floor(self.run.now)
        keys = keys._replace(
            pinned=bool(keys.pinned) or keys.tier == "working",
            created_at=keys.created_at or edited_at,
            updated_at=edited_at,
            access_count=keys.access_count or 0,
            accessed_by=keys.accessed_by and tuple(redact(name).text for name in keys.accessed_by),
        )
        note = Note(path, keys, title)
        page = Page(note, keys, self.run.settings.defaults_for(note), edited_at, "`updated_at`")
        return page.with_keys(salience=page.salience)

    def _links(self, record: ForeignRecord) -> str:
        """One whose other end is not in the source stays as words."""
        lines = []
        for label, key in dict.fromkeys(record.relations):
            target = self.records.get(key)
            lines.append(f"- {label} [[{stem(self._name(target).path)}]]" if target else f"- {label} {key}")
        return "\n".join(["## Relations", "", *lines]) if lines else ""

    def _name(self, record: ForeignRecord) -> _Name:
        """The same at every import, so that a new record's link finds the page of an old one."""
        if record.id not in self._names:
            if record.path:
                path = _NOT_IN_A_NAME.sub("_", redact(without_suffix(record.path)).text)
                name = _Name("", f"{self.prefix}{path}.md")
            else:
                title = _first_words(redact((record.title or record.text)[:_SEARCHED]).text)
                name = _Name(title, f"{self.prefix}{slug(title)}-{ledger.digest(record.id)[:10]}.md")
            self._names[record.id] = name
        return self._names[record.id]


def _first_words(text: str) -> str:
    line = " ".join(re.sub(r"\*\*|\0", "", text).lstrip("#-*> \t\n").partition("\n")[0].split())
    return line if len(line) <= _TITLE else line[:_TITLE].rsplit(" ", 1)[0] + "..."
