"""A page that was edited in the last day stays, however low its salience."""

from ...domain.times import DAY
from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    since = case.run.now - DAY
    for page in case.pages:
        if page.edited_at > since and not page.note.in_trash:
            model = case.run.model
            if model.cold_at(model.curve(page)) < page.edited_at + DAY:  # else it would be noise in `explain`
                yield page, Hold("edited", page.age_source, page.edited_at + DAY)


SOURCE = Source("edited", "edited within the last day", _find)
