"""Finding the days that a name or a line of text gives, however they are spelled."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from .times import DAY, to_datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _DAY, _GAP = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"[-_.,/ ]{1,2}"
_DAYS = (
    rf"(?<!\d){_YEAR}[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)(?!\d)",
    rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",  # perhaps with a time
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}(?!\d)",
    rf"(?<!\d){_DAY}(?: of)?{_GAP}{_NAME}{_GAP}{_YEAR}(?!\d)",
    rf"(?<!\d)(?P<day>\d\d?)[-_./](?P<month>\d\d?)[-_./]{_YEAR}(?!\d)",
    rf"(?<!\d)(?P<month>\d\d?)[-_./](?P<day>\d\d?)[-_./]{_YEAR}(?!\d)",
)
_WHOLE_MONTHS = (rf"(?<!\d){_YEAR}[-_.](?P<month>\d\d)(?![-_./]?\d)", rf"{_NAME}{_GAP}{_YEAR}(?!\d)")
_NO_DAYS = r"""(?x)(?<![a-z\d])(?:
    [a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}                # a UUID
    | (?!\d++[a-f]?(?![a-f\d]))[a-f\d]{9,}+(?![a-z])        # a hash, but not 20270814b
    | (?:cve-|v|version\ (?=\d++\.))\d[\d.]*+(?:-\d++)?(?!-\d)  # an advisory, or a version that says so
    | (?<!\.)\d{1,3}\.\d++\.(?:\d++\.\d|\d{5})[\d.]*+       # a version with more than a date has
    | https?://[^\s"<>]++ | [\#$€£]\d++(?:\.\d\d)?(?![-./]\d) # an address, a ticket or a price
)"""
_ANY_YEAR = re.compile(r"(?:19|20)\d\d")
_ISO_DAY = re.compile(r"(?P<year>\d{4})[-_](?P<month>\d\d)[-_](?P<day>\d\d)(?:T[\d:.+Z-]*+)?")


def days_in(text: str) -> list[float]:
    """The start of each day, in UTC. `03/04/2026` gives both of the days that it may mean."""
    if not _ANY_YEAR.search(text):
        return []
    if match := _ISO_DAY.fullmatch(text):  # nearly all, and it spares compiling the rest
        return _starts([match])
    return _starts([match for spelling in _DAYS for match in re.finditer(spelling, text.lower())])


def day_of(text: str) -> float | None:
    """The one day that a name gives. None if it gives none, or leaves a choice."""
    days = set(days_in(text))
    return days.pop() if len(days) == 1 else None


def last_day_in(text: str) -> float | None:
    """The latest day that a text may mean. A month alone, such as `August 2027`, lasts to its end."""
    if not _ANY_YEAR.search(text):
        return None
    if not _ISO_DAY.fullmatch(text):  # which spares compiling this too
        text = re.sub(_NO_DAYS, "|", text.lower())
    if days := days_in(text):
        return max(days)
    months = _starts([match for spelling in _WHOLE_MONTHS for match in re.finditer(spelling, text.lower())])
    if not months:
        return None
    in_next = max(months) + 31 * DAY
    return in_next - to_datetime(in_next).day * DAY


def _starts(matches: list[re.Match[str]]) -> list[float]:
    days = []
    for parts in map(re.Match.groupdict, matches):
        month = int(parts["month"]) if "month" in parts else _MONTHS.index(parts["name"][:3]) + 1
        with suppress(ValueError):
            days.append(datetime(int(parts["year"]), month, int(parts.get("day", 1)), tzinfo=UTC).timestamp())
    return days
