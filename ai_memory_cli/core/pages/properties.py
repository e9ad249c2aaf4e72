"""What the user's own keys say of a page: its title, tags, names, dates and flags."""

from typing import NamedTuple

from ..values.patterns import pattern
from ..values.times import DAY, last_day_in, parse_time
from .header import Value
from .parser import is_true, texts

MAX_NAME = 500  # characters of a title, tag, alias or id

_AGES = ("created", "date", "updated", "modified")
_PLANS = ("due", "scheduled", "deadline")
_DATED = {*_AGES, *_PLANS}
_IDS = ("id", "uid", "uuid", "zettel_id", "zettel-id", "citekey", "slug", "permalink", "url", "redirect_from")
_NO_PLAN = pattern(r"creat|updat|modif|lastmod|(?:^|[-_u])id$")  # a wrong clock, or a serial number
_PLAIN = frozenset(("title", "tags"))
_LABELS = _PLAIN | {"tag", "aliases", "alias", "sources"}  # a lesson's `sources` are meant to fade
# Dataview's and Logseq's `key:: value`, on a line of its own or in brackets.
_INLINE_FIELD = pattern(r"(?m)(?:^(?:[- \t>*+]|\[.\]|\d++\.)*+|[\[(])([^][():\n]{1,100}+)::[ \t]*+[^\s\])]")
_FILE = pattern(r"\.[a-zA-Z]\w{1,7}+$")


class Properties(NamedTuple):
    title: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    created: float | None = None
    dated: float | None = None
    project: str | None = None
    ids: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    days: tuple[float, ...] = ()  # that any key gives, and that may be still to come
    files: tuple[str, ...] = ()  # values such as `next: kiln.md` and `cover: kiln.png`


def read_properties(values: dict[str, Value]) -> Properties:
    title = one_line(values.get("title"))
    tags = _tags(listed) if (listed := values.get("tags") or values.get("tag")) else ()
    if _PLAIN.issuperset(values):
        return Properties(title, tags)
    times = {key: time for key in _DATED & values.keys() if (time := _time(values[key])) is not None}
    days = [time // DAY * DAY for key, time in times.items() if key in _PLANS]
    files = []
    # People name their keys as they please: `departure`, `check_in`, `next`, `cover`.
    for key in values.keys() - _LABELS:
        for item in _items(values[key]):
            if "20" in item and not _NO_PLAN.search(key) and (day := last_day_in(item)):
                days.append(day)
            if "." in item and _FILE.search(item):
                files.append(item)
    return Properties(
        title=title,
        tags=tags,
        aliases=_names(values, ("aliases", "alias")),
        created=times.get("created", times.get("date")),
        dated=max([times[key] for key in _AGES if key in times], default=None),
        project=one_line(values.get("project")) or None,
        ids=tuple([name for name in _names(values, _IDS) if "://" not in name]),
        flags=tuple([key for key, value in values.items() if is_true(value)]),
        days=tuple(filter(None, days)),
        files=tuple(sorted(files)),
    )


def field_names(values: dict[str, Value], body: str) -> list[str]:
    """The keys and inline fields that have a value, by which a query can pick a page."""
    lines = [line for line in body.split("\n") if "::" in line] if ":" in body and "::" in body else ()
    inline = _INLINE_FIELD.findall("\n".join(lines)) if lines else ()
    return [key for key, value in values.items() if value] + [key.strip("*_ ").lower() for key in inline]


def one_line(value: Value) -> str:
    if type(value) is list and len(value) == 1:  # Obsidian's list property with one item
        [value] = value
    return " ".join(value[:MAX_NAME].split()) if type(value) is str else ""


def _tags(value: Value) -> tuple[str, ...]:
    listed = value.replace(" ", ",") if type(value) is str and "," not in value else value
    return tuple([tag.lstrip("#")[:MAX_NAME] for tag in texts(listed)])


def _names(values: dict[str, Value], keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({name[:MAX_NAME]: None for key in keys if key in values for name in texts(values[key])})


def _items(value: Value) -> list[str]:
    """A value's texts, but for web addresses and whole sentences."""
    items = [value] if type(value) is str else value if type(value) is list else ()
    return [item for item in items if len(item) <= 200 and "://" not in item]


def _time(value: Value) -> float | None:
    """The user's own dates are hints, so one that cannot be read is no problem."""
    try:
        return parse_time(value.strip()) if type(value) is str else None
    except ValueError:
        return None
