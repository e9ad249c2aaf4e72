"""Importing the clients' own transcripts, as the pages that the hooks would have made of those sessions.

The vendors call these formats unstable, so whatever is not known here is passed over.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ...core.pages.read import parse_page, reread
from ...core.run.run import Writer, reporting
from ...core.run.view import View, query
from ...core.values.errors import MemError, PageError, Problem, UsageError, param
from ...core.values.page import SESSIONS, Note, clean_actor, is_session
from ...core.values.times import parse_time
from ...notes import transcript
from ...notes.projects import Project, project_of
from ...notes.transcript import ANSWERED, ASKED, CHANGED, SUMMARY
from ...sweep.survey import Survey
from . import pages
from .clients import CLIENTS, Client
from .hook import MAX_EVENT_BYTES, Text, entries, is_excluded, json_object, text_in, working_folder
from .pages import Spooled

MAX_BYTES = 2**31  # of a transcript, which is read a line at a time
_WORKING = Text("", "")  # a call of some other tool. What the agent said before it was no final answer
_PROJECT = r"\w[\w.-]*@[0-9a-f]{8}"
_AROUND_SUMMARY = (
    r"(?s)\AThis session is being continued.*?\bSummary:\n"
    r"|\n+(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where).*"
)

Record = dict[str, Any]


class _Step(NamedTuple):
    time: str
    folder: str
    text: Text


class _Transcript:
    """A session's steps, as its client's reader finds them."""

    def __init__(self, file: Path) -> None:
        self.file, self.session = file, ""
        self.project: Project | None = None  # where the transcript names no folder
        self.steps: dict[object, list[_Step]] = {}  # by an id, under which a later record may replace them
        self.broken: list[int] = []  # the lines that could not be read

    def records(self) -> Iterator[Record]:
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

    def put(self, record: Record, folder: str, texts: Iterable[Text], key: object = None) -> None:
        self.steps[key or object()] = [_Step(text_in(record, "timestamp"), folder, text) for text in texts]

    def heard(self) -> Iterator[_Step]:
        """What a hook is told of: only the last of a turn's remarks, and no `/clear` or `/model`."""
        answer = command = None
        for step in (step for steps in self.steps.values() for step in steps):
            kind, text = step.text
            if kind in (ASKED, SUMMARY):
                yield from filter(None, [answer])
                command = step if re.match(r"\s*<command-(?:name|message)>", text) else None
            elif command:  # the model works on it, so it was a request
                typed = re.findall(r"(?s)<command-(?:name|args)>([^<]*)", command.text.text)
                yield command._replace(text=Text(ASKED, " ".join(typed)))
                command = None
            answer = step if kind == ANSWERED else None
            if kind and not (answer or command):
                yield step
        yield from filter(None, [answer])


