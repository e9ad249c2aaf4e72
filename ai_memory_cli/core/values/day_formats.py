"""Writing a day as Obsidian and Logseq do. Formats are Moment's, and names are in English."""

import re
from datetime import datetime, timedelta

_MONTH_NAMES = "January February March April May June July August September October November December"
MONTHS = _MONTH_NAMES.split()
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TOKEN = (
    r"\[([^][]*)\]|\\(.)|YYYY|YY|Y|[MDQwWd]o|M{1,4}|D{1,4}|d{1,4}|gggg|gg|GGGG|GG|ww?|WW?|[QEeAa]"
    r"|HH?|hh?|mm?|ss?"
)
_LOGSEQ = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "d": "D", "do": "Do", "EEEE": "dddd"}


def format_day(moment: datetime, format: str) -> str:
    """What stands in square brackets is kept as it is."""
    month, weekday = MONTHS[moment.month - 1], WEEKDAYS[moment.weekday()]
    iso = moment.isocalendar()
    # Moment's English weeks start on Sunday, and the first is the one with 1 January in it.
    saturday = moment + timedelta(days=6 - iso.weekday % 7)
    numbers = {
        "M": moment.month,
        "D": moment.day,
        "d": iso.weekday % 7,
        "e": iso.weekday % 7,
        "E": iso.weekday,
        "Q": (moment.month + 2) // 3,
        "W": iso.week,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "H": moment.hour,
        "h": moment.hour % 12 or 12,
        "m": moment.minute,
        "s": moment.second,
    }
    texts = {letter: str(number) for letter, number in numbers.items()}
    texts |= {letter * 2: f"{number:02}" for letter, number in numbers.items()}
    texts |= {f"{letter}o": ordinal(number) for letter, number in numbers.items()}
    for letter, year in (("Y", moment.year), ("G", iso.year), ("g", saturday.year)):
        texts |= {letter: str(year), letter * 2: f"{year % 100:02}", letter * 4: f"{year:04}"}
    texts |= {"MMM": month[:3], "MMMM": month, "dd": weekday[:2], "ddd": weekday[:3], "dddd": weekday}
    texts |= {"DDD": str(day := moment.timetuple().tm_yday), "DDDD": f"{day:03}"}
    texts |= {"a": (half := "am" if moment.hour < 12 else "pm"), "A": half.upper()}
    return re.sub(_TOKEN, lambda token: texts.get(token[0]) or token[1] or token[2] or "", format)


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def from_logseq(format: str) -> str:
    """Logseq's tokens are Joda's, with plain text in single quotes."""

    def converted(token: re.Match[str]) -> str:
        if token[1] is not None:
            return f"[{token[1]}]"
        return _LOGSEQ.get(token[0], "ddd")

    return re.sub(r"'([^']*)'|yyyy|yy|do|dd?|E{1,4}", converted, format)
