"""Reading a header's YAML keys as text, with their positions.

Nothing is constructed from the YAML, so `no`, `1:30` and `{{date}}` stay as typed and no alias is expanded.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from ..values.errors import UnreadableError
from .header import CONFLICT, KEY_LIKE, NULLS, OURS, SHARED, Value, line_of

MAX_DEPTH = 64
_TOO_DEEP = f"the front matter is nested deeper than {MAX_DEPTH}"
_ENDS = (MappingEndEvent, SequenceEndEvent)


class Entry(NamedTuple):
    """A key's value, and where the two stand in the header."""

    value: Value
    key_start: int
    key_end: int
    start: int
    end: int


class NotAMappingError(Exception):
    """What stands between the fences is prose between two rules."""


class PageHandler(YAMLHandler):
    """python-frontmatter's YAML handler, made to keep positions and to leave values as text."""

    def load(self, fm: str, **kwargs: object) -> dict[str, Entry]:
        """The top-level keys, in lower case. An error's line counts from the block's start."""
        if "<<<<<<<" in fm and (marker := CONFLICT.search(fm)):
            raise UnreadableError("git conflict markers in the front matter", line_of(fm, marker.start()))
        try:
            return _entries(fm)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "simple key" in (error.context or "") else error.problem_mark
            line = line_of(fm, min(mark.index, len(fm) - 1)) if mark else 1
            if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may get there first
                raise UnreadableError(_TOO_DEEP, line) from None
            hint = "indent with spaces, not tabs" if re.search(r"(?m)^ *\t", fm) else "try quoting the value"
            raise UnreadableError(f"invalid YAML ({error.problem}); {hint}", line) from None
        except UnicodeDecodeError:  # in the `%` escapes of a tag
            raise UnreadableError(
                "invalid YAML (a `!` tag that is not text); try quoting the value", 1
            ) from None
        except yaml.reader.ReaderError as error:
            line = fm.encode()[: error.position].count(b"\n") + 1
            raise UnreadableError("a control character in the front matter", line) from None

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        # The Python dumper, because the C one escapes emoji.
        return super().export(metadata, Dumper=yaml.SafeDumper, sort_keys=False, width=2**30, **kwargs)


HANDLER = PageHandler()


def scalars(block: str) -> list[str]:
    """Each text in a valid header, however deep, with YAML's quotes and escapes undone."""
    return [event.value for event in iter(CParser(block).get_event, None) if type(event) is ScalarEvent]


def _entries(block: str) -> dict[str, Entry]:
    take: Callable[[], Any] = CParser(block).get_event
    take()  # the stream's start
    entries: dict[str, Entry] = {}
    if type(take()) is yaml.StreamEndEvent:
        return entries
    anchors: set[str] = set()
    key: Any
    extra: Any
    root = take()
    if type(root) is not MappingStartEvent:
        if typo := KEY_LIKE.search(block):
            raise UnreadableError(f"`{typo[1]}` is not written as `key: value`", line_of(block, typo.start()))
        raise NotAMappingError
    while type(key := take()) is not MappingEndEvent:
        if type(key) is ScalarEvent and not key.anchor:
            name = key.value.lower().strip("\xa0\u200b\ufeff")
        else:
            name = getattr(key, "value", "").lower()
            _value(key, take, anchors, name in OURS)
        first = take()
        ours = name in OURS
        plain: bool = type(first) is ScalarEvent and not first.anchor  # nearly every key
        if plain:
            value, end = first.value, first.end_mark.index
            if value in NULLS and not first.style and name != "title":
                value = None
        else:
            value, end = _value(first, take, anchors, ours)
        if name == "<<":
            raise UnreadableError("YAML merge keys (<<) are not supported", key.start_mark.line + 1)
        if ours and name in entries:
            raise UnreadableError(f"`{name}` is given twice; keep one", key.start_mark.line + 1)
        if name in SHARED and (not plain or name in entries) and type(value) is not list:
            value = ...  # so that it is not taken for mem's, as no list is
        entries[name] = Entry(value, key.start_mark.index, key.end_mark.index, first.start_mark.index, end)
    take()  # the document's end
    if type(extra := take()) is not yaml.StreamEndEvent:
        raise UnreadableError("a second YAML document in the front matter", extra.start_mark.line + 1)
    return entries


def _value(event: Any, take: Callable[[], Any], anchors: set[str], ours: bool) -> tuple[Value, int]:
    """Consume one node. Returns its value and where its text ends."""
    is_list = type(event) is yaml.SequenceStartEvent
    texts: list[str] = []
    flow: list[bool] = []  # one for each open collection
    flat, end = True, event.end_mark.index
    while True:
        kind = type(event)
        if kind in _ENDS:
            if flow.pop():  # a block collection's end mark lies past any comments below it
                end = event.end_mark.index
        else:
            if event.anchor:
                _note_anchor(event, anchors, ours)
            if kind is ScalarEvent:
                end = event.end_mark.index
                if event.style or event.value not in NULLS:
                    texts.append(event.value)
            elif kind is AliasEvent:
                flat = False
            else:
                flat = flat and is_list and not flow
                flow.append(event.flow_style)
                if len(flow) >= MAX_DEPTH:
                    raise UnreadableError(_TOO_DEEP, event.start_mark.line + 1)
        if not flow:
            return (... if not flat else texts if is_list else texts[0] if texts else None), end
        event = take()


def _note_anchor(event: Any, anchors: set[str], ours: bool) -> None:
    line = event.start_mark.line + 1
    if ours:
        raise UnreadableError("mem's keys cannot use YAML anchors or aliases; write the value out", line)
    if type(event) is not AliasEvent:
        anchors.add(event.anchor)
    elif event.anchor not in anchors:
        raise UnreadableError(f"invalid YAML (*{event.anchor} is no known alias); try quoting it", line)
