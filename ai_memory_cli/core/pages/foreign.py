"""Headers that belong to other programs: Logseq's properties, TOML, JSON and the like.

Their owners look for them on a file's first line, so YAML written above one would hide it. mem reads
the title, tags and dates in them, and never writes to such a page.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..values.paths import well_formed
from ..values.patterns import pattern
from .header import MAX_HEADER_BYTES, Header, Value
from .parser import HANDLER, NotAMappingError

MAX_READ = 32 * 1024  # characters. A longer header is still left alone, but its values are not read
LOGSEQ = "Logseq's `key::` properties"

_PROPERTIES = pattern(r"\s*+(?:[- \t]*+\w[\w./?-]*+::(?:[ \t].*+|\r)?(?:\n|\Z))++")
_ORG = pattern(r"\s*+(?:#\+\w++(?:\[\])?:.*+\n?)++")
_PANDOC = pattern(r"% ++(\S.*+)")
_PLAIN = pattern(r"(?:[A-Za-z][\w -]{0,40}+:(?:[ \t].*+|\r)?\n(?:[ \t-].*+\n)*+)++")
_NIKOLA = pattern(r"\s*+<!--\s*+(?:\.\. \w++:.*+\n)++")
_PAIR = pattern(r"(?m)^[-#+. \t]*+(\w[\w ./?-]*+)(?:\[\])?::?(.*+)")
_DASHES = r"(?:%YAML .*+\n)?---(?: ?(?:yaml|yml|json|toml)|js|javascript|coffee| [#!].*+)?"
_FENCE = pattern(rf"(?i)\s*+(\+\+\+|;;;|= yaml =|{_DASHES})[ \t]*+\r?\n")
_FENCE_END = pattern(r"(?m)^(?:\+\+\+|;;;|= yaml =|---|\.\.\.)[ \t]*+(?:\r?\n|\Z)")
_SETTING = pattern(r"""\s*+(?:["']?[\w.-]++["']?[ \t]*+(?:=|:(?!//))|\{\s*+["}])""")
_JSON = pattern(r'\s*+(?=\{\s*+(?:"[^"\n]*+"\s*+:|\}))')
_BARE_JSON = pattern(r'\s*+"[^"\n]*+"[ \t]*+:')
_LONG_DOTTED_KEY = pattern(r"(?:\.[^.=\n]*+){64}")  # tomllib takes quadratic time over one


class Foreign(NamedTuple):
    kind: str  # completes "it opens with"
    values: dict[str, Value]
    header: Header = Header()  # empty where the lines are also text of the page, as Logseq's are


def find_foreign(text: str) -> Foreign | None:
    """The header that opens a text which has no YAML front matter of the usual kind."""
    if "\n" not in text:  # its lines may end in a bare CR. Every position stays as it is
        text = text.replace("\r", "\n")
    if properties := logseq_properties(text):
        return Foreign(LOGSEQ, properties)
    if fence := _FENCE.match(text):
        return _fenced(text, fence[1], fence.end())
    if opening := _JSON.match(text):
        return _json_object(text, opening.end())
    if _BARE_JSON.match(text) and (end := _FENCE_END.search(text, 0, MAX_READ)) and end[0][0] == ";":
        return _fenced(text, ";;;", 0)
    if lines := _ORG.match(text, 0, MAX_READ) or _NIKOLA.match(text, 0, MAX_READ):
        return Foreign("a header of Org or Nikola keywords", _pairs(lines[0]))
    if title := _PANDOC.match(text, 0, MAX_READ):
        return Foreign("Pandoc's `%` title block", {"title": title[1].strip()})
    # One line such as `Title: Dune`, or `Date:` and `Present:` over some minutes, is plain prose.
    lines = _PLAIN.match(text, 0, MAX_READ)
    if lines and lines[0].count("\n") > 1 and "title" in (values := _pairs(lines[0])):
        return Foreign(
            "`Key: value` lines that have no `---` above them",
            _read(_yaml, lines[0].rstrip("-\r\n")) or values,
        )
    return None


def logseq_properties(text: str) -> dict[str, Value]:
    lines = _PROPERTIES.match(text, 0, MAX_READ)
    return _pairs(lines[0]) if lines else {}


def _pairs(lines: str) -> dict[str, Value]:
    return {key.lower(): value.strip() for key, value in _PAIR.findall(lines)}


def _fenced(text: str, fence: str, start: int) -> Foreign | None:
    if fence == "---" and not _SETTING.match(text, start):  # prose between two rules
        return None
    kind = (
        "TOML front matter"
        if fence == "+++"
        else f"a `{fence.split()[0][:16]}` header that is not plain YAML"
    )
    if not (end := _FENCE_END.search(text, start, start + MAX_HEADER_BYTES)):
        return Foreign(kind, {})
    block = text[start : end.start()]
    values = _read(_toml, block) or _read(_json, block) or _read(_yaml, block)
    return Foreign(kind, values, Header(start, end.start(), end.end()))


def _json_object(text: str, start: int) -> Foreign:
    with suppress(ValueError, RecursionError):
        table, length = json.JSONDecoder().raw_decode(text[start : start + MAX_READ])
        end = start + length
        return Foreign("JSON front matter", _flattened(table), Header(start, end, end))
    return Foreign("JSON front matter", {})


def _read(parse: Callable[[str], dict[str, Value]], block: str) -> dict[str, Value]:
    """A fault in someone else's header is not mem's to report."""
    with suppress(ValueError, RecursionError, NotAMappingError):
        return parse(block) if len(block) <= MAX_READ else {}
    return {}


def _toml(block: str) -> dict[str, Value]:
    import tomllib

    return {} if _LONG_DOTTED_KEY.search(block) else _flattened(tomllib.loads(block))


def _json(block: str) -> dict[str, Value]:
    return _flattened(json.loads(block if block.lstrip().startswith("{") else f"{{{block}}}"))


def _yaml(block: str) -> dict[str, Value]:
    return {key: entry.value for key, entry in HANDLER.load(block).items()}


def _flattened(table: dict[str, Any]) -> dict[str, Value]:
    """As YAML's values are read. Inner tables count too, since Zola keeps its tags in `[taxonomies]`."""
    inner: dict[str, Value] = {}
    values: dict[str, Value] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            inner |= _flattened(value)
        elif isinstance(value, list):
            values[_text(key).lower()] = [_text(item) for item in value if item is not None]
        elif value is not None:
            values[_text(key).lower()] = _text(value)
    return inner | values


def _text(value: object) -> str:
    return well_formed(str(value))  # JSON can spell half of a surrogate pair
