"""Writing new values into JSON text, so that all else keeps its spelling, its layout and its comments."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
# All up to the next comment, and that comment. A slash within a string starts none.
_COMMENT = re.compile(r'(?s)((?:[^"/]++|"(?:[^"\\]++|\\.)*+"?)*+)(//[^\r\n]*|/\*.*?(?:\*/|\Z)|)')
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | None  # None in a list
    value: Any
    remarks: str  # the comments since the last comma, which may be about the item before
    lead: str  # the space after those, and its key
    source: str
    trail: str  # up to its own comma


def blanked(text: str) -> str:
    """With spaces in the place of comments, so that each value stays where it is."""
    return _COMMENT.sub(lambda found: found[1] + re.sub(".", " ", found[2]), text)


def rewritten(text: str, new: dict[str, Any]) -> str | None:
    """`text` holds an object, or only space. None unless the result is `new`, with every comment."""
    blank = blanked(text)
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', blank)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.strip():
        return _dumped(new, indent, newline) + newline
    start, end = blank.index("{"), blank.rindex("}") + 1
    edited = text[:start] + _spliced(text[start:end], json.loads(blank), new, indent, newline) + text[end:]
    with suppress(ValueError):
        if json.loads(blanked(edited)) == new and sorted(_comments(edited)) == sorted(_comments(text)):
            return edited
    return None


def _spliced(source: str, old: Any, new: Any, indent: str, margin: str) -> str:
    """`margin` starts a line at this depth."""
    if old == new:
        return source
    is_same_kind = type(old) is type(new) and isinstance(new, dict | list)
    if not (is_same_kind and ((old and new) or _comments(source))):
        return _dumped(new, indent, margin)
    blank, inner, parts = blanked(source), margin + indent, []
    items = list(_items(source, blank)) if old else []
    last_remarks = source[len(blank[:-1].rstrip()) : -1].rstrip()
    for key, value in new.items() if isinstance(new, dict) else ((None, value) for value in new):
        same = (item for item in items if item.key == key and (key is not None or item.value == value))
        if item := next(same, None):
            at = items.index(item)
            spliced = _spliced(item.source, item.value, value, indent, inner)
            parts.append(_left_by(items[:at], inner) + item.remarks + item.lead + spliced + item.trail)
            del items[: at + 1]
        else:
            name = "" if key is None else f"{json.dumps(key)}: "
            remarks, last_remarks = ("", last_remarks) if items else (last_remarks, "")
            parts.append(remarks + inner + name + _dumped(value, indent, inner))
    closing = _left_by(items, inner) + last_remarks + source[len(source[:-1].rstrip()) :]
    return source[0] + ",".join(parts) + closing


def _left_by(items: list[_Item], margin: str) -> str:
    """The comments around and inside items that go."""
    return "".join(
        item.remarks + "".join(margin + each for each in _comments(item.lead + item.source + item.trail))
        for item in items
    )


def _comments(text: str) -> list[str]:
    return [comment for _, comment in _COMMENT.findall(text) if comment]


def _items(source: str, blank: str) -> Iterator[_Item]:
    """Those of an object or a list that is not empty."""
    start = 1
    while start < len(source):
        key, at = None, _after(_SPACE, blank, start)
        remarks = source[start:at].rstrip()
        if source[0] == "{":
            key, at = _DECODER.raw_decode(blank, at)
            at = _after(_COLON, blank, at)
        value, end = _DECODER.raw_decode(blank, at)
        after = _after(_SPACE, blank, end)
        trail = source[end:after] if blank[after] == "," else ""
        yield _Item(key, value, remarks, source[start + len(remarks) : at], source[at:end], trail)
        start = after + 1


def _after(pattern: re.Pattern[str], source: str, at: int) -> int:
    found = pattern.match(source, at)
    return found.end() if found else at


def _dumped(value: Any, indent: str, margin: str) -> str:
    return json.dumps(value, indent=indent).replace("\n", margin)
