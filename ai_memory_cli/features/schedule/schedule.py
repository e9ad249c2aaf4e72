"""A daily sweep, by cron or Task Scheduler. One that was missed runs at the next chance."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import datetime, timedelta
from datetime import time as TimeOfDay
from typing import Any, NamedTuple

from ...core.disk import files
from ...core.disk.places import program
from ...core.local import ledger
from ...core.local.lock import vault_lock
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.write import writing
from ...core.values.errors import MemError, UsageError, param
from ...core.values.times import DAY, iso_day
from ...doctor.finding import Finding
from ...sweep.commit import check_can_commit
from ...sweep.report import BrakeError, SweepReport
from ...sweep.survey import Survey
from ...sweep.sweep import sweep
from . import crontab, task_scheduler

_INSTALLED = f"{files.LOCAL}/scheduled-at"  # lets `doctor` tell a new schedule from one that never ran
_BRAKED = "braked"  # when a sweep that was due last stopped to ask
ON_WINDOWS = os.name == "nt"


class Schedule(NamedTuple):
    dry_run: bool
    line: str  # for the crontab, or the task's command
    changed: bool  # whether the scheduler's jobs did
    time: str
    scheduler: str  # `cron` or `task-scheduler`


def schedule(
    vault: Base,
    *,
    time: str = "04:17",
    commit: bool = False,
    install: bool = False,
    remove: bool = False,
    dry_run: bool = False,
) -> Schedule:
    """The crontab line, or on Windows the task, for a daily sweep. `install` and `remove` touch no other."""
    if install and remove:
        raise UsageError(f"Give {param('install')} or {param('remove')}, not both.")
    if commit and not remove:
        check_can_commit(vault.root)
    root, at = vault.root, _time_of_day(time, "time")
    # Cron makes up nothing, so its line asks every hour whether the day's sweep is still due.
    options = [*(["--commit"] if commit else []), *([] if ON_WINDOWS else ["--due", f"{at:%H:%M}"])]
    command = [*program(), "sweep", "-q", *options, "--vault", root]
    line = task_scheduler.command_line(command) if ON_WINDOWS else crontab.line_for(root, at.minute, command)
    changed = False
    if install or remove:
        with begin(vault) as run, writing(run, dry_run=dry_run):
            if remove:
                changed = unschedule(root, dry_run=dry_run)
            elif ON_WINDOWS:
                changed = task_scheduler.install(root, at, command, dry_run=dry_run)
            else:
                changed = crontab.set_line(root, line, dry_run=dry_run)
            if (changed or remove) and not dry_run:
                files.overwrite(root, _INSTALLED, b"%d" % run.now if install else b"")
    scheduler = "task-scheduler" if ON_WINDOWS else "cron"
    return Schedule(dry_run=dry_run, line=line, changed=changed, time=f"{at:%H:%M}", scheduler=scheduler)


def unschedule(root: str, *, dry_run: bool) -> bool:
    """Returns whether a sweep was scheduled."""
    if ON_WINDOWS:
        return task_scheduler.remove(root, dry_run=dry_run)
    return crontab.own_line(root) is not None and crontab.set_line(root, None, dry_run=dry_run)


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`. Someone who may not use cron has no line in it, unless mem knows of one."""
    with nullcontext() if installed_at(vault.root) else suppress(MemError, OSError):
        if unschedule(vault.root, dry_run=dry_run):
            return [("removed", "schedule")]
    return []


def scheduled(root: str) -> str | None:
    """The vault's line in the crontab, or empty text for its task. None where it has neither."""
    if ON_WINDOWS:
        return "" if task_scheduler.has_task(root) else None
    return crontab.own_line(root)


def installed_at(root: str) -> float | None:
    with suppress(OSError, ValueError), open(f"{root}/{_INSTALLED}", "rb") as file:
        return int(file.read())
    return None


def sweep_if_due(vault: Base, time: str, **options: Any) -> SweepReport | None:
    """As `sweep`, unless one has run since the local clock last showed `time`.

    One that the brake stopped counts, so that cron reports it once a day. Any other failure leaves it due.
    """
    root, now = vault.root, vault.now()
    local = datetime.fromtimestamp(now)
    due = datetime.combine(local, _time_of_day(time, "due"))
    since = (due if due.timestamp() <= now else due - timedelta(days=1)).timestamp()
    tried = (ledger.last_run(root).swept_at, *ledger.times(root, _BRAKED).values())
    if any(at is not None and since <= at <= now for at in tried):  # a time to come was a fast clock's
        return None
    try:
        return sweep(vault, **options)
    except BrakeError:
        with suppress(OSError), vault_lock(root, vault.lock_timeout):
            ledger.record_times(root, _BRAKED, {"at": now}, now)
        raise


def _time_of_day(text: str, name: str) -> TimeOfDay:
    if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise UsageError(f"{param(name)}: `{text}` is not a time of day. Write it as 04:17.")
    return TimeOfDay(int(clock[1]), int(clock[2]))


# A daily sweep that is gone, or does not run.


_DAYS_APART = {"@hourly": 1, "@daily": 1, "@midnight": 1, "@weekly": 7, "@monthly": 31}


def check(survey: Survey) -> Iterator[Finding]:
    run, line = survey.run, None
    with suppress(MemError):  # no cron for this user
        line = scheduled(run.root)
    installed, swept = installed_at(run.root), ledger.last_run(run.root).swept_at
    since = max((time for time in (installed, swept) if time is not None), default=None)
    state = f"the last sweep was on {iso_day(swept)}" if swept is not None else "no sweep has run"
    if line is None:
        if installed is not None:
            remedy = "`mem schedule --install` puts it back; `mem schedule --remove` accepts that it is gone."
            yield Finding(
                "schedule", None, None, "the daily sweep is no longer scheduled", remedy, needs_action=True
            )
    elif since is None or run.now - since > _period(line) + 2 * DAY:
        remedy = "Run `mem sweep` by hand to see whether it stops, and check that the scheduler is running."
        if line and "--due" not in line:
            remedy = (
                "This line skips its sweep while the machine is off or asleep. "
                "`mem schedule --install` replaces it with one that catches up."
            )
        yield Finding(
            "schedule",
            None,
            None,
            f"a sweep is scheduled, but {state}",
            remedy,
            needs_action=since is not None,
        )


def _period(line: str) -> float:
    """The longest wait between runs, since the user may have edited the line to run less often."""
    fields = line.split() or ["@daily"]
    if fields[0].startswith("@"):
        return DAY * _DAYS_APART.get(fields[0], 366)
    days, months, weekdays = [*fields, "*", "*", "*", "*"][2:5]
    return DAY * (366 if months != "*" else 31 if days != "*" else 7 if weekdays != "*" else 1)
