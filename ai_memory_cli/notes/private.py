"""Withhold text that its writer marked `<private>`, together with the secrets in the rest."""

import re

from .secrets import MARK, Redacted, redact

STAND_IN = f"{MARK} private]"
# A tag that stands alone between backticks is spoken of, and marks nothing.
PRIVATE = re.compile(r"(?i)<(?!(?<=`<)(?<!\w`<)/?private>`\B)(?P<end>/)?private(?:\s[^<>]{0,200})?>")
# Markdown's code: a fenced block, or a span within a line.
CODE = (
    r"(?m:^[ >]{0,8}(?:```|~~~)[^`\n]*+$(?s:.*?)(?:^[ >]{0,8}(?:```|~~~)|\Z))"
    r"|``[^\n]{1,500}?``|`[^`\n]{1,500}`"
)
_REACH = 400  # characters between a secret and the name or command that tells of it


def withhold(text: str) -> Redacted:
    """As `redact`, with text between `<private>` and `</private>` as one more kind of secret."""
    public = without_private(text)
    redacted = redact(public)
    return redacted if public == text else Redacted(redacted.text, ("private", *redacted.kinds))


def surroundings(part: str, text: str) -> str:
    """The whole lines of a text that can make a part of it secret. Only keys and private text reach far."""
    if (at := text.find(part)) < 0 or "PRIVATE KEY" in text or PRIVATE.search(text):
        return text
    start, end = text.rfind("\n", 0, max(0, at - _REACH)), text.find("\n", at + len(part) + _REACH)
    return text[start + 1 : end if end > 0 else None]


def without_private(text: str, *, unclosed: bool = True) -> str:
    """A span may nest. An `unclosed` one runs to the end, unless it opens inside code."""
    starts, ends = list[int](), dict[int, int]()
    for mark in PRIVATE.finditer(text):
        if not mark["end"]:
            starts.append(mark.start())
        elif starts:
            ends[starts.pop()] = mark.end()
    code = (found.span() for found in re.finditer(CODE, text)) if starts else iter(())
    begins = stops = 0
    for start in starts if unclosed else ():
        while stops <= start:
            begins, stops = next(code, (len(text), len(text)))
        if start < begins:
            ends[start] = len(text)
    kept, at = [], 0
    for start in sorted(ends):
        if start >= at:
            kept.append(text[at:start] + STAND_IN)
            at = ends[start]
    return "".join(kept) + text[at:]
