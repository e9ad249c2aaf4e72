"""A daily sweep that is gone, or does not run."""

from collections.abc import Iterator
from contextlib import suppress

from ....domain.errors import MemError
from ....domain.times import DAY, iso_day
from ....store import ledger
from ...survey import Survey
from ..schedule import installed_at, scheduled
from .finding import Finding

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
