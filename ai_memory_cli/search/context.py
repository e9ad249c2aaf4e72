"""The `context` verb: what goes into a pack, and in what order."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Unpack

from ..core.run.base import Base, checked_limit
from ..core.run.lookup import Filters, selection
from ..core.run.run import Run, begin
from ..core.run.view import View, once_each, query
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import Page, is_session, session_name
from ..core.values.paths import nfc
from ..core.values.selection import Selection
from ..notes.private import surroundings, withhold
from ..notes.projects import project_of
from ..notes.secrets import MARK, Redacted
from ..sweep.survey import Survey
from . import BUDGET, packing
from .index.fulltext import FullText, Section
from .index.keyword import Match
from .index.passages import ANSWERED, ASKED, GOES_ON, Passage
from .index.ranking import Ranking
from .index.spelling import restore
from .packing import Piece, count_tokens, fit, newest_first, size, whole
from .search import find_hits

MIN_BUDGET, MAX_BUDGET = 50, 10**8
_SMALLEST = 5  # tokens: no part takes fewer
_TRASH_NAMED = 3
_MOST_SECTIONS = 1000  # that a query's parts are chosen from
# What any passage of an answer is worth, as a share of the turn's best: answers seldom repeat the question.
_ANY_OF_AN_ANSWER = 0.7
_MISFITS = 12  # passages that are too large for the room that is left, before the pack counts as full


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


class Quote(NamedTuple):
    """A passage, with its text as the page has it."""

    number: int  # its place among those of its section
    passage: Passage
    line: int
    text: str
    focus: str = ""  # the words at its best match
    redacted: tuple[str, ...] = ()


class Candidate(NamedTuple):
    """A section that matches. It becomes one part, with as many passages as earn their room."""

    page: Page
    is_weak: bool
    needed: list[Quote]  # those that come with any other
    offered: list[tuple[float, Quote]]  # each with its worth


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
    budget, asked = min(budget, MAX_BUDGET), (query or "").strip()
    limit, own = checked_limit(limit), session_name(session)
    with begin(vault) as run:
        view, wanted = View(run), _scoped(run, selection(run, filters))

        def is_ours(page: Page) -> bool:
            """A working page of no session belongs to all of them."""
            return not own or page.tier != "working" or session_name(page.keys.session) in ("", own)

        every = view.select(view.live(Selection(tiers=("working",), archived=False)), wanted)
        every = newest_first(page for page in every if is_ours(page) and not page.outdated)
        latest = len(every) if "working" in wanted.tiers else packing.LATEST_WORKING
        working = [p for n, p in enumerate(every) if n < latest or (own and session_name(p.keys.session))]
        matches, top, trashed = _found(view, asked, wanted, budget, is_ours) if asked else ([], set(), [])
        footer = _footer(trashed, len(every) - len(working), budget)
        room = budget - (count_tokens(footer) + 1 if footer else 0)
        if asked:
            pieces = _answering(run, list(whole(run, working[:limit], "working", room)), matches, room, limit)
        else:
            pieces = packing.without_query(run, working, _standing(view, wanted, room), room, limit)
        pages = {piece.page.path: piece.page for piece in pieces}
        if track:
            run.track(once_each(p.page for p in pieces if p.page.path in top and p.reason != "weak"))
        return Pack(
            text="\n".join(filter(None, [*map(Piece.markdown, pieces), footer])),
            budget=budget,
            tokens=size(pieces) + budget - room,
            parts=tuple(
                Part(
                    path=p.page.path,
                    title=p.title,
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


def _footer(trashed: list[str], older_working: int, budget: int) -> str:
    """What the pack leaves out, as far as half of the budget can say it."""
    lines = [f"In the trash, and matching: {' '.join(path.split())}\n" for path in trashed[:_TRASH_NAMED]]
    if older_working:
        lines.append(f"Older working pages left out: {older_working}\n")
    while count_tokens("".join(lines)) > budget // 2:
        lines.pop()
    return "".join(lines)


def _standing(view: View, wanted: Selection, budget: int) -> list[Page]:
    """The pinned pages, and enough of the strongest. Of the records of sessions, only the latest."""
    wanted = wanted._replace(archived=False)
    held = view.live(wanted._replace(pinned=True))
    # Pages that are pinned or expired take up places among the strongest.
    enough = len(held) + len(view.due((), view.run.now)) + budget // _SMALLEST
    strongest = sorted(Survey(view.run).scored(view.strongest(2 * enough)), key=lambda v: -v.score.value)
    others = view.select([verdict.page for verdict in strongest[: 2 * enough]], wanted)
    if sum(not (page.outdated or is_session(page.note)) for page in others) < enough:
        others = view.live(wanted)  # most were filtered out, or cannot be shown
    earlier = {page.path for page in newest_first(page for page in others if is_session(page.note))[1:]}
    return once_each(held + [page for page in others if page.path not in earlier])


@query
def _found(
    view: View, asked: str, wanted: Selection, budget: int, is_ours: Callable[[Page], bool]
) -> tuple[list[Candidate], set[str], list[str]]:
    """The best sections, the paths that may count as read, and those that answer in the trash."""
    most = min(budget // 100 + 5, _MOST_SECTIONS // 2)  # enough, unless the pages are very short
    while True:
        found = find_hits(view, asked, wanted, most)
        current = [(hit.page, match) for hit in found.hits if not hit.page.outdated for match in hit.sections]
        best = sorted(current, key=lambda item: -item[1].score)[: 2 * most]
        own = [_candidate(found.ranking, page, match) for page, match in best if is_ours(page)]
        length = sum(len(quote.text) + len(c.page.path) for c in own for _, quote in c.offered)
        if length >= 4 * budget or len(found.hits) < most or 2 * most >= _MOST_SECTIONS:
            top = {hit.page.path for hit in found.hits if found.is_top(hit)}
            return own, top, [hit.page.path for hit in found.in_trash]
        most *= 4


def _candidate(ranking: Ranking, page: Page, match: Match) -> Candidate:
    section, scored = match.section, ranking.passages(match)
    best, offered = max((score for _, score, _ in scored), default=0), []
    for number, (passage, score, marks) in enumerate(scored):
        share = max(0, score / best) if best > 0 else number == 0  # else only its title or its date matched
        least = _ANY_OF_AN_ANSWER if passage.kind == ANSWERED or (passage.kind and share) else 0
        if worth := least + (1 - least) * share:
            focus = ranking.keywords.best_window(marks).focus if marks else passage.end
            offered.append((match.score * worth, _quote(section, passage, number, focus)))
    if not scored and section.properties:  # a page with no body
        offered = [(match.score, Quote(0, Passage(0, 0), 1, restore(section.properties)))]
    needed = []
    if section.kind:  # a prompt never comes without its answer, nor an answer without its prompt
        answers = [offer for offer in offered if offer[1].passage.kind == ANSWERED]
        answer = max(answers, key=lambda offer: offer[0])[1] if answers else _later(ranking.index, section)
        prompt = Quote(-1, Passage(0, 0, ASKED), section.line, restore(section.heading))
        needed = [quote for quote in (prompt, answer) if quote and quote.text]
    return Candidate(page, not match.is_strong, needed, offered)


def _quote(section: Section, passage: Passage, number: int, focus: int) -> Quote:
    text, from_focus = (restore(section.body[at : passage.end]).rstrip() for at in (passage.start, focus))
    return Quote(number, passage, section.line_at(passage.start), text, from_focus.partition("\n")[0][:20])


def _later(index: FullText, section: Section) -> Quote | None:
    """The opening of a turn's answer, where its prompt is so long that it lies in a later section."""
    later = section
    while (more := index.sections([later.id + 1])) and (later := more[0]).heading == section.heading:
        for passage in later.passages():
            if passage.kind == ANSWERED:
                return _quote(later, passage, len(section.body), passage.end)  # a number that puts it last
    return None


