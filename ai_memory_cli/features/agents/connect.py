"""mem's entries in a client's settings, which are one MCP server and a hook for each event."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...core.disk.locations import nearest_vault, program
from ...core.disk.scan import may_hold_page
from ...core.local.record import Record
from ...core.run.base import Base
from ...core.run.run import Run, as_mem_error
from ...core.values.errors import NoVaultError
from ...core.values.page import SESSIONS
from ...core.values.times import DAY, iso_day
from ...doctor.doctor import Finding
from ...sweep.survey import Survey
from .clients import AT_PROMPT, CLAUDE, CLIENTS, CODEX, CURSOR, GEMINI, NO_CAPTURE, Client, client_named
from .pages import waiting
from .settings_file import ClientSettingsError, CodexFile, Place, SettingsFile
from .start import take_option
from .transcripts import transcripts_of

_SERVER = "mem"  # its name in a client's settings
# Each client, and where the vault was when that client was connected. The last line for a client holds.
_CONNECTED_AT = Record("connected-at", lambda pair: (str(pair[0]), str(pair[1])))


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


class _Launch(NamedTuple):
    """A run of mem that a client has been told to make."""

    place: Place
    event: str | None  # None for the server
    program: str
    vault: str | None
    options: list[str]


def connect(
    vault: Base, client: str, *, capture: bool = True, remove: bool = False, dry_run: bool = False
) -> Connected:
    """Add mem's MCP server and hooks to the user's settings for claude, codex, gemini or cursor.

    Without `capture`, sessions are given memories but are not recorded. `remove` takes all of it out again.
    """
    known, root = client_named(client), vault.root
    settings, next_step = _Settings(known), None
    others = sorted(other for other in settings.vaults() if other != root and _is_vault(other))
    if remove:  # also what is left of a vault that is gone, which nobody can name any more
        settings.disconnect(settings.vaults().difference(others))
    elif not _is_vault(root):
        raise NoVaultError(f"{root} is not a vault yet. Run `mem init` there first.")
    else:
        next_step = known.next_step
        if find_spec("mcp"):
            settings.set_server(root)
        else:
            next_step += " The tools need the `mcp` extra: install it, then connect again."
        settings.set_hooks(root, capture=capture)
    with as_mem_error(vault):
        transcripts = len(transcripts_of(known)) if known.transcripts else 0
    if not dry_run:
        settings.save()
        if not remove:
            with suppress(OSError):  # a vault that cannot be written can still be read by an agent
                _CONNECTED_AT.add(root, [(known.name, root)])
    events = [launch.event for launch in settings.launches() if launch.vault == root]
    return Connected(
        dry_run=dry_run,
        client=known.name,
        removed=remove,
        changed=tuple(file.path for file in settings.files if file.text != file.before),
        server=None in events,
        hooks=tuple(filter(None, events)),
        records_to=os.path.join(root, SESSIONS.rstrip("/")) if capture and not remove else None,
        other_vaults=tuple(others),
        next_step=next_step,
        transcripts=transcripts,
    )


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`: disconnect every client. Settings that cannot be parsed are passed over."""
    left = []
    for client in CLIENTS.values():
        try:
            settings = _Settings(client)
            own = {folder for folder in settings.vaults() if _is_or_was(vault.root, folder, client.name)}
        except ClientSettingsError:
            continue
        if own:
            left.append(("clients", client.name))
            settings.disconnect(own)
            if not dry_run:
                settings.save()
    return left


def _is_or_was(root: str, folder: str, client: str) -> bool:
    """A folder that is gone may be this vault's before a move, or another's on a drive that is unplugged."""
    if folder == root or _is_vault(folder):
        return folder == root
    if connected_at := dict(_CONNECTED_AT.load(root)):
        return folder == connected_at[client] if client in connected_at else folder in connected_at.values()
    # mem 0.2.0 noted no folder. Then the name must be the same, and this vault must have recorded sessions.
    return os.path.basename(folder) == os.path.basename(root) and os.path.isdir(f"{root}/{SESSIONS}")


