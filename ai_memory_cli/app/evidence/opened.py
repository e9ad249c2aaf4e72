"""A page that was opened on purpose lasts as long as a new one would."""

from functools import cache

from ...domain.page import Defaults, Keys, Note, Page
from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    model = case.run.model

    @cache
    def lifetime(defaults: Defaults, tier: str | None) -> float:
        keys = Keys(tier=tier, created_at=0)
        return model.cold_at(model.curve(Page(Note("", keys, ""), keys, defaults, 0, "")))

    for page in case.pages:
        if (at := page.keys.opened_at) is not None and not page.outdated:
            yield page, Hold("opened", "`opened_at`", at + lifetime(page.defaults, page.tier))


SOURCE = Source("opened", "opened on purpose not long ago", _find)
