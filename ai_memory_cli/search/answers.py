"""The parts of a pack that answer a query: which passages of the hits go in, and how they are joined."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ..core.run.run import Run
from ..core.values.page import Page
from ..notes.secrets import PRIVATE, STAND_IN, without_spans
from .finder import Found
from .index.fulltext import FullText, Section
from .index.passages import ANSWERED, ASKED, GOES_ON, Passage
from .index.ranking import Match, Ranking
from .index.spelling import restore
from .packing import Piece, fit, redacted, size

# What any passage of an answer is worth, as a share of the turn's best: answers seldom repeat the question.
_ANY_OF_AN_ANSWER = 0.7
_MISFITS = 12  # passages that are too large for the room that is left, before the pack counts as full
_KEY_LINES = r"(?m)(?:^[ \t>]*+[A-Za-z0-9+/=]{16,}+[ \t\r]*+$\n?)++"


class Quote(NamedTuple):
    """A passage, with its text as the page has it."""

    number: int  # its place among those of its section
    passage: Passage
    line: int
    text: str
    focus: int = 0  # where in the text the best match starts


class Candidate(NamedTuple):
    """A section that matches. It becomes one part, with as many passages as earn their room."""

    page: Page
    is_weak: bool
    needed: list[Quote]  # those that come with any other
    offered: list[tuple[float, Quote]]  # each with its worth


def candidates(found: Found, most: int) -> list[Candidate]:
    """The best sections of the hits that are not outdated."""
    current = [(hit.page, match) for hit in found.hits if not hit.page.outdated for match in hit.sections]
    best = sorted(current, key=lambda item: -item[1].score)[:most]
    return [_candidate(found.ranking, page, match) for page, match in best]


def _candidate(ranking: Ranking, page: Page, match: Match) -> Candidate:
    section, scored = match.section, ranking.passages(match)
    best, offered = max((score for _, score, _ in scored), default=0), []
    for number, (passage, score, marks) in enumerate(scored):
        share = max(0, score / best) if best > 0 else number == 0  # else only its title or its date matched
        least = _ANY_OF_AN_ANSWER if passage.kind == ANSWERED or (passage.kind and share) else 0
        if worth := least + (1 - least) * share:
            focus = ranking.keywords.best_window(marks).focus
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


def _quote(section: Section, passage: Passage, number: int, focus: int = 0) -> Quote:
    text, before = (restore(section.body[passage.start : end]) for end in (passage.end, focus))
    return Quote(number, passage, section.line_at(passage.start), text.rstrip(), len(before))


def _later(index: FullText, section: Section) -> Quote | None:
    """The opening of a turn's answer, where its prompt is so long that it lies in a later section."""
    later = section
    while (more := index.sections([later.id + 1])) and (later := more[0]).heading == section.heading:
        for passage in later.passages():
            if passage.kind == ANSWERED:
                return _quote(later, passage, len(section.body))  # a number that puts it last
    return None


def filling(run: Run, given: Sequence[Candidate], room: int, limit: int | None) -> list[Piece]:
    """The passages that are worth most, until the room is full. The best part comes first."""

    @cache
    def body(path: str) -> tuple[str, str]:
        """With what is not private in it."""
        return (text := run.read(path).body), without_spans(text, PRIVATE)

    @cache
    def safe(number: int, quote: Quote) -> Piece:
        return _without_secrets(given[number].page, quote, *body(given[number].page.path))

    taken: dict[int, list[Quote]] = {}
    pieces: dict[int, Piece] = {}
    sizes: dict[int, int] = {}
    misfits = 0
    offers = [(worth, n, quote) for n, own in enumerate(given) for worth, quote in own.offered]
    for _, n, new in sorted(offers, key=lambda offer: -offer[0]):
        if n not in pieces and len(pieces) == limit:
            continue
        quotes = sorted({*taken.get(n, given[n].needed), new})
        piece = _joined([(quote, safe(n, quote)) for quote in quotes], new, given[n].is_weak)
        if (more := size([piece]) - sizes.get(n, 0)) <= room:
            taken[n], pieces[n], sizes[n] = quotes, piece, sizes.get(n, 0) + more
            room -= more
        elif not pieces:
            return fit([piece], room)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    return list(pieces.values())


def _joined(parts: Sequence[tuple[Quote, Piece]], best: Quote, is_weak: bool) -> Piece:
    """One piece from passages in their order. Its focus is that of the `best`."""
    if parts[0][0].number < 0 and parts[1:] and parts[1][0].number == 0 and parts[1][0].passage.opens:
        parts = parts[1:]  # the prompt's opening is there already
    is_turn, text, focus, last = bool(best.passage.kind), "", 0, None
    for quote, piece in parts:
        text += _between(last, quote)
        focus = len(text) + piece.focus if quote == best else focus
        # A session's page quotes what was said, as the pack will. Blank lines would only cost tokens.
        text += re.sub(r"(?m)^>(?: |$\n?)", "", piece.text).rstrip() if is_turn else piece.text
        last = quote
    page = parts[0][1].page
    return parts[0][1]._replace(
        # A session's title is about its first turn, and would repeat or mislead.
        page=page._replace(note=page.note._replace(title="Session")) if is_turn else page,
        text=text,
        focus=min(focus, len(text)),
        reason="weak" if is_weak else "match",
        truncated=is_turn and not parts[-1][0].passage.closes,
        redacted=tuple(kind for _, piece in parts for kind in piece.redacted),
    )


def _between(last: Quote | None, quote: Quote) -> str:
    """The page's own white space, a mark where text is left out, or who speaks next."""
    _, _, kind, opens, _ = quote.passage
    if last and last.passage.kind == kind and not (kind and opens):
        lines = quote.line - last.line - last.text.count("\n")
        return ("\n" * min(lines, 2) or " ") if quote.number == last.number + 1 else f"\n{GOES_ON}\n"
    ending = "" if not last else "\n" if last.passage.closes else f" {GOES_ON}\n"
    return ending + (f"{kind}: " if opens else f"{kind}: {GOES_ON} ") if kind else ""


def _without_secrets(page: Page, quote: Quote, body: str, public: str) -> Piece:
    """A passage may begin in the middle of a private key or of private text, where nothing marks it so."""
    piece = Piece(page, quote.line, quote.text, "match", focus=quote.focus)
    if public != body and without_spans(piece.text, PRIVATE) not in public:
        piece = piece._replace(text=STAND_IN, redacted=("private",))
    text, found = re.subn(_KEY_LINES, "[redacted private-key]\n", piece.text)
    if found and "PRIVATE KEY" in body:
        piece = piece._replace(text=text, redacted=("private-key",))
    return redacted(piece)
