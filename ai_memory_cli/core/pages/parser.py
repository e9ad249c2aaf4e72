"""Reading a header's YAML, and the value of each of mem's keys: from the text that people write, and back.

Nothing is constructed from the YAML, so `no`, `1:30` and `{{date}}` stay as typed and no alias is expanded.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from ..values.errors import UnreadableError
from ..values.page import TIERS, Keys
from ..values.patterns import pattern
from ..values.times import iso, parse_time, to_datetime
from .header import CONFLICT, KEY_LIKE, NULLS, OURS, SHARED, Value, line_of

MAX_DEPTH = 64
_TOO_DEEP = f"the front matter is nested deeper than {MAX_DEPTH}"
_ENDS = (MappingEndEvent, SequenceEndEvent)
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0"), False)
_PLAIN = pattern(r"(?=.*[a-z])[0-9a-f]{12,16}|working|episodic|semantic|procedural|cold|expired|forgotten")
_NUMBER_LIKE = pattern(r"\d+e\d+|0b[01]+")  # YAML readers take these hashes for numbers


class KeyValue(NamedTuple):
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

    def load(self, fm: str, **kwargs: object) -> dict[str, KeyValue]:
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


def _entries(block: str) -> dict[str, KeyValue]:
    take: Callable[[], Any] = CParser(block).get_event
    take()  # the stream's start
    entries: dict[str, KeyValue] = {}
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
        name = getattr(key, "value", "").lower().strip("\xa0\u200b\ufeff")
        ours = name in OURS
        if type(key) is not ScalarEvent or key.anchor:
            _value(key, take, anchors, ours)
        first = take()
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
            value = ...  # mem writes it once, and plainly, so this one is the user's
        entries[name] = KeyValue(value, key.start_mark.index, key.end_mark.index, first.start_mark.index, end)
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


def _number(wanted: str, accepts: Callable[[float], bool], kind: type = float) -> Callable[[str], Any]:
    @lru_cache(maxsize=256)  # most pages have the same salience and counts
    def parse(text: str) -> Any:
        with suppress(ValueError):
            if accepts(number := float(text)):
                return kind(number)
        raise ValueError(f"is not {wanted}")

    return parse


def _word(meanings: dict[str, Any], complaint: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if (value := meanings.get(text.lower())) is None:
            raise ValueError(complaint)
        return value

    return parse


_count = _number("a whole number from 0 up", lambda n: 0 <= n < 2**53 and n.is_integer(), int)
_strength = _number("a number above 0, at most 10", lambda n: 0 < n <= 10)
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{key: parse_time for key in Keys._fields if key.endswith("_at")},
    "expires_at": lambda text: parse_time(text, end_of_day=True),
    "trashed_at": lambda text: parse_time(text) // 1,  # see `with_fraction`
    "tier": _word({t: t for t in TIERS}, f"is not a tier; use {', '.join(TIERS[:-1])} or {TIERS[-1]}"),
    "pinned": _word(_BOOLEANS, "is neither true nor false"),
    "salience": _number("a number from 0 up, such as 0.5", lambda n: 0 <= n < inf),
    "fsrs_stability": _number("a number from 0.001 to 1e9", lambda n: 0.001 <= n <= 1e9),
    **dict.fromkeys(("fsrs_difficulty", "fsrs_storage_strength"), _strength),
    **dict.fromkeys(("access_count", "fsrs_reps", "fsrs_lapses"), _count),
    **dict.fromkeys(("content_hash", "trashed_state", "trashed_reason", "marked_as"), str.lower),
    "session": str,
}


def parse_value(key: str, value: Value) -> Any:
    """Raises ValueError with the end of a sentence that starts with the key."""
    if type(value) is str and key in _PARSERS:
        return _PARSERS[key](text) if (text := value.strip()) else None
    if value is None:
        return None
    if key == "accessed_by" and value is not ...:
        return tuple(dict.fromkeys(texts(value))) or None
    if type(value) is list and len(value) <= 1:  # Obsidian's list property with one item
        return parse_value(key, value[0] if value else None)
    if type(value) is not str:
        raise ValueError("must be a single value" if key != "accessed_by" else "must be a list of names")
    return value or None  # a path, whose outer spaces are part of it


def is_true(value: Value) -> bool:
    return type(value) is str and _BOOLEANS.get(value.lower(), False)


def texts(value: Value) -> list[str]:
    """A list, or one text with commas, as its non-empty items."""
    items = value.split(",") if type(value) is str else value if type(value) is list else ()
    return [text for item in items if (text := " ".join(item.split()))]


def format_value(key: str, value: Any) -> str:
    """One line of YAML."""
    if key.endswith("_at"):
        return iso(to_datetime(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        return f"[{', '.join(format_text(item) for item in value)}]"
    return format_text(value) if isinstance(value, str) else repr(value)


def with_fraction(data: bytes, now: float) -> bytes:
    """A trashed page, with the fraction of a second in its `trashed_at`.

    If two clones add the same bytes to the trash, git drops a new page that one has put at the old path.
    """
    fraction = f"{now % 1:.9f}"[1:8].rstrip(".0").encode()
    return re.sub(rb"(?m)^ *trashed_at: [\d:T-]++(?=Z)", lambda time: time[0] + fraction, data, count=1)


def format_text(text: str) -> str:
    if _NUMBER_LIKE.fullmatch(text):
        return f'"{text}"'
    if _PLAIN.fullmatch(text):  # spares the dumper on every write
        return text
    # Dumped inside a flow list, where the quoting rules are strictest. Double quotes keep it on one line.
    style = None if text.isprintable() else '"'
    dumped = HANDLER.export({"k": [text]}, default_flow_style=True, default_style=style)
    return dumped[dumped.index("[") + 1 : -2]
