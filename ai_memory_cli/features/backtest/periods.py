"""Sets of stretches of time, such as those in which something kept a page."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple


class Period(NamedTuple):
    start: float
    end: float


Periods = tuple[Period, ...]  # in order, and apart


def union(periods: Iterable[Period]) -> Periods:
    joined: list[Period] = []
    for period in sorted(periods):
        if joined and period.start <= joined[-1].end:
            if period.end > joined[-1].end:
                joined[-1] = Period(joined[-1].start, period.end)
        elif period.start < period.end:
            joined.append(period)
    return tuple(joined)


def without(periods: Periods, start: float, end: float) -> Iterator[Period]:
    """The parts of the time from `start` to `end` that none of these covers."""
    for index in range(bisect_left(periods, start, key=lambda period: period.end), len(periods)):
        period = periods[index]
        if period.start >= end:
            break
        if period.start > start:
            yield Period(start, period.start)
        start = period.end
    if start < end:
        yield Period(start, end)


def covers(periods: Periods, moment: float) -> bool:
    """Whether one of them leads up to this moment. What begins at that very time comes too late."""
    index = bisect_left(periods, (moment, -inf))
    return index > 0 and periods[index - 1].end >= moment
