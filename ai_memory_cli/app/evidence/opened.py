"""A page that was opened on purpose lasts as long as a new one would."""

from ...retention.model import lifetime
from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    for page in case.pages:
        if (at := page.keys.opened_at) is not None and not page.outdated:
            yield page, Hold("opened", "`opened_at`", at + lifetime(case.run.model, page.defaults, page.tier))


SOURCE = Source("opened", "opened on purpose not long ago", _find)
