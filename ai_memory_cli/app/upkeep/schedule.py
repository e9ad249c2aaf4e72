"""A daily sweep, by cron or Task Scheduler. One that was missed runs at the next chance."""

import os
import re
from contextlib import suppress
from datetime import datetime, timedelta
from datetime import time as TimeOfDay
from typing import Any, NamedTuple

from ...domain.errors import UsageError, param
from ...store import crontab, files, ledger, task_scheduler
from ...store.lock import vault_lock
from ...store.program import program
from ..core.base import Base
from ..core.run import begin
from ..core.write import writing
from ..sweep.commit import check_can_commit
from ..sweep.report import BrakeError, SweepReport
from ..sweep.sweep import sweep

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
