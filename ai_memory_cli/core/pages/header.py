"""Finding a page's front matter, and reading the plainest kind. It loads no YAML parser."""

import re
from typing import Any, NamedTuple

from ..values.errors import UnreadableError
from ..values.page import Keys
from ..values.patterns import pattern

MAX_HEADER_BYTES = 256 * 1024
_UTC_TIME = pattern(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00:00)")
# People have their own uses for these names. Such a key is mem's only with a value that mem would write.
SHARED = {
    "opened_at": _UTC_TIME,
    "revived_at": _UTC_TIME,
    "vault_used_at": _UTC_TIME,
    "outdated_at": _UTC_TIME,
    "superseded_by": pattern(r"(?is)|.+\.(?:md|markdown)"),
    "marked_as": pattern("(?i)stale|wrong"),
}
HASH, SPARE_HASH = "content_hash", "mem_content_hash"  # the second, where another program uses the first
OURS = frozenset((*Keys._fields, SPARE_HASH)) - SHARED.keys()

_OPENING = pattern(r"\s*+-{3,}+[ \t]*+(?:\r?\n|\Z)")
_CLOSING = pattern(r"\n(?:---++|\.\.\.)[ \t]*+(?:\r?\n|\Z)")
CONFLICT = pattern(r"(?m)^<{7}( |\r?$)")
KEY_LIKE = pattern(rf"(?im)^[^\w\n]*+({'|'.join(sorted(OURS))})[ \t]*[:=：]")
_PIN_LIKE = pattern(r"""(?im)^(?:pinned::?\s*+["']?(?:true|yes|on|1)|tier::?\s*+["']?working)\b""")
_HASH_LIKE = pattern(rf"""(?im)^[ \t]*+["']?(?:{HASH}|{SPARE_HASH})["']?[ \t]*+:\s*+["']?[0-9a-f]{{16}}\b""")
NULLS = frozenset(("", "~", "null", "Null", "NULL"))

# Lines that YAML can read in one way alone. A property test holds them and the parser to the same result.
_W = r"a-z0-9\w"  # the same as `\w`, and quicker: most characters are spared the look at Unicode's tables
_PLAIN = rf"[{_W}][{_W}./+()'?!&,-]*+(?:(?:[ ]++|:)[{_W}./+()'?!&,-]++)*+"
_ITEM = rf"[{_W}][{_W}./-]*+(?:[ ][{_W}./-]++)*+"
_QUOTED = rf"[{_W} .,/:+()\[\]#|?!&-]*+"
_KEY_AND_VALUE = pattern(
    rf"""(?x)(([A-Za-z][{_W}-]{{0,80}}+):(?:\ ({_PLAIN})\n
    | \ ("{_QUOTED}"|'{_QUOTED}'|\[(?:{_ITEM}(?:,\ {_ITEM})*+)?\])\n
    | \n((?:-\ {_ITEM}\n)++|(?:\ \ -\ {_ITEM}\n)*+)))
    | [\s\S]++"""
)
_NULL_WORDS = NULLS - {""}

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


def read_flat(block: str) -> tuple[dict[str, Value], str] | None:
    """The values, and the block without the keys in `OURS`. None if it is not plain.

    The YAML parser is a third of the cost of indexing a page, and nearly every header is spared it here.
    """
    values: dict[str, Value] = {}
    theirs = ""
    for lines, key, plain, wrapped, items in _KEY_AND_VALUE.findall(block):
        if not key or (key := key.lower()) in values or plain in _NULL_WORDS:
            return None
        if key not in OURS:
            theirs += lines
        if plain:
            values[key] = plain
        elif wrapped and wrapped[0] != "[":
            values[key] = wrapped[1:-1]
        elif wrapped or items:
            listed = (
                wrapped[1:-1].split(", ") if wrapped else [item.lstrip()[2:] for item in items.split("\n")]
            )
            values[key] = [item for item in listed if item not in NULLS]
        else:
            values[key] = "" if key == "title" else None
    return values, theirs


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
