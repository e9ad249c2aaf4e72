"""The vault as a coding agent's memory: hooks, the MCP server, and connecting a client."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.agents as here

    from . import check, commands, connect, remember, sessions, settings_file, spool, start
else:
    here = OnDemand(__name__)

Connected = here.connect.Connected
Remembered = here.remember.Remembered
Similar = here.remember.Similar
Ended = here.sessions.Ended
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
AFTER_WRITE = here.spool.write_waiting
CHECK = here.check.check
LEAVE = here.connect.leave


class Methods:
    connect = here.connect.connect
    remember = here.remember.remember
    close = here.sessions.close
    end_session = here.sessions.end_session
