"""A page about a day that is still to come."""

from ...domain.times import DAY
from ...retention.policy import Hold
from .source import Case, Holds, Source

_AFTERWARDS = 30 * DAY


def _find(case: Case) -> Holds:
    for page in case.pages:
        if page.note.due is not None:
            yield page, Hold("upcoming", "a date that it gives", page.note.due + _AFTERWARDS)
        if page.keys.expires_at is not None:
            yield page, Hold("upcoming", "`expires_at`", page.keys.expires_at)


SOURCE = Source("upcoming", "has a date or an expiry still to come", _find)