def _answering(
    run: Run, working: Sequence[Piece], matches: Sequence[Candidate], budget: int, limit: int | None
) -> list[Piece]:
    """Working pages come first, and leave the strong matches what they need, up to half."""
    strong = [match for match in matches if not match.is_weak]
    pieces = fit(working, budget - size(_filling(run, strong, budget // 2, limit))) if working else []
    shown = {piece.page.path: piece for piece in pieces}

    def unshown(match: Candidate) -> Candidate:
        if not (piece := shown.get(match.page.path)):
            return match
        offered = [offer for offer in match.offered if piece.truncated and offer[1].text not in piece.text]
        return match._replace(offered=offered)

    left = None if limit is None else limit - len(pieces)
    return pieces + _filling(run, list(map(unshown, matches)), budget - size(pieces), left)


def _filling(run: Run, given: Sequence[Candidate], room: int, limit: int | None) -> list[Piece]:
    """The passages that are worth most, until the room is full. The best part comes first."""

    @cache
    def text_of(path: str) -> str:
        """A page with no body is quoted from its front matter."""
        return nfc((file := run.read(path)).body.strip() or file.text)

    public = cache(withhold)

    @cache
    def safe(path: str, quote: Quote) -> Quote:
        around = surroundings(quote.text.removesuffix(GOES_ON).strip(), text_of(path))
        return _without_secrets(quote, public(around))

    taken: dict[int, list[Quote]] = {}  # both by their candidate's place in `given`
    pieces: dict[int, Piece] = {}
    misfits = 0
    offers = [(worth, n, quote) for n, own in enumerate(given) for worth, quote in own.offered]
    for _, n, new in sorted(offers, key=lambda offer: -offer[0]):
        if n not in pieces and len(pieces) == limit:
            continue
        quotes = sorted({*taken.get(n, given[n].needed), new})
        piece = _joined(given[n], [safe(given[n].page.path, quote) for quote in quotes], new)
        if (more := size([piece]) - size([pieces[n]] if n in pieces else [])) <= room:
            taken[n], pieces[n] = quotes, piece
            room -= more
        elif not pieces:
            return fit([piece], room)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    return list(pieces.values())


def _joined(candidate: Candidate, quotes: Sequence[Quote], best: Quote) -> Piece:
    """One piece from passages in their order."""
    if quotes[0].number < 0 and quotes[1:] and quotes[1].number == 0 and quotes[1].passage.opens:
        quotes = quotes[1:]  # the prompt's opening is there already
    is_turn, text = bool(best.passage.kind), ""
    for last, quote in zip([None, *quotes], quotes, strict=False):
        text += _between(last, quote)
        # A session's page quotes what was said, as the pack will. Blank lines would only cost tokens.
        text += re.sub(r"(?m)^>(?: |$\n?)", "", quote.text).rstrip() if is_turn else quote.text
    # A session's title is about its first turn, and would repeat or mislead.
    title = withhold("Session" if is_turn else candidate.page.note.title)
    return Piece(
        page=candidate.page,
        line=quotes[0].line,
        text=text,
        reason="weak" if candidate.is_weak else "match",
        truncated=is_turn and not quotes[-1].passage.closes,
        focus=best.focus,
        redacted=(*(kind for quote in quotes for kind in quote.redacted), *title.kinds),
        title=title.text,
    )


def _between(last: Quote | None, quote: Quote) -> str:
    """The page's own white space, a mark where text is left out, or who speaks next."""
    _, _, kind, opens, _ = quote.passage
    if last and last.passage.kind == kind and not (kind and opens):
        lines = quote.line - last.line - last.text.count("\n")
        return ("\n" * min(lines, 2) or " ") if quote.number == last.number + 1 else f"\n{GOES_ON}\n"
    ending = "" if not last else "\n" if last.passage.closes else f" {GOES_ON}\n"
    return ending + (f"{kind}: " if opens else f"{kind}: {GOES_ON} ") if kind else ""


def _without_secrets(quote: Quote, around: Redacted) -> Quote:
    """A passage may have part of a secret, or lack its name. So each line must also be in `around`."""
    text, kinds = withhold(quote.text)
    if around.kinds:
        mark, lines = f"{MARK} {' or '.join(around.kinds)}]", text.split("\n")
        kept = "\n".join(
            line if line.removesuffix(GOES_ON).strip() in around.text else mark for line in lines
        )
        if kept != text:  # one mark stands for a run of lines
            text, kinds = re.sub(rf"({re.escape(mark)})(?:[\s>]*+\1)+", r"\1", kept), around.kinds
    return quote._replace(text=text, redacted=kinds)