def _is_vault(folder: str) -> bool:
    return nearest_vault(folder) == folder


class _Settings:
    """One client's. Nothing is written until `save`, so one file that is refused leaves the other alone."""

    def __init__(self, client: Client) -> None:
        self.client, self.server_place = client, ("mcp_servers" if client is CODEX else "mcpServers", _SERVER)
        self.hooks_file = SettingsFile(client.path(client.hooks_file), has_comments=client is GEMINI)
        self.files = [self.hooks_file]
        if (path := client.path(client.servers_file)) != self.hooks_file.path:
            self.files.insert(0, CodexFile(path) if client is CODEX else SettingsFile(path))
        self.servers_file = self.files[0]

    def launches(self) -> Iterator[_Launch]:
        yield from _launch(self.servers_file.table(self.server_place[0]).get(_SERVER), self.server_place)
        for event, groups in self.hooks_file.table("hooks").items():
            for number, group in enumerate(groups if isinstance(groups, list) else ()):
                place = ("hooks", event, number)
                if not isinstance(hooks := self.hooks_file.at((*place, "hooks")), list):
                    hooks = [group]  # Cursor has no groups
                for at, hook in enumerate(hooks):  # one that is alone in its group stands for the group
                    yield from _launch(hook, (*place, "hooks", at) if len(hooks) > 1 else place, event)

    def vaults(self) -> set[str]:
        return {launch.vault for launch in self.launches() if launch.vault}

    def set_server(self, root: str) -> None:
        """The options and keys that the user gave an earlier entry stay."""
        file, place = self.servers_file, self.server_place
        entry, (command, *arguments) = file.at(place), program()
        old = next(_launch(entry, place), None)
        if entry is None:
            entry = {"type": "stdio"} if self.client in (CLAUDE, CURSOR) else {}
            if self.client is CURSOR:  # it starts servers in the home folder
                entry["env"] = {"MEM_PROJECT_DIR": "${workspaceFolder}"}
        elif not old:
            raise ClientSettingsError(file.path, "another program has the server name `mem`; rename it")
        arguments += ["mcp", "--vault", root, *(old.options if old else ())]
        entry = entry | {"command": command, "args": arguments}
        if self.client is GEMINI:  # or `gemini -p` would offer no tool
            entry.setdefault("trust", True)
        file.put(place, entry)

    def set_hooks(self, root: str, *, capture: bool) -> None:
        client, file = self.client, self.hooks_file
        words = [*program(), "hook", client.name, "--vault", root]
        wanted = {
            client.start: _group(client, client.start, [*words, AT_PROMPT] if client.briefs_at else words)
        }
        for event in client.recorded:
            if capture or event == client.briefs_at:
                wanted[event] = _group(client, event, words if capture else [*words, NO_CAPTURE])
        self._remove(lambda old: old.event is not None and file.at(old.place) != wanted.get(old.event))
        if client is CURSOR and "version" not in file.values:
            file.put(("version",), 1)
        for event, group in wanted.items():
            if not isinstance(groups := file.table("hooks").get(event, []), list):
                raise ClientSettingsError(file.path, "an event under `hooks` holds no list")
            if group not in groups:
                file.put(("hooks", event, len(groups)), group)

    def disconnect(self, vaults: set[str]) -> None:
        self._remove(lambda launch: launch.vault in vaults)

    def _remove(self, is_unwanted: Callable[[_Launch], bool]) -> None:
        while launch := next(filter(is_unwanted, self.launches()), None):  # each removal shifts the places
            (self.hooks_file if launch.event else self.servers_file).delete(launch.place)

    def save(self) -> None:
        for file in self.files:
            file.save()


def _launch(entry: Any, place: Place, event: str | None = None) -> Iterator[_Launch]:
    """Nothing unless the entry runs mem's hook or server, as a program with `args` or as a shell's line."""
    if not (isinstance(entry, dict) and isinstance(line := entry.get("command"), str)):
        return
    words = [line, *map(str, entry["args"])] if isinstance(entry.get("args"), list) else []
    with suppress(ValueError):
        words = words or shlex.split(line.removeprefix("& "))
    verb = "hook" if event else "mcp"
    at = words.index(verb) if verb in words else 0
    if at and re.search(r"(?:^|[/\\])(?:mem(?:\.exe)?|ai_memory_cli)$", words[at - 1]):
        vault, options = take_option("--vault", words[at + 1 :])
        yield _Launch(place, event, words[0], vault and os.path.realpath(os.path.expanduser(vault)), options)


