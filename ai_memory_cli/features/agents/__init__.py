"""The vault as a coding agent's memory: hooks, the MCP server, and connecting a client."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.agents as here

    from . import commands, connect, memories, pages, settings_file, start, transcripts
else:
    here = OnDemand(__name__)

Connected = here.connect.Connected
Remembered = here.memories.Remembered
Similar = here.memories.Similar
Ended = here.memories.Ended
ClientSettingsError = here.settings_file.ClientSettingsError

COMMANDS = {
    "Agents": {
        "connect": here.commands.connect,
        "session": here.commands.GROUP,
        "mcp": here.commands.mcp,
        "hook": here.commands.hook,
    }
}
SHORTCUT = here.start.run_if_hook
AFTER_WRITE = here.pages.write_spooled
CHECK = here.connect.check
LEAVE = here.connect.leave
IMPORTERS = {f"{name}-sessions": here.transcripts.import_sessions for name in ("claude", "codex", "gemini")}


class Methods:
    connect = here.connect.connect
    remember = here.memories.remember
    close = here.memories.close
    end_session = here.memories.end_session
