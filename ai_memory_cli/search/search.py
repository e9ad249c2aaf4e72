"""The `search` verb and its results."""

from datetime import datetime
from math import ceil
from typing import NamedTuple, Unpack

from ..core.run.base import Base, checked_limit
from ..core.run.lookup import Filters, selection
from ..core.run.run import Run, begin
from ..core.run.view import View, query
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.times import to_datetime
from .finder import Finder, Found, Ranked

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
    with begin(vault) as run:
        finder = Finder(run, query, selection(run, filters), mode)
        results, read = _answer(View(run), finder, limit, offset, trash)
        if track:
            run.track(read)
        return results


@query
def _answer(
    view: View, finder: Finder, limit: int | None, offset: int | None, trash: bool
) -> tuple[Results, list[Page]]:
    """With the pages that count as read."""
    ranked = limit
    if limit is not None and offset is not None:
        ranked = ceil((offset + limit) / _RANKED_AT_ONCE) * _RANKED_AT_ONCE
    found = finder.find(view, ranked, trash=trash)
    hits = found.hits[offset:][:limit]
    return Results(
        mode=finder.mode,
        hits=tuple(_hit(found, hit) for hit in hits),
        in_trash=tuple(_trash_hit(view.run, found, hit) for hit in found.in_trash[:limit]),
        unknown_words=tuple(found.ranking.keywords.unknown),
        notice=finder.notice,
        problems=(*(hit.page.note.problem for hit in hits if hit.page.note.problem), *view.scan.problems),
        total=found.total,
    ), [hit.page for hit in hits if found.is_top(hit)]


def _trash_hit(run: Run, found: Found, ranked: Ranked) -> TrashHit:
    note = ranked.page.note
    line, snippet, highlights = found.ranking.excerpt(ranked.match, note.title)
    if run.vault.within is not None:  # an agent is asking
        from ..notes.secrets import withhold  # its patterns take long to compile

        # What someone chose to forget, or let expire, must not come back into a prompt unasked.
        if note.keys.trashed_reason != "cold" or withhold(run.read(note.path).body).kinds:
            snippet, highlights = "", ()
    return TrashHit(note.home, note.title, note.path, snippet, line, highlights)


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
        weak=not ranked.is_strong,
        top=found.is_top(ranked),
        outdated=page.outdated,
        superseded_by=page.keys.superseded_by,
        updated_at=None if page.note.problem else to_datetime(page.edited_at),
        tier=page.tier,
        tags=page.note.tags,
        archived=page.archived,
    )