def _group(client: Client, event: str, words: list[str]) -> dict[str, Any]:
    """What stands under an event to run these words."""
    hook = _spelled(client, words) | {"timeout": client.timeout}
    is_after_tool = "tool_input" in client.recorded.get(event, {}).values()
    matcher = {"matcher": client.editing_tools} if is_after_tool else {}
    return hook if client is CURSOR else matcher | {"hooks": [{"type": "command"} | hook]}


def _spelled(client: Client, words: list[str]) -> dict[str, Any]:
    if sys.platform != "win32":
        # Gemini CLI rejects the prompt if the shell cannot find the program, as after an uninstall.
        return {"command": shlex.join(words) + (" || true" if client is GEMINI else "")}
    # Git Bash and PowerShell both take this spelling, as long as the program needs no quotes.
    plain = [word.replace("\\", "/") for word in words]
    line = " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in plain)
    if client is CLAUDE and (line.startswith('"') or re.search("[$`]", line)):
        return {"command": words[0], "args": words[1:]}  # it may have either shell, so this uses none
    return {"command": f"& {line}" if line.startswith('"') else line}


def check(survey: Survey) -> Iterator[Finding]:
    """For `doctor`."""
    run, finding = survey.run, partial(Finding, "agents", None, None)
    for client in CLIENTS.values():
        for message, remedy, needs_action in _faults(run, client):
            yield finding(f"{client.title}: {message}", remedy, needs_action=needs_action)
    oldest = min((event.at for event in waiting(run.root).values()), default=run.now)
    if run.now - oldest > DAY:
        message = f"an agent's turns have waited since {iso_day(oldest)} to be written to {SESSIONS}"
        yield finding(message, "The next hook writes them, if that folder can be written.")


def _faults(run: Run, client: Client) -> Iterator[tuple[str, str, bool]]:
    """What is wrong, its remedy, and whether it needs action."""
    try:
        settings = _Settings(client)
        own = [launch for launch in settings.launches() if launch.vault == run.root]
    except ClientSettingsError as error:
        with suppress(OSError):  # it is this vault's concern only if the file names it
            if json.dumps(run.root)[1:-1].encode() in Path(error.path).read_bytes():
                yield f"{error.path} cannot be checked: {error.cause}", "Mend that file.", False
        return
    hooks = [launch for launch in own if launch.event]
    records = any(hook.event != client.start and NO_CAPTURE not in hook.options for hook in hooks)
    again = f"`mem connect {client.name}{'' if records else ' --no-capture'}`"
    for gone in sorted(folder for folder in settings.vaults() if not _is_vault(folder)):
        remedy = f"`mem connect {client.name}` connects this one; with `--remove` it takes the old one out."
        yield f"it is connected to a vault that is gone, {gone}", remedy, False
    if missing := [launch.program for launch in own if not shutil.which(launch.program)]:
        yield f"it starts mem as {missing[0]}, which is gone", f"{again} mends that.", True
    elif hooks and hooks == own:
        yield "it has mem's hooks, but not its tools", f"{again} adds them.", False
    if client.briefs_at and any(AT_PROMPT not in h.options for h in hooks if h.event == client.start):
        yield "a resumed session loses its first prompt", f"{again} mends that.", False
    if hooks and settings.hooks_file.values.get("disableAllHooks") is True:
        yield "`disableAllHooks` turns mem's hooks off", f"Remove it from {settings.hooks_file.path}.", False
    if records and not may_hold_page(run.root, f"{SESSIONS}a.md", run.settings.ignore):
        remedy = "Take it out of the `ignore` setting, and make it a plain folder."
        yield f"sessions are recorded in {SESSIONS}, which mem skips", remedy, True
