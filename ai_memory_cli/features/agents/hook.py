"""The `hook` command: record what a client reports, and brief a session at its start.

It runs at every prompt, so recording loads nothing of `app/core`.
"""

import os
import time
from contextlib import suppress

from ...core.disk.places import nearest_vault
from ...core.values.errors import MemError, NoVaultError, UsageError
from ...core.values.page import clean_actor
from ...core.values.times import parse_time
from ...notes import transcript
from ...notes.projects import Project, project_of
from . import spool
from .clients import client_named
from .events import Event, parse_event, reply
from .pages import write_spooled


def handle_event(vault: str | None, client: str, data: bytes, now: float | None = None) -> str:
    """What to print for the client, which is nothing but at a session's start."""
    event = parse_event(client_named(client), data)
    if not (event.is_start or event.texts):
        return ""
    session = clean_actor(event.session)
    if not event.folder or not (session or event.is_start):
        raise UsageError("The event names no folder or no session.")
    if now is None:
        now = parse_time(fixed) if (fixed := os.environ.get("MEM_NOW", "").strip()) else time.time()
    root, project = _root(vault, event), project_of(event.folder)
    if event.is_start:
        from .briefing import briefing  # recording needs no SQLite

        with suppress(MemError, OSError):  # a vault that cannot be written can still be read
            write_spooled(root)
        text = briefing(root, project, session, now)
        return text and reply(event.client, text)
    if session and (entries := _entries(event, project, now)):
        spool.add(root, spool.Spooled(event.client.name, session, project.ids[0], now, entries))
        write_spooled(root)
    return ""


def _root(vault: str | None, event: Event) -> str:
    """Unlike other commands it takes no plain folder for a vault: one that is gone must not grow back."""
    if given := vault or os.environ.get("MEM_VAULT"):
        if nearest_vault(root := os.path.realpath(os.path.expanduser(given))) != root:
            raise NoVaultError(f"No vault at {given}. `mem init` makes one.")
        return root
    if found := nearest_vault(os.path.realpath(".")) or nearest_vault(os.path.realpath(event.folder)):
        return found
    raise NoVaultError("No vault here or above. `mem connect` sets up hooks that name theirs.")


def _entries(event: Event, project: Project, now: float) -> tuple[transcript.Entry, ...]:
    entries = []
    for kind, text in event.texts:
        if kind == transcript.CHANGED:
            whole = os.path.realpath(os.path.join(event.folder, text.strip()))
            text = whole.removeprefix(os.path.join(project.top, "")).replace(os.sep, "/")
        entries.append(transcript.entry(kind, text, now))
    return tuple(filter(None, entries))
