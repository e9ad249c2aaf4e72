"""A page that another clone brought back, for a reason that may be out of sight here: an open tab, say.

Without this, one clone would trash it every night and the other bring it back.
"""

from ...retention.model import lifetime
from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    run = case.run
    for page in case.pages:
        at = page.keys.revived_at
        if at is not None and not page.note.in_trash and run.revived.get(page.path) != at:
            yield page, Hold("revived", "`revived_at`", at + lifetime(run.model, page.defaults, page.tier))


SOURCE = Source("revived", "another clone brought it back", _find, last_resort=True)
