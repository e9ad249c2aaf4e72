"""The `connect` verb: register the server and the hooks with an agent's client."""

import os
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple

from ...core.run.base import Base
from ...core.values.errors import MemError, NoVaultError
from ...core.values.paths import CONFIG
from ...core.values.projects import SESSIONS
from .clients import CLIENTS, client_named
from .connection import Connection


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


def connect(
    vault: Base, client: str, *, capture: bool = True, remove: bool = False, dry_run: bool = False
) -> Connected:
    """Add mem's MCP server and hooks to the user's settings for claude, codex, gemini or cursor.

    Without `capture`, sessions are given memories but are not recorded. `remove` takes all of it out again.
    """
    known, root = client_named(client), vault.root
    connection = Connection(known)
    vaults = {command.vault for command in connection.commands()}
    others = sorted(other for other in vaults if other and other != root and os.path.isdir(other))
    next_step = None
    if remove:  # also what is left of a vault that is gone, which nobody can name any more
        connection.remove(lambda command: command.vault is not None and command.vault not in others)
    elif not os.path.isfile(f"{root}/{CONFIG}"):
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
    )


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`: disconnect every client. Settings that cannot be parsed are passed over."""
    connected = []
    for client in CLIENTS.values():
        with suppress(MemError):
            if any(command.vault == vault.root for command in Connection(client).commands()):
                connected.append(client.name)
    return [("clients", connect(vault, name, remove=True, dry_run=dry_run).client) for name in connected]
