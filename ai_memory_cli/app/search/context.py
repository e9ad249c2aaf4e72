"""The `context` verb: what goes into a pack, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, Unpack

from ...domain.errors import Problem, UsageError, param
from ...domain.page import Page, session_name
from ...domain.selection import EVERY_PAGE, Selection
from ..core.arguments import checked_limit
from ..core.base import Base
from ..core.run import Run, begin
from ..core.selection import Filters, selection
from ..core.view import View, once_each, query
from ..survey import Survey
from .finder import Finder, FoundPassage, is_hidden
from .packing import Piece, fit, size

BUDGET, MIN_BUDGET, MAX_BUDGET = 2000, 50, 10**8
_SMALLEST = 5  # tokens: no part takes fewer
_PASSAGE = 250  # tokens: about the longest that search gives


class Part(NamedTuple):
    path: str
    title: str
    line: int
    reason: str  # working, match, pinned or strong
    tokens: int
    truncated: bool


class Pack(NamedTuple):
    text: str
    budget: int
    tokens: int  # an estimate that errs high
    parts: tuple[Part, ...]
    problems: tuple[Problem, ...]


def context(
    vault: Base,
    query: str | None = None,
    *,
    budget: int = BUDGET,
    session: str | None = None,
    limit: int | None = None,
    track: bool = True,
    **filters: Unpack[Filters],
) -> Pack:
    """Markdown for a prompt: working pages, then a query's best passages or the pinned and strongest pages.

    Only pages that the query found count as read, or a pack at every start would keep itself alive.
    """
    if budget < MIN_BUDGET:
        raise UsageError(
            f"{param('budget')}: `{budget}` is too small for a pack. Give {MIN_BUDGET} tokens or more."
        )
    budget = min(budget, MAX_BUDGET)
    limit, own = checked_limit(limit), session_name(session)
    with begin(vault) as run:
        view, wanted = View(run), selection(run, filters)
        finder = Finder(run, query, wanted) if query and query.strip() else None

        def is_ours(page: Page) -> bool:
            """A working page of no session belongs to all of them."""
            return not own or page.tier != "working" or session_name(page.keys.session) in ("", own)

        working = view.select(list(filter(is_ours, view.live(Selection(tiers=("working",))))), wanted)
        working.sort(key=lambda page: (-page.edited_at, page.path))
        first = _whole(run, working[:limit], "working", budget)
        hits = _passages(view, finder, min(budget // 100 + 5, 200)) if finder else []
        matches = [Piece(h.page, h.line, h.text, "match", focus=h.focus) for h in hits if is_ours(h.page)]
        pieces = (
            _answering(first, matches, budget)[:limit]
            if finder
            else _standing(view, wanted, first, budget, limit)
        )
        found = {hit.page.path for hit in hits}
        pages = {piece.page.path: piece.page for piece in pieces}
        if track:
            run.track(page for page in pages.values() if page.path in found)
        parts = (
            Part(p.page.path, p.page.note.title, p.line, p.reason, size([p]), p.truncated) for p in pieces
        )
        text = "\n".join(piece.markdown() for piece in pieces)
        problems = tuple(page.note.problem for page in pages.values() if page.note.problem)
        return Pack(text, budget, size(pieces), tuple(parts), problems)


@query
def _passages(view: View, finder: Finder, limit: int) -> list[FoundPassage]:
    return finder.passages(view, limit)


def _answering(first: Iterator[Piece], matches: list[Piece], budget: int) -> list[Piece]:
    """Working pages leave the passages what they need, up to half."""
    pieces = fit(first, budget - min(budget // 2, size(matches)))
    shown = {piece.page.path: piece for piece in pieces}

    def adds(match: Piece) -> bool:
        earlier = shown.get(match.page.path)
        return not earlier or (earlier.truncated and match.text not in earlier.text)

    return pieces + fit(filter(adds, matches), budget - size(pieces), _PASSAGE)


def _standing(
    view: View, wanted: Selection, first: Iterator[Piece], budget: int, limit: int | None
) -> list[Piece]:
    run, held = view.run, view.live(wanted._replace(pinned=True))
    unfit = len(held) + len(view.due((), run.now))  # pinned or expired, however strong
    others = view.strongest(unfit + budget // _SMALLEST) if wanted == EVERY_PAGE else view.live(wanted)
    verdicts = Survey(run).scored(
        p for p in once_each(held + others) if p.tier != "working" and not p.note.problem
    )
    verdicts.sort(key=lambda verdict: (-verdict.score.value, verdict.page.path))
    pinned = _whole(run, [v.page for v in verdicts if v.reason == "pinned"], "pinned", budget)
    strong = _whole(
        run, [v.page for v in verdicts if v.reason != "pinned" and not is_hidden(v)], "strong", budget
    )
    pieces = fit(islice(chain(first, pinned), limit), budget)
    rest = islice(strong, None if limit is None else limit - len(pieces))
    return pieces + fit(rest, budget - size(pieces), max(_PASSAGE, budget // 10))


def _whole(run: Run, pages: Sequence[Page], reason: str, budget: int) -> Iterator[Piece]:
    """A page is opened only once the pack has room for it."""
    for page in pages:
        if document := run.read(page.path).document:
            body = document.body.lstrip("\r\n")
            line = document.body_line + document.body.count("\n", 0, len(document.body) - len(body))
            yield Piece(page, line, body.rstrip()[: 5 * budget], reason)  # more than can ever fit
