"""The day, month or year that a query names."""

import re
from calendar import timegm
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import NamedTuple

from ...core.values.day_formats import MONTHS, WEEKDAYS, ordinal
from ...core.values.times import DAY, to_datetime

_MONTHS = [name.lower() for name in MONTHS]
_SHORT_MONTHS = [name[:3] for name in _MONTHS]
_MONTH = f"(?P<month>{'|'.join(_MONTHS)}|(?:{'|'.join(_SHORT_MONTHS)}|sept)\\b\\.?)"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
# Most exact first. A month or a year alone needs a preposition: `march` and `2048` are also just words.
_SPELLINGS = (
    rf"{_YEAR}[-/._](?P<month>\d\d)(?:[-/._](?P<day>\d\d))?",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"{_MONTH} {_DAY}(?:(?:, ?| ){_YEAR})?",
    rf"{_MONTH},? (?:of )?{_YEAR}",
    rf"(?:(?<=\bin )|(?<=\bduring )|(?<=\blast )){_MONTH}",
    rf"(?:(?<=\bin )|(?<=\bduring )|(?<=\bof )){_YEAR}",
)
_MAY_BE_DATE = rf"\d{{4}}|\b(?:{'|'.join(_SHORT_MONTHS)})"  # which spares most queries compiling those
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = [name.lower() for name in WEEKDAYS]
_RELATIVE = (
    rf"\b(?:({'|'.join(_DAYS_AHEAD)})(?:['’]s)?|(this|last) (week|month|year)|last ({'|'.join(_WEEKDAYS)}))\b"
)

# Half-lives in days. People write about a thing in the days after it more than in those before.
_BEFORE, _AFTER = 3, 7


class Timespan(NamedTuple):
    """Days of the calendar, counted as if in UTC."""

    start: float
    end: float
    spellings: tuple[str, ...]  # how a page might write it. The first is the query's own
    offset: float = 0  # the user's from UTC, for a day word. A named date is the same in every zone

    @property
    def reach(self) -> tuple[float, float]:
        """Beyond these times, `closeness` is next to nothing."""
        return self.start - 3 * _BEFORE * DAY, self.end + 3 * _AFTER * DAY

    def closeness(self, moment: float) -> float:
        """Outside the period, it falls from just under 1 toward 0."""
        return float(0.5 ** (max(1, (self.start - moment) / _BEFORE, (moment - self.end) / _AFTER) / DAY))


def find_period(text: str, now: float) -> Timespan | None:
    """`text` is in lower case. A date with no year is the latest one that has begun."""
    today = to_datetime(now)
    with suppress(ValueError, OverflowError, OSError):  # a year that the system has no zone for
        today = today.astimezone()
    for spelling in _SPELLINGS if re.search(_MAY_BE_DATE, text) else ():
        if match := re.search(rf"(?<![\w./-]){spelling}(?![\w/-])", text):
            with suppress(ValueError):  # the 31st of February
                return _named(match, today)
    if match := re.search(_RELATIVE, text):
        with suppress(ValueError, OverflowError):  # a clock at the calendar's end
            return _relative(match, today)._replace(offset=(today.utcoffset() or timedelta()).total_seconds())
    return None


def _named(match: re.Match[str], today: datetime) -> Timespan:
    year, name, day = (match.groupdict().get(part) for part in ("year", "month", "day"))
    if not name:
        return _calendar(match[0], int(match["year"]))
    month = int(name) if name.isdigit() else _SHORT_MONTHS.index(name[:3]) + 1
    latest = today.year - ((month, int(day or 1)) > (today.month, today.day))
    return _calendar(match[0], int(year or latest), month, int(day) if day else None)


def _relative(match: re.Match[str], today: datetime) -> Timespan:
    word, which, unit, weekday = match.groups()
    back = which == "last"
    if unit == "year":
        return _calendar(match[0], today.year - back)
    if unit == "month":
        within = today - timedelta(today.day * back)
        return _calendar(match[0], within.year, within.month)
    if unit == "week":
        monday = timegm((today.date() - timedelta(today.weekday() + 7 * back)).timetuple())
        return Timespan(monday, monday + 7 * DAY, (match[0],))
    ahead = _DAYS_AHEAD[word] if word else -((today.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7)
    day = today + timedelta(ahead)
    return _calendar(match[0], day.year, day.month, day.day)


def _calendar(typed: str, year: int, month: int | None = None, day: int | None = None) -> Timespan:
    start = datetime(year, 1 if month is None else month, 1 if day is None else day, tzinfo=UTC)
    name = _MONTHS[start.month - 1]
    spellings: tuple[str, ...]
    if month is None:
        end, spellings = start.replace(year=year + 1), ()
    elif day is None:
        end, spellings = (start + timedelta(31)).replace(day=1), (f"{start:%Y-%m}", f"{name} {year}")
    else:
        end = start + timedelta(1)
        pairs = product((name, name[:3]), (day, ordinal(day)))
        spelled = (f"{a} {b} {year}" for pair in pairs for a, b in (pair, pair[::-1]))
        spellings = (f"{start:%Y-%m-%d}", f"{start:%Y%m%d}", *spelled)
    return Timespan(start.timestamp(), end.timestamp(), (typed, *spellings))