def _objects(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _words(content: object) -> str:
    """Of a message, which is a text or a list of parts."""
    parts = (text_in(part, "text") for part in _objects(content) if not part.get("thought"))
    return text_in(content) or "\n".join(filter(None, parts))


def _edit(client: str, tool: str, given: object) -> Text:
    editors = next(hook.matcher or "" for hook in CLIENTS[client].recording if CHANGED in hook.gives)
    path = text_in(given, "file_path") or text_in(given, "notebook_path")
    return Text(CHANGED, path) if path and re.fullmatch(editors, tool) else _WORKING


def _read_claude(found: _Transcript) -> None:
    opened = ""
    for record in found.records():
        message, kind = record.get("message"), record.get("type")
        is_aside = any(map(record.get, ("isMeta", "isSidechain", "teamName", "isApiErrorMessage")))
        if is_aside or not isinstance(message, dict) or message.get("model") == "<synthetic>":
            continue
        found.session, opened = (
            text_in(record, "sessionId") or found.file.stem,
            opened or text_in(record, "cwd"),
        )
        folder, blocks = working_folder(text_in(record, "cwd"), opened), _objects(message.get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if (words := _words(message.get("content"))) and not results and kind in ("user", "assistant"):
            text = Text(ASKED if kind == "user" else ANSWERED, words)
            is_summary = record.get("isCompactSummary")
            found.put(
                record, folder, [Text(SUMMARY, re.sub(_AROUND_SUMMARY, "", words)) if is_summary else text]
            )
        for call in (block for block in blocks if block.get("type") == "tool_use"):
            edit = _edit("claude", text_in(call, "name"), call.get("input"))
            found.put(record, folder, [edit], text_in(call, "id"))
        for failed in (result for result in results if result.get("is_error")):
            found.put(record, folder, [_WORKING], text_in(failed, "tool_use_id"))


def _read_codex(found: _Transcript) -> None:
    folder = ""
    for record in found.records():
        if not isinstance(said := record.get("payload"), dict):
            continue
        if record.get("type") == "session_meta" and not found.session:
            if isinstance(said.get("source"), dict) and "subagent" in said["source"]:
                return
            found.session = text_in(said, "id")
        if record.get("type") in ("session_meta", "turn_context"):
            folder = text_in(said, "cwd") or folder
        elif record.get("type") == "event_msg":
            item = (
                said["item"]
                if said.get("type") == "item_completed" and _objects([said.get("item")])
                else said
            )
            kind, changes = text_in(item, "type"), item.get("changes")
            if kind in ("UserMessage", "user_message"):  # older versions wrote the second
                found.put(record, folder, [Text(ASKED, _words(item.get("content") or item.get("message")))])
            elif kind in ("FileChange", "patch_apply_end") and isinstance(changes, dict):
                failed = item.get("status") in ("failed", "declined") or item.get("success") is False
                found.put(record, folder, [Text(CHANGED, text_in(path)) for path in changes if not failed])
            elif kind in ("task_complete", "agent_message"):
                answer = text_in(item, "last_agent_message") or text_in(item, "message")
                found.put(record, folder, [Text(ANSWERED, answer)] * bool(answer))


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
        if (
            record.get("type") == "user"
            and words
            and not any("functionResponse" in part for part in _objects(record["content"]))
        ):
            found.put(record, folder, [Text(ASKED, words)], key)
        elif record.get("type") == "gemini":
            calls = [
                _edit("gemini", text_in(call, "name"), call.get("args"))
                if call.get("status") == "success"
                else _WORKING
                for call in _objects(record.get("toolCalls"))
            ]
            found.put(record, folder, calls or [Text(ANSWERED, words)] * bool(words), key)


_READERS = {"claude": _read_claude, "codex": _read_codex, "gemini": _read_gemini}


class SessionImport:
    """One `mem import CLIENT-sessions`."""

    def __init__(self, run: Writer, kind: str, project: str | None, known: set[str]) -> None:
        """`known` has the ids of the events that came before, and gains those that come now."""
        if project and not re.fullmatch(_PROJECT, project):
            raise UsageError(f"{param('project')}: a session belongs to a folder's project. Give the folder.")
        self.run, self.client, self.known = run, CLIENTS[kind.removesuffix("-sessions")], known
        self.notes, self.problems, self.redacted = list[Note](), list[Problem](), set[str]()
        self.existing = self.skipped = 0
        self._project, self._projects = project, dict[str, Project | None]()
        self._recorded = _recorded(View(run))
        self._names = pages.names_in(f"{run.root}/{SESSIONS}")

    def write(self, path: str | None) -> dict[str, Any]:
        """Returns the fields of the import's result."""
        run, files = self.run, transcripts_of(self.client, path)
        for done, file in enumerate(files, 1):
            with reporting(self.problems, str(file)):
                self._bring(file)
            run.progress("Importing", done, len(files))
        if path and not (self.notes or self.existing or self.skipped):
            first = f"\n{self.problems[0]}" if self.problems else ""
            raise MemError(f"{path} has no sessions of {self.client.title}. It may be another tool's.{first}")
        notes = {note.path: note for note in self.notes}
        return {
            "into": SESSIONS.rstrip("/"),
            "imported": tuple(notes),
            "existing": self.existing,
            "skipped": self.skipped,
            "cold": sum(verdict.goes for verdict in Survey(run).scored(run.pages(list(notes.values())))),
            "redacted": tuple(sorted(self.redacted)),
            "problems": tuple(self.problems),
        }

    def _bring(self, file: Path) -> None:
        _READERS[self.client.name](found := _Transcript(file))
        events, session = list(self._events(found)), clean_actor(found.session) or ""
        if not events:
            self.problems += [Problem(str(file), line, "is not JSON in UTF-8") for line in found.broken[:1]]
            return
        # An event's id takes in all before it. So a fork, which copies its parent, adds only the rest.
        chain, ids = sha256(), []
        for event in events:
            chain.update(repr((event.at, event.entries)).encode())
            ids.append(chain.hexdigest()[:20])
        start = max((at for at, each in enumerate(ids, 1) if each in self.known), default=0)
        first, last = self._already_recorded(session, events) if start < len(events) else (0, 0)
        earlier, later = events[start:first], events[max(start, last) :]
        drafts = pages.drafts(self.run.root, earlier, self._names, f"before {session}") if earlier else []
        drafts += pages.drafts(self.run.root, later, self._names) if later else []
        for draft in drafts:
            data = draft.data()
            if not self.run.dry_run:
                draft.save(self.run.root, data)
                self._names.append(draft.path.removeprefix(SESSIONS))
            self.notes.append(note := parse_page(draft.path, data).note)
            self._recorded.setdefault(session, []).append(note)
            self.redacted.update(re.findall(r"\[redacted ([\w-]+)\]", data.decode()))
        self.known.update(
            each for each, event in zip(ids, events, strict=True) if event.entries[0].kind != CHANGED
        )
        self.known.add(ids[-1])
        self.existing += not drafts
        self.problems += [
            Problem(str(file), n, "is not JSON; the rest came") for n in found.broken[:1] if drafts
        ]

    def _events(self, found: _Transcript) -> Iterator[Spooled]:
        for time, folder, text in found.heard():
            try:
                at = parse_time(time)
            except ValueError:
                raise PageError(str(found.file), f"`{time[:40]}` is not the time of a message") from None
            if not (session := clean_actor(found.session)) or not (folder or found.project):
                raise PageError(str(found.file), "it names no session or no folder")
            if not (project := self._project_at(folder, found.project)):
                self.skipped += 1
                return
            if said := entries([text], folder, project, at):
                yield Spooled(self.client.name, session, self._project or project.ids[0], at, said)

    def _project_at(self, folder: str, named: Project | None) -> Project | None:
        """None if it is left out of recording."""
        if named or folder not in self._projects:
            project = named or project_of(folder, self.run.root, record=not self.run.dry_run)
            is_out = is_excluded(self.run.settings.agents.exclude, folder, project)
            self._projects[folder] = None if is_out else project
        return self._projects[folder]

    def _already_recorded(self, session: str, events: Sequence[Spooled]) -> tuple[int, int]:
        """The stretch of these events that the session's pages have, wherever those are now."""
        if not (notes := self._recorded.get(session)):
            return 0, 0
        bodies = (reread(self.run.root, note).body for note in notes)
        have = Counter(_opening(e) for body in bodies for e in transcript.entries_in(transcript.parse(body)))

        def furthest(order: Iterable[int]) -> int | None:
            left, reached = have.copy(), None
            for at in order:
                if left[key := _opening(events[at].entries[0])] > 0:
                    left[key], reached = left[key] - 1, at
            return reached

        first, last = furthest(reversed(range(len(events)))), furthest(range(len(events)))
        return (0, len(events)) if first is None or last is None else (first, last + 1)


def _opening(entry: transcript.Entry) -> tuple[str, str]:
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
    """Oldest first. `path` is one file, the client's folder, or any folder on the way down from that."""
    top, steps = Path(path or client.path("")), client.transcripts.split("/")
    if top.is_file():
        return [top]
    patterns = ["/".join(steps[at:]) for at in range(len(steps) if path else 1)]
    found = next(filter(None, ([f for f in top.glob(pattern) if f.is_file()] for pattern in patterns)), [])
    return sorted(found, key=lambda file: (file.stat().st_mtime, file))
