"""A renewed page gets a day, however low its salience."""

from ...domain.times import DAY
from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    for page in case.pages:
        at = page.keys.restored_at
        if at is not None and 0 <= case.run.now - at < DAY and not page.note.in_trash:
            # An expiry that came after the renewal is meant.
            yield page, Hold("renewed", "`restored_at`", at + DAY, firm=page.is_expired(at))


SOURCE = Source("renewed", "renewed within the last day", _find)
