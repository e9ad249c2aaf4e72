"""The `hook` command: record what a client reports, and brief a session at its start.

It runs at every prompt, so recording loads neither the catalogue nor the reader of markdown.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...core.disk.locations import nearest_vault
from ...core.local.record import Record
from ...core.values.errors import MemError, NoVaultError, UsageError
from ...core.values.page import SESSIONS, clean_actor, is_named
from ...core.values.paths import CONFIG
from ...core.values.times import parse_time, to_datetime
from ...notes import transcript
from ...notes.projects import Project, project_of
from ...notes.transcript import ASKED, CHANGED, SUMMARY, Entry
from . import pages
from .clients import AT_PROMPT, CURSOR, GEMINI, NO_CAPTURE, Client, client_named

MAX_EVENT_BYTES = 32 * 2**20
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_ANALYSIS = r"(?s)\A\s*+(?:<analysis>.*?</analysis>\s*+)?(?:<summary>)?|</summary>\s*\Z"  # scratch work
_TAIL_BYTES = 2**20  # of a transcript, in which its last answer is sought
# The sessions that have been in an excluded folder. What they say later, in any folder, may tell of that one.
_UNRECORDED = Record("unrecorded", str)


class HookEvent(NamedTuple):
    client: Client
    session: str
    folder: str
    name: str
    is_resumed: bool
    said: tuple[Entry, ...]  # as it was sent, with any secrets


def handle_event(
    vault: str | None, client: str, data: bytes, now: float | None = None, options: Collection[str] = ()
) -> str:
    """What to print for the client, which is nothing but a session's briefing."""
    event = parse_event(client_named(client), data)
    is_start = event.name.lower() == event.client.start.lower()
    if not (is_start or event.said):
        return ""
    if not event.folder or not (event.session or is_start):
        raise UsageError("The event names no folder or no session.")
    if now is None:
        now = parse_time(fixed) if (fixed := os.environ.get("MEM_NOW", "").strip()) else time.time()
    root = _root(vault, event.folder)
    project, reply = project_of(event.folder, root, record=True), ""
    is_due = Record(f"briefing-due-{pages.digest(event.session)}", bool)
    if is_start and AT_PROMPT in options:
        if not event.is_resumed:  # then it still has the briefing that it was given
            is_due.add(root, [True])
    elif is_start:
        reply = _brief(root, event, project, now)
    elif event.name == event.client.briefs_at and is_due.load(root):
        is_due.replace(root, [])
        with suppress(MemError):  # the prompt is still to be recorded
            reply = _brief(root, event, project, now)
    if event.said and NO_CAPTURE not in options:
        _record(root, event, project, now)
    return reply


def _root(vault: str | None, folder: str) -> str:
    """Unlike other commands it takes no plain folder for a vault: one that is gone must not grow back."""
    if given := vault or os.environ.get("MEM_VAULT"):
        if nearest_vault(root := os.path.realpath(os.path.expanduser(given))) != root:
            raise NoVaultError(f"No vault at {given}. `mem init` makes one.")
        return root
    if found := nearest_vault(os.path.realpath(".")) or nearest_vault(os.path.realpath(folder)):
        return found
    raise NoVaultError("No vault here or above. `mem connect` sets up hooks that name theirs.")


def _brief(root: str, event: HookEvent, project: Project, now: float) -> str:
    """What the hook prints to put the briefing before the model."""
    from .briefing import briefing  # recording needs no SQLite

    with suppress(MemError, OSError):  # a vault that cannot be written can still be read
        pages.write_spooled(root)
    if not (text := briefing(root, project, event.session, now)):
        return ""
    if event.client is CURSOR:
        return json.dumps({"additional_context": text})
    if event.client is GEMINI:  # it would turn each quote's mark into &gt;
        text = re.sub(r"(?m)^>", "|", text)
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})


# Recording.


def _record(root: str, event: HookEvent, project: Project, now: float) -> None:
    exclude, archive = _settings(root)
    if pages.digest(event.session) in _UNRECORDED.load(root):
        return
    if is_excluded(exclude, event.folder, project):
        _UNRECORDED.add(root, [pages.digest(event.session)])
        return
    if said := entries(event.said, event.folder, project, now):
        if said[0].kind == ASKED:
            _restore_archived(root, archive, event.session, now)
        pages.spool(root, pages.Spooled(event.client.name, event.session, project.ids[0], now, said))
        pages.write_spooled(root)


def _settings(root: str) -> tuple[tuple[str, ...], str]:
    """What is excluded, and the archive's folder. Settings that name neither are not parsed, to save time."""
    with open(f"{root}/{CONFIG}", "rb") as file:
        if not re.search(rb"(?m)^[^#\n]*(?:exclude|archive\s*[].=])", file.read()):
            return (), "Archive"
    from ...core.config import load_settings

    settings = load_settings(root)
    return settings.agents.exclude, settings.archive.folder


