"""Times and days as people write them. Inside mem a time is seconds since the epoch."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from .patterns import pattern

DAY = 86400.0
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FIRST, LAST = -62135596800.0, 253402300799.0  # the years 1 to 9999

_UNITS = {"s": 1, "min": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}
_DURATION = pattern(r"(?i)(\d{1,9}(?:\.\d+)?) ?([shdwy]|min|mo?)")
_EPOCH_NUMBER = pattern(r"(\d{9,10}|\d{13})(\.\d+)?")

# The ways in which a name or a line of text may spell a day.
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
_NO_DAYS = pattern(r"""(?x)(?<![a-z\d])(?:
    [a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}                # a UUID
    | (?!\d++[a-f]?(?![a-f\d]))[a-f\d]{9,}+(?![a-z])        # a hash, but not 20270814b
    | (?:cve-|v|version\ (?=\d++\.))\d[\d.]*+(?:-\d++)?(?!-\d)  # an advisory, or a version that says so
    | (?<!\.)\d{1,3}\.\d++\.(?:\d++\.\d|\d{5})[\d.]*+       # a version with more than a date has
    | https?://[^\s"<>]++ | [\#$€£]\d++(?:\.\d\d)?(?![-./]\d) # an address, a ticket or a price
)""")
_ANY_YEAR = pattern(r"(?:19|20)\d\d")
_ISO_DAY = pattern(r"(?P<year>\d{4})[-_](?P<month>\d\d)[-_](?P<day>\d\d)(?:T[\d:.+Z-]*+)?")


def parse_time(text: str, *, end_of_day: bool = False) -> float:
    """Read a time; no zone means UTC. Raises ValueError, with the cause, rather than guess."""
    if text[4:5] != "-" and (number := _EPOCH_NUMBER.fullmatch(text)):
        return float(text) / (1000 if len(number[1]) == 13 else 1)
    try:
        moment, bare_date = datetime.fromisoformat(text), len(text) <= 10
    except ValueError:
        moment, bare_date = _parse_spelled(text)
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if bare_date and end_of_day:
        seconds += DAY - 0.001
    return seconds if FIRST <= seconds <= LAST else min(max(seconds, FIRST), LAST)


def _parse_spelled(text: str) -> tuple[datetime, bool]:
    invalid = ValueError("is not a date; write it as 2026-03-04 or 2026-03-04T08:30:00Z")
    if len(text) > 64 or not re.search(r"\d{4}", text):
        raise invalid
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:  # dateutil would ask the machine what "CST" means
            raise invalid
        return offset or 0

    text = re.sub(r"(GMT|UTC)(?=[+-])", "", text)  # dateutil reads GMT+9 as nine hours west
    year_first = text[:4].isdigit()
    try:
        # Two readings with different defaults: they differ wherever the text leaves a choice.
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=zone)
        other = parser.parse(text, default=datetime(2004, 3, 3, 1), tzinfos=zone, dayfirst=not year_first)
        one.utcoffset()
    except (ValueError, ArithmeticError):
        raise invalid from None
    if one.date() == other.date():
        return one, one.hour != other.hour
    if (one.year, one.month, one.day) == (other.year, other.day, other.month):
        raise ValueError(f"is ambiguous: write {one:%Y-%m-%d} or {other:%Y-%m-%d}")
    raise invalid


def parse_duration(text: str) -> float:
    """Seconds in `30s`, `90min`, `12h`, `7d`, `2w`, `6mo` or `1y`."""
    match = _DURATION.fullmatch(text.strip())
    if not match:
        raise ValueError("is not a duration; write it as 90min, 12h, 7d, 2w, 6mo or 1y")
    if match[2].lower() == "m":
        raise ValueError(f"is ambiguous: write {match[1]}min or {match[1]}mo")
    return float(match[1]) * _UNITS[match[2].lower()]


def to_datetime(seconds: float) -> datetime:
    # The quicker way fails on Windows before 1970 and after 3000.
    return datetime.fromtimestamp(seconds, UTC) if 0 <= seconds < 3e10 else EPOCH + timedelta(0, seconds)


def maybe_datetime(seconds: float | None) -> datetime | None:
    """None for a time that is absent or past the calendar's end."""
    return None if seconds is None or seconds > LAST else to_datetime(seconds)


def iso(moment: datetime) -> str:
    """A UTC time to the second: 2026-09-01T08:30:00Z."""
    return moment.isoformat()[:19] + "Z"


def iso_day(seconds: float) -> str:
    return iso(to_datetime(seconds))[:10]


def day_of(text: str) -> float | None:
    """The one day that a name gives, as its start in UTC. None if it gives none, or leaves a choice."""
    days = _days_in(text, _DAYS) if _ANY_YEAR.search(text) else set()
    return days.pop() if len(days) == 1 else None


def last_day_in(text: str) -> float | None:
    """The latest day that a text may mean. A month alone, such as `August 2027`, lasts to its end."""
    if not _ANY_YEAR.search(text):
        return None
    if not _ISO_DAY.fullmatch(text):
        text = _NO_DAYS.sub("|", text.lower())
    if not _ANY_YEAR.search(text):  # it was part of a hash or an address
        return None
    if days := _days_in(text, _DAYS):
        return max(days)
    if months := _days_in(text, _WHOLE_MONTHS):
        in_next = max(months) + 31 * DAY
        return in_next - to_datetime(in_next).day * DAY
    return None


def _days_in(text: str, spellings: tuple[str, ...]) -> set[float]:
    """`03/04/2026` gives both of the days that it may mean."""
    if plain := _ISO_DAY.fullmatch(text):  # nearly all are, which spares compiling the spellings
        matches = [plain]
    else:
        matches = [match for spelling in spellings for match in re.finditer(spelling, text.lower())]
    days = set()
    for parts in map(re.Match.groupdict, matches):
        month = int(parts["month"]) if "month" in parts else _MONTHS.index(parts["name"][:3]) + 1
        with suppress(ValueError):
            days.add(datetime(int(parts["year"]), month, int(parts.get("day", 1)), tzinfo=UTC).timestamp())
    return days
