"""Importing the clients' own transcripts, as the pages that the hooks would have made of those sessions.

The vendors call these formats unstable, so whatever is not known here is passed over.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ...core.pages.read import PageFile, parse_page, reread
from ...core.run.run import Writer, reporting
from ...core.run.view import View, query
from ...core.values.errors import MemError, PageError, Problem, UsageError, param
from ...core.values.page import SESSIONS, Note, clean_actor, is_session
from ...core.values.times import parse_time
from ...notes import transcript
from ...notes.projects import Project, project_of
from ...notes.transcript import ANSWERED, ASKED, CHANGED, SUMMARY, Entry
from . import pages
from .clients import CLAUDE, CLIENTS, GEMINI, Client
from .hook import MAX_EVENT_BYTES, edits, entries, is_excluded, json_object, text_in, working_folder
from .pages import Spooled

MAX_BYTES = 2**31  # of a transcript, which is read a line at a time
_WORKING = [Entry("", "")]  # a call of some other tool. What the agent said before it was no final answer
_PROJECT = r"\w[\w.-]*@[0-9a-f]{8}"
_AROUND_SUMMARY = (
    r"(?s)\AThis session is being continued.*?\bSummary:\n"
    r"|\n+(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where).*"
)


class _Step(NamedTuple):
    time: str
    folder: str
    entry: Entry


class _Transcript:
    """A session's steps, as its client's reader finds them."""

    def __init__(self, file: Path) -> None:
        self.file, self.session = file, ""
        self.project: Project | None = None  # where the transcript names no folder
        self.steps: dict[object, list[_Step]] = {}  # by an id, under which a later record may replace them
        self.broken: list[int] = []  # the lines that could not be read

    def records(self) -> Iterator[dict[str, Any]]:
        if not self.file.is_file() or self.file.stat().st_size > MAX_BYTES:
            raise PageError(str(self.file), "it is no file, or over the limit of 2 GiB")
        with self.file.open(encoding="utf-8-sig", errors="replace") as file:
            if self.file.suffix == ".json" and (whole := json_object(file.read(MAX_EVENT_BYTES))):
                yield from [whole, *_objects(whole.get("messages"))]  # from an older Gemini CLI
                return
            file.seek(0)
            for number, line in enumerate(iter(lambda: file.readline(MAX_EVENT_BYTES), ""), 1):
                if (record := json_object(line)) is not None:
                    yield record
                elif line.strip() and line.endswith("\n"):  # the client may be writing the last one
                    self.broken.append(number)

    def put(self, record: dict[str, Any], folder: str, said: Iterable[Entry], key: object = None) -> None:
        self.steps[key or object()] = [_Step(text_in(record, "timestamp"), folder, entry) for entry in said]

    def heard(self) -> Iterator[_Step]:
        """What a hook is told of: only the last of a turn's remarks, and no `/clear` or `/model`."""
        answer = command = None
        for step in (step for steps in self.steps.values() for step in steps):
            kind, text, _ = step.entry
            if kind in (ASKED, SUMMARY):
                yield from filter(None, [answer])
                command = step if re.match(r"\s*<command-(?:name|message)>", text) else None
            elif command:  # the model works on it, so it was a request
                typed = re.findall(r"(?s)<command-(?:name|args)>([^<]*)", command.entry.text)
                yield command._replace(entry=Entry(ASKED, " ".join(typed)))
                command = None
            answer = step if kind == ANSWERED else None
            if kind and not (answer or command):
                yield step
        yield from filter(None, [answer])


def _objects(value: object, kind: str | None = None) -> list[dict[str, Any]]:
    """Those in a list, of any `type` or of this one."""
    items = value if isinstance(value, list) else ()
    return [each for each in items if isinstance(each, dict) and kind in (None, each.get("type"))]


def _words(content: object) -> str:
    """Of a message, which is a text or a list of parts."""
    parts = (text_in(part, "text") for part in _objects(content) if not part.get("thought"))
    return text_in(content) or "\n".join(filter(None, parts))


