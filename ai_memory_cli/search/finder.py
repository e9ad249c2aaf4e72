"""Answering a query under the vault's rules: filters, expiry, retention and the trash."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.arguments import choice
from ..core.run.run import Run
from ..core.run.view import View
from ..core.values.page import Page
from ..core.values.paths import BOARDS, TRASH
from ..core.values.selection import Selection
from ..core.values.settings import MODES
from ..sweep.policy import Verdict
from ..sweep.survey import Survey
from .embed import vault_embedder
from .index.fulltext import FullText
from .index.models import ModelError
from .index.query import parse_query
from .index.ranking import Match, Ranking
from .indexing import full_text
from .order import Ranked, best_first, in_order, with_corrections

if TYPE_CHECKING:
    from .index.vectors import Vectors

_SPARE = 20  # pages scored from each shortlist, beyond those asked for
_SECTIONS_A_PAGE = 3
_ON_THE_SPOT = 64  # passages that a search embeds: a fraction of a second
_TIE = 0.02  # the most that retention moves a score
_CLOSE = 0.8  # of the best hit's score
_GOOD_PASSAGE = 0.7  # of its page's best


class FoundPassage(NamedTuple):
    page: Page
    line: int
    text: str
    focus: int
    score: float
    is_top: bool  # whether its page counts as read


class Found(NamedTuple):
    hits: list[Ranked]
    in_trash: list[Page]  # those that answer, and would have been among the hits
    ranking: Ranking

    def is_top(self, hit: Ranked) -> bool:
        """Only such a hit counts as a read."""
        return hit.is_answer and hit.score >= _CLOSE * self.hits[0].score

    def passages(self) -> list[FoundPassage]:
        """The good passages of the hits that are strong and not outdated, best first. They never overlap."""
        passages = [
            FoundPassage(hit.page, *passage, hit.score * share, self.is_top(hit))
            for hit in self.hits
            if hit.is_answer
            for passage, share in self.ranking.passages(hit.match)
            if share >= _GOOD_PASSAGE
        ]
        return sorted(passages, key=lambda passage: -passage.score)


def is_hidden(verdict: Verdict) -> bool:
    """An expired page is out of search and packs, unless it has just been renewed."""
    return verdict.reason == "expired" and not verdict.page.is_expired(verdict.page.keys.restored_at or -inf)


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
                    ranked = with_corrections(map(chooser.ranked, matches), chooser.look_up)
        hits = in_order((hit for hit in ranked if hit.page.note.in_trash == trash), limit)
        answers = [] if trash else sorted((hit for hit in ranked if hit.is_answer), key=best_first)[:limit]
        return Found(hits, [hit.page for hit in answers if hit.page.note.in_trash], ranking)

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
        return chosen

    def ranked(self, match: Match) -> Ranked:
        verdict = self.verdicts[match.section.id]
        return Ranked(verdict.page, match.score * (1 - _TIE / (1 + verdict.score.value)), match)

    def look_up(self, path: str) -> Ranked | None:
        """A page that the query did not find, if it may be shown."""
        for verdict in self._judged({path}).values():
            for section in self.index.sections(self.index.ids(verdict.page.path)[:1]):
                return Ranked(verdict.page, 0, Match(section))
        return None

    def _judged(self, paths: set[str]) -> dict[str, Verdict]:
        view = self.view
        pages = view.select(view.at([path for path in paths if not path.endswith(BOARDS)]), self.wanted)
        verdicts = Survey(view.run).scored(pages)
        return {v.page.path: v for v in verdicts if self.trash or not is_hidden(v)}
