"""Finding a page's front matter. It loads no YAML parser, so the quickest commands can use it."""

import re
from typing import Any, NamedTuple

from ..values.errors import UnreadableError
from ..values.page import Keys

MAX_HEADER_BYTES = 256 * 1024
_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00:00)")
# People have their own uses for these names. Such a key is mem's only with a value that mem would write.
SHARED = {
    "opened_at": _UTC_TIME,
    "revived_at": _UTC_TIME,
    "vault_used_at": _UTC_TIME,
    "outdated_at": _UTC_TIME,
    "superseded_by": re.compile(r"(?is)|.+\.(?:md|markdown)"),
    "marked_as": re.compile("(?i)stale|wrong"),
}
HASH, SPARE_HASH = "content_hash", "mem_content_hash"  # the second, where another program uses the first
OURS = frozenset((*Keys._fields, SPARE_HASH)) - SHARED.keys()

_OPENING = re.compile(r"\s*+-{3,}+[ \t]*+(?:\r?\n|\Z)")
_CLOSING = re.compile(r"\n(?:---++|\.\.\.)[ \t]*+(?:\r?\n|\Z)")
CONFLICT = re.compile(r"^<{7}( |\r?$)", re.MULTILINE)
KEY_LIKE = re.compile(rf"^[^\w\n]*+({'|'.join(sorted(OURS))})[ \t]*[:=：]", re.MULTILINE | re.IGNORECASE)
_PIN_LIKE = re.compile(r"""(?im)^(?:pinned::?\s*+["']?(?:true|yes|on|1)|tier::?\s*+["']?working)\b""")
_HASH_LIKE = re.compile(
    rf"""(?im)^[ \t]*+["']?(?:{HASH}|{SPARE_HASH})["']?[ \t]*+:\s*+["']?[0-9a-f]{{16}}\b"""
)
NULLS = frozenset(("", "~", "null", "Null", "NULL"))

# A value: text, a list of texts, None for blank, or `...` for any other shape.
Value = Any


class Header(NamedTuple):
    """Where a page's front matter lies. A page that has none has `body == 0`."""

    start: int = 0
    end: int = 0
    body: int = 0


def locate(text: str) -> Header:
    """`text` has no byte order mark. Raises UnreadableError for a header that is not closed, or too long."""
    opening = _OPENING.match(text)
    if not opening:
        _refuse_lookalikes(text)
        return Header()
    start = opening.end()
    closing = _CLOSING.search(text, start - 1, start + MAX_HEADER_BYTES + 80)
    if not closing and len(text) - start <= MAX_HEADER_BYTES:
        raise UnreadableError("the front matter has no closing `---` line", line_of(text, start - 1))
    end = closing.start() + 1 if closing else len(text)
    if not closing or (end * 4 > MAX_HEADER_BYTES and len(text[start:end].encode()) > MAX_HEADER_BYTES):
        raise UnreadableError("the front matter is over 256 KiB, or has no closing `---` line", 1)
    return Header(start, end, closing.end())


def may_have_hash(text: str) -> bool:
    """For a page whose header cannot be read: whether mem seems to have written to it."""
    return bool(_HASH_LIKE.search(text))


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _refuse_lookalikes(text: str) -> None:
    """A pin may be hiding in these, and a header added on top would break them."""
    if text.startswith("---\r"):
        raise UnreadableError("its lines end in a bare CR; save it with LF or CRLF line ends", 1)
    if CONFLICT.match(text) and KEY_LIKE.search(text, 0, MAX_HEADER_BYTES):
        raise UnreadableError("git conflict markers in the front matter", 1)


def refuse_stray_pin(text: str, start: int) -> None:
    """Near the top of a page that has none of mem's keys, a pin means front matter that went wrong."""
    top = text[start : start + 2000]
    if "pinned" not in (lower := top.lower()) and "working" not in lower:
        return
    if pin := _PIN_LIKE.search(re.split(r"```|~~~", top, maxsplit=1)[0]):
        message = "this pin is outside the front matter, which must open the file between two `---` lines"
        raise UnreadableError(message, line_of(text, start + pin.start()))
