"""Connecting an agent's client to the vault, checking that connection, and ending it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple

from ...core.disk.scan import may_hold_page
from ...core.run.base import Base
from ...core.run.run import Run
from ...core.values.errors import MemError, NoVaultError
from ...core.values.page import SESSIONS
from ...core.values.paths import CONFIG
from ...core.values.times import DAY, iso_day
from ...doctor.doctor import Finding
from ...sweep.survey import Survey
from .clients import AT_PROMPT, CLIENTS, NO_CAPTURE, Client, client_named
from .connection import Connection, mentions
from .pages import waiting
from .settings_file import ClientSettingsError
from .transcripts import transcripts_of


class Connected(NamedTuple):
    dry_run: bool
    client: str
    removed: bool
    changed: tuple[str, ...]  # the client's files
    server: bool  # whether the MCP server is registered
    hooks: tuple[str, ...]  # the events that mem is told of
    records_to: str | None  # the folder for sessions' pages, unless none are recorded
    other_vaults: tuple[str, ...]  # that the client was connected to
    next_step: str | None
    transcripts: int  # the sessions that the client itself has kept, which `mem import` can bring


def connect(
    vault: Base, client: str, *, capture: bool = True, remove: bool = False, dry_run: bool = False
) -> Connected:
    """Add mem's MCP server and hooks to the user's settings for claude, codex, gemini or cursor.

    Without `capture`, sessions are given memories but are not recorded. `remove` takes all of it out again.
    """
    known, root = client_named(client), vault.root
    connection = Connection(known)
    vaults = {command.vault for command in connection.commands()}
    others = sorted(other for other in vaults if other and other != root and _is_vault(other))
    next_step = None
    if remove:  # also what is left of a vault that is gone, which nobody can name any more
        connection.remove(lambda command: command.vault is not None and command.vault not in others)
    elif not _is_vault(root):
        raise NoVaultError(f"{root} is not a vault yet. Run `mem init` there first.")
    else:
        next_step = known.next_step
        connection.set_hooks(root, capture=capture)
        if find_spec("mcp"):
            connection.add_server(root)
        else:
            next_step += " The tools need the `mcp` extra: install it, then connect again."
    changed = connection.changed_files()
    if not dry_run:
        connection.save()
    own = [command for command in connection.commands() if command.vault == root]
    return Connected(
        dry_run=dry_run,
        client=known.name,
        removed=remove,
        changed=tuple(file.path for file in changed),
        server=any(command.event is None for command in own),
        hooks=tuple(command.event for command in own if command.event),
        records_to=os.path.join(root, SESSIONS.rstrip("/")) if capture and not remove else None,
        other_vaults=tuple(others),
        next_step=next_step,
        transcripts=len(transcripts_of(known)) if known.transcripts else 0,
    )


def _is_vault(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{CONFIG}")


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`: disconnect every client. Settings that cannot be parsed are passed over.

    Entries whose vault is gone go too, since that is where this one was before it was moved.
    """
    connected = []
    for client in CLIENTS.values():
        with suppress(MemError):
            vaults = {command.vault for command in Connection(client).commands()}
            if any(each == vault.root or not _is_vault(each) for each in vaults if each):
                connected.append(client.name)
    return [("clients", connect(vault, name, remove=True, dry_run=dry_run).client) for name in connected]


def check(survey: Survey) -> Iterator[Finding]:
    """For `doctor`."""
    run = survey.run
    for client in CLIENTS.values():
        yield from _connection(run, client)
    oldest = min((event.at for event in waiting(run.root).values()), default=run.now)
    if run.now - oldest > DAY:
        message = f"an agent's turns have waited since {iso_day(oldest)} to be written to {SESSIONS}"
        yield Finding(
            "agents", None, None, message, "The next hook writes them, if that folder can be written."
        )


def _connection(run: Run, client: Client) -> Iterator[Finding]:

    def finding(message: str, remedy: str, needs_action: bool = True) -> Finding:
        return Finding("agents", None, None, f"{client.title}: {message}", remedy, needs_action=needs_action)

    try:
        connection = Connection(client)
        commands = connection.commands()
    except ClientSettingsError as error:
        if mentions(client, run.root):
            yield finding(
                f"{error.path} cannot be checked: {error.cause}", "Mend that file.", needs_action=False
            )
        return
    own = [command for command in commands if command.vault == run.root]
    events = {command.event for command in own}
    records = any(c.event not in (None, client.start) and NO_CAPTURE not in c.options for c in own)
    again = f"mem connect {client.name}" + " --no-capture" * (not records)
    if gone := [command.vault for command in commands if command.vault and not _is_vault(command.vault)]:
        remedy = f"`mem connect {client.name}` connects this one; with `--remove` it takes the old one out."
        yield finding(f"it is connected to a vault that is gone, {gone[0]}", remedy, needs_action=False)
    if missing := [command.program for command in own if not shutil.which(command.program)]:
        yield finding(f"it starts mem as {missing[0]}, which is gone", f"`{again}` mends that.")
    elif events - {None} and None not in events:
        yield finding("it has mem's hooks, but not its tools", f"`{again}` adds them.", needs_action=False)
    if client.briefs_at and any(c.event == client.start and AT_PROMPT not in c.options for c in own):
        yield finding(
            "a resumed session loses its first prompt", f"`{again}` mends that.", needs_action=False
        )
    if events - {None} and connection.hooks_file.values.get("disableAllHooks") is True:
        yield finding(
            "`disableAllHooks` turns mem's hooks off",
            f"Remove it from {connection.hooks_file.path}.",
            needs_action=False,
        )
    if records and not may_hold_page(run.root, f"{SESSIONS}a.md", run.settings.ignore):
        remedy = "Take it out of the `ignore` setting, and make it a plain folder."
        yield finding(f"sessions are recorded in {SESSIONS}, which mem skips", remedy)
