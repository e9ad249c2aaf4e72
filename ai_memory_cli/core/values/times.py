"""Times as people write them. Inside mem a time is seconds since the epoch."""

import re
from datetime import UTC, datetime, timedelta

DAY = 86400.0
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FIRST, LAST = -62135596800.0, 253402300799.0  # the years 1 to 9999

_UNITS = {"s": 1, "min": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}
_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([shdwy]|min|mo?)", re.IGNORECASE)
_EPOCH_NUMBER = re.compile(r"(\d{9,10}|\d{13})(\.\d+)?")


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
