"""Groups whose members are much more like each other than like anything else.

Likeness alone finds topics: in a vault about one product, all is alike. A repeated lesson stands apart.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

SMALLEST, LARGEST = 3, 40
NEIGHBOURS = LARGEST + 10
_FALL = 0.1  # among a seed's neighbours, measured as Group.apart is
_CLEARLY_APART = 0.2
Near = Callable[[int], Mapping[int, float]]  # an item's nearest others on other pages, with their likeness


class Group(NamedTuple):
    apart: float  # how far its least member is from the nearest outsider, as a share of how far it could be
    alike: float  # the mean likeness within it
    members: tuple[int, ...]


def groups(seeds: Iterable[int], near: Near, pages: Sequence[object], least: float) -> list[Group]:
    """The groups around the seeds, best first, with one item to a page. To join takes `least` likeness."""
    merits: dict[Group, tuple[float, int]] = {}
    grown: Counter[int] = Counter()
    for seed in seeds:
        # A third start in the same place would find nothing new.
        if grown[seed] < 2 and (stages := list(_stages(seed, near, pages, least))):
            best = max(stages)
            # A tight three within a clear four is the same lesson, less one telling.
            clear = min(best.apart, max(_CLEARLY_APART, best.apart / 2))
            widest = [stage for stage in stages if stage.apart >= clear][-1]
            merits.update({group: (round(best.apart, 3), len(group.members)) for group in (best, widest)})
            grown.update(best.members)
    ranked: dict[frozenset[int], Group] = {}
    for group in sorted(merits, key=merits.__getitem__, reverse=True):
        ranked.setdefault(frozenset(group.members), group)
    return list(ranked.values())


def _gap(closer: float, further: float) -> float:
    return (closer - further) / max(1 - further, 0.1)


def _stages(seed: int, near: Near, pages: Sequence[object], least: float) -> Iterator[Group]:
    """Add the item that is most like the members so far, again and again."""
    inside, outside = {seed: 0.0}, dict(near(seed))  # each item's summed likeness to the members
    taken = {pages[seed]}
    # A group ends about where its seed's neighbours fall off most. Where they never do, there is none.
    ranked = [*sorted(outside.values(), reverse=True), 0.0]
    steps = takewhile(lambda pair: pair[0] >= least, pairwise(ranked[SMALLEST - 2 : LARGEST]))
    falls = ((_gap(*pair), size) for size, pair in enumerate(steps, SMALLEST))
    fall, size = max(falls, default=(0, 0))
    most = min(LARGEST, 2 * size + 2)
    while fall >= _FALL:
        size = len(inside)
        while outside and pages[best := max(outside, key=outside.__getitem__)] in taken:
            del outside[best]
        outsider = outside[best] / size if outside else 0.0
        if size >= SMALLEST:
            weakest = min(inside.values()) / (size - 1)
            alike = sum(inside.values()) / size / (size - 1)
            yield Group(_gap(weakest, outsider), alike, tuple(inside))
        if outsider < least or size == most:
            return
        del outside[best]
        taken.add(pages[best])
        inside[best] = 0.0
        for other, likeness in near(best).items():
            if other in inside:
                inside[other] += likeness
                inside[best] += likeness
            elif pages[other] not in taken:
                outside[other] = outside.get(other, 0.0) + likeness
