"""A passage as one line of prose, with its matches."""

import re
from collections.abc import Iterable

from ..domain.paths import fold
from .passages import Span
from .spelling import CLOSE, OPEN, restore

_SNIPPET, _LEAD = 200, 60  # characters: in all, and before the match

# What to take out, in order. No pattern takes a part that has a match in it.
_MARKDOWN = (
    (r"(?m)^[ \t>]*+(?:#{1,6} |[-*+] (?:\[.\] )?|(?:```|~~~)\w*$|[-=*_|: ]{3,}$)?", ""),
    (rf"(?m)^[\w.-]++:: [^\n{OPEN}]*+$", ""),  # Logseq's block properties
    (rf"!?\[([^\[\]]*+)\]\([^(){OPEN}]*+\)", r"\1"),
    (
        rf"\|(?:dendron://[\w./-]++|[\w-]++\.[\w.-]++)(?:#[^\]{OPEN}]*+)?(?=\]\])",
        "",
    ),  # [[label|dotted.target]]
    (rf"\[\[[^\[\]|{OPEN}]*+\|", "[["),  # [[target|label]]
    (rf"https?://([\w.-]++)[^\s(){OPEN}]*+(?!{OPEN})", r"\1"),
    (rf"!?\[\[|\]\]|\*\*|~~|`|</?(?:a|b|br|div|i|img|p|span)\b[^<>{OPEN}]*+>", ""),
)


def title_end(body: str, title: str) -> int:
    """Where the text starts, past a first line that only gives the title. 0 if there is none such."""
    opening = re.match(r"\s*+(?:- )?(?:title:: )?(.{1,600}+)(?:\n[=-]++$)?\s*+", body, re.MULTILINE)
    return opening.end() if opening and _bare(restore(opening[1])) == _bare(title) != "" else 0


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
            pieces += [text[done:start], "\0" * (start <= focus < end), OPEN, text[start:end], CLOSE]
            done = end
    marked = restore("".join([*pieces, text[done:]]).replace(CLOSE + OPEN, ""))
    for pattern, replacement in _MARKDOWN:
        marked = re.sub(pattern, replacement, marked)
    marked = " ".join(marked.replace("\n", between).split())
    start = max(0, min(marked.find("\0") - _LEAD, len(marked) - _SNIPPET))
    if start:
        start = marked.find(" ", start, start + 20) + 1 or start
    end = start + _SNIPPET
    if end < len(marked):
        end = max(marked.rfind(" ", end - 20, end), end - 20)
    return _unmark("…" * (start > 0) + marked[start:end].replace("\0", "") + "…" * (end < len(marked)))


def _unmark(marked: str) -> tuple[str, tuple[Span, ...]]:
    plain, *rest = marked.split(OPEN)
    plain, spans = plain.replace(CLOSE, ""), []
    for piece in rest:
        match, _, after = piece.partition(CLOSE)
        spans.append((len(plain), len(plain) + len(match)))
        plain += match + after
    return plain, tuple(spans)
