"""Whether anyone is there to notice what a sweep does.

Only a person's edits and reads count for a person's pages. For agents' own pages, anyone's do.
"""

from collections.abc import Iterable
from itertools import pairwise
from math import inf

from ..values.page import Page, is_agents
from ..values.times import DAY
from .clocks import believable

_WEEK = 7 * DAY


def used_by_person(page: Page) -> float | None:
    """Its last edit or read, as far as the page can show that it was a person's.

    A reader with a name may be an agent, and what is in the archive was last written by a sweep.
    """
    if is_agents(page.note.project) or page.archived:
        return None
    return (page.with_keys(last_accessed_at=None) if page.keys.accessed_by else page).used_at


class Presence:
    def __init__(self, uses: Iterable[float], now: float, idle_days: float, earliest: float) -> None:
        """`earliest` is the first use by anyone. The time before it is no absence."""
        self.uses, self._idle = believable(uses, now), idle_days * DAY
        self.last_use = self.uses[-1] if self.uses else -inf
        self.is_there = now - self.last_use <= self._idle
        self._earliest = earliest

    @property
    def is_settled(self) -> bool:
        """Whether someone is there and, after the last absence, has used the vault on days a week apart."""
        gaps = pairwise([self._earliest, *self.uses])
        back_at = max((end for start, end in gaps if end - start > self._idle), default=-inf)
        return self.is_there and self.last_use - back_at >= _WEEK

    @property
    def last_visit(self) -> float:
        """The first use on the last day that had any."""
        return next((at for at in self.uses if at // DAY == self.last_use // DAY), -inf)
