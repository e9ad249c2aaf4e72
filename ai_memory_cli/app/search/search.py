"""The `search` verb and its results."""

from typing import TYPE_CHECKING, NamedTuple, Unpack

from ...domain.errors import Problem
from ...domain.page import Page
from ..core.arguments import checked_limit
from ..core.base import Base
from ..core.run import begin
from ..core.selection import Filters, selection
from ..core.view import View, query

if TYPE_CHECKING:
    from .finder import Finder


class Hit(NamedTuple):
    path: str
    title: str
    score: float  # orders the hits of one search, and means nothing outside it
    snippet: str
    line: int
    highlights: tuple[tuple[int, int], ...]  # the matches in `snippet`, as slices


class TrashHit(NamedTuple):
    path: str  # where it was, which is what `restore` takes
    title: str
    trash_path: str


class Results(NamedTuple):
    mode: str
    hits: tuple[Hit, ...]
    in_trash: tuple[TrashHit, ...]  # pages that would have been among the hits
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
    """The pages that answer a query, best first. Each hit counts as a read.

    It is hybrid once `embed` has run, unless `mode` is "keyword". `trash` searches the trash instead.
    """
    from .finder import Finder  # every command imports this module, and few need that one

    limit = checked_limit(limit)
    with begin(vault) as run:
        results, pages = _answer(View(run), Finder(run, query, selection(run, filters), mode), limit, trash)
        if track:
            run.track(pages)
        return results


@query
def _answer(view: View, finder: "Finder", limit: int | None, trash: bool) -> tuple[Results, list[Page]]:
    found = finder.find(view, limit, trash=trash)
    hits, pages = [], [hit.page for hit in found.hits]
    for page, score, match in found.hits:
        line, snippet, highlights = found.ranking.excerpt(match)
        hits.append(Hit(page.path, page.note.title, score, snippet, line, highlights))
    return Results(
        mode=finder.mode,
        hits=tuple(hits),
        in_trash=tuple(TrashHit(page.note.home, page.note.title, page.path) for page in found.in_trash),
        unknown_words=tuple(found.ranking.keywords.unknown),
        notice=finder.notice,
        problems=(*(page.note.problem for page in pages if page.note.problem), *view.scan.problems),
    ), pages
