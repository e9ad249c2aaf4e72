"""Importing another memory tool's records as pages."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from math import floor
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ...core.disk import files
from ...core.disk.parallel import in_batches
from ...core.disk.scan import may_hold_page
from ...core.pages.document import Document
from ...core.pages.header import OURS
from ...core.pages.parser import format_value
from ...core.pages.read import parse_page
from ...core.run.base import Base, choice
from ...core.run.lookup import as_on_disk, from_root
from ...core.run.run import Writer, begin, writing
from ...core.values.errors import MemError, NotFoundError, PageError, Problem, UsageError, param
from ...core.values.page import MAX_PAGE_BYTES, Keys, Note, Page
from ...core.values.paths import stem, well_formed, without_suffix
from ...notes.create import slug
from ...notes.secrets import redact
from ...notes.supersede import project_key
from ...sweep.survey import Survey
from . import KINDS
from .record import ForeignRecord

_TITLE = 70  # characters, of one that is taken from the text
_SEARCHED = 4096  # characters at the start of a text, in which a title is sought
_NOT_IN_A_NAME = re.compile(r'[\0-\x1f<>:"\\|?*\ud800-\udfff]|(?:^|(?<=/))(?:\.|(?=/))')
_IMPORTED = ".mem/imported"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z]\w{0,80}", re.ASCII)
_as_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).encode


class Imported(NamedTuple):
    dry_run: bool
    kind: str
    into: str
    imported: tuple[str, ...]  # the new pages' paths
    existing: int  # records that an earlier import brought
    skipped: int  # records that were deleted or replaced in the source
    cold: int  # new pages that are cold or expired already
    redacted: tuple[str, ...]  # the kinds of secret that were taken out
    problems: tuple[Problem, ...]


def import_from(
    vault: Base,
    kind: str,
    path: str | os.PathLike[str] | None = None,
    *,
    into: str | None = None,
    project: str | None = None,
    again: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Write a page for each of another tool's memories that has not come before, with secrets redacted.

    The kinds that are an agent's sessions need no `path`, since each client has a usual folder.
    """
    offered = offered_importers(vault.parts)
    kind = choice("kind", kind, (*KINDS, *offered))
    place = None if path is None else os.path.abspath(os.path.expanduser(path))
    if place and not os.path.exists(place):
        raise NotFoundError(f"No file or folder at {path}.")
    with begin(vault) as run:
        if kind in offered:
            if into:
                raise UsageError(f"{param('into')}: pages of {kind} have a folder of their own.")
            with writing(run, dry_run=dry_run) as writer:
                before = _came_before(run.root, kind)
                known = set() if again else before.copy()
                fields = offered[kind](writer, kind, project_key(run, project), known).write(place)
                if not dry_run:
                    _note_as_come(run.root, kind, known - before)
            return Imported(dry_run, kind, **fields)
        if place is None:
            raise UsageError(f"Give the path of {kind}'s file or folder.")
        folder = from_root(run, into or f"imported/{kind}").rstrip("/")
        prefix = "" if folder == "." else as_on_disk(run.root, f"{folder}/")
        if not may_hold_page(run.root, f"{prefix}page.md", run.settings.ignore):
            raise UsageError(f"{param('into')}: {folder} is outside the vault, or in a place that mem skips.")
        source = read_source(kind, place)
        records = source.records
        if project := project_key(run, project):
            records = [record._replace(project=project) for record in records]
        with writing(run, dry_run=dry_run) as writer:
            batch = Batch(writer, kind, prefix, records, again=again)
            attempts = batch.write()
    new = [attempt for attempt in attempts if attempt.is_new]
    failed = [attempt.problem for attempt in attempts if attempt.problem]
    return Imported(
        dry_run=dry_run,
        kind=kind,
        into=folder,
        imported=tuple(attempt.path for attempt in new),
        existing=len(source.records) - len(new) - len(failed),
        skipped=source.skipped,
        cold=sum(attempt.is_cold for attempt in new),
        redacted=tuple(sorted({kind for attempt in new for kind in attempt.redacted})),
        problems=(*source.problems, *failed),
    )


def offered_importers(parts: Iterable[ModuleType]) -> dict[str, Any]:
    """Those that other features offer as `IMPORTERS`, by kind. They write their own pages."""
    return {kind: each for part in parts for kind, each in getattr(part, "IMPORTERS", {}).items()}


class Contents(NamedTuple):
    records: list[ForeignRecord]
    skipped: int
    problems: list[Problem]


