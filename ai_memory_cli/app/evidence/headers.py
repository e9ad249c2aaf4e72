"""A page whose header is another program's can take no trash keys, so it stays."""

from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    return (
        (page, Hold("unwritable", why, firm=True)) for page in case.pages if (why := page.note.unwritable)
    )


SOURCE = Source("unwritable", "mem cannot write to its header", _find)
