"""The parts of a pack that answer a query: which passages of the hits go in, and how they are joined."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..core.run.run import Run
from ..core.values.page import Page
from ..notes.secrets import PRIVATE, STAND_IN, without_spans
from .finder import Found
from .index.passages import ANSWERED, ASKED, GOES_ON
from .index.ranking import Match, Passage, Ranking
from .index.spelling import restore
from .packing import Piece, fit, size
from .pieces import redacted

# What any passage of an answer is worth, as a share of the turn's best: answers seldom repeat the question.
_ANY_OF_AN_ANSWER = 0.7
_MISFITS = 12  # passages that are too large for the room that is left, before the pack counts as full
_KEY_LINES = r"(?m)(?:^[ \t>]*+[A-Za-z0-9+/=]{16,}+[ \t\r]*+$\n?)++"


class Candidate(NamedTuple):
    """A section that matches. It becomes one part, with as many passages as earn their room."""

    page: Page
    is_weak: bool
    needed: list[Passage]  # those that come with any other
    offered: list[tuple[float, Passage]]  # each with its worth


def candidates(found: Found, most: int) -> list[Candidate]:
    """The best sections of the hits that are not outdated."""
    current = [(hit.page, match) for hit in found.hits if not hit.page.outdated for match in hit.sections]
    best = sorted(current, key=lambda item: -item[1].score)[:most]
    return [_candidate(found.ranking, page, match) for page, match in best]


def _candidate(ranking: Ranking, page: Page, match: Match) -> Candidate:
    section, shares = match.section, ranking.passages(match)
    needed = []
    if section.kind:  # a prompt never comes without its answer, nor an answer without its prompt
        answers = [item for item in shares if item[0].kind == ANSWERED]
        answer = max(answers, key=lambda item: item[1])[0] if answers else ranking.answer_after(section)
        prompt = Passage(section.line, restore(section.heading), number=-1, kind=ASKED)
        needed = [passage for passage in (prompt, answer) if passage and passage.text]
    offered = []
    for passage, share in shares:
        least = _ANY_OF_AN_ANSWER if passage.kind == ANSWERED or (passage.kind and share) else 0
        if least or share > 0:
            offered.append((match.score * (least + (1 - least) * share), passage))
    return Candidate(page, not match.is_strong, needed, offered)


def filling(run: Run, given: Sequence[Candidate], room: int, limit: int | None) -> list[Piece]:
    """The passages that are worth most, until the room is full. The best part comes first."""

    @cache
    def body(path: str) -> str:
        return run.read(path).body

    @cache
    def safe(number: int, passage: Passage) -> Piece:
        return _without_secrets(page := given[number].page, body(page.path), passage)

    taken: dict[int, list[Passage]] = {}
    pieces: dict[int, Piece] = {}
    sizes: dict[int, int] = {}
    misfits = 0
    offers = [(worth, n, passage) for n, own in enumerate(given) for worth, passage in own.offered]
    for _, n, new in sorted(offers, key=lambda offer: -offer[0]):
        if n not in pieces and len(pieces) == limit:
            continue
        passages = sorted({*taken.get(n, given[n].needed), new}, key=lambda passage: passage.number)
        piece = _joined([(passage, safe(n, passage)) for passage in passages], new, given[n].is_weak)
        if (more := size([piece]) - sizes.get(n, 0)) <= room:
            taken[n], pieces[n], sizes[n] = passages, piece, sizes.get(n, 0) + more
            room -= more
        elif not pieces:
            return fit([piece], room)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    return list(pieces.values())


def _joined(parts: Sequence[tuple[Passage, Piece]], best: Passage, is_weak: bool) -> Piece:
    """One piece from passages in their order, with a mark wherever text is left out between them."""
    if parts[0][0].number < 0 and parts[1:] and parts[1][0].kind == ASKED and parts[1][0].opens:
        parts = parts[1:]  # the prompt's opening is there already
    text, focus, last = "", 0, None
    for passage, piece in parts:
        text += "".join(_before(passage, last))
        focus = len(text) + piece.focus if passage == best else focus
        # A session's page quotes what was said, as the pack will. Blank lines would only cost tokens.
        text += re.sub(r"(?m)^>(?: |$\n?)", "", piece.text).rstrip() if passage.kind else piece.text
        last = passage
    first, is_turn = parts[0][1], bool(best.kind)
    note = first.page.note
    return first._replace(
        # A session's title is about its first turn, and would repeat or mislead.
        page=first.page._replace(note=note._replace(title="Session")) if is_turn else first.page,
        text=text,
        focus=min(focus, len(text)),
        reason="weak" if is_weak else "match",
        truncated=is_turn and not parts[-1][0].closes,
        redacted=tuple(kind for _, piece in parts for kind in piece.redacted),
    )


def _before(passage: Passage, last: Passage | None) -> Iterator[str]:
    """What stands between two passages."""
    if last and last.kind == passage.kind and not (passage.kind and passage.opens):
        lines = passage.line - last.line - last.text.count("\n")
        yield "\n" * min(lines, 2) or " " if passage.number == last.number + 1 else f"\n{GOES_ON}\n"
        return
    if last:
        yield "\n" if last.closes else f" {GOES_ON}\n"
    if passage.kind:
        yield f"{passage.kind}: " if passage.opens else f"{passage.kind}: {GOES_ON} "


def _without_secrets(page: Page, body: str, passage: Passage) -> Piece:
    """A passage may begin in the middle of a private key or of private text, where nothing marks it so."""
    piece = Piece(page, passage.line, passage.text, "match", focus=passage.focus)
    public = without_spans(body, PRIVATE)
    if public != body and without_spans(piece.text, PRIVATE) not in public:
        piece = piece._replace(text=STAND_IN, redacted=("private",))
    text, found = re.subn(_KEY_LINES, "[redacted private-key]\n", piece.text)
    if found and "PRIVATE KEY" in body:
        piece = piece._replace(text=text, redacted=("private-key",))
    return redacted(piece)
