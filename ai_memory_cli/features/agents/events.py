"""Reading the event that a client sends to a hook, and answering it."""

import json
import os
import re
from typing import Any, NamedTuple

from ...core.values.errors import UsageError
from ...notes.transcript import CHANGED, MAX_FILES, SUMMARY
from .clients import CLIENTS, Client, Hook

MAX_EVENT_BYTES = 32 * 2**20
_PATCHED = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")
_ANALYSIS = re.compile(r"(?s)\A\s*+<analysis>.*?</analysis>|</?summary>")  # a summary's scratch work


class Text(NamedTuple):
    kind: str  # of entry
    text: str


class Event(NamedTuple):
    client: Client
    session: str
    folder: str
    is_start: bool
    texts: tuple[Text, ...]


def parse_event(client: Client, data: bytes) -> Event:
    """An event that mem has no use for has no texts."""
    if len(data) > MAX_EVENT_BYTES:
        raise UsageError("The event is over the limit of 32 MiB.")
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError("Expected one event on stdin, as a JSON object.")
    name = _text(fields, "hook_event_name")
    hooks = {hook.event: hook for hook in client.recording}
    if "cursor_version" in fields:  # Cursor runs Claude Code's hooks as well as its own
        hooks |= {hook.event: hook for hook in CLIENTS["cursor"].recording}
        client = CLIENTS["cursor"]
    return Event(
        client=client,
        session=_text(fields, "conversation_id") or _text(fields, "session_id"),
        folder=_folder(fields),
        is_start=name.lower() == client.start.lower(),
        texts=_texts(hooks[name], fields) if name in hooks else (),
    )


def _text(fields: Any, key: str) -> str:
    return _plain(fields.get(key) if isinstance(fields, dict) else None)


def _plain(value: object) -> str:
    """JSON can spell a NUL or half a surrogate pair, which no path can hold."""
    return value.encode("utf-8", "ignore").decode().replace("\0", "") if isinstance(value, str) else ""


def _folder(fields: dict[str, Any]) -> str:
    """Never the hook's own folder: Cursor runs hooks in ~/.cursor."""
    roots = fields.get("workspace_roots")
    if isinstance(roots, list) and roots and isinstance(roots[0], str):
        return re.sub(r"^/(?=[A-Za-z]:)", "", _plain(roots[0]))  # /c:/Users, on Windows
    # `cwd` follows the agent's shell into subfolders. Cursor and Gemini CLI set this variable too.
    here, opened = _text(fields, "cwd"), os.environ.get("CLAUDE_PROJECT_DIR", "")
    return opened if opened and (not here or here.startswith(os.path.join(opened, ""))) else here


def _texts(hook: Hook, fields: dict[str, Any]) -> tuple[Text, ...]:
    texts = []
    for kind, key in hook.gives.items():
        if key == "tool_input":
            texts += [Text(CHANGED, path) for path in _changed(hook, fields)]
        elif text := _text(fields, key):
            texts.append(Text(kind, _ANALYSIS.sub("", text) if kind == SUMMARY else text))
    return tuple(texts)


def _changed(hook: Hook, fields: dict[str, Any]) -> list[str]:
    """Only names are taken from a tool's input, and nothing from its output."""
    response, given = fields.get("tool_response"), fields.get("tool_input")
    failed = isinstance(response, dict) and response.get("error")
    if failed or not re.fullmatch(hook.matcher or "", _text(fields, "tool_name")):
        return []
    path = _text(given, "file_path") or _text(given, "notebook_path")
    return [path] if path else _PATCHED.findall(_text(given, "command"))[:MAX_FILES]


def reply(client: Client, context: str) -> str:
    """What the hook prints to put `context` before the model."""
    if client.name == "cursor":
        return json.dumps({"additional_context": context})
    if client.name == "gemini":  # it would turn each quote's mark into &gt;
        context = re.sub(r"(?m)^>", "|", context)
    return json.dumps({"hookSpecificOutput": {"hookEventName": client.start, "additionalContext": context}})
