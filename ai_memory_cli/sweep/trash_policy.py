"""The trash's policy: what comes back, and what may be purged."""

from ..core.run.clocks import CLOCK_SLACK
from ..core.scores.seal import FORGOTTEN as FORGOTTEN
from ..core.scores.seal import has_changed as has_changed
from ..core.scores.seal import is_intact as is_intact
from ..core.scores.seal import is_ours as is_ours
from ..core.scores.seal import seal as seal
from ..core.scores.seal import went_for as went_for
from ..core.values.settings import Settings
from ..core.values.times import DAY
from .policy import TRASHING, Verdict


def why_it_returns(verdict: Verdict, now: float) -> str | None:
    """`verdict` is the trashed page's as if it were live. A forgotten or expired page stays put."""
    page = verdict.page
    if has_changed(page):
        return "changed"
    if verdict.trash or went_for(page) not in TRASHING:
        return None
    if page.used_at <= now + CLOCK_SLACK < (page.keys.trashed_at or now):  # a fast clock's sweep took it
        return verdict.reason
    if went_for(page) != "cold":
        return None
    if page.pinned or page.protected_by_rule:
        return verdict.reason
    return verdict.holds[0].reason if verdict.holds else None


def why_not_purged(verdict: Verdict, linked_from: str | None) -> str | None:
    """In words. `linked_from` is any live page that links to it."""
    page = verdict.page
    if page.note.problem:
        return f"it cannot be read: {page.note.problem.message}"
    if not is_ours(page.note):
        return "mem did not put it in the trash"
    if page.pinned:
        return f"it is pinned by {page.pinned_by}"
    if has_changed(page):
        return "it has changed since it was trashed"
    if page.protected_by_rule:
        return f"a rule now makes it {page.tier}"
    if linked_from and went_for(page) == "cold":
        return f"{linked_from} links to it"
    if verdict.holds and not verdict.trash and went_for(page) != FORGOTTEN:
        return f"it is held ({verdict.holds[0].reason})"
    return None


def window_end(trashed_at: float, settings: Settings) -> float:
    return trashed_at + settings.decay.hard_delete_after_days * DAY
