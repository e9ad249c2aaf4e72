"""A passage as one line of prose, with its matches."""

import re
from collections.abc import Iterable

from ...core.values.paths import fold
from .passages import Span
from .spelling import CLOSE, OPEN, restore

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
            pieces += [text[done:start], _FOCUS * (start <= focus < end), OPEN, text[start:end], CLOSE]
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
    return _unmark("…" * (start > 0) + marked[start:end].replace(_FOCUS, "") + "…" * (end < len(marked)))


def _unmark(marked: str) -> tuple[str, tuple[Span, ...]]:
    plain, *rest = marked.split(OPEN)
    plain, spans = plain.replace(CLOSE, ""), []
    for piece in rest:
        match, _, after = piece.partition(CLOSE)
        spans.append((len(plain), len(plain) + len(match)))
        plain += match + after
    return plain, tuple(spans)
