"""A page about a day that is still to come."""

from ...domain.times import DAY, iso_day
from ...retention.policy import Hold
from .source import Case, Holds, Source

_AFTERWARDS = 31 * DAY - 1  # from the start of its day to the end of the 30th after


def _find(case: Case) -> Holds:
    for page in case.pages:
        # A day that had come by the last edit is a record, as a daily note's is, and no plan.
        if (due := page.note.due) is not None and due > min(page.edited_at, page.used_at, case.run.now):
            yield page, Hold("upcoming", f"its date, {iso_day(due)}", due + _AFTERWARDS)
        if page.keys.expires_at is not None:
            yield page, Hold("upcoming", "`expires_at`", page.keys.expires_at)


SOURCE = Source("upcoming", "has a date or an expiry still to come", _find)
