"""Text between `<private>` and `</private>`, which agents neither write down nor get in a pack."""

import re

from .secrets import Redacted, redact

PRIVATE = re.compile(r"(?i)<(?P<end>/)?(?P<tag>private)(?:\s[^<>]{0,200})?>")
STAND_IN = "[redacted private]"


def withhold(text: str) -> Redacted:
    """As `redact`, with private text as one more kind of secret."""
    public = without_spans(text, PRIVATE, STAND_IN)
    redacted = redact(public)
    return redacted if public == text else Redacted(redacted.text, ("private", *redacted.kinds))


def without_spans(text: str, marks: re.Pattern[str], stand_in: str = "") -> str:
    """A span may nest, and one that is never closed runs to the end.

    In `marks`, the group `tag` tells kinds of span apart, and any other group matches in a closing mark.
    """
    kept, start, open_tags = [], 0, list[str]()
    for mark in marks.finditer(text):
        groups = mark.groupdict()
        tag = (groups.pop("tag") or "").lower()
        if not any(groups.values()):
            if not open_tags:
                kept.append(text[start : mark.start()] + stand_in)
            if not open_tags or open_tags[0] == tag:
                open_tags.append(tag)
        elif open_tags and open_tags[0] == tag:
            open_tags.pop()
            start = mark.end()
    return "".join(kept) + ("" if open_tags else text[start:])
