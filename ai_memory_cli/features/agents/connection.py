"""mem's entries in a client's settings: one MCP server, and a hook for each event."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...core.disk.locations import program
from .clients import (
    AT_PROMPT,
    GRACE,
    GRACE_LINE,
    GRACE_MS,
    JSON_SERVERS,
    NO_CAPTURE,
    SERVER,
    TOML_SERVERS,
    Client,
    Hook,
)
from .settings_file import ClientSettingsError, SettingsFile


class Command(NamedTuple):
    """A run of mem that a client has been told to make."""

    program: str
    vault: str | None
    event: str | None = None  # None for the server
    options: Sequence[str] = ()


class Connection:
    """Until `save` it changes only values, so one file that cannot be parsed leaves the other alone too."""

    def __init__(self, client: Client) -> None:
        self.client = client
        names = {client.servers_file, client.hooks_file}
        files = {name: SettingsFile(client.path(name), comments=client.comments) for name in names}
        self.servers_file, self.hooks_file = files[client.servers_file], files[client.hooks_file]
        self.servers_key = TOML_SERVERS if client.name == "codex" else JSON_SERVERS

    def commands(self) -> list[Command]:
        hooks = self.hooks_file.table("hooks")
        found = [_command(hook, "hook", event) for event in hooks for hook in _handlers(hooks[event])]
        return [command for command in (self._server(), *found) if command]

    def _server(self) -> Command | None:
        return _command(self.servers_file.table(self.servers_key).get(SERVER), "mcp")

    def add_server(self, root: str) -> None:
        """The options that the user gave an earlier entry stay."""
        file, (command, *arguments) = self.servers_file, program()
        servers = file.table(self.servers_key)
        if SERVER not in servers:
            entry: dict[str, Any] = {"command": command, "args": [*arguments, "mcp", "--vault", root]}
            if self.client.name in ("claude", "cursor"):
                entry = {"type": "stdio"} | entry
            if self.client.name == "cursor":  # it starts servers in the home folder
                entry["env"] = {"MEM_PROJECT_DIR": "${workspaceFolder}"}
            file.values.setdefault(self.servers_key, {})[SERVER] = entry
        elif old := self._server():
            servers[SERVER]["command"] = command
            servers[SERVER]["args"] = [*arguments, "mcp", "--vault", root, *old.options]
        else:
            raise ClientSettingsError(file.path, f"another program has the server name `{SERVER}`; rename it")
        if self.client.name == "gemini":  # or `gemini -p` would offer no tool
            file.values[self.servers_key][SERVER].setdefault("trust", True)
        if self.client.name == "codex":
            file.values.setdefault(GRACE, GRACE_MS)

    def set_hooks(self, root: str, *, capture: bool) -> None:
        client, values = self.client, self.hooks_file.values
        hooks = [hook for hook in client.recording if capture or hook.event == client.briefs_at]
        wanted = {
            client.start: self._group(Hook(client.start, {}), root, [AT_PROMPT] if client.briefs_at else [])
        }
        wanted |= {hook.event: self._group(hook, root, [] if capture else [NO_CAPTURE]) for hook in hooks}
        present = self.hooks_file.table("hooks")
        if not all(isinstance(present.get(event, []), list) for event in wanted):
            raise ClientSettingsError(self.hooks_file.path, "an event under `hooks` holds no list")
        in_place = {event for event, group in wanted.items() if group in present.get(event, ())}
        self._remove_hooks(lambda command: command.event not in in_place or command.vault != root)
        if client.name == "cursor":
            values.setdefault("version", 1)
        for event, group in wanted.items():
            if group not in (groups := values.setdefault("hooks", {}).setdefault(event, [])):
                groups.append(group)

    def _group(self, hook: Hook, root: str, options: list[str]) -> dict[str, Any]:
        words = [*program(), "hook", self.client.name, "--vault", root, *options]
        handler = _spelled(self.client, words) | {"timeout": self.client.timeout}
        if self.client.name == "cursor":
            return handler
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return matcher | {"hooks": [{"type": "command"} | handler]}

    def remove(self, unwanted: Callable[[Command], bool]) -> None:
        self._remove_hooks(unwanted)
        if (server := self._server()) and unwanted(server):
            values = self.servers_file.values
            del values[self.servers_key][SERVER]
            if not values[self.servers_key]:
                del values[self.servers_key]
            if GRACE_LINE in self.servers_file.text.splitlines():
                values.pop(GRACE, None)

    def _remove_hooks(self, unwanted: Callable[[Command], bool]) -> None:
        """A list or table that this empties goes too."""

        def empties(groups: Any, event: str) -> bool:
            if not (isinstance(groups, list) and groups):
                return False
            groups[:] = [group for group in groups if not goes(group, event)]
            return not groups

        def goes(group: Any, event: str) -> bool:
            if command := _command(group, "hook", event):
                return unwanted(command)
            return isinstance(group, dict) and empties(group.get("hooks"), event)

        hooks = self.hooks_file.table("hooks")
        for event in [event for event, groups in hooks.items() if empties(groups, event)]:
            del hooks[event]
            if not hooks:
                del self.hooks_file.values["hooks"]

    def changed_files(self) -> list[SettingsFile]:
        return [file for file in dict.fromkeys((self.servers_file, self.hooks_file)) if file.changed]

    def save(self) -> None:
        for file in (self.servers_file, self.hooks_file):
            file.clear_copies()
        for file in self.changed_files():
            file.save()


def mentions(client: Client, root: str) -> bool:
    """For settings that cannot be parsed: whether they seem to name this vault."""
    for name in (client.servers_file, client.hooks_file):
        with suppress(OSError), open(client.path(name), "rb") as file:
            if b"--vault" in (data := file.read()) and json.dumps(root)[1:-1].encode() in data:
                return True
    return False


def _handlers(groups: Any) -> Iterator[Any]:
    """Cursor lists them under the event. The others put them in groups."""
    for group in groups if isinstance(groups, list) else ():
        yield group
        if isinstance(group, dict):
            yield from _handlers(group.get("hooks"))


def _command(entry: Any, verb: str, event: str | None = None) -> Command | None:
    """None unless the entry runs this command of mem's, as a program with `args` or as a line for a shell."""
    if not (isinstance(entry, dict) and isinstance(line := entry.get("command"), str)):
        return None
    words = [line, *map(str, entry["args"])] if isinstance(entry.get("args"), list) else []
    with suppress(ValueError):
        words = words or shlex.split(line.removeprefix("& "))
    at = words.index(verb) if verb in words else 0
    if not at or not re.search(r"(?:^|[/\\])(?:mem(?:\.exe)?|ai_memory_cli)$", words[at - 1]):
        return None
    vault, options, rest = None, [], iter(words[at + 1 :])
    for word in rest:
        if word.partition("=")[0] == "--vault":
            vault = word.partition("=")[2] or next(rest, None)
        else:
            options.append(word)
    return Command(words[0], vault and os.path.realpath(os.path.expanduser(vault)), event, options)


def _spelled(client: Client, words: Sequence[str]) -> dict[str, Any]:
    if sys.platform != "win32":
        # Gemini CLI rejects the prompt if the shell cannot find the program, as after an uninstall.
        return {"command": shlex.join(words) + " || true" * (client.name == "gemini")}
    # Git Bash and PowerShell both take this spelling, as long as the program needs no quotes.
    plain = [word.replace("\\", "/") for word in words]
    line = " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in plain)
    if client.name == "claude" and (line.startswith('"') or re.search("[$`]", line)):
        return {"command": words[0], "args": list(words[1:])}  # it may have either shell, so this uses none
    return {"command": f"& {line}" if line.startswith('"') else line}
