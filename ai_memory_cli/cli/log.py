"""log."""

from typing import Annotated

import typer

from ..app.trash.log import Log
from ..domain.errors import UsageError, param
from . import options as opt
from .call import Call
from .output import count, day, is_terminal, say, table, warn
from .trash_words import soon

_A_SCREEN = 30  # events that a terminal gets unless it asks for more
_STYLES = {"trashed": "yellow", "purged": "red"}


def log(
    call: Call,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Only since a date, or 7d ago.")] = None,
    limit: opt.Limit = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Delete this machine's log, with the names of purged pages.")
    ] = False,
) -> None:
    """Show what was trashed, brought back and purged, and what is purged next.

    \b
    mem log
    mem log --since 7d
    """
    if clear:
        if since is not None or limit is not None:
            raise UsageError(f"{param('clear')} deletes the whole log, and takes no other option.")
        call.vault.clear_log()
        call.report({"cleared": True}, lambda _: say("Cleared this machine's log."))
        return
    most = _A_SCREEN if is_terminal() and since is None and limit is None else None

    def render(found: Log) -> None:
        shown = found.events[:most]
        rows = (
            (day(e.at), (e.action, _STYLES.get(e.action, "green")), e.reason or "-", e.path) for e in shown
        )
        if shown:
            table(("when", "what", "why", "page"), rows)
        else:
            warn("Nothing was trashed, brought back or purged", " in that time." if since else ".")
        if earlier := len(found.events) - len(shown):
            say((f"{count(earlier, 'earlier event')}: ", "dim"), (call.command("log --since 1y"), "cyan"))
        if found.purged_soon:
            say()
            say((soon(found.purged_soon), "bold"))
            next_few = found.purged_soon[: most and 10]
            table((), ((day(entry.purge_at), entry.path) for entry in next_few), indent=2)
            if more := len(found.purged_soon) - len(next_few):
                say((f"  and {more:,} more: ", "dim"), (call.command("trash"), "cyan"))
            say("To keep one: ", (call.command("restore PAGE"), "cyan"))

    call.report(call.vault.log(since=since, limit=limit), render)
