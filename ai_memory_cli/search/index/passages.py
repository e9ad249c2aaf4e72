"""Cutting text: a page into sections, a section into passages, and a passage to a snippet.

A recorded session is first cut into turns, so that a prompt is found and shown with its answer.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ...core.values.paths import fold
from .spelling import CLOSE, GAP, OPEN, Span, restore, unmark

SECTION = 8000  # characters. It bounds what one page can cost a query
SHORTEST, LONGEST = 250, 600  # of a passage: a few sentences, which is what a small model embeds best

_BREAKS = ("\n#", "\n\n", "\n", ". ", "? ", "! ", "。", " ", GAP)  # best first
_TEXT = re.compile(r"\S")

ASKED, ANSWERED = "Asked", "Answered"
GOES_ON = "[…]"  # where text is left out
# The heading of an entry in a session's page, as `notes/transcript.py` writes it.
_KINDS, _TIME = f"{ASKED}|Changed|{ANSWERED}|Summary so far", r"\d{4}-\d\d-\d\d \d\d:\d\d"
_ENTRY = rf"(?m)^## ({_KINDS}), ({_TIME}) UTC$"
_MOST_ENTRIES = 50_000  # with the longest page's further sections, fewer than a page has ids for
_OPENING = 200  # characters of a prompt that stand for it

_SNIPPET, _LEAD = 200, 60  # characters: in all, and before the match

_FOCUS = "\0"  # before the match that the snippet is there to show
_HOST = rf"[\w.{OPEN}{CLOSE}-]++"

# What to take out, in order. No pattern takes a part that has the focus in it.
_MARKDOWN = (
    (r"(?m)^[ \t>]*+(?:[-*+] (?:\[.\] )?)?(?:#{1,6} |(?:```|~~~)\w*$|[-=*_|: ]{3,}$)?", ""),
    (rf"(?m)^[\w.-]++:: [^\n{OPEN}]*+$", ""),  # Logseq's block properties
    (rf"!?\[([^\[\]]*+)\]\([^(){_FOCUS}]*+\)", r"\1"),
    # [[label|a.b]]
    (rf"\|(?:{OPEN}?dendron{CLOSE}?://|[\w{OPEN}{CLOSE}-]++\.)[^\]\s{_FOCUS}]++(?=\]\])", ""),
    (rf"\[\[[^\[\]|{_FOCUS}]*+\|", "[["),  # [[target|label]]
    (rf"https?://({_HOST})[^\s(){_FOCUS}]*+(?!{_FOCUS})", r"\1"),
    (rf"!?\[\[|\]\]|\*\*|~~|`|</?(?:a|b|br|div|i|img|p|span)\b[^<>{_FOCUS}]*+>", ""),
)


class Cut(NamedTuple):
    """Where a section lies in its page. The rest is for a part of a turn."""

    start: int
    end: int
    kind: str = ""  # of the entry that it begins in
    prompt: str = ""  # the opening of the turn's, as the page has it
    time: float | None = None


class Passage(NamedTuple):
    """Where a passage lies in its section. The rest is for a passage of a turn."""

    start: int
    end: int
    kind: str = ""  # of the entry that it is in
    opens: bool = True  # whether it is the first of that entry
    closes: bool = True


def cuts(text: str) -> Iterator[Cut]:
    """A page's sections. They cover the text, and there is always one."""
    entries = list(re.finditer(_ENTRY, text)) if " UTC" in text else []
    if not entries or len(entries) > _MOST_ENTRIES:
        yield from (Cut(*span) for span in sections(text))
        return
    # A prompt that was interrupted has no answer of its own, and shares the next one's.
    turns: list[list[re.Match[str]]] = []
    is_answered = False
    for entry in entries:
        if not turns or (is_answered and entry[1] == ASKED):
            turns.append([])
            is_answered = False
        turns[-1].append(entry)
        is_answered |= entry[1] == ANSWERED
    edges = [0, *(turn[0].start() for turn in turns[1:]), len(text)]
    for turn, (first, last) in zip(turns, pairwise(edges), strict=True):
        said, time = text[turn[0].end() : turn[1].start() if turn[1:] else last].strip(), None
        if len(said) > _OPENING:
            said = said[: _last_break(said, _OPENING // 2, _OPENING)].rstrip("> \n") + f" {GOES_ON}"
        with suppress(ValueError):  # it was changed by hand
            time = datetime.fromisoformat(f"{turn[0][2]}Z").timestamp()
        for start, end in sections(text, first, last):
            entry = turn[bisect_right(turn, start, 1, key=re.Match.start) - 1]
            yield Cut(start, end, entry[1], said if turn[0][1] == ASKED else "", time)


def sections(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """A stretch of text, cut to the size of a section."""
    last = len(text) if end is None else end
    while last - start > SECTION:
        end = _last_break(text, start + SECTION // 2, start + SECTION)
        yield start, end
        start = end
    yield start, last


def passages_in(section: str, kind: str) -> Iterator[Passage]:
    """`kind` is that of its `Cut`. Those of a turn keep within its entries, and leave out their headings."""
    start = 0
    for entry in (*(re.finditer(_ENTRY, section) if kind else ()), None):
        spans = list(passages(section[start : entry.start() if entry else len(section)]))
        for number, (first, last) in enumerate(spans, 1):
            yield Passage(start + first, start + last, kind, start > 0 and number == 1, number == len(spans))
        if entry:
            start, kind = entry.end(), entry[1]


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


def title_end(body: str, title: str) -> int:
    """Where the text starts, past a first line that only gives the title. 0 if there is none such."""
    opening = re.match(r"\s*+(?:- )?(?:title:: )?(.{1,600}+)(?:\n[=-]++$)?\s*+", body, re.MULTILINE)
    return opening.end() if opening and _bare(restore(opening[1])) == _bare(title) != "" else 0


def without_title(properties: str, title: str) -> str:
    """With spaces in its place, so that the matches stay where they are."""
    lines = properties.split("\n")
    return "\n".join(" " * len(line) if _bare(restore(line)) == _bare(title) else line for line in lines)


def _bare(text: str) -> str:
    return re.sub(r"[\s#*_`\[\]]+", "", fold(text))


def snippet(
    text: str, matches: Iterable[Span], focus: int, between: str = " "
) -> tuple[str, tuple[Span, ...]]:
    """One line of prose from around `focus`, and where the matches are in it. `between` joins lines."""
    pieces, done = [], 0
    for start, end in sorted(matches):
        if end > done:
            start = max(start, done)
            opening = _FOCUS + OPEN if start <= focus < end else OPEN
            pieces += [text[done:start], opening, text[start:end], CLOSE]
            done = end
    marked = restore("".join([*pieces, text[done:]]).replace(CLOSE + OPEN, ""))
    for pattern, replacement in _MARKDOWN:
        marked = re.sub(pattern, replacement, marked)
    marked = " ".join(between.join(filter(str.strip, marked.split("\n"))).split())
    start = max(0, min(marked.find(_FOCUS) - _LEAD, len(marked) - _SNIPPET))
    if start:
        start = marked.find(" ", start, start + 20) + 1 or start
    end = start + _SNIPPET
    if end < len(marked):
        end = max(marked.rfind(" ", end - 20, end), end - 20)
    before, after = "…" if start else "", "…" if end < len(marked) else ""
    return unmark(before + marked[start:end].replace(_FOCUS, "") + after)
