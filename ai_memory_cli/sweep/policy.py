"""Does this page stay? `decide` is the one place that says."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from ..core.values.page import Page

REASONS_TO_GO = ("expired", "cold")  # whether to the trash or to the archive
UNTOUCHABLE = ("pinned", "no-tier", "unreadable", "archived")  # no score or expiry moves these


class Hold(NamedTuple):
    """Something that speaks for a page."""

    reason: str
    source: str  # where it was found: a page's path, a key, an editor's file
    until: float | None = None  # None: for as long as its source says so
    firm: bool = False  # it holds against the page's expiry too

    @property
    def end(self) -> float:
        return inf if self.until is None else self.until


class Score(NamedTuple):
    value: float
    cold_at: float  # when it falls below the threshold: -inf if it never was above, inf if it never does


class Terms(NamedTuple):
    """What a sweep goes by."""

    swept: tuple[str, ...]
    threshold: float
    now: float


class Verdict(NamedTuple):
    page: Page
    score: Score
    reason: str  # why it goes or stays
    holds: tuple[Hold, ...]  # those in force
    goes_at: float  # when a sweep would take the page if it is left alone; inf for never

    @property
    def goes(self) -> bool:
        return self.reason in REASONS_TO_GO

    @property
    def archive(self) -> bool:
        """An expiry is the user's order to be rid of a page, so only a cold one is archived."""
        return self.reason == "cold" and self.page.when_cold == "archive"

    @property
    def trash(self) -> bool:
        return self.reason in REASONS_TO_GO and not self.archive

    @property
    def held(self) -> bool:
        """Whether it would go, but for a hold."""
        return any(hold.reason == self.reason for hold in self.holds)


def standing(
    tier: str | None, pinned: bool, unreadable: bool, swept: tuple[str, ...], archived: bool = False
) -> str:
    """Why a page stays, if it is neither cold nor expired. That is `warm` for any that can decay."""
    if unreadable:
        return "unreadable"
    if archived:
        return "archived"
    if pinned:
        return "pinned"
    if tier is None:
        return "no-tier"
    return "warm" if tier in swept else "protected-tier"


def standing_of(page: Page, swept: tuple[str, ...]) -> str:
    return standing(page.tier, page.pinned, page.note.problem is not None, swept, page.archived)


def decide(page: Page, score: Score, holds: Sequence[Hold], terms: Terms) -> Verdict:
    """Of several holds, the first gives the reason."""
    reason = standing_of(page, terms.swept)
    holds = tuple([hold for hold in holds if hold.end >= terms.now])
    if reason in UNTOUCHABLE:
        return Verdict(page, score, reason, holds, inf)
    cold_at = score.cold_at if reason == "warm" else inf
    expiry = inf if (own := page.expiry) is None else own
    if terms.now > expiry:
        reason = next((hold.reason for hold in holds if hold.firm), "expired")
    elif reason == "warm" and score.value < terms.threshold:
        reason = holds[0].reason if holds else "cold"
    for hold in holds:
        cold_at = max(cold_at, hold.end)
        expiry = max(expiry, hold.end) if hold.firm else expiry
    return Verdict(page, score, reason, holds, min(cold_at, expiry))
