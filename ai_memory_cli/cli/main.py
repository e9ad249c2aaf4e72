"""The `mem` program: its first screen of help, and how errors end it."""

import errno
import io
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from ..core.on_demand import load
from ..core.values.errors import MemError, UsageError
from ..core.values.version import __version__
from ..vault import PARTS
from . import options, output
from .call import build_command, without_pydantic

# Each group of `mem --help`, with its commands. A command's module is imported only when it runs.
GROUPS = {
    group: {name: target for part in PARTS for name, target in part.COMMANDS.get(group, {}).items()}
    for group in ("Pages", "Forgetting", "Setting up", "Upkeep", "Agents")
}
COMMANDS = {name: target for commands in GROUPS.values() for name, target in commands.items()}
# The commands that the help gives with their summaries, in the order in which a newcomer needs them.
_FIRST = (
    *("init", "adopt", "sweep", "pin", "restore", "status", "review"),
    *("today", "new", "search", "show", "edit", "list"),
)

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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        without_pydantic(self.get_params(ctx))
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`mem help` is `mem --help`, and `mem help sweep` is `mem sweep --help`."""
        if args == ["help"]:
            ctx.get_help()
            raise typer.Exit
        return super().resolve_command(ctx, [*args[1:], "--help"] if args[0] == "help" else args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """One screen. Typer's own would give every command a line."""
        output.say(("Usage: ", "bold"), "mem [--vault DIR] COMMAND [OPTIONS]")
        output.say(self.help or "")
        summaries = ((name, self.get_command(ctx, name).help.partition(".\n")[0]) for name in _FIRST)
        output.table((), [((name, "cyan"), text.partition(". ")[0]) for name, text in summaries], indent=2)
        others = {group: [name for name in names if name not in _FIRST] for group, names in GROUPS.items()}
        output.table((), [((group, "bold"), (" ".join(rest), "cyan")) for group, rest in others.items()])
        output.say(
            "Start with ",
            ("mem init", "cyan"),
            " in your notes. ",
            ("mem help COMMAND", "cyan"),
            " tells more.",
        )
        output.say(("Also: --version, --install-completion, --show-completion", "dim"))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # Typer suggests from these
            return None
        return build_command(cmd_name, load(COMMANDS[cmd_name]))


app = typer.Typer(
    cls=LazyGroup, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    vault: str | None = options.VAULT,
    version: bool = options.flag("--version", "Show the version."),
) -> None:
    """A vault of markdown notes that forgets on purpose."""
    context.obj = vault
    if version:
        print(f"mem {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        context.get_help()


def run_command() -> int:
    """Gives the exit code, with all output flushed."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        code = _run()
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError as error:
        if not _is_broken_pipe(error):
            raise
        return 1
    return code


def _is_broken_pipe(error: OSError) -> bool:
    """As in `mem list | head`. Windows calls that an invalid argument."""
    is_invalid = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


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
    except OSError as raised:
        if _is_broken_pipe(raised):
            raise
        error = MemError(f"{raised.filename or 'Failed'}: {raised.strerror}.")
    output.end_progress()
    message = error.spelled(lambda name: _SPELLINGS.get(name, f"--{name.replace('_', '-')}"))
    given = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if "--json" in given:
        output.print_json({"error": {"code": error.code, "message": message}})
    for line in message.split("\n"):
        output.warn((line, "red"))
    return error.exit_code
