"""Cutting text: a page into sections, and a section into passages."""

import re
from collections.abc import Iterator

from .spelling import GAP

Span = tuple[int, int]

SECTION = 8000  # characters. It bounds what one page can cost a query
SHORTEST, LONGEST = 250, 600  # of a passage: a few sentences, which is what a small model embeds best

_BREAKS = ("\n#", "\n\n", "\n", ". ", "? ", "! ", "。", " ", GAP)  # best first
_TEXT = re.compile(r"\S")


def sections(text: str) -> Iterator[Span]:
    """They cover the text, and there is always one."""
    start = 0
    while len(text) - start > SECTION:
        end = _last_break(text, start + SECTION // 2, start + SECTION)
        yield start, end
        start = end
    yield start, len(text)


def passages(text: str) -> Iterator[Span]:
    """Whole lines where they fit. Cuts depend on nearby text, so an edit changes few passages."""
    end = 0
    while first := _TEXT.search(text, end):
        start = first.start()
        low, high = start + SHORTEST, start + LONGEST
        for mark, after in (("\n#", start + SHORTEST // 3), ("\n\n", low), ("\n", low)):
            if (end := text.find(mark, after, low if mark == "\n#" else high)) != -1:
                break
        else:
            end = len(text) if len(text) <= high else _last_break(text, low, high)
        yield start, end


def _last_break(text: str, low: int, high: int) -> int:
    return next((at + 1 for mark in _BREAKS if (at := text.rfind(mark, low, high)) != -1), high)
