"""Importing another memory tool's records as pages."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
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
from ...core.pages.read import PageFile, from_text
from ...core.run.base import Base, choice
from ...core.run.lookup import as_on_disk, from_root
from ...core.run.run import Run, Writer, begin, stamped, writing
from ...core.values.errors import MemError, NotFoundError, Problem, UsageError, param
from ...core.values.json_values import set_fields
from ...core.values.page import SESSIONS, Note, Page
from ...core.values.paths import stem, well_formed, without_suffix
from ...notes.create import project_key, slug
from ...notes.private import withhold
from ...notes.secrets import redact
from ...sweep.survey import Survey
from . import ai_memory, claude_memory, exports
from .reading import ForeignRecord, SourceItem, attempt

READERS = {
    "ai-memory": ai_memory.records,
    "engram": exports.engram,
    "mcp-memory": exports.mcp_memory,
    "mem0": exports.mem0,
    "claude-memory": claude_memory.records,
}
_TITLE = 70  # characters, of one that is taken from the text
_SEARCHED = 4096  # characters at the start of a text, in which a title is sought
_NOT_IN_A_NAME = re.compile(r'[\0-\x1f<>:"\\|?*\ud800-\udfff]|(?:^|(?<=/))(?:\.|(?=/))')
_MARK = r"\[redacted ([\w-]+)\]"
_IMPORTED = ".mem/imported"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z]\w{0,80}", re.ASCII)
_as_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).encode

# What became of a record: a new page, a problem, or "existing" or "skipped", as `Imported` counts them.
_Result = PageFile | Problem | str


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
    kind = choice("kind", kind, (*READERS, *offered))
    place = None if path is None else os.path.abspath(os.path.expanduser(path))
    if place and not os.path.exists(place):
        raise NotFoundError(f"No file or folder at {path}.")
    if into and kind in offered:
        raise UsageError(f"{param('into')}: pages of {kind} have a folder of their own.")
    with begin(vault) as run:
        folder = SESSIONS.rstrip("/") if kind in offered else _folder(run, into or f"imported/{kind}")
        found = [] if kind in offered else read_source(kind, place)
        project = project_key(run, project)
        with writing(run, dry_run=dry_run) as writer:
            before = _came_before(run.root, kind)
            known = set() if again else before.copy()
            if kind in offered:
                outcomes = offered[kind](writer, kind, place, project, known)
            else:
                outcomes = list(_Import(writer, folder, project, found, before).write(known))
            if not dry_run:
                _note_as_come(run.root, kind, known - before)
            new = {each.note.path: each for each in outcomes if isinstance(each, PageFile)}
            verdicts = Survey(writer).scored(writer.pages([file.note for file in new.values()]))
    return Imported(
        dry_run=dry_run,
        kind=kind,
        into=folder,
        imported=tuple(new),
        existing=outcomes.count("existing"),
        skipped=outcomes.count("skipped"),
        cold=sum(verdict.goes for verdict in verdicts),
        redacted=tuple(sorted({kind for file in new.values() for kind in re.findall(_MARK, file.text)})),
        problems=tuple(each for each in outcomes if isinstance(each, Problem)),
    )


def offered_importers(parts: Iterable[ModuleType]) -> dict[str, Any]:
    """Those that other features offer as `IMPORTERS`, by kind. They write their own pages."""
    return {kind: each for part in parts for kind, each in getattr(part, "IMPORTERS", {}).items()}


def _folder(run: Run, into: str) -> str:
    folder = as_on_disk(run.root, from_root(run, into).rstrip("/") + "/")
    if not may_hold_page(run.root, f"{folder.removeprefix('./')}page.md", run.settings.ignore):
        raise UsageError(
            f"{param('into')}: {folder[:-1]} is outside the vault, or in a place that mem skips."
        )
    return folder[:-1]


def read_source(kind: str, path: str | os.PathLike[str] | None) -> list[SourceItem]:
    if path is None:
        raise UsageError(f"Give the path of {kind}'s file or folder.")
    try:
        found = list(READERS[kind](Path(path)))
    except ValueError as error:
        raise MemError(f"{path} cannot be imported as {kind}: {error}.") from None
    if all(isinstance(each, Problem) for each in found):
        first = f"\n{found[0]}" if found else ""
        raise MemError(f"{path} has no {kind} memories. It may be empty, or another tool's.{first}")
    return found


class _Import:
    """The pages for one source's records."""

    def __init__(
        self, run: Writer, folder: str, project: str | None, found: list[SourceItem], before: set[str]
    ):
        self.run, self.project, self.found, self.before = run, project, found, before
        self.prefix = f"{folder}/".removeprefix("./")
        self.records: dict[str, ForeignRecord] = {}
        self.redact = lru_cache(maxsize=1)(withhold)  # a short text is asked for twice: title and body

    def write(self, known: set[str]) -> Iterator[_Result]:
        """A record whose id has its digest in `known` is passed over, and the others are added to that."""
        for each in self.found:
            if not isinstance(each, ForeignRecord):
                yield each or "skipped"
            elif self.records.setdefault(each.id, each) is not each or digest(each.id) in known:
                yield "existing"
        wanted = [record for record in self.records.values() if digest(record.id) not in known]
        for done, some in in_batches(lambda some: [attempt(r.place, self._write, r) for r in some], wanted):
            for record, outcome in zip(wanted[done - len(some) : done], some, strict=True):
                if not isinstance(outcome, Problem):
                    known.add(digest(record.id))
                yield outcome
            self.run.progress("Importing", done, len(wanted))
        self.run.uses.add(floor(self.run.now))

    def _write(self, place: str, record: ForeignRecord) -> _Result:
        run, (title, path) = self.run, self._name(record)
        if not may_hold_page(run.root, path, run.settings.ignore):
            raise ValueError(f"{path} is in a place that mem skips")
        own = {"title": record.title or title, "project": self.project or record.project}
        header = _header(own | {key: value for key, value in record.theirs.items() if not own.get(key)})
        body = self.redact(_clean(f"{record.text.strip()}\n\n{self._links(record)}").strip()).text
        top, rest = f"---\n{header}tier: {record.keys.tier}\n", f"---\n\n{body}\n" if body else "---\n"
        note = self._note(path, top + rest)
        if os.path.lexists(f"{run.root}/{path}"):
            # An import that was cut short has left no word of its pages in the list.
            if digest(record.id) in self.before or run.read(path).note.digest == note.digest:
                return "existing"
            raise ValueError(f"{path} exists already, and was left as it is")
        if note.unwritable:
            raise ValueError(note.unwritable)
        # In a header that mem has just made, keys need no splicing, which would parse the page again.
        keys = stamped(self._page(record, note)).keys
        for key, value in set_fields(keys).items():
            if getattr(note.keys, key) is None:
                top += f"{key}: {format_value(key, value)}\n"
        data = (top + rest).encode()
        if not run.dry_run:
            files.create(run.root, path, data)
        return PageFile(note._replace(keys=keys), data=data)

    def _note(self, path: str, text: str) -> Note:
        """Parsing the markdown would take a sixth of the time, and only a rule can need what it finds."""
        if any(rule.tag or rule.property for rule in self.run.settings.rules):
            return from_text(path, text).note
        document = Document(text)
        return Note(path, document.keys, "", digest=document.digest, unwritable=document.why_unwritable())

    def _page(self, record: ForeignRecord, note: Note) -> Page:
        keys = note.keys._replace(**set_fields(record.keys))
        edited_at = keys.updated_at or keys.created_at or floor(self.run.now)
        page = Page(note, keys, self.run.settings.defaults_for(note), edited_at, "`updated_at`")
        return page.with_keys(
            salience=page.salience,
            pinned=bool(keys.pinned) or keys.tier == "working",
            created_at=keys.created_at or edited_at,
            access_count=keys.access_count or 0,
            accessed_by=keys.accessed_by and tuple(redact(name).text for name in keys.accessed_by),
        )

    def _links(self, record: ForeignRecord) -> str:
        """One whose other end is not in the source stays as words."""
        lines = []
        for label, key in dict.fromkeys(record.relations):
            target = self.records.get(key)
            lines.append(f"- {label} [[{stem(self._name(target)[1])}]]" if target else f"- {label} {key}")
        return "\n".join(["## Relations", "", *lines]) if lines else ""

    def _name(self, record: ForeignRecord) -> tuple[str, str]:
        """A title and a path. They are the same at every import, so a new record's link finds an old page."""
        if record.path:
            return "", f"{self.prefix}{_NOT_IN_A_NAME.sub('_', redact(without_suffix(record.path)).text)}.md"
        title = _first_words(self.redact((record.title or record.text).strip()[:_SEARCHED]).text)
        return title, f"{self.prefix}{slug(title)}-{digest(record.id)[:10]}.md"


def _first_words(text: str) -> str:
    line = " ".join(re.sub(r"\*\*|\0", "", text).lstrip("#-*> \t\n").partition("\n")[0].split())
    return line if len(line) <= _TITLE else line[:_TITLE].rsplit(" ", 1)[0] + "..."


def _clean(text: str) -> str:
    """Raises ValueError for text that was not UTF-8. Half an emoji, as JavaScript leaves it, becomes `?`."""
    if _STRAY_BYTE.search(text):
        raise ValueError("is not UTF-8; save it as UTF-8")
    return well_formed(text).replace("\0", "").replace("\r\n", "\n")


def _header(theirs: Mapping[str, object]) -> str:
    """Without secrets, empty keys, or any that mem would take for its own. JSON is YAML too."""
    lines = ""
    for key, value in theirs.items():
        if value not in (None, "", [], {}) and (name := str(key)).lower().strip() not in OURS:
            lines += f"{name if _NAME.fullmatch(name) else _as_json(name)}: {_as_json(value)}\n"
    return redact(_NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", _clean(lines))).text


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
