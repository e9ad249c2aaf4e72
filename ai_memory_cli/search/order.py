"""The order of a search's hits."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from ..core.values.page import Page
from .index.ranking import Match

_AHEAD = 1e-6  # of a correction's score over that of the page it supersedes


class Ranked(NamedTuple):
    page: Page
    score: float
    match: Match

    @property
    def is_answer(self) -> bool:
        return self.match.is_strong and not self.page.outdated


def with_corrections(ranked: Iterable[Ranked], look_up: Callable[[str], Ranked | None]) -> list[Ranked]:
    """A correction answers whatever the page that it supersedes does, even in other words."""
    by_path = {hit.page.path: hit for hit in ranked}

    def successors(page: Page) -> Iterator[Ranked]:
        seen = {page.path}
        while (path := page.keys.superseded_by) and path not in seen:
            if not (successor := by_path.get(path) or look_up(path)):
                return
            yield successor
            seen.add(path)
            page = successor.page

    for old in [hit for hit in by_path.values() if hit.page.keys.superseded_by]:
        for step, new in enumerate(successors(old.page), 1):
            match = new.match._replace(is_strong=new.match.is_strong or old.match.is_strong)
            by_path[new.page.path] = Ranked(new.page, max(new.score, old.score + step * _AHEAD), match)
    return list(by_path.values())


def best_first(hit: Ranked) -> tuple[float, str]:
    return -hit.score, hit.page.path


def in_order(ranked: Iterable[Ranked], limit: int | None) -> list[Ranked]:
    """Outdated pages come last. One that answers is still worth more of the limit than a weak hit is."""
    ranked = sorted(ranked, key=best_first)
    current = [hit for hit in ranked if not hit.page.outdated]
    outdated = [hit for hit in ranked if hit.page.outdated]
    if limit is not None:
        answers = max((place for place, hit in enumerate(current, 1) if hit.is_answer), default=0)
        room = min(max(0, limit - answers), sum(hit.match.is_strong for hit in outdated))
        current = current[: limit - room]
        kept = sorted(outdated, key=lambda hit: not hit.match.is_strong)[: limit - len(current)]
        outdated = sorted(kept, key=best_first)
    hits = current + outdated
    scores = accumulate((hit.score for hit in hits), min)  # so that they still give the order
    return [hit._replace(score=score) for hit, score in zip(hits, scores, strict=True)]
