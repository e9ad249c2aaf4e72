"""Checking what a caller gives. `name` is the parameter to blame."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from ..values.errors import UsageError, param
from ..values.times import FIRST, LAST, parse_duration, parse_time, to_datetime

Moment = str | datetime  # text is a date, a time, or `+90d`
Duration = str | timedelta  # text is `12h`, `7d`, `2w` or `1y`
Many = str | Sequence[str]


def as_tuple(value: Many | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        raise UsageError(f"{param(name)}: `{value}` is not one of {', '.join(choices)}.")
    return value.lower()


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise UsageError(f"{param('limit')}: `{limit}` is not a whole number from 0 up.")
    return limit


def parsed(blamed: str, text: str, parse: Callable[[str], float]) -> float:
    try:
        return parse(text.strip())
    except ValueError as error:
        raise UsageError(f"{blamed}: `{text}` {error}.") from None


def timestamp(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def seconds_in(duration: Duration, name: str) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    return parsed(param(name), duration, parse_duration)


def later(now: float, duration: Duration, name: str) -> float:
    if (moment := now + seconds_in(duration, name)) > LAST:
        raise UsageError(f"{param(name)}: `{duration}` reaches past the year 9999.")
    return moment


def time_ahead(now: float, at: Moment, name: str) -> float:
    """A time, or `+90d` from now."""
    if isinstance(at, datetime):
        return timestamp(at)
    span = re.fullmatch(r"\+(.*)|(\d+[a-z]+)", at)
    return later(now, span[1] or span[2] or "", name) if span else parsed(param(name), at, parse_time)


def time_ago(now: float, since: Moment | Duration, name: str) -> float:
    """A time, or `7d` ago."""
    if isinstance(since, datetime):
        return timestamp(since)
    if isinstance(since, timedelta) or re.fullmatch(r"[\d.]+ ?[A-Za-z]+", since.strip()):
        return max(FIRST, now - seconds_in(since, name))
    moment = parsed(param(name), since, parse_time)
    if parse_time(since.strip(), end_of_day=True) > moment:  # a date with no time is the user's own day
        with suppress(ValueError, OverflowError, OSError):  # a year that the system has no zone for
            return to_datetime(moment).replace(tzinfo=None).timestamp()
    return moment