def read_source(kind: str, path: str | os.PathLike[str]) -> Contents:
    importer = import_module(f"{__package__}.{kind.replace('-', '_')}")
    try:
        found = list(importer.records(Path(path)))
    except ValueError as error:
        raise MemError(f"{path} cannot be imported as {kind}: {error}.") from None
    records = [each for each in found if isinstance(each, ForeignRecord)]
    problems = [each._replace(path=redact(each.path).text) for each in found if isinstance(each, Problem)]
    if not records and None not in found:
        first = f"\n{problems[0]}" if problems else ""
        raise MemError(f"{path} has no {kind} memories. It may be empty, or another tool's.{first}")
    return Contents(records, len(found) - len(records) - len(problems), problems)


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
        self.known = _came_before(run.root, kind)
        ids = dict.fromkeys(record.id for record in records)
        self.wanted = [key for key in ids if again or digest(key) not in self.known]
        self._names: dict[str, _Name] = {}
        self._open_folders: set[str] = set()

    def write(self) -> list[Attempt]:
        attempts: list[Attempt] = []
        for done, more in in_batches(lambda ids: list(map(self._attempt, ids)), self.wanted):
            attempts += more
            self.run.progress("Importing", done, len(self.wanted))
        if not self.run.dry_run:
            came = {digest(attempt.id) for attempt in attempts if not attempt.problem}
            _note_as_come(self.run.root, self.kind, came - self.known)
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
                digest(record.id) in self.known
                or run.read(path).note.digest == parse_page(path, data).note.digest
            ):
                return Attempt(record.id)
            raise ValueError(f"{path} exists already, and was left as it is")
        if not run.dry_run:
            files.create(run.root, path, data)
        return Attempt(record.id, path, True, self.survey.scored([page])[0].goes, header.kinds + body.kinds)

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
                name = _Name(title, f"{self.prefix}{slug(title)}-{digest(record.id)[:10]}.md")
            self._names[record.id] = name
        return self._names[record.id]


def _first_words(text: str) -> str:
    line = " ".join(re.sub(r"\*\*|\0", "", text).lstrip("#-*> \t\n").partition("\n")[0].split())
    return line if len(line) <= _TITLE else line[:_TITLE].rsplit(" ", 1)[0] + "..."


# Which records were imported, so that none comes again after its page is moved, forgotten or purged.
#
# Each import leaves a file of its own in `.mem/imported`, so clones never conflict. It holds only digests.


def digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]


def _came_before(root: str, kind: str) -> set[str]:
    lists = Path(root, _IMPORTED).glob(f"{kind}.*")
    return {line for file in lists for line in file.read_text("utf-8", "replace").split()}


def _note_as_come(root: str, kind: str, digests: Iterable[str]) -> None:
    """Needs the vault's lock."""
    if text := "".join(f"{each}\n" for each in sorted(digests)):
        with suppress(FileExistsError):  # with the same lines
            files.create(root, f"{_IMPORTED}/{kind}.{digest(text)}.txt", text.encode())


# The page that a record becomes.
#
# Values are written as JSON, which is YAML too: YAML's own dumper would take longer than all the rest.


def clean(text: str) -> str:
    """Raises ValueError for text that was not UTF-8. Half an emoji, as JavaScript leaves it, becomes `?`."""
    if not text.isascii():
        if _STRAY_BYTE.search(text):
            raise ValueError("is not UTF-8; save it as UTF-8")
        text = well_formed(text)
    return text.replace("\0", "").replace("\r\n", "\n")


def header_lines(theirs: Mapping[str, object]) -> str:
    """Without the empty keys, and any that mem would take for its own."""
    lines = ""
    for key, value in theirs.items():
        if value not in (None, "", [], {}) and (name := str(key)).lower().strip() not in OURS:
            lines += f"{name if _NAME.fullmatch(name) else _as_json(name)}: {_as_json(value)}\n"
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", clean(lines))


def page_bytes(header: str, keys: Keys, body: str) -> bytes:
    """With the hash of its text. Raises ValueError for a page that could not be read back."""
    lines = (
        f"{key}: {format_value(key, value)}\n" for key, value in keys._asdict().items() if value is not None
    )
    top, rest = f"---\n{header}{''.join(lines)}", f"---\n\n{body}\n" if body else "---\n"
    digest = Document(top + rest).digest
    data = f"{top}content_hash: {format_value('content_hash', digest)}\n{rest}".encode()
    if len(data) > MAX_PAGE_BYTES - 4096:  # with room for the keys that come later
        raise ValueError("the page would be over the limit of 16 MiB")
    return data
