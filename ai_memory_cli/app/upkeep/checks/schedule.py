"""A nightly sweep that is gone, or does not run."""

from collections.abc import Iterator
from contextlib import suppress

from ....domain.errors import MemError
from ....domain.page import Page
from ....domain.times import DAY, iso_day
from ....store import ledger
from ...survey import Survey
from ..schedule import installed_at
from .finding import Finding


def check(survey: Survey, pages: list[Page]) -> Iterator[Finding]:
    from ....store import crontab

    run, line = survey.run, None
    with suppress(MemError):  # no cron, or not for this user
        line = next((line for line in crontab.lines() if crontab.is_for(run.root, line)), None)
    installed, swept = installed_at(run), ledger.last_run(run.root).swept_at
    since = max((time for time in (installed, swept) if time is not None), default=None)
    state = f"the last sweep was on {iso_day(swept)}" if swept is not None else "no sweep has run"
    if line is None:
        if installed is not None:
            remedy = "`mem schedule --install` puts it back; `mem schedule --remove` accepts that it is gone."
            yield Finding(
                "schedule", None, None, "the nightly sweep is no longer in the crontab", remedy, True
            )
    elif since is None or run.now - since > _period(line) + 2 * DAY:
        remedy = (
            "Run the line in `crontab -l` by hand to see why. Cron skips a job while the machine is off or "
            "asleep: choose another hour with `mem schedule --install --time HH:MM`."
        )
        yield Finding("schedule", None, None, f"a sweep is scheduled, but {state}", remedy, since is not None)


def _period(line: str) -> float:
    """The longest wait between runs, since the user may have edited the line to run less often."""
    fields = line.split()
    if fields[0].startswith("@"):
        return DAY * {"@hourly": 1, "@daily": 1, "@midnight": 1, "@weekly": 7, "@monthly": 31}.get(
            fields[0], 366
        )
    days, months, weekdays = [*fields, "*", "*", "*", "*"][2:5]
    return DAY * (366 if months != "*" else 31 if days != "*" else 7 if weekdays != "*" else 1)