def is_excluded(exclude: Iterable[str], folder: str, project: Project) -> bool:
    """Each item is a project's name, or a folder with all below it and, for a repository, its worktrees."""
    for item in exclude:
        if re.search(r"[/\\].|^[/~]", item):
            path = os.path.join(os.path.expanduser("~"), os.path.expanduser(item))
            path, named = os.path.realpath(path), project_of(path)
            here = os.path.normcase(os.path.join(os.path.realpath(folder), ""))
            if here.startswith(os.path.normcase(os.path.join(path, ""))):
                return True
            item = named.ids[0] if named.top == path else ""
        if any(is_named(own, item.rstrip("/")) for own in project.ids):
            return True
    return False


def _restore_archived(root: str, archive: str, session: str, now: float) -> None:
    """A resumed session's page comes back. If it cannot, the session goes on in a new one."""
    if pages.last_page(pages.names_in(f"{root}/{SESSIONS}"), session)[0]:
        return
    if name := pages.last_page(pages.names_in(f"{root}/{archive}/{SESSIONS}"), session)[1]:
        from ...vault import Vault

        with suppress(MemError, OSError):
            vault = Vault(root, clock=lambda: to_datetime(now), lock_timeout=0.5)
            vault.by_agent = True
            vault.restore(f"{archive}/{SESSIONS}{name}")


def entries(said: Iterable[Entry], folder: str, project: Project, at: float) -> tuple[Entry, ...]:
    """What may be kept of what a client sent."""
    kept = []
    for kind, text, _ in said:
        if kind == CHANGED:
            whole = os.path.realpath(os.path.join(folder, text.strip()))
            text = whole.removeprefix(os.path.join(project.top, "")).replace(os.sep, "/")
        kept.append(transcript.entry(kind, re.sub(_ANALYSIS, "", text) if kind == SUMMARY else text, at))
    return tuple(filter(None, kept))


# Reading the event.


def parse_event(client: Client, data: bytes) -> HookEvent:
    """In an event that mem has no use for, nothing is said."""
    if len(data) > MAX_EVENT_BYTES:
        raise UsageError("The event is over the limit of 32 MiB.")
    if (fields := json_object(data.decode("utf-8-sig", "replace"))) is None:
        raise UsageError("Expected one event on stdin, as a JSON object.")
    name = text_in(fields, "hook_event_name")
    return HookEvent(
        client=CURSOR if "cursor_version" in fields else client,  # it runs Claude Code's hooks too
        session=clean_actor(text_in(fields, "conversation_id") or text_in(fields, "session_id")) or "",
        folder=_folder(fields),
        name=name,
        is_resumed=fields.get("source") == "resume",
        said=tuple(_said(client, name, fields)),
    )


def json_object(text: str | bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return value if isinstance(value := json.loads(text), dict) else None
    return None


def text_in(value: Any, *keys: str) -> str:
    """The text at these keys, if any. JSON can spell a NUL or half a surrogate pair, which no path holds."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.encode("utf-8", "ignore").decode().replace("\0", "") if isinstance(value, str) else ""


def _folder(fields: dict[str, Any]) -> str:
    """Never the hook's own folder: Cursor runs hooks in ~/.cursor."""
    roots = fields.get("workspace_roots")
    if isinstance(roots, list) and roots and isinstance(roots[0], str):
        return re.sub(r"^/(?=[A-Za-z]:)", "", text_in(roots[0]))  # /c:/Users, on Windows
    # Cursor and Gemini CLI set this variable too.
    return working_folder(text_in(fields, "cwd"), os.environ.get("CLAUDE_PROJECT_DIR", ""))


def working_folder(here: str, opened: str) -> str:
    """`here` follows the agent's shell into subfolders of the one that was opened."""
    return opened if opened and (not here or here.startswith(os.path.join(opened, ""))) else here


def _said(client: Client, event: str, fields: dict[str, Any]) -> Iterator[Entry]:
    for kind, key in (CURSOR.recorded | client.recorded).get(event, {}).items():
        if key == "tool_input":
            response = fields.get("tool_response")
            if not (isinstance(response, dict) and response.get("error")):
                yield from edits(client, text_in(fields, "tool_name"), fields.get(key))
        elif (text := text_in(fields, key)) and not fields.get("agent_id"):  # a subagent's are not the user's
            yield Entry(kind, _final(text, fields) if key == "prompt_response" else text)


def edits(client: Client, tool: str, given: object) -> list[Entry]:
    """The files that a call of this tool changes. Only their names are taken from its input."""
    if not re.fullmatch(client.editing_tools, tool):
        return []
    path = text_in(given, "file_path") or text_in(given, "notebook_path")
    paths = [path] if path else re.findall(_PATCHED, text_in(given, "command"))
    return [Entry(CHANGED, path) for path in paths[: transcript.MAX_FILES + 1]]


def _final(response: str, fields: dict[str, Any]) -> str:
    """Gemini CLI runs a turn's remarks and its answer together. Its transcript has them apart."""
    if os.path.isfile(path := text_in(fields, "transcript_path")):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            records = map(json_object, reversed(file.read(_TAIL_BYTES).splitlines()))
            answers = (text_in(each, "content") for each in records if text_in(each, "type") == "gemini")
            last = next(answers, "")
            if last.strip() and response.rstrip().endswith(last.strip()):
                return last
    return response
