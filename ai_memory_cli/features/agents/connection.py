"""mem's entries in a client's settings: one MCP server, and a hook for each event."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...core.disk.places import program
from .clients import JSON_SERVERS, SERVER, TOML_SERVERS, Client, Hook
from .settings_file import ClientSettingsError, SettingsFile


class Command(NamedTuple):
    """A run of mem that a client has been told to make."""

    program: str
    vault: str | None
    event: str | None = None  # None for the server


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
        found = [_hook_command(hook, event) for event in hooks for hook in _handlers(hooks[event])]
        return [command for command in (self._server(), *found) if command]

    def _server(self) -> Command | None:
        entry = self.servers_file.table(self.servers_key).get(SERVER)
        if isinstance(entry, dict) and isinstance(arguments := entry.get("args"), list):
            return _command([str(word) for word in (entry.get("command"), *arguments)], "mcp")
        return None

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
        elif self._server():
            old = [str(word) for word in servers[SERVER]["args"]]
            options = _without_vault(old[old.index("mcp") + 1 :])
            servers[SERVER]["command"] = command
            servers[SERVER]["args"] = [*arguments, "mcp", "--vault", root, *options]
        else:
            raise ClientSettingsError(file.path, f"another program has the server name `{SERVER}`; rename it")

    def set_hooks(self, root: str, *, capture: bool) -> None:
        client, values = self.client, self.hooks_file.values
        wanted = {
            hook.event: self._group(hook, root)
            for hook in (Hook(client.start, {}), *(client.recording if capture else ()))
        }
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

    def _group(self, hook: Hook, root: str) -> dict[str, Any]:
        line = _shell_line(self.client, [*program(), "hook", self.client.name, "--vault", root])
        handler = {"command": line, "timeout": self.client.timeout}
        if self.client.name == "cursor":
            return handler
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return matcher | {"hooks": [{"type": "command"} | handler]}

    def remove(self, unwanted: Callable[[Command], bool]) -> None:
        self._remove_hooks(unwanted)
        if (server := self._server()) and unwanted(server):
            del self.servers_file.values[self.servers_key][SERVER]
            if not self.servers_file.values[self.servers_key]:
                del self.servers_file.values[self.servers_key]

    def _remove_hooks(self, unwanted: Callable[[Command], bool]) -> None:
        """A list or table that this empties goes too."""

        def empties(groups: Any, event: str) -> bool:
            if not (isinstance(groups, list) and groups):
                return False
            groups[:] = [group for group in groups if not goes(group, event)]
            return not groups

        def goes(group: Any, event: str) -> bool:
            if command := _hook_command(group, event):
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


def _hook_command(handler: Any, event: str) -> Command | None:
    if isinstance(handler, dict) and isinstance(line := handler.get("command"), str):
        with suppress(ValueError):
            command = _command(shlex.split(line.removeprefix("& ")), "hook")
            return command and command._replace(event=event)
    return None


def _command(words: Sequence[str], verb: str) -> Command | None:
    at = words.index(verb) if verb in words else 0
    if not at or not re.search(r"(?:^|[/\\])(?:mem(?:\.exe)?|ai_memory_cli)$", words[at - 1]):
        return None
    vault = words[words.index("--vault") + 1] if "--vault" in words[:-1] else None
    return Command(words[0], vault and os.path.realpath(os.path.expanduser(vault)))


def _without_vault(options: list[str]) -> list[str]:
    at = options.index("--vault") if "--vault" in options else len(options)
    return [word for word in options[:at] + options[at + 2 :] if not word.startswith("--vault=")]


def _shell_line(client: Client, words: Sequence[str]) -> str:
    if sys.platform != "win32":
        # Gemini CLI rejects the prompt if the shell cannot find the program, as after an uninstall.
        return shlex.join(words) + " || true" * (client.name == "gemini")
    # Claude Code runs hooks in Git Bash and the others in PowerShell. Both take this spelling.
    words = [word.replace("\\", "/") for word in words]
    line = " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in words)
    return f"& {line}" if line.startswith('"') and client.name != "claude" else line
