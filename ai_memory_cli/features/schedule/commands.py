"""schedule."""

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import is_terminal, say, warn


def schedule(
    call: Call,
    install: bool = opt.flag("--install", "Put it in your crontab, or Task Scheduler."),
    remove: bool = opt.flag("--remove", "Take this vault's sweep out again."),
    time: str = opt.option("--time HH:MM", "When to sweep, in local time.", "04:17"),
    commit: bool = opt.flag("--commit", "Have each sweep commit its changes."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Show or install a daily sweep. One that is missed runs at the next chance.

    It uses cron, or Task Scheduler on Windows, and leaves your other jobs alone.

    mem schedule
    mem schedule --install --commit --time 12:30
    """
    done = call.vault.schedule(time=time, commit=commit, install=install, remove=remove, dry_run=dry_run)
    call.report(done)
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
