"""schedule."""

from typing import Annotated

import typer

from ..app.upkeep.schedule import Schedule
from . import options as opt
from .call import Call
from .output import is_terminal, say, warn


def schedule(
    call: Call,
    install: Annotated[bool, typer.Option("--install", help="Put the line in your crontab.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this vault's line out of it.")] = False,
    time: Annotated[str, typer.Option(metavar="HH:MM", help="When to sweep, in local time.")] = "04:17",
    commit: Annotated[bool, typer.Option("--commit", help="Have each sweep commit its changes.")] = False,
    dry_run: opt.DryRun = False,
) -> None:
    """Print the crontab line for a nightly sweep, or install it. Your other lines are left alone.

    \b
    mem schedule
    mem schedule --install --commit --time 12:30
    """

    def render(done: Schedule) -> None:
        if remove and not done.changed:
            say("The crontab has no line for this vault.")
        elif remove:
            say(f"{'Would remove' if dry_run else 'Removed'} this vault's line from the crontab.")
        else:
            if install:
                verb = (
                    "Installed already" if not done.changed else "Would install" if dry_run else "Installed"
                )
                say(f"{verb}:")
            print(done.line)  # never wrapped, so that it can be copied
            if not install and is_terminal():
                warn(("Nothing was installed. Add --install to put this line in your crontab.", "dim"))

    result = call.vault.schedule(time=time, commit=commit, install=install, remove=remove, dry_run=dry_run)
    call.report(result, render)
