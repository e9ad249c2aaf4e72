"""Fitting pieces of pages into a budget of tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ..core.values.page import Page
from ..core.values.times import iso_day

_WORTH_SHOWING = 80  # tokens: a heading and a sentence or two


class Piece(NamedTuple):
    page: Page
    line: int
    text: str
    reason: str
    truncated: bool = False
    focus: int = 0  # where in `text` the query's best match is
    dated: bool = False  # its heading gives the day of the last edit
    redacted: tuple[str, ...] = ()  # the kinds of secret taken out

    def markdown(self) -> str:
        """The text is quoted, so that its headings and open code fences end with it."""
        title = self.page.note.title[:100]
        text = re.sub(rf"\A#+ +{re.escape(title)}\s*(?:\n|\Z)", "", self.text)
        lines = [f"> {line}".rstrip() for line in text.splitlines()] + ["> […]"] * self.truncated
        why = f", {self.reason}" if self.reason not in ("match", "strong") else ""
        why += ", archived" * self.page.archived
        day = f", {iso_day(self.page.edited_at)}" if self.dated else ""
        place = " ".join(self.page.path.splitlines())
        return "\n".join([f"## {title} ({place}:{self.line}{why}{day})", *lines, ""])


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
    text, focus = piece.text, piece.focus
    sentence = max((found.end() for found in re.finditer(r"[.!?] |\n", text[:focus])), default=0)
    for start in (0, sentence, focus):
        rest = "… " * bool(start) + text[start:]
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


# Counting a prompt's tokens without knowing whose tokenizer will read it. The count errs high.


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


def count_tokens(text: str) -> int:
    # Outside ASCII a character often takes several tokens: two for every three further bytes.
    extra = len(text.encode("utf-8", "replace")) - len(text)
    return max(_TOKEN.subn("", text)[1] + (2 * extra + 2) // 3, (len(text) + 3) // 4)
