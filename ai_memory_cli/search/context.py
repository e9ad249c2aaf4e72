"""The `context` verb: what goes into a pack, and in what order."""

import os
from collections.abc import Iterator
from typing import NamedTuple, Unpack

from ..core.run.arguments import checked_limit
from ..core.run.base import Base
from ..core.run.run import Run, begin
from ..core.run.selection import Filters, selection
from ..core.run.view import View, once_each, query
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import Page, session_name
from ..core.values.projects import is_session
from ..core.values.selection import EVERY_PAGE, Selection
from ..notes.projects import project_of
from ..sweep.survey import Survey
from .finder import Finder, FoundPassage
from .packing import Piece, count_tokens, fit, size
from .pieces import LATEST_WORKING, PASSAGE, newest_first, passage, whole, without_query

BUDGET, MIN_BUDGET, MAX_BUDGET = 2000, 50, 10**8
_SMALLEST = 5  # tokens: no part takes fewer
_TRASH_NAMED = 3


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
    trashed: tuple[str, ...]  # what matches the query in the trash
    older_working: int  # working pages that newer ones have pushed out
    redacted: tuple[str, ...]  # the kinds of secret taken out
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
        view, wanted = View(run), _scoped(run, selection(run, filters))
        finder = Finder(run, query, wanted) if query and query.strip() else None

        def is_ours(page: Page) -> bool:
            """A working page of no session belongs to all of them."""
            return not own or page.tier != "working" or session_name(page.keys.session) in ("", own)

        every = view.select(view.live(Selection(tiers=("working",))), wanted)
        every = newest_first(page for page in every if is_ours(page) and not page.outdated)
        latest = len(every) if "working" in wanted.tiers else LATEST_WORKING
        working = [p for n, p in enumerate(every) if n < latest or (own and session_name(p.keys.session))]
        hits, trashed = _found(view, finder, min(budget // 100 + 5, 200)) if finder else ([], [])
        footer = _footer(trashed, len(every) - len(working), budget)
        room = budget - (count_tokens(footer) + 1 if footer else 0)
        if finder:
            matches = [Piece(h.page, h.line, h.text, "match", focus=h.focus) for h in hits if is_ours(h.page)]
            first = whole(run, working[:limit], "working", room)
            pieces = _answering(first, [passage(run, match) for match in matches], room)[:limit]
        else:
            pieces = without_query(run, working, _candidates(view, wanted, room), room, limit)
        pages = {piece.page.path: piece.page for piece in pieces}
        if track:
            run.track(once_each(hit.page for hit in hits if hit.is_top and hit.page.path in pages))
        return Pack(
            text="\n".join([piece.markdown() for piece in pieces] + [footer] * bool(footer)),
            budget=budget,
            tokens=size(pieces) + budget - room,
            parts=tuple(
                Part(
                    path=p.page.path,
                    title=p.page.note.title,
                    line=p.line,
                    reason=p.reason,
                    tokens=size([p]),
                    truncated=p.truncated,
                )
                for p in pieces
            ),
            trashed=tuple(trashed),
            older_working=len(every) - len(working),
            redacted=tuple(dict.fromkeys(kind for piece in pieces for kind in piece.redacted)),
            problems=tuple(page.note.problem for page in pages.values() if page.note.problem),
        )


def _scoped(run: Run, wanted: Selection) -> Selection:
    """A pack that is made in a project's folder is for an agent that works there."""
    here, root = os.path.join(run.cwd or run.root, ""), os.path.join(run.root, "")
    if here.startswith(root) or wanted.project or wanted.within is not None:
        return wanted

    return wanted._replace(within=project_of(here).ids)


@query
def _found(view: View, finder: Finder, limit: int) -> tuple[list[FoundPassage], list[str]]:
    found = finder.find(view, limit)
    return found.passages(), [page.path for page in found.in_trash if not page.outdated]


def _footer(trashed: list[str], older_working: int, budget: int) -> str:
    """What the pack leaves out, as far as half of the budget can say it."""
    lines = [f"In the trash, and matching: {' '.join(path.split())}\n" for path in trashed[:_TRASH_NAMED]]
    lines += [f"Older working pages left out: {older_working}\n"] * bool(older_working)
    while count_tokens("".join(lines)) > budget // 2:
        lines.pop()
    return "".join(lines)


def _answering(first: Iterator[Piece], matches: list[Piece], budget: int) -> list[Piece]:
    """Working pages leave the passages what they need, up to half."""
    pieces = fit(first, budget - min(budget // 2, size(matches)))
    shown = {piece.page.path: piece for piece in pieces}

    def adds(match: Piece) -> bool:
        earlier = shown.get(match.page.path)
        return not earlier or (earlier.truncated and match.text not in earlier.text)

    return pieces + fit(filter(adds, matches), budget - size(pieces), PASSAGE)


def _candidates(view: View, wanted: Selection, budget: int) -> list[Page]:
    """The pinned pages, and enough of the strongest. Of the records of sessions, only the latest."""
    held = view.live(wanted._replace(pinned=True))
    if wanted._replace(within=None) != EVERY_PAGE:
        others = view.live(wanted)
    else:
        enough = len(held) + len(view.due((), view.run.now))  # pinned or expired, however strong
        others = _strongest(view, wanted, enough + budget // _SMALLEST)
    earlier = {page.path for page in newest_first(page for page in others if is_session(page.note))[1:]}
    return once_each(held + [page for page in others if page.path not in earlier])


def _strongest(view: View, wanted: Selection, enough: int) -> list[Page]:
    """It asks for more while other projects, sessions and outdated pages take up the places."""
    count = 2 * enough
    while True:
        verdicts = sorted(Survey(view.run).scored(view.strongest(count)), key=lambda v: -v.score.value)
        pages = view.select([verdict.page for verdict in verdicts[:count]], wanted)
        if len(verdicts) < count or sum(not (p.outdated or is_session(p.note)) for p in pages) >= enough:
            return pages
        count *= 8
