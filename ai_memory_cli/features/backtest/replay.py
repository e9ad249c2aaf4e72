"""Replaying a page's past through a model: when would it have been away, in the trash or the archive?"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from math import inf
from typing import NamedTuple

from ...core.scores.events import renew
from ...core.scores.model import Model
from ...core.values.page import Page

# A start and an end. The `portion` library does the same sums, but takes over twenty times as long.
Period = tuple[float, float]
Periods = Sequence[Period]  # in order, and apart


def union(*groups: Iterable[Period]) -> Periods:
    joined: list[Period] = []
    for start, end in sorted(chain(*groups)):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined


def without(periods: Periods, start: float, end: float) -> Iterator[Period]:
    """The parts of the time from `start` to `end` that none of these covers."""
    first = bisect_left(periods, start, key=lambda period: period[1])
    for covered_from, covered_until in periods[first : bisect_left(periods, (end, -inf))]:
        if covered_from > start:
            yield start, covered_from
        start = covered_until
    if start < end:
        yield start, end


def covers(periods: Periods, moment: float) -> bool:
    """Whether one of them leads up to this moment. What begins at that very time comes too late."""
    index = bisect_left(periods, (moment, -inf))
    return index > 0 and periods[index - 1][1] >= moment


class Gap(NamedTuple):
    """A time in which a page was left alone, with the page as it stood."""

    page: Page
    start: float
    end: float
    returned: bool


class Cost(NamedTuple):
    """What a policy did to some pages. Times are in page-seconds."""

    time: float = 0
    time_in_trash: float = 0
    returns: int = 0
    misses: int = 0

    @property
    def size(self) -> float:
        return max(0, 1 - self.time_in_trash / self.time) if self.time else 1.0

    @property
    def miss_rate(self) -> float:
        return self.misses / self.returns if self.returns else 0.0


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


class Replay(NamedTuple):
    """One page's whole life, ready for a model to judge."""

    gaps: list[Gap]
    held: Periods = ()  # when a link or the like kept it. The trash gives a page back for that long

    def under(self, model: Model) -> tuple[list[Period], list[Gap]]:
        """When the page would have been away, and the gaps that end in a miss. Each miss renews it."""
        away: list[Period] = []
        missed: list[Gap] = []
        for gap in self.gaps:
            restored = missed[-1].end if missed else -inf
            curve = model.curve(renew(gap.page, restored) if restored > gap.page.edited_at else gap.page)
            if model.score(curve, gap.end) < model.threshold:
                away += without(self.held, max(gap.start, model.cold_at(curve)), gap.end)
                if gap.returned and not covers(self.held, gap.end):
                    missed.append(gap)
        return away, missed

    def cost(self, model: Model, since: float = -inf) -> Cost:
        away, missed = self.under(model)
        return Cost(
            time=max(0, self.gaps[-1].end - max(self.gaps[0].start, since)),
            time_in_trash=sum(end - max(start, since) for start, end in away if end > since),
            returns=sum(gap.returned and gap.end > since for gap in self.gaps),
            misses=sum(gap.end > since for gap in missed),
        )


class Untouched:
    """A yardstick: trashing whatever lies untouched for N days, for any N.

    `whole` gives the vault's time and returns, and `gaps` are those of the pages that can be trashed.
    """

    def __init__(self, gaps: Sequence[Gap], whole: Cost) -> None:
        self.whole = whole
        self.lengths = sorted([0, *(gap.end - gap.start for gap in gaps)])
        self.sums = [0, *accumulate(self.lengths)]
        self.waits = sorted(gap.end - gap.start for gap in gaps if gap.returned)

    def cost(self, limit: float) -> Cost:
        first = bisect_right(self.lengths, limit)
        in_trash = self.sums[-1] - self.sums[first] - limit * (len(self.lengths) - first)
        misses = len(self.waits) - bisect_right(self.waits, limit)
        return self.whole._replace(time_in_trash=in_trash, misses=misses)

    def limit_for(self, time_in_trash: float) -> float:
        """The limit, in seconds, that trashes just this much."""
        lengths = self.lengths
        first = bisect_left(lengths, -time_in_trash, key=lambda limit: -self.cost(limit).time_in_trash)
        # Between two lengths the same gaps pass the limit, so the time in the trash is a straight line.
        lacking = time_in_trash - self.cost(lengths[first]).time_in_trash
        return max(0, lengths[first] - lacking / (len(lengths) - first))

    def curve(self, points: int) -> list[tuple[float, Cost]]:
        """Limits and their costs at evenly spaced sizes, smallest first."""
        shares = (1 - point / (points - 1) for point in range(points))
        limits = dict.fromkeys(self.limit_for(share * self.sums[-1]) for share in shares)
        return [(limit, self.cost(limit)) for limit in limits]
