"""The `search` verb: a query's hits under the vault's filters, expiry, retention, archive and trash."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import accumulate, islice
from math import ceil, inf
from typing import TYPE_CHECKING, NamedTuple, Unpack

from ..core.run.base import Base, checked_limit, choice
from ..core.run.lookup import Filters, selection
from ..core.run.run import Run, begin
from ..core.run.view import View, query
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.paths import BOARDS, TRASH
from ..core.values.selection import Selection
from ..core.values.settings import MODES
from ..core.values.times import to_datetime
from ..sweep.policy import Verdict
from ..sweep.survey import Survey
from . import is_hidden
from .embed import ModelError, vectors_of
from .index.fulltext import FullText, full_text
from .index.keyword import Match
from .index.query import parse_query
from .index.ranking import Ranking

if TYPE_CHECKING:
    from .index.vectors import Vectors

_SPARE = 20  # pages scored from each shortlist, beyond those asked for
_SECTIONS_A_PAGE = 6
_ON_THE_SPOT = 64  # passages that a search embeds: a fraction of a second
_TIE = 0.02  # the most that retention moves a score
_AHEAD = 1e-6  # of a correction's score over that of the page it supersedes
_CLOSE = 0.8  # of the best hit's score
_ARCHIVED = 0.97  # of its score, which puts an archived page behind any live one that matches as well
_RANKED_AT_ONCE = 1000  # hits, when paging. Their order depends a little on how many are ranked


class Hit(NamedTuple):
    path: str
    title: str
    score: float  # orders the hits of one search, and means nothing outside it
    snippet: str
    line: int
    highlights: tuple[tuple[int, int], ...]  # the matches in `snippet`, as slices
    weak: bool  # it has too little of the query to be an answer
    top: bool  # an answer, not outdated, and close to the best. Only these count as reads
    outdated: bool
    superseded_by: str | None
    updated_at: datetime | None
    tier: str | None
    tags: tuple[str, ...]
    archived: bool


class TrashHit(NamedTuple):
    path: str  # where it was, which is what `restore` takes
    title: str
    trash_path: str
    snippet: str  # empty where an agent may not see it
    line: int
    highlights: tuple[tuple[int, int], ...]


class Results(NamedTuple):
    mode: str
    hits: tuple[Hit, ...]
    in_trash: tuple[TrashHit, ...]  # pages that answer, and would have been among the hits
    unknown_words: tuple[str, ...]  # those of the query that no page has
    notice: str | None  # why it did not go by meaning, or not for every page
    problems: tuple[Problem, ...]
    total: int | None  # of the hits with no limit. None if there are more than were ranked


class Ranked(NamedTuple):
    """A page that matches."""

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
    notice: str | None  # why it did not go by meaning, or not for every page

    def is_top(self, hit: Ranked) -> bool:
        """Only such a hit counts as a read."""
        return hit.is_answer and hit.score >= _CLOSE * self.hits[0].score


def search(
    vault: Base,
    query: str,
    *,
    limit: int | None = 10,
    offset: int | None = None,
    mode: str | None = None,
    trash: bool = False,
    track: bool = True,
    **filters: Unpack[Filters],
) -> Results:
    """The pages that match a query, best first. Each `top` hit counts as a read.

    It is hybrid once `embed` has run, unless `mode` is "keyword". `trash` searches the trash instead.
    To page through the hits, give an `offset` from 0 up: the first thousand then keep one order.
    """
    limit = checked_limit(limit)
    if offset is not None and offset < 0:
        raise UsageError(f"{param('offset')}: `{offset}` is not a whole number from 0 up.")
    most = limit
    if limit is not None and offset is not None:
        most = ceil((offset + limit) / _RANKED_AT_ONCE) * _RANKED_AT_ONCE
    with begin(vault) as run:
        found = find_hits(view := View(run), query, selection(run, filters), most, mode, trash)
        hits = found.hits[offset:][:limit]
        results = Results(
            mode="hybrid" if found.ranking.vectors else "keyword",
            hits=tuple(_hit(found, hit) for hit in hits),
            in_trash=tuple(_trash_hit(run, found, hit) for hit in found.in_trash[:limit]),
            unknown_words=tuple(found.ranking.keywords.unknown),
            notice=found.notice,
            problems=(*filter(None, (hit.page.note.problem for hit in hits)), *view.scan.problems),
            total=found.total,
        )
        if track:
            run.track([hit.page for hit in hits if found.is_top(hit)])
        return results


@query
def find_hits(
    view: View, text: str, wanted: Selection, limit: int | None, mode: str | None = None, trash: bool = False
) -> Found:
    """The best pages for a query. It tracks no read."""
    asked = parse_query(text, view.run.now, view.run.settings.search.languages)
    mode = mode and choice("mode", mode, MODES)
    depth, ranked = inf if limit is None else limit + _SPARE, None
    while ranked is None:
        index = full_text(view)
        vectors, notice = (None, None) if mode == "keyword" else _vectors(view.run, index, mode)
        with index.db:
            index.db.execute("BEGIN")  # one view of the index, whatever other processes write
            if index.version is not None:  # else one of them has just begun a long update
                ranking, chooser = Ranking(index, asked, vectors), _Chooser(view, index, wanted, depth, trash)
                ranked = _with_corrections(chooser.ranked(ranking.matches(chooser.choose)), chooser.look_up)
    hits = [hit for hit in ranked if hit.page.note.in_trash == trash]
    answers = [] if trash else sorted((hit for hit in ranked if hit.is_answer), key=_best_first)[:limit]
    in_trash = [hit for hit in answers if hit.page.note.in_trash]
    return Found(_in_order(hits, limit), in_trash, ranking, len(hits) if chooser.took_all else None, notice)


def _vectors(run: Run, index: FullText, mode: str | None) -> tuple["Vectors | None", str | None]:
    """With a notice if some or all are missing. To have no model is an error only if the mode was given."""
    try:
        vectors = vectors_of(run, index)
    except ModelError as error:
        if mode:
            raise
        return None, str(error)
    _, left = vectors.update(lambda done, total: None, at_most=_ON_THE_SPOT)
    waiting = f"{left:,} pages are" if left > 1 else "1 page is"
    return vectors, f"{waiting} found by keyword only. `mem embed` catches up." if left else None


class _Chooser:
    """Takes from a shortlist the first sections whose pages may be shown."""

    def __init__(self, view: View, index: FullText, wanted: Selection, depth: float, trash: bool) -> None:
        self.took_all = True  # whether it has come to the end of every shortlist
        self.view, self.index, self.wanted, self.depth, self.trash = view, index, wanted, depth, trash
        self.verdicts: dict[str, Verdict] = {}  # by path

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
                        self.verdicts[path] = verdict
                        chosen.append(id)
            size = min(size * 2, 1000)
        self.took_all &= len(taken[self.trash]) < self.depth
        return chosen

    def ranked(self, matches: Iterable[Match]) -> Iterator[Ranked]:
        """The pages of these sections, which come best first."""
        by_page: dict[str, list[Match]] = {}
        for match in matches:
            by_page.setdefault(match.section.path, []).append(match)
        for path, own in by_page.items():
            verdict = self.verdicts[path]
            weight = _ARCHIVED if verdict.page.archived else 1 - _TIE / (1 + verdict.score.value)
            sections = tuple(match._replace(score=match.score * weight) for match in own)
            yield Ranked(verdict.page, sections[0].score, sections)

    def look_up(self, path: str) -> Ranked | None:
        """A page that the query did not find, if it may be shown."""
        verdict, section = self._judged({path}).get(path), self.index.first_section(path)
        return Ranked(verdict.page, 0, (Match(section),)) if verdict and section else None

    def _judged(self, paths: set[str]) -> dict[str, Verdict]:
        view = self.view
        pages = view.select(view.at([path for path in paths if not path.endswith(BOARDS)]), self.wanted)
        verdicts = Survey(view.run).scored(page for page in pages if not page.note.is_report)
        return {v.page.path: v for v in verdicts if self.trash or not is_hidden(v)}


def _with_corrections(ranked: Iterable[Ranked], look_up: Callable[[str], Ranked | None]) -> list[Ranked]:
    """A correction answers whatever the page that it supersedes does, even in other words."""
    by_path = {hit.page.path: hit for hit in ranked}
    for old in [hit for hit in by_path.values() if hit.page.keys.superseded_by]:
        passed, path = {old.page.path}, old.page.keys.superseded_by
        while path and path not in passed and (new := by_path.get(path) or look_up(path)):
            score = max(new.score, old.score + len(passed) * _AHEAD)
            best = new.match._replace(score=score, is_strong=new.is_strong or old.is_strong)
            by_path[path] = Ranked(new.page, score, (best, *new.sections[1:]))
            passed.add(path)
            path = new.page.keys.superseded_by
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


def _trash_hit(run: Run, found: Found, ranked: Ranked) -> TrashHit:
    note = ranked.page.note
    line, snippet, highlights = found.ranking.excerpt(ranked.match, note.title)
    if run.vault.within is not None:  # an agent is asking
        from ..notes.private import withhold  # its patterns take long to compile

        # What someone chose to forget, or let expire, must not come back into a prompt unasked.
        if note.keys.trashed_reason != "cold" or withhold(run.read(note.path).text).kinds:
            snippet, highlights = "", ()
    return TrashHit(note.home, note.title, note.path, snippet, line, highlights)


def _hit(found: Found, ranked: Ranked) -> Hit:
    page = ranked.page
    line, snippet, highlights = found.ranking.excerpt(ranked.match, page.note.title)
    return Hit(
        path=page.path,
        title=page.note.title,
        score=ranked.score,
        snippet=snippet,
        line=line,
        highlights=highlights,
        weak=not ranked.is_strong,
        top=found.is_top(ranked),
        outdated=page.outdated,
        superseded_by=page.keys.superseded_by,
        updated_at=None if page.note.problem else to_datetime(page.edited_at),
        tier=page.tier,
        tags=page.note.tags,
        archived=page.archived,
    )
