"""schedule."""

from typing import Annotated

import typer

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import is_terminal, say, warn
from .schedule import Schedule


def schedule(
    call: Call,
    install: Annotated[
        bool, typer.Option("--install", help="Put it in your crontab, or Task Scheduler.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this vault's sweep out again.")] = False,
    time: Annotated[str, typer.Option(metavar="HH:MM", help="When to sweep, in local time.")] = "04:17",
    commit: Annotated[bool, typer.Option("--commit", help="Have each sweep commit its changes.")] = False,
    dry_run: opt.DryRun = False,
) -> None:
    """Show or install a daily sweep. One that is missed runs at the next chance.

    It uses cron, or Task Scheduler on Windows, and leaves your other jobs alone.

    \b
    mem schedule
    mem schedule --install --commit --time 12:30
    """

    def render(done: Schedule) -> None:
        place, job = ("the crontab", "line") if done.scheduler == "cron" else ("Task Scheduler", "task")
        if remove and not done.changed:
            say(f"There is no {job} for this vault in {place}.")
        elif remove:
            say(f"{'Would remove' if dry_run else 'Removed'} this vault's {job} from {place}.")
        else:
            if install:
                verb = "Would install" if dry_run else "Installed"
                say(f"{verb}:" if done.changed else "Installed already:")
            print(done.line)  # never wrapped, so that it can be copied
            if is_terminal():
                warn((f"It sweeps once a day: at {done.time}, or else at the next chance.", "dim"))
                if not install:
                    warn((f"Nothing was installed. Add --install to put this {job} in {place}.", "dim"))

    result = call.vault.schedule(time=time, commit=commit, install=install, remove=remove, dry_run=dry_run)
    call.report(result, render)
