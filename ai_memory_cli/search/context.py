"""The `context` verb: what goes into a pack, and in what order."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, Unpack

from ..core.run.base import Base, checked_limit
from ..core.run.lookup import Filters, selection
from ..core.run.run import Run, begin
from ..core.run.view import View, once_each, query
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import Page, is_session, session_name
from ..core.values.selection import EVERY_PAGE, Selection
from ..notes.projects import project_of
from ..sweep.survey import Survey
from . import BUDGET as BUDGET
from .answers import Candidate, candidates, filling
from .finder import Finder
from .packing import LATEST_WORKING, Piece, count_tokens, fit, newest_first, size, whole, without_query

MIN_BUDGET, MAX_BUDGET = 50, 10**8
_SMALLEST = 5  # tokens: no part takes fewer
_TRASH_NAMED = 3
_MOST_SECTIONS = 1000  # that a query's parts are chosen from


class Part(NamedTuple):
    path: str
    title: str
    line: int
    reason: str  # working, match, weak, pinned or strong
    tokens: int
    truncated: bool
    weak: bool  # it has too little of the query to be an answer, and counts no read
    archived: bool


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

    A query fills the budget, with weak matches too. Only the pages that answer it best count as read, or a
    pack at every start would keep itself alive.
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

        every = view.select(view.live(Selection(tiers=("working",), archived=False)), wanted)
        every = newest_first(page for page in every if is_ours(page) and not page.outdated)
        latest = len(every) if "working" in wanted.tiers else LATEST_WORKING
        working = [p for n, p in enumerate(every) if n < latest or (own and session_name(p.keys.session))]
        matches, top, trashed = _found(view, finder, budget, is_ours) if finder else ([], set(), [])
        footer = _footer(trashed, len(every) - len(working), budget)
        room = budget - (count_tokens(footer) + 1 if footer else 0)
        if finder:
            pieces = _answering(run, list(whole(run, working[:limit], "working", room)), matches, room, limit)
        else:
            pieces = without_query(run, working, _standing(view, wanted, room), room, limit)
        pages = {piece.page.path: piece.page for piece in pieces}
        if track:
            run.track(once_each(p.page for p in pieces if p.page.path in top and p.reason != "weak"))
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
                    weak=p.reason == "weak",
                    archived=p.page.archived,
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

    return wanted._replace(within=project_of(here, run.root).ids)


@query
def _found(
    view: View, finder: Finder, budget: int, is_ours: Callable[[Page], bool]
) -> tuple[list[Candidate], set[str], list[str]]:
    """With the paths of the pages that may count as read, and of those that answer in the trash."""
    most = min(budget // 100 + 5, _MOST_SECTIONS // 2)  # enough, unless the pages are very short
    while True:
        found = finder.find(view, most)
        own = [candidate for candidate in candidates(found, 2 * most) if is_ours(candidate.page)]
        length = sum(len(quote.text) + len(c.page.path) for c in own for _, quote in c.offered)
        if length >= 4 * budget or len(found.hits) < most or 2 * most >= _MOST_SECTIONS:
            top = {hit.page.path for hit in found.hits if found.is_top(hit)}
            return own, top, [hit.page.path for hit in found.in_trash]
        most *= 4


def _footer(trashed: list[str], older_working: int, budget: int) -> str:
    """What the pack leaves out, as far as half of the budget can say it."""
    lines = [f"In the trash, and matching: {' '.join(path.split())}\n" for path in trashed[:_TRASH_NAMED]]
    lines += [f"Older working pages left out: {older_working}\n"] * bool(older_working)
    while count_tokens("".join(lines)) > budget // 2:
        lines.pop()
    return "".join(lines)


def _answering(
    run: Run, working: Sequence[Piece], matches: Sequence[Candidate], budget: int, limit: int | None
) -> list[Piece]:
    """Working pages come first, and leave the strong matches what they need, up to half."""
    strong = [match for match in matches if not match.is_weak]
    pieces = fit(working, budget - size(filling(run, strong, budget // 2, limit))) if working else []
    shown = {piece.page.path: piece for piece in pieces}

    def unshown(match: Candidate) -> Candidate:
        if not (piece := shown.get(match.page.path)):
            return match
        offered = [offer for offer in match.offered if piece.truncated and offer[1].text not in piece.text]
        return match._replace(offered=offered)

    left = None if limit is None else limit - len(pieces)
    return pieces + filling(run, list(map(unshown, matches)), budget - size(pieces), left)


def _standing(view: View, wanted: Selection, budget: int) -> list[Page]:
    """The pinned pages, and enough of the strongest. Of the records of sessions, only the latest."""
    wanted = wanted._replace(archived=False)
    held = view.live(wanted._replace(pinned=True))
    if wanted._replace(within=None, archived=None) != EVERY_PAGE:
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
