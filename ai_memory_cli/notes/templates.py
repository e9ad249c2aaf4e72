"""Filling in a daily note's template, as Obsidian and its plug-ins do. No code is ever run."""

import ast
import re
from calendar import monthrange
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from warnings import catch_warnings

from ..core.values.day_formats import format_day, read_day
from ..core.values.errors import UnreadableError
from ..core.values.page import Keys
from ..core.values.times import to_datetime

_ISO = "YYYY-MM-DD"
_MAX_CODE = 200  # characters. A longer command is no plain call
_VARIABLE = r"(?i)\{\{ *+(date|time|title|yesterday|tomorrow) *+(?:([+-]\d+)(\w))? *+(?::([^{}\n]*+))?\}\}"
# `-` takes one line end beside a command with it, and `_` all the space. `<%+` is for the reading view.
_COMMAND = r"(?s)(?:(?<!\s)\s*+<%_|(?:\r?\n)?<%-|<%(?!\+))(.*?)(?:_%>\s*+|-%>(?:\r?\n)?|%>|\Z)"
_NO_PLAIN_CALL = (SyntaxError, ValueError, TypeError, LookupError, AttributeError, OverflowError)
_MONTHS_IN = {"y": 12, "q": 3, "M": 1}
_UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}


def fill(template: str, title: str, now: datetime, format: str) -> tuple[str, list[str]]:
    """The text of a new note, and the Templater commands that had to be left out of it."""
    left_out = []

    def variable(found: re.Match[str]) -> str:
        name, count, unit, own = found[1].lower(), found[2], found[3], (found[4] or "").strip()
        if name == "title" or (name == "date" and not (count or own)):
            return title
        day = now + timedelta({"yesterday": -1, "tomorrow": 1}.get(name, 0))
        with suppress(KeyError, ValueError, OverflowError):  # no such unit, or past the calendar's end
            day = _moved(day, int(count), unit) if count else day
            return format_day(day, own or ("HH:mm" if name == "time" else format))
        return found[0]

    def command(found: re.Match[str]) -> str:
        code = found[1].strip()
        with suppress(*_NO_PLAIN_CALL), catch_warnings(action="ignore"):  # of unknown escapes
            # A plain call reads the same in Python as in JavaScript, so Python's parser can take it apart.
            tree = ast.parse(code if len(code) <= _MAX_CODE else "", mode="eval")
            text: str = _value(tree.body, title, now)
            if text.replace("\n", "").isprintable():
                return text
        left_out.append(code)
        return ""

    text = re.sub(_COMMAND, command, re.sub(_VARIABLE, variable, template))
    # A script may have stood above the front matter, which must open the file.
    return _without_keys(text.lstrip() if text.lstrip().startswith("---") else text), left_out


def _value(node: ast.expr, title: str, now: datetime) -> Any:
    """Of a literal, the title, or a call for a date. Raises for any other code."""
    if isinstance(node, ast.Attribute) and ast.unparse(node) == "tp.file.title":
        return title
    if not isinstance(node, ast.Call):
        return ast.literal_eval(node)
    given = [_value(argument, title, now) for argument in node.args]

    def day(text: str = title, format: str = _ISO) -> datetime:
        start = read_day(text, format)
        if start is None and text != title:
            raise ValueError("not a day")
        return now if start is None else datetime.combine(to_datetime(start).date(), now.time())

    def offset(format: str = _ISO, by: int | str = 0, *reference: str) -> str:
        moment = day(*reference)
        if isinstance(by, int):
            by = f"P{by}D"
        for count, unit in re.findall(r"([+-]?\d+)([YMWD])", by.partition("T")[0]):  # ISO 8601's `P-1M`
            moment = _moved(moment, int(count) * (-1 if by.startswith("-") else 1), unit)
        return format_day(moment, format)

    def weekday(format: str, number: int, *reference: str) -> str:
        return offset(format, number - day(*reference).isoweekday() % 7, *reference)

    calls: dict[str, Any] = {
        "moment": day,
        "tp.date.now": offset,
        "tp.date.weekday": weekday,
        "tp.date.yesterday": lambda format=_ISO: offset(format, -1),
        "tp.date.tomorrow": lambda format=_ISO: offset(format, 1),
        "tp.file.creation_date": lambda format=f"{_ISO} HH:mm": offset(format),
        "tp.file.last_modified_date": lambda format=f"{_ISO} HH:mm": offset(format),
        "tp.file.cursor": lambda order=0: "",
    }
    if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Call):  # `moment().add(…)`
        if not isinstance(moment := _value(node.func.value, title, now), datetime):
            raise TypeError("not a moment")
        methods: dict[str, Any] = {
            "format": lambda format: format_day(moment, format),
            "add": lambda count, unit: _moved(moment, int(count), unit),
            "subtract": lambda count, unit: _moved(moment, -int(count), unit),
        }
        return methods[node.func.attr](*given)
    return calls[ast.unparse(node.func)](*given)


def _moved(moment: datetime, count: int, unit: str) -> datetime:
    """As in Moment, `M` is months and `m` is minutes, and a day past a month's end is its last."""
    unit = "M" if re.match("M$|[Mm]o", unit) else unit[0].lower()
    if unit not in _MONTHS_IN:
        return moment + timedelta(**{_UNITS[unit]: count})
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS_IN[unit], 12)
    return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))


def _without_keys(text: str) -> str:
    """A pin, and all that mem wrote, are the template's own. A tier typed by hand is meant for its notes."""
    if not re.search("(?i)pinned|content_hash", text):
        return text
    from ..core.pages.document import Document  # most templates need no YAML

    with suppress(UnreadableError):
        keys = (page := Document(text)).keys
        page = page.with_keys(Keys() if keys.content_hash else keys._replace(pinned=None))
        return page.text if page.block.strip() else page.body
    return text
