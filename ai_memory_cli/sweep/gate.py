"""The one gate that every purge passes. A page is deleted only if all of its grounds are there."""

from collections.abc import Container
from functools import cache, cached_property, partial
from typing import NamedTuple

from ..core.run.view import View
from ..core.scores.events import FORGOTTEN, has_changed, is_ours, went_for
from ..core.values.page import Page, is_agents
from ..core.values.settings import Settings
from ..core.values.times import DAY
from .brake import Cause, gaps
from .policy import Verdict
from .presence import Presence


class Fate(NamedTuple):
    """What becomes of one file in the trash."""

    page: Page
    returns: str | None = None  # why the next sweep brings it back: `changed`, or a reason to keep it
    stranded: bool = False  # it has changed, but another page has its path
    spared: str | None = None  # from `why_spared`
    purge_at: float | None = None  # the end of its window, unless it is spared or purging is off


class Gate:
    def __init__(
        self, view: View, *, asked: bool = False, early: bool = False, despite: Container[Cause] = ()
    ) -> None:
        """`asked`: by the user. `early`: before the window ends. `despite`: gaps that the user accepts."""
        self.view, self.despite = view, despite
        self.asked = asked and not view.run.vault.by_agent
        self.early = early and self.asked
        self._presence = cache(partial(Presence, view))

    def objection(self, fate: Fate) -> str | None:
        """Why this page may not be deleted now, in words."""
        if fate.spared:
            return fate.spared
        if not (self.early or (fate.purge_at is not None and fate.purge_at <= self.view.run.now)):
            return "it has not lain in the trash for its whole window"
        if not (self.asked or self._presence(by_person=not is_agents(fate.page.note.project)).is_settled):
            return "nobody has been using the vault for the last week"
        if self.gaps:
            return self.gaps[0].message
        if self._git_operation:
            return f"a git {self._git_operation} is under way"
        return None

    @cached_property
    def gaps(self) -> list[Cause]:
        """The parts of the vault that are out of sight, and so stop any purge."""
        return [gap for gap in gaps(self.view, purging=True) if gap not in self.despite]

    @cached_property
    def _git_operation(self) -> str | None:
        repository = self.view.run.ages.repository
        return repository.operation() if repository else None


def why_spared(verdict: Verdict, linked_from: str | None) -> str | None:
    """Why this trashed page must not be purged, in words. `verdict` is the one that it would get if live.

    `linked_from` is any live page that links to it, or to the path that it had.
    """
    page, reason = verdict.page, went_for(verdict.page)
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
    if reason == FORGOTTEN or (reason == "expired" and verdict.reason == "expired"):
        return None
    if linked_from:
        return f"{linked_from} links to it"
    if verdict.trash:
        return None
    if verdict.holds:
        return f"it is held ({verdict.holds[0].reason})"
    return f"today's rules would not trash it ({'archive' if verdict.archive else verdict.reason})"


def window_end(start: float, settings: Settings) -> float:
    return start + settings.decay.hard_delete_after_days * DAY
