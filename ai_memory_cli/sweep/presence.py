"""Whether anyone is there to notice what a sweep does.

Only a person's edits and reads count for a person's pages. For agents' own pages, anyone's do.
"""

from functools import cached_property
from itertools import pairwise
from math import inf

from ..core.cache.catalogue import listed
from ..core.cache.database import IN_LIST
from ..core.local import ledger
from ..core.run.clocks import believable
from ..core.run.view import View
from ..core.values.times import DAY

_WEEK = 7 * DAY


def uses(view: View, *, by_person: bool) -> list[float]:
    """Times at which a page was edited or read, at least one for each such day. No write of mem's is."""
    root, used = view.run.root, "used_by_person" if by_person else "used"
    latest_each_day = view.column(
        f"SELECT max({used}) FROM pages WHERE {used} IS NOT NULL AND {used} NOT {IN_LIST} "
        f"GROUP BY CAST({used} / 86400 AS INTEGER)",
        listed(ledger.AGENT_EDITS.load(root) if by_person else ()),
    )
    reads = [read.at for read in view.run.reads.all if not (by_person and read.actor)]
    return reads + ledger.uses(root) + latest_each_day


class Presence:
    def __init__(self, view: View, *, by_person: bool) -> None:
        self._view, self._idle = view, view.run.settings.sweep.idle_days * DAY
        self.uses = believable(uses(view, by_person=by_person), view.run.now)
        self.last_use = self.uses[-1] if self.uses else -inf
        self.is_there = view.run.now - self.last_use <= self._idle

    @cached_property
    def is_settled(self) -> bool:
        """Whether someone is there and, after the last absence, has used the vault on days a week apart."""
        [first] = self._view.column("SELECT min(used) FROM pages")  # the time before that is no absence
        gaps = pairwise([first or -inf, *self.uses])
        back_at = max((end for start, end in gaps if end - start > self._idle), default=-inf)
        return self.is_there and self.last_use - back_at >= _WEEK

    @property
    def last_visit(self) -> float:
        """The first use on the last day that had any."""
        return next((at for at in self.uses if at // DAY == self.last_use // DAY), -inf)