def _read_claude(found: _Transcript) -> None:
    opened = ""
    for record in found.records():
        message, kind = record.get("message"), record.get("type")
        is_aside = any(map(record.get, ("isMeta", "isSidechain", "teamName", "isApiErrorMessage")))
        if is_aside or not isinstance(message, dict) or message.get("model") == "<synthetic>":
            continue
        found.session = text_in(record, "sessionId") or found.file.stem
        opened = opened or text_in(record, "cwd")
        folder, content = working_folder(text_in(record, "cwd"), opened), message.get("content")
        results, words = _objects(content, "tool_result"), _words(content)
        if words and record.get("isCompactSummary"):
            found.put(record, folder, [Entry(SUMMARY, re.sub(_AROUND_SUMMARY, "", words))])
        elif words and not results and kind in ("user", "assistant"):
            found.put(record, folder, [Entry(ASKED if kind == "user" else ANSWERED, words)])
        for call in _objects(content, "tool_use"):
            changed = edits(CLAUDE, text_in(call, "name"), call.get("input"))
            found.put(record, folder, changed or _WORKING, text_in(call, "id"))
        for failed in (result for result in results if result.get("is_error")):
            found.put(record, folder, _WORKING, text_in(failed, "tool_use_id"))


def _read_codex(found: _Transcript) -> None:
    folder = ""
    for record in found.records():
        if not isinstance(item := record.get("payload"), dict):
            continue
        if record.get("type") == "session_meta" and not found.session:
            if isinstance(item.get("source"), dict) and "subagent" in item["source"]:
                return
            found.session = text_in(item, "id")
        if record.get("type") in ("session_meta", "turn_context"):
            folder = text_in(item, "cwd") or folder
        elif record.get("type") == "event_msg":
            if item.get("type") == "item_completed" and isinstance(item.get("item"), dict):
                item = item["item"]
            kind, changes = text_in(item, "type"), item.get("changes")
            if kind in ("UserMessage", "user_message"):  # older versions wrote the second
                found.put(record, folder, [Entry(ASKED, _words(item.get("content") or item.get("message")))])
            elif kind in ("FileChange", "patch_apply_end") and isinstance(changes, dict):
                failed = item.get("status") in ("failed", "declined") or item.get("success") is False
                found.put(record, folder, [Entry(CHANGED, text_in(path)) for path in changes if not failed])
            elif kind in ("task_complete", "agent_message"):
                answer = text_in(item, "last_agent_message") or text_in(item, "message")
                found.put(record, folder, [Entry(ANSWERED, answer)] if answer else [])


def _read_gemini(found: _Transcript) -> None:
    folder, home = "", found.file.parent.parent
    with suppress(OSError, ValueError):
        folder = text_in((home / ".project_root").read_text("utf-8").strip())
    for record in found.records():
        if record.get("sessionId") and not found.session:
            if record.get("kind") == "subagent":
                return
            found.session = text_in(record, "sessionId")
            # Both programs know a folder by the digest of its path.
            own = f"{home.name[:40].lower()}@{text_in(record, 'projectHash')[:8]}"
            if not folder and re.fullmatch(_PROJECT, own):
                found.project = Project((own,), "")
        words, key = _words(record.get("content")), text_in(record, "id")
        is_result = any("functionResponse" in part for part in _objects(record.get("content")))
        if record.get("type") == "user" and words and not is_result:
            found.put(record, folder, [Entry(ASKED, words)], key)
        elif record.get("type") == "gemini":
            calls: list[Entry] = []
            for call in _objects(record.get("toolCalls")):
                changed = edits(GEMINI, text_in(call, "name"), call.get("args"))
                calls += changed if changed and call.get("status") == "success" else _WORKING
            found.put(record, folder, [Entry(ANSWERED, words)] if words and not calls else calls, key)


_READERS = {"claude": _read_claude, "codex": _read_codex, "gemini": _read_gemini}


