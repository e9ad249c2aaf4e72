"""The `mem` program: its table of commands, and how errors end it."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..domain.errors import MemError, UsageError
from ..domain.version import __version__
from . import output
from .call import VaultOption, build_command, tidy_flags

# Help panel → command → "module:name". A command is imported and built only when it runs.
PANELS = {
    "Set up": {
        "init": "init:init",
        "adopt": "adopt:adopt",
        "import": "importing:import_from",
        "config": "config:config",
        "eject": "eject:eject",
    },
    "Pages": {
        "today": "today:today",
        "append": "today:append",
        "new": "new:new",
        "show": "show:show",
        "edit": "new:edit",
        "list": "list:list_pages",
        "set": "keys:set_keys",
        "pin": "keys:pin",
        "unpin": "keys:unpin",
        "touch": "keys:touch",
        "opened": "opened:opened",
        "feedback": "keys:feedback",
    },
    "Forgetting": {
        "sweep": "sweep:sweep",
        "explain": "explain:explain",
        "status": "status:status",
        "review": "review:review",
        "web": "web:web",
        "forget": "trash:forget",
        "trash": "trash:trash",
        "log": "log:log",
        "restore": "trash:restore",
        "purge": "trash:purge",
        "backtest": "backtest:backtest",
        "tune": "backtest:tune",
    },
    "Finding": {
        "search": "search:search",
        "embed": "search:embed",
        "links": "links:links",
        "tags": "list:tags",
        "context": "agents:context",
    },
    "Upkeep": {
        "sync": "sweep:sync",
        "doctor": "doctor:doctor",
        "reindex": "config:reindex",
        "watch": "watch:watch",
        "schedule": "schedule:schedule",
        "git": "git:GROUP",
    },
    "Agents": {
        "connect": "connect:connect",
        "hook": "connect:hook",
        "mcp": "agents:mcp",
        "session": "agents:SESSION",
        "consolidate": "agents:consolidate",
    },
}
COMMANDS = {name: (panel, target) for panel, commands in PANELS.items() for name, target in commands.items()}

# The parameters whose options are not their own names with dashes.
_SPELLINGS = {
    "limit": "-n",
    "everything": "--all",
    "signal": "SIGNAL",
    "kind": "KIND",
    "within": "--cold-within",
}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        tidy_flags(self.get_params(ctx))
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # Typer suggests from these
            return None
        panel, target = COMMANDS[cmd_name]
        module, _, name = target.partition(":")
        return build_command(cmd_name, getattr(import_module(f"{__package__}.{module}"), name), panel)


app = typer.Typer(
    cls=LazyGroup, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    vault: VaultOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """A vault of markdown notes that forgets on purpose.

    Pages with a tier lose score as they age, and gain it when they are read. A sweep moves the cold ones to .trash. Pages with no tier are left alone.

    \b
    mem init                          make this folder a vault
    mem adopt daily/ --tier episodic  let one folder decay
    mem sweep --dry-run               see what would go
    """  # noqa: E501
    context.obj = vault
    if version:
        print(f"mem {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    # A run makes many small objects and next to no cycles, so the collector would only walk them in vain.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _run()
        sys.stdout.flush()
    except BrokenPipeError:  # `mem list | head`. Python flushes once more on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    gc.freeze()
    sys.exit(code)


def _run() -> int:
    try:
        return int(app(prog_name="mem", standalone_mode=False, windows_expand_args=False) or 0)
    except typer.Abort:
        error = MemError("Stopped. Nothing more was changed.")
    except typer.TyperException as wrong:
        context = getattr(wrong, "ctx", None)
        cause = wrong.format_message()
        if "extra argument" in cause:
            cause = f"{cause[:100]}. Put quotes around a name that has spaces or a *."
        error = UsageError(f"{cause}\nSee `{context.command_path if context else 'mem'} --help`.")
    except MemError as raised:
        error = raised
    except BrokenPipeError:
        raise
    except OSError as raised:
        error = MemError(f"{raised.filename or 'Failed'}: {raised.strerror}.")
    output.end_progress()
    message = error.spelled(lambda name: _SPELLINGS.get(name, f"--{name.replace('_', '-')}"))
    options = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if "--json" in options:
        output.print_json({"error": {"code": error.code, "message": message}})
    for line in message.split("\n"):
        output.warn((line, "red"))
    return error.exit_code
