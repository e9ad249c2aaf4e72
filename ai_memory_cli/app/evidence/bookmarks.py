"""A page that its owner has marked as a favourite."""

from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    for page in case.pages:
        for key in page.note.flags:
            if key in ("favorite", "starred"):
                yield page, Hold("bookmarked", f"`{key}`")


SOURCE = Source("bookmarked", "a bookmark, a favourite or an open tab", _find)
