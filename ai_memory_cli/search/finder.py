"""Answering a query under the vault's rules: filters, expiry, retention, the archive and the trash."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.base import choice
from ..core.run.run import Run
from ..core.run.view import View
from ..core.values.page import Page
from ..core.values.paths import BOARDS, TRASH
from ..core.values.selection import Selection
from ..core.values.settings import MODES
from ..sweep.policy import Verdict
from ..sweep.survey import Survey
from . import is_hidden
from .embed import vault_embedder
from .index.fulltext import FullText
from .index.models import ModelError
from .index.query import parse_query
from .index.ranking import Match, Ranking
from .indexing import full_text

if TYPE_CHECKING:
    from .index.vectors import Vectors

_SPARE = 20  # pages scored from each shortlist, beyond those asked for
_SECTIONS_A_PAGE = 6
_ON_THE_SPOT = 64  # passages that a search embeds: a fraction of a second
_TIE = 0.02  # the most that retention moves a score
_AHEAD = 1e-6  # of a correction's score over that of the page it supersedes
_CLOSE = 0.8  # of the best hit's score
_ARCHIVED = 0.97  # of its score, which puts an archived page behind any live one that matches as well


class Ranked(NamedTuple):
    page: Page
    score: float
    sections: tuple[Match, ...]  # those that match, best first

    @property
    def match(self) -> Match:
        return self.sections[0]

    @property
    def is_strong(self) -> bool:
        return any(match.is_strong for match in self.sections)

    @property
    def is_answer(self) -> bool:
        return self.is_strong and not self.page.outdated


class Found(NamedTuple):
    hits: list[Ranked]
    in_trash: list[Ranked]  # those that answer, and would have been among the hits
    ranking: Ranking
    total: int | None  # of the hits with no limit, if all of them were ranked

    def is_top(self, hit: Ranked) -> bool:
        """Only such a hit counts as a read."""
        return hit.is_answer and hit.score >= _CLOSE * self.hits[0].score


class Finder:
    """One query. Making it checks its arguments. It tracks no read."""

    def __init__(self, run: Run, query: str, wanted: Selection, mode: str | None = None) -> None:
        self.run, self.wanted = run, wanted
        self.query = parse_query(query, run.now, run.settings.search.languages)
        self.embedder = None
        self.notice: str | None = None
        if (mode := mode and choice("mode", mode, MODES)) != "keyword":
            try:
                self.embedder = vault_embedder(run)
            except ModelError as error:
                if mode:
                    raise
                self.notice = str(error)
        self.mode = "hybrid" if self.embedder else "keyword"

    def find(self, view: View, limit: int | None, *, trash: bool = False) -> Found:
        depth, ranked = inf if limit is None else limit + _SPARE, None
        while ranked is None:
            index = full_text(view)
            vectors, chooser = self._vectors(index), _Chooser(view, index, self.wanted, depth, trash)
            with index.db:
                index.db.execute("BEGIN")  # one view of the index, whatever other processes write
                if index.version is not None:  # else one of them has just begun a long update
                    ranking = Ranking(index, self.query, vectors)
                    matches = ranking.matches(chooser.choose)
                    ranked = _with_corrections(chooser.ranked(matches), chooser.look_up)
        hits = [hit for hit in ranked if hit.page.note.in_trash == trash]
        answers = [] if trash else sorted((hit for hit in ranked if hit.is_answer), key=_best_first)[:limit]
        in_trash = [hit for hit in answers if hit.page.note.in_trash]
        return Found(_in_order(hits, limit), in_trash, ranking, len(hits) if chooser.took_all else None)

    def _vectors(self, index: FullText) -> "Vectors | None":
        if not self.embedder:
            return None
        from .index.vectors import Vectors  # numpy is in the extra

        vectors = Vectors(index, self.embedder)
        _, left = vectors.update(lambda done, total: None, at_most=_ON_THE_SPOT)
        waiting = f"{left:,} pages are" if left > 1 else "1 page is"
        self.notice = f"{waiting} found by keyword only. `mem embed` catches up." if left else None
        return vectors


class _Chooser:
    """Takes from a shortlist the first sections whose pages may be shown."""

    def __init__(self, view: View, index: FullText, wanted: Selection, depth: float, trash: bool) -> None:
        self.took_all = True  # whether it has come to the end of every shortlist
        self.view, self.index, self.wanted, self.depth, self.trash = view, index, wanted, depth, trash
        self.verdicts: dict[int, Verdict] = {}  # by section

    def choose(self, ranked: Iterator[int]) -> list[int]:
        chosen, size = [], int(min(self.depth, 1000))
        taken: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}  # by whether trashed
        while len(taken[self.trash]) < self.depth and (ids := list(islice(ranked, size))):
            paths = self.index.paths(ids)
            sides = {self.trash} | ({True} if len(taken[True]) < self.depth else set())
            verdicts = self._judged({path for path in paths.values() if path.startswith(TRASH) in sides})
            for id in ids:
                if verdict := verdicts.get(path := paths[id]):
                    side = taken[verdict.page.note.in_trash]
                    if side[path] < _SECTIONS_A_PAGE and (side[path] or len(side) < self.depth):
                        side[path] += 1
                        self.verdicts[id] = verdict
                        chosen.append(id)
            size = min(size * 2, 1000)
        self.took_all &= len(taken[self.trash]) < self.depth
        return chosen

    def ranked(self, matches: Iterable[Match]) -> Iterator[Ranked]:
        """The pages of these sections, which come best first."""
        by_page: dict[str, list[Match]] = {}
        for match in matches:
            by_page.setdefault(self.verdicts[match.section.id].page.path, []).append(match)
        for own in by_page.values():
            verdict = self.verdicts[own[0].section.id]
            weight = _ARCHIVED if verdict.page.archived else 1 - _TIE / (1 + verdict.score.value)
            sections = tuple(match._replace(score=match.score * weight) for match in own)
            yield Ranked(verdict.page, sections[0].score, sections)

    def look_up(self, path: str) -> Ranked | None:
        """A page that the query did not find, if it may be shown."""
        for verdict in self._judged({path}).values():
            for section in self.index.sections(self.index.ids(verdict.page.path)[:1]):
                return Ranked(verdict.page, 0, (Match(section),))
        return None

    def _judged(self, paths: set[str]) -> dict[str, Verdict]:
        view = self.view
        pages = view.select(view.at([path for path in paths if not path.endswith(BOARDS)]), self.wanted)
        verdicts = Survey(view.run).scored(page for page in pages if not page.note.is_report)
        return {v.page.path: v for v in verdicts if self.trash or not is_hidden(v)}


def _with_corrections(ranked: Iterable[Ranked], look_up: Callable[[str], Ranked | None]) -> list[Ranked]:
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
            best = new.match._replace(
                score=max(new.score, old.score + step * _AHEAD), is_strong=new.is_strong or old.is_strong
            )
            by_path[new.page.path] = Ranked(new.page, best.score, (best, *new.sections[1:]))
    return list(by_path.values())


def _best_first(hit: Ranked) -> tuple[float, str]:
    return -hit.score, hit.page.path


def _in_order(ranked: Iterable[Ranked], limit: int | None) -> list[Ranked]:
    """Outdated pages come last. One that answers is still worth more of the limit than a weak hit is."""
    ranked = sorted(ranked, key=_best_first)
    current = [hit for hit in ranked if not hit.page.outdated]
    outdated = [hit for hit in ranked if hit.page.outdated]
    if limit is not None:
        answers = max((place for place, hit in enumerate(current, 1) if hit.is_answer), default=0)
        room = min(max(0, limit - answers), sum(hit.is_strong for hit in outdated))
        current = current[: limit - room]
        kept = sorted(outdated, key=lambda hit: not hit.is_strong)[: limit - len(current)]
        outdated = sorted(kept, key=_best_first)
    hits = current + outdated
    scores = accumulate((hit.score for hit in hits), min)  # so that they still give the order
    return [hit._replace(score=score) for hit, score in zip(hits, scores, strict=True)]
