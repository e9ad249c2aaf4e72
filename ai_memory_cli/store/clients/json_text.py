"""Writing new values into JSON text, so that whatever did not change keeps its spelling and layout."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | None  # None in a list
    value: Any
    lead: str  # the space before it, and its key
    source: str


def rewritten(text: str, new: dict[str, Any]) -> str:
    """`text` holds an object, or only space."""
    source = text.strip()
    indent = found[1] if (found := re.search(r"\n([ \t]+)", source)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    if not source:
        return _dumped(new, indent, newline) + newline
    return text.replace(source, _spliced(source, json.loads(source), new, indent, newline), 1)


def _spliced(source: str, old: Any, new: Any, indent: str, margin: str) -> str:
    """`margin` starts a line at this depth."""
    if old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _dumped(new, indent, margin)
    items, inner, parts = list(_items(source)), margin + indent, []
    for key, value in new.items() if isinstance(new, dict) else ((None, value) for value in new):
        same = (item for item in items if item.key == key and (key is not None or item.value == value))
        if item := next(same, None):
            items.remove(item)
            parts.append(item.lead + _spliced(item.source, item.value, value, indent, inner))
        else:
            name = "" if key is None else f"{json.dumps(key)}: "
            parts.append(inner + name + _dumped(value, indent, inner))
    return source[0] + ",".join(parts) + source[len(source[:-1].rstrip()) :]


def _items(source: str) -> Iterator[_Item]:
    """Those of an object or a list that is not empty."""
    start = 1
    while start < len(source):
        key, at = None, _after(_SPACE, source, start)
        if source[0] == "{":
            key, at = _DECODER.raw_decode(source, at)
            at = _after(_COLON, source, at)
        value, end = _DECODER.raw_decode(source, at)
        yield _Item(key, value, source[start:at], source[at:end])
        start = _after(_SPACE, source, end) + 1


def _after(pattern: re.Pattern[str], source: str, at: int) -> int:
    found = pattern.match(source, at)
    return found.end() if found else at


def _dumped(value: Any, indent: str, margin: str) -> str:
    return json.dumps(value, indent=indent).replace("\n", margin)
