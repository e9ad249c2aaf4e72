"""The brake on a sweep that would trash most of the pages that can decay. It slows, or else it stops."""

from collections.abc import Sequence
from hashlib import sha256
from math import floor, inf

from ..core.local import ledger
from ..core.scores.seal import went_for
from ..core.values.projects import is_agents
from .ground import Cause
from .policy import TRASHING, Verdict
from .survey import Survey

BRAKE_PAGES = 20  # no fewer are too many, and so many may go for each day of use


def brake(survey: Survey, going: Sequence[Verdict], can_decay: int) -> tuple[int, Cause | None]:
    """How many of these pages may go to the trash now, or why the sweep must stop and ask."""
    run, view, tonight = survey.run, survey.view, len(going)
    last = ledger.last_run(run.root)
    approved = last.approved_at if last.approved_at is not None and last.approved_at <= run.now else -inf
    # Finding out who was here takes a pass over the vault, which a usual night can do without.
    if not tonight or not _is_too_many(tonight, len(view.trashed_between(approved + 1, run.now)), can_decay):
        return tonight, None
    presence = view.anyone if all(is_agents(v.page.note.project) for v in going) else view.person
    unseen = _swept_since(survey, max(approved + 1, presence.last_use))
    if not _is_too_many(tonight, unseen, can_decay):
        return tonight, None
    if presence.is_there and last.settings == settings_digest(survey):
        return max(0, BRAKE_PAGES - _swept_since(survey, max(approved + 1, presence.last_visit))), None
    cause = f"this sweep would trash {tonight:,} of the {can_decay:,} pages that can decay"
    cause += f", and {unseen:,} more have gone since the vault was last used" * bool(unseen)
    return tonight, Cause(cause, "most of the pages that can decay would go to the trash")


def settings_digest(survey: Survey) -> str:
    """Of the settings that decide which pages go. While it stays the same, pages go cold merely by time."""
    s = survey.run.settings
    decay = s.decay._replace(hard_delete_after_days=0)
    sweep = s.sweep._replace(tiers=survey.terms.swept, purge=True, idle_days=0, report="")
    return sha256(repr((s.model, s.ignore, decay, s.fsrs, sweep, s.rules)).encode()).hexdigest()[:12]


def _is_too_many(tonight: int, unseen: int, can_decay: int) -> bool:
    """`unseen` pages were swept since the vault was last used. They could decay too."""
    return tonight + unseen > max(BRAKE_PAGES, (can_decay + unseen) / 2)


def _swept_since(survey: Survey, time: float) -> int:
    files = survey.view.trashed_between(floor(time) if time > -inf else time, survey.run.now)
    return sum(went_for(page) in TRASHING for page in survey.view.at([place for place, _ in files]))
