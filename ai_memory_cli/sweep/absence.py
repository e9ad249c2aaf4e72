"""What a sweep may do while nobody is there to notice. `uses` are the times of edits and reads."""

from collections.abc import Iterable
from itertools import pairwise
from math import inf

from ..core.run.clocks import CLOCK_SLACK as CLOCK_SLACK
from ..core.values.times import DAY

BRAKE_PAGES = 20
GRACE = 7 * DAY  # after a return, to look at the trash


def last_use(uses: Iterable[float], now: float) -> float:
    return min(now, max((at for at in uses if at <= now + CLOCK_SLACK), default=-inf))


def may_purge(uses: Iterable[float], now: float, idle_days: float) -> bool:
    """Not while the vault is idle, nor in the week after use resumes."""
    times = [-inf, *sorted(at for at in uses if at <= now + CLOCK_SLACK), now]
    return not any(end - start > idle_days * DAY and end > now - GRACE for start, end in pairwise(times))


def trips_brake(tonight: int, unseen: int, can_decay: int) -> bool:
    """`unseen` pages were swept since the vault was last used. They could decay too."""
    trashed = tonight + unseen
    return tonight > 0 and trashed > BRAKE_PAGES and trashed > (can_decay + unseen) / 2