def import_sessions(
    run: Writer, kind: str, path: str | None, project: str | None, known: set[str]
) -> list[PageFile | Problem | str]:
    """For `import`. `known` has the ids of the events that came before, and gains those that come now."""
    if project and not re.fullmatch(_PROJECT, project):
        raise UsageError(f"{param('project')}: a session belongs to a folder's project. Give the folder.")
    client, recorded = CLIENTS[kind.removesuffix("-sessions")], _recorded(View(run))
    names = pages.names_in(f"{run.root}/{SESSIONS}")
    outcomes, problems = list[PageFile | Problem | str](), list[Problem]()

    @cache
    def project_at(folder: str, named: Project | None) -> Project | None:
        """None if it is left out of recording."""
        own = named or project_of(folder, run.root, record=not run.dry_run)
        return None if is_excluded(run.settings.agents.exclude, folder, own) else own

    def events_in(found: _Transcript) -> Iterator[Spooled]:
        for time, folder, sent in found.heard():
            try:
                at = parse_time(time)
            except ValueError:
                raise PageError(str(found.file), f"`{time[:40]}` is not the time of a message") from None
            if not (session := clean_actor(found.session)) or not (folder or found.project):
                raise PageError(str(found.file), "it names no session or no folder")
            if not (own := project_at(folder, found.project)):
                outcomes.append("skipped")
                return
            if said := entries([sent], folder, own, at):
                yield Spooled(client.name, session, project or own.ids[0], at, said)

    def write(events: Sequence[Spooled]) -> list[PageFile]:
        session, ids = events[0].session, _ids(events)
        start = max((at for at, each in enumerate(ids, 1) if each in known), default=0)
        notes = recorded.setdefault(session, [])
        first, last = _stretch_in(run.root, notes, events) if notes and start < len(events) else (0, 0)
        drafts = pages.drafts(run.root, events[start:first], names, f"before {session}")
        written = []
        for draft in drafts + pages.drafts(run.root, events[max(start, last) :], names):
            data = draft.data()
            if not run.dry_run:
                draft.save(run.root, data)
                names.append(draft.path.removeprefix(SESSIONS))
            notes.append(note := parse_page(draft.path, data).note)
            written.append(PageFile(note, data=data))
        # The last id is enough to go on from. A fork may start at any request or answer.
        known.update((ids[at] for at, each in enumerate(events) if each.entries[0].kind != CHANGED), ids[-1:])
        return written

    oldest_first = sorted(transcripts_of(client, path), key=lambda file: (file.stat().st_mtime, file))
    for file in run.counting("Importing", oldest_first):
        with reporting(problems, str(file)):
            _READERS[client.name](found := _Transcript(file))
            written = write(events) if (events := list(events_in(found))) else []
            if events:
                outcomes += written or ["existing"]
            if found.broken and (written or not events):
                cause = "is not JSON; the rest came" if written else "is not JSON in UTF-8"
                problems.append(Problem(str(file), found.broken[0], cause))
    if path and not outcomes:
        first = f"\n{problems[0]}" if problems else ""
        raise MemError(f"{path} has no sessions of {client.title}. It may be another tool's.{first}")
    return [*outcomes, *problems]


def _ids(events: Iterable[Spooled]) -> list[str]:
    """An event's id takes in all before it. So a fork, which copies its parent, adds only the rest."""
    chain, ids = sha256(), []
    for event in events:
        chain.update(repr((event.at, event.entries)).encode())
        ids.append(chain.hexdigest()[:20])
    return ids


def _stretch_in(root: str, notes: Sequence[Note], events: Sequence[Spooled]) -> tuple[int, int]:
    """The stretch of a session's events that its pages have already."""
    bodies = (reread(root, note).body for note in notes)
    have = Counter(_opening(e) for body in bodies for e in transcript.entries_in(transcript.parse(body)))

    def furthest(order: Iterable[int]) -> int | None:
        left, reached = have.copy(), None
        for at in order:
            if left[key := _opening(events[at].entries[0])] > 0:
                left[key], reached = left[key] - 1, at
        return reached

    first, last = furthest(reversed(range(len(events)))), furthest(range(len(events)))
    return (0, len(events)) if first is None or last is None else (first, last + 1)


def _opening(entry: Entry) -> tuple[str, str]:
    """Enough to know an entry by, though 0.2.0 cut long ones short."""
    return entry.kind, entry.text[:200]


@query
def _recorded(view: View) -> dict[str, list[Note]]:
    """Each session's pages, with those in the archive and the trash."""
    found: dict[str, list[Note]] = {}
    for record in view.catalogue.records("instr(path, ?)", SESSIONS):
        if is_session(record.note):
            found.setdefault(record.note.keys.session or "", []).append(record.note)
    return found


def transcripts_of(client: Client, path: str | None = None) -> list[Path]:
    """`path` is one file, the client's folder, or any folder on the way down from that."""
    top, steps = Path(path or client.path("")), client.transcripts.split("/")
    if top.is_file():
        return [top]
    for start in range(len(steps) if path else 1):
        if found := list(filter(os.path.isfile, top.glob("/".join(steps[start:])))):
            return found
    return []
