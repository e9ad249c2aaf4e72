"""Pieces of pages, without their secrets, fitted into a budget of tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..core.run.run import Run
from ..core.values.page import Page, is_session
from ..core.values.times import iso_day
from ..notes.private import withhold
from ..notes.transcript import left_off
from ..sweep.survey import Survey
from . import is_hidden

LATEST_WORKING = 3  # older ones are mostly handoffs that nobody closed
PASSAGE = 250  # tokens: about the longest that search gives
_MARGIN = 20_000  # characters kept beyond a cut until secrets are out, so that the cut halves none
_WORTH_SHOWING = 80  # tokens: a heading and a sentence or two
_TOKEN = re.compile(
    r"""
      [ ]?[A-Za-z][a-z]{0,4}(?![A-Z0-9])  # a short word, or the next piece of a long one
    | [ ]?[A-Za-z]{1,2}(?![0-9])          # capitals and random letters split finely
    | [ ]?[0-9]{1,2}
    | [ ]?[!-~]
    | [ ]{1,2}
    | (?s:.)
    """,
    re.VERBOSE,
)


class Piece(NamedTuple):
    page: Page
    line: int
    text: str
    reason: str
    truncated: bool = False
    focus: str = ""  # the words at the query's best match, which a cut must keep
    dated: bool = False  # its heading gives the day of the last edit
    redacted: tuple[str, ...] = ()  # the kinds of secret taken out
    title: str = ""  # the page's, once its secrets are out

    def markdown(self) -> str:
        """The text is quoted, so that its headings and open code fences end with it."""
        title = self.title[:100]
        text = re.sub(rf"\A#+ +{re.escape(title)}\s*(?:\n|\Z)", "", self.text)
        lines = [*text.splitlines(), "[…]"] if self.truncated else text.splitlines()
        about = [f"{' '.join(self.page.path.splitlines())}:{self.line}"]
        if self.reason not in ("match", "strong"):
            about.append(self.reason)
        if self.page.archived:
            about.append("archived")
        if self.dated:
            about.append(iso_day(self.page.edited_at))
        return f"## {title} ({', '.join(about)})\n" + "".join(f"> {line}".rstrip() + "\n" for line in lines)


def newest_first(pages: Iterable[Page]) -> list[Page]:
    return sorted(pages, key=lambda page: (-page.edited_at, -page.note.mtime, page.path))


def without_query(
    run: Run,
    working: Sequence[Page],
    others: Iterable[Page],
    budget: int,
    limit: int | None = None,
    *,
    dated: bool = False,
) -> list[Piece]:
    """What a pack holds when nothing is asked: these working pages, then the pinned, then the strongest."""
    current = (p for p in others if not (p.outdated or p.archived or p.note.problem or p.note.is_report))
    verdicts = Survey(run).scored(page for page in current if page.tier != "working")
    verdicts.sort(key=lambda verdict: (-verdict.score.value, verdict.page.path))
    pinned = [v.page for v in verdicts if v.reason == "pinned"]
    strong = [v.page for v in verdicts if v.reason != "pinned" and not is_hidden(v)]
    first = chain(whole(run, working, "working", budget, dated), whole(run, pinned, "pinned", budget, dated))
    pieces = fit(islice(first, limit), budget)
    rest = islice(whole(run, strong, "strong", budget, dated), None if limit is None else limit - len(pieces))
    return pieces + fit(rest, budget - size(pieces), max(PASSAGE, budget // 10))


def whole(run: Run, pages: Sequence[Page], reason: str, budget: int, dated: bool = False) -> Iterator[Piece]:
    """A page is opened only once the pack has room for it."""
    most = 5 * budget  # characters: more than can ever fit
    for page in pages:
        if document := run.read(page.path).document:
            body = document.body.lstrip("\r\n")
            line = document.body_line + document.body.count("\n", 0, len(document.body) - len(body))
            if is_session(page.note):
                body = left_off(body, 2 * PASSAGE) or body
            piece = redacted(Piece(page, line, body.rstrip()[: most + _MARGIN], reason, dated=dated))
            yield piece._replace(text=piece.text[:most])


def redacted(piece: Piece) -> Piece:
    text, title = withhold(piece.text), withhold(piece.page.note.title)
    return piece._replace(text=text.text, title=title.text, redacted=(*text.kinds, *title.kinds))


def size(pieces: Iterable[Piece]) -> int:
    """With the blank line that follows each."""
    return sum(count_tokens(piece.markdown()) + 1 for piece in pieces)


def fit(pieces: Iterable[Piece], room: int, least: int = _WORTH_SHOWING) -> list[Piece]:
    """As many as can each have `least` tokens, in order. Short ones stay whole; long ones share the rest."""
    taken: list[Piece] = []
    sizes: list[int] = []
    used = 0
    for piece in pieces:
        own = size([piece])
        used += min(own, least)
        if used > room and taken:
            break
        taken.append(piece)
        sizes.append(own)
    share = bisect_right(range(room + 1), room, key=lambda most: sum(min(own, most) for own in sizes)) - 1
    fitted = (piece if own <= share else _cut(piece, share) for piece, own in zip(taken, sizes, strict=True))
    return [piece for piece in fitted if piece]


def _cut(piece: Piece, room: int) -> Piece | None:
    """Its start. If that loses the match, from the match's sentence, or else from the match itself."""
    text, focus = piece.text, max(0, piece.text.find(piece.focus))
    sentence = max((found.end() for found in re.finditer(r"[.!?] |\n", text[:focus])), default=0)
    for start in (0, sentence, focus):
        rest = f"… {text[start:]}" if start else text
        cut = _start_of(piece._replace(text=rest, line=piece.line + text.count("\n", 0, start)), room)
        if cut and len(cut.text) > len(rest) - len(text) + focus:
            break
    return cut


def _start_of(piece: Piece, room: int) -> Piece | None:
    """To the end of a line or a word. None if no text fits under the heading."""
    text = piece.text[: 4 * room]

    def until(end: int) -> Piece:
        return piece._replace(text=text[:end].rstrip(), truncated=True)

    end = max(0, bisect_right(range(len(text) + 1), room, key=lambda end: size([until(end)])) - 1)
    if end == len(piece.text):
        return until(end)
    breaks = (text.rfind(mark, end * 3 // 4, end + 1) for mark in "\n ")
    cut = until(next((at for at in breaks if at != -1), end))
    return cut if cut.text and size([cut]) <= room else None


def count_tokens(text: str) -> int:
    """Without knowing whose tokenizer will read it. The count errs high."""
    # Outside ASCII a character often takes several tokens: two for every three further bytes.
    extra = len(text.encode("utf-8", "replace")) - len(text)
    return max(_TOKEN.subn("", text)[1] + (2 * extra + 2) // 3, (len(text) + 3) // 4)
