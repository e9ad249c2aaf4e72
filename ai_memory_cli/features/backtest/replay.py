"""Replaying a page's past through a model: when would it have been away, in the trash or the archive?"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from ...core.git.versions import Text
from ...core.scores.events import count_read, renew
from ...core.scores.model import Model
from ...core.values.page import Keys, Page
from ...core.values.settings import Settings


class Period(NamedTuple):
    """The `portion` library does the same sums, but takes over twenty times as long."""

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


class Use(NamedTuple):
    at: float
    edit: bool  # every use is a read; most are edits too


class Life(NamedTuple):
    path: str  # its last, outside the trash and the archive
    place: str  # the same, unless it was archived
    born: float
    uses: tuple[Use, ...]  # its returns: one a day at most, and none on its first
    end: float  # its deletion, or the end of the history
    present: bool  # False once deleted
    keys: Keys  # as last committed
    texts: tuple[Text, ...] = ()  # in order, the last of each day. A write of mem's keys makes none
    openings: tuple[float, ...] = ()  # each `opened_at` that it has had


class Gap(NamedTuple):
    """A time in which a page was left alone, with the page as it stood."""

    page: Page
    start: float
    end: float
    returned: bool
    held: Periods = ()  # when a link or the like kept the page, in all its life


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

    def if_kept(self) -> "Cost":
        return Cost(self.time, 0, self.returns, 0)


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def live_through(life: Life, page: Page, settings: Settings, held: Periods = ()) -> list[Gap]:
    """`page` gives the tier and salience. Its age and its reads start again from its first day."""
    keys, start = Keys(page.keys.tier, page.keys.salience, created_at=life.born), life.born
    page, gaps = Page(page.note, keys, page.defaults, start, "git"), []
    for at, edit in life.uses:
        gaps.append(Gap(page, start, at, True, held))
        page, start = count_read(page, at, settings), at
        if edit:
            page = Page(page.note, page.keys, page.defaults, at, page.age_source)
    return [*gaps, Gap(page, start, life.end, False, held)]


class ColdGap(NamedTuple):
    gap: Gap
    cold_at: float
    missed: bool  # it ended in a return, and nothing held the page just then

    def in_trash(self, since: float = -inf) -> Iterator[Period]:
        """The trash gives a page back for as long as something holds it."""
        return without(self.gap.held, max(self.gap.start, self.cold_at, since), self.gap.end)


def cold_gaps(gaps: Iterable[Gap], model: Model) -> Iterator[ColdGap]:
    """Those of one page's gaps that end with it cold. A return to the trash restores it, which renews it."""
    restored = -inf
    for gap in gaps:
        page = renew(gap.page, restored) if restored > gap.page.edited_at else gap.page
        curve = model.curve(page)
        if model.score(curve, gap.end) < model.threshold:
            if missed := gap.returned and not covers(gap.held, gap.end):
                restored = gap.end
            yield ColdGap(gap, model.cold_at(curve), missed)


def kept(gaps: Sequence[Gap]) -> Cost:
    """Of a page that is never trashed."""
    return Cost(time=max(0, gaps[-1].end - gaps[0].start), returns=sum(gap.returned for gap in gaps))


def cost(gaps: Sequence[Gap], model: Model, since: float = -inf) -> Cost:
    """What the model would have done to one page, after `since`."""
    cold = [found for found in cold_gaps(gaps, model) if found.gap.end > since]
    return Cost(
        time=max(0, gaps[-1].end - max(gaps[0].start, since)),
        time_in_trash=sum(end - start for found in cold for start, end in found.in_trash(since)),
        returns=sum(gap.returned and gap.end > since for gap in gaps),
        misses=sum(found.missed for found in cold),
    )


class Untouched:
    """A yardstick: trashing whatever lies untouched for N days, for any N.

    `whole` is the cost of the vault with nothing trashed, and `gaps` are those of the pages that can be.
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


def foresight(gaps: Sequence[Gap], whole: Cost) -> Cost:
    """Each page goes right after its last use: the smallest vault that misses nothing."""
    return whole._replace(time_in_trash=sum(gap.end - gap.start for gap in gaps if not gap.returned))
