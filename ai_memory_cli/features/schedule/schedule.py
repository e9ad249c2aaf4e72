"""A daily sweep, by cron or Task Scheduler. One that was missed runs at the next chance."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import datetime, timedelta
from datetime import time as TimeOfDay
from functools import partial
from typing import Any, NamedTuple

from ...core.disk.locations import program
from ...core.local import ledger
from ...core.local.record import Record
from ...core.run.base import Base
from ...core.run.run import begin, writing
from ...core.values.errors import MemError, UsageError, param
from ...core.values.times import DAY, iso_day
from ...doctor.doctor import Finding
from ...sweep.commit import check_can_commit
from ...sweep.plan import SweepReport
from ...sweep.survey import Survey
from ...sweep.sweep import sweep
from .schedulers import Cron, TaskScheduler

SCHEDULER = TaskScheduler if os.name == "nt" else Cron
_DAYS_APART = {"@hourly": 1, "@daily": 1, "@midnight": 1, "@weekly": 7, "@monthly": 31}
_TRY_BY_HAND = "Run `mem sweep` by hand to see whether it stops, and check that the scheduler is running."
_NO_CATCHING_UP = (
    "This line skips its sweep while the machine is off or asleep. "
    "`mem schedule --install` replaces it with one that catches up."
)


class Schedule(NamedTuple):
    dry_run: bool
    line: str  # for the crontab, or the task's command
    changed: bool  # whether the scheduler's jobs did
    time: str
    scheduler: str  # `cron` or `task-scheduler`


class _Installed(NamedTuple):
    at: float  # lets `doctor` tell a new schedule from one that never ran
    root: str | None = None  # where the vault was then. mem 0.2.0 noted only the time


def _parse(value: Any) -> _Installed:
    at, root = value if isinstance(value, list) else (value, None)
    return _Installed(ledger.as_time(at), root and str(root))


_INSTALLED = Record("scheduled-at", _parse)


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
    job, command = SCHEDULER(root), [*program(), "sweep", "-q", *(["--commit"] if commit else [])]
    line, changed = job.line(at, command), False
    if install or remove:
        with begin(vault) as run, writing(run, dry_run=dry_run):
            changed = _unschedule(_former(root) + ([root] if remove else []), dry_run=dry_run)
            if install:
                changed |= job.install(at, command, dry_run=dry_run)
            if (changed or remove) and not dry_run:
                _INSTALLED.replace(root, [_Installed(int(run.now), root)] if install else [])
    return Schedule(dry_run=dry_run, line=line, changed=changed, time=f"{at:%H:%M}", scheduler=job.name)


def _unschedule(folders: list[str], *, dry_run: bool) -> bool:
    """Returns whether any of them had a sweep."""
    jobs = [job for folder in folders if (job := SCHEDULER(folder)).current()]
    if not dry_run:
        for job in jobs:
            job.remove()
    return bool(jobs)


def _former(root: str) -> list[str]:
    """The old folder of a vault that has moved, whose sweep must go. A copy leaves the original's alone."""
    installed, job = _installed(root), SCHEDULER(root)
    if not installed or installed.root == root:
        return []
    if not installed.root and job.current():  # it was installed here
        return []
    folders = [installed.root] if installed.root else job.vaults()
    named = [folder for folder in folders if os.path.basename(folder) == os.path.basename(root)]
    gone = [folder for folder in named or folders if not os.path.isdir(f"{folder}/.mem")]
    return gone if len(gone) == 1 else []


def _installed(root: str) -> _Installed | None:
    return next(iter(_INSTALLED.load(root)), None)


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`. Someone who may not use cron has no line in it, unless mem knows of one."""
    with nullcontext() if _installed(vault.root) else suppress(MemError, OSError):
        if _unschedule([*_former(vault.root), vault.root], dry_run=dry_run):
            return [("removed", "schedule")]
    return []


def is_due(vault: Base, time: str) -> bool:
    """Whether no sweep has run since the local clock last showed `time`."""
    now, last = vault.now(), ledger.last_run(vault.root)
    due = datetime.combine(datetime.fromtimestamp(now), _time_of_day(time, "due"))
    since = (due if due.timestamp() <= now else due - timedelta(days=1)).timestamp()
    # A time still to come was a fast clock's.
    return not any(at is not None and since <= at <= now for at in (last.swept_at, last.stopped_at))


def sweep_if_due(vault: Base, time: str, **options: Any) -> SweepReport | None:
    """As `sweep`, unless one has run since the local clock last showed `time`.

    One that the brake stopped counts, so that cron reports it once a day. Any other failure leaves it due.
    """
    return sweep(vault, **options) if is_due(vault, time) else None


def _time_of_day(text: str, name: str) -> TimeOfDay:
    if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise UsageError(f"{param(name)}: `{text}` is not a time of day. Write it as 04:17.")
    return TimeOfDay(int(clock[1]), int(clock[2]))


def check(survey: Survey) -> Iterator[Finding]:
    """For `doctor`: a daily sweep that is gone, does not run, or sees less than this shell does."""
    run, job, line = survey.run, SCHEDULER(survey.run.root), None
    with suppress(MemError):  # no cron for this user
        line = job.current()
    installed, swept = _installed(run.root), ledger.last_run(run.root).swept_at
    since = max((at for at in (installed and installed.at, swept) if at is not None), default=None)
    finding = partial(Finding, "schedule", None, None)
    if line is None:
        if installed:
            remedy = "`mem schedule --install` puts it back; `mem schedule --remove` accepts that it is gone."
            yield finding("the daily sweep is no longer scheduled", remedy, needs_action=True)
    elif since is None or run.now - since > _period(line) + 2 * DAY:
        state = f"the last sweep was on {iso_day(swept)}" if swept is not None else "no sweep has run"
        remedy = _TRY_BY_HAND if "--due" in line else _NO_CATCHING_UP
        yield finding(f"a sweep is scheduled, but {state}", remedy, needs_action=since is not None)
    elif lacking := [name for name in job.variables() if f" {name}=" not in line]:
        message = f"the daily sweep runs without {', '.join(lacking)}, which this shell has"
        yield finding(message, "`mem schedule --install`, with the options that you gave before, adds them.")


def _period(line: str) -> float:
    """The longest wait between runs, since the user may have edited the line to run less often."""
    fields = line.split()
    if fields[0].startswith("@"):
        return DAY * _DAYS_APART.get(fields[0], 366)
    days, months, weekdays = [*fields, "*", "*", "*", "*"][2:5]
    return DAY * (366 if months != "*" else 31 if days != "*" else 7 if weekdays != "*" else 1)
