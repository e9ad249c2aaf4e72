"""The `search` verb and its results."""

from datetime import datetime
from typing import NamedTuple, Unpack

from ..core.run.arguments import checked_limit
from ..core.run.base import Base
from ..core.run.run import begin
from ..core.run.selection import Filters, selection
from ..core.run.view import View, query
from ..core.values.errors import Problem
from ..core.values.page import Page
from ..core.values.times import to_datetime
from .finder import Finder, Found
from .order import Ranked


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


class TrashHit(NamedTuple):
    path: str  # where it was, which is what `restore` takes
    title: str
    trash_path: str


class Results(NamedTuple):
    mode: str
    hits: tuple[Hit, ...]
    in_trash: tuple[TrashHit, ...]  # pages that answer, and would have been among the hits
    unknown_words: tuple[str, ...]  # those of the query that no page has
    notice: str | None  # why it did not go by meaning, or not for every page
    problems: tuple[Problem, ...]


def search(
    vault: Base,
    query: str,
    *,
    limit: int | None = 10,
    mode: str | None = None,
    trash: bool = False,
    track: bool = True,
    **filters: Unpack[Filters],
) -> Results:
    """The pages that match a query, best first. Each `top` hit counts as a read.

    It is hybrid once `embed` has run, unless `mode` is "keyword". `trash` searches the trash instead.
    """
    limit = checked_limit(limit)
    with begin(vault) as run:
        results, read = _answer(View(run), Finder(run, query, selection(run, filters), mode), limit, trash)
        if track:
            run.track(read)
        return results


@query
def _answer(view: View, finder: Finder, limit: int | None, trash: bool) -> tuple[Results, list[Page]]:
    """With the pages that count as read."""
    found = finder.find(view, limit, trash=trash)
    pages = [hit.page for hit in found.hits]
    return Results(
        mode=finder.mode,
        hits=tuple(_hit(found, hit) for hit in found.hits),
        in_trash=tuple(
            TrashHit(path=page.note.home, title=page.note.title, trash_path=page.path)
            for page in found.in_trash
        ),
        unknown_words=tuple(found.ranking.keywords.unknown),
        notice=finder.notice,
        problems=(*(page.note.problem for page in pages if page.note.problem), *view.scan.problems),
    ), [hit.page for hit in found.hits if found.is_top(hit)]


def _hit(found: Found, ranked: Ranked) -> Hit:
    page = ranked.page
    excerpt = found.ranking.excerpt(ranked.match, page.note.title)
    return Hit(
        path=page.path,
        title=page.note.title,
        score=ranked.score,
        snippet=excerpt.snippet,
        line=excerpt.line,
        highlights=excerpt.highlights,
        weak=not ranked.match.is_strong,
        top=found.is_top(ranked),
        outdated=page.outdated,
        superseded_by=page.keys.superseded_by,
        updated_at=None if page.note.problem else to_datetime(page.edited_at),
        tier=page.tier,
        tags=page.note.tags,
    )
