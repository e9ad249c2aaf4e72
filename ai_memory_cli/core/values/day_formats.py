"""Writing a day in one of Moment's formats, as Obsidian does, and reading such a name back."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

_MONTH_NAMES = "January February March April May June July August September October November December"
MONTHS = _MONTH_NAMES.split()
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOST_NUMBERS, _MOST_WORDS = 12, 4  # in a format by which names are read. More could take too long to match

# Obsidian's languages that have words for their months. It names days in the one that it is set to.
_LANGUAGES = "de fr es pt it nl ru uk pl cs sk da nb sv fi tr id ms ro hu ca el bg sq be vi ja zh ko th he"
_TOKEN = (
    r"\[([^[]*)\]|\\?(?:[Hh]mm(?:ss)?|DDDo|[MDdwWQy]o|M{1,4}|D{1,4}|d{1,4}|Y{4,6}|YY|y{1,4}|g{4,5}|G{4,5}"
    r"|N{1,5}|S{1,9}|([gGwWhHkmszZ])\2|.)"
)
_SHORTHANDS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "LL": "MMMM D, YYYY",
    "LLL": "MMMM D, YYYY h:mm A",
    "LLLL": "dddd, MMMM D, YYYY h:mm A",
}
_OTHER_LONG_DATES = (  # `LL` in other languages
    *("D MMMM YYYY", "D. MMMM YYYY", "D [de] MMMM [de] YYYY", "D MMMM YYYY г.", "D MMMM YYYY р."),
    *("YYYY. MMMM D.", "YYYY年M月D日", "YYYY년 M월 D일"),
)
_LOGSEQ = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "d": "D", "do": "Do", "EEEE": "dddd"}

# The number that each letter stands for. `DDD` is the day of the year.
_NUMBERS: dict[str, Callable[[datetime], int]] = {
    "Y": lambda day: day.year,
    "y": lambda day: day.year,
    "Q": lambda day: (day.month + 2) // 3,
    "M": lambda day: day.month,
    "D": lambda day: day.day,
    "DDD": lambda day: day.timetuple().tm_yday,
    "d": lambda day: day.isoweekday() % 7,
    "e": lambda day: day.isoweekday() % 7,
    "E": lambda day: day.isoweekday(),
    "G": lambda day: day.isocalendar().year,
    "W": lambda day: day.isocalendar().week,
    "g": lambda day: _saturday(day).year,
    "w": lambda day: (_saturday(day).timetuple().tm_yday + 6) // 7,
    "H": lambda time: time.hour,
    "h": lambda time: time.hour % 12 or 12,
    "k": lambda time: time.hour or 24,
    "m": lambda time: time.minute,
    "s": lambda time: time.second,
    "X": lambda time: int(time.timestamp()),
    "x": lambda time: int(time.timestamp() * 1000),
}

Names = dict[str, Sequence[str]]  # a language's months from January, and its weekdays from Monday, by token
ENGLISH: Names = {
    "MMMM": MONTHS,
    "MMM": [name[:3] for name in MONTHS],
    "dddd": WEEKDAYS,
    "ddd": [name[:3] for name in WEEKDAYS],
    "dd": [name[:2] for name in WEEKDAYS],
}


class _Token(NamedTuple):
    text: str
    plain: bool  # it stands for itself
    number: str = ""  # its key in `_NUMBERS`, if it is one


def format_day(moment: datetime, format: str, names: Names = ENGLISH) -> str:
    return "".join([_written(moment, token, names) for token in _tokens(format)])


def read_day(path: str, format: str) -> float | None:
    """The start, in UTC, of the one day whose name ends this path. Its words may be in another language."""
    for other in (format, *_OTHER_LONG_DATES) if format in ("LL", "ll") else (format,):
        pattern, tokens = _reader(other)
        if found := pattern.search(path):
            days = _days_named(dict(zip(tokens, found.groups(), strict=True)))
            if len(days) == 1:
                return days[0].timestamp()
    return None


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def from_logseq(format: str) -> str:
    """Logseq's tokens are Joda's, with plain text in single quotes."""

    def converted(token: re.Match[str]) -> str:
        return _LOGSEQ.get(token[0], "ddd") if token[1] is None else f"[{token[1]}]"

    return re.sub(r"'([^']*)'|yyyy|yy|do|dd?|E{1,4}", converted, format)


def languages() -> Iterator[Names]:
    """English first. Some languages spell a month one way within a date, and another by itself."""
    yield ENGLISH
    yield from (_names(code, use) for code in _LANGUAGES.split() for use in ("stand-alone", "format"))


@cache
def _names(language: str, use: str) -> Names:
    from babel import Locale  # English needs none of its data

    locale = Locale(language)
    months, days = locale.months[use], locale.days[use]
    widths = (months["wide"], months["abbreviated"], days["wide"], days["abbreviated"], days["short"])
    return dict(zip(ENGLISH, ([names[key] for key in sorted(names)] for names in widths), strict=True))


@cache
def _tokens(format: str) -> list[_Token]:
    def spelled_out(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        long = _SHORTHANDS[found[1].upper()]  # in lower case, each part is one letter shorter
        return long if found[1].isupper() else re.sub(r"MMMM|MM|DD|dddd", lambda part: part[0][1:], long)

    tokens = []
    for found in re.finditer(_TOKEN, re.sub(r"\[[^[]*\]|\\[Ll]+|(LTS?|L{1,4}|l{1,4})", spelled_out, format)):
        text = found[0]
        if found[1] is not None or text[0] == "\\":
            tokens.append(_Token(text.replace("\\", "") if found[1] is None else found[1], plain=True))
        elif text[1:3] == "mm" and text[0] != "m":  # `Hmm`
            tokens += _tokens(text[0]) + _tokens(text[1:])
        elif text[0] in _NUMBERS and text not in (*ENGLISH, "g", "G"):
            tokens.append(_Token(text, plain=False, number="DDD" if text[:3] == "DDD" else text[0]))
        else:
            tokens.append(_Token(text, plain=text not in ENGLISH and text[0] not in "aANSzZ"))
    return tokens


def _written(moment: datetime, token: _Token, names: Names) -> str:
    text = token.text
    if token.plain:
        return text
    if text in names:
        return names[text][moment.month - 1 if text[0] == "M" else moment.weekday()]
    if token.number:
        number = _NUMBERS[token.number](moment)
        if text[-1] == "o":
            return ordinal(number)
        width = {"DDD": 1, "DDDD": 3}.get(text, len(text))
        return "+" * (text == "YYYYYY") + f"{number % 100 if text in ('YY', 'GG', 'gg') else number:0{width}}"
    if text[0] == "Z":
        offset = f"{moment.astimezone():%z}"
        return offset if text == "ZZ" else f"{offset[:3]}:{offset[3:]}"
    if text[0] == "S":
        return f"{moment.microsecond // 1000:03}".ljust(9, "0")[: len(text)]
    half = "am" if moment.hour < 12 else "pm"
    return {"a": half, "A": half.upper(), "NNNN": "Anno Domini", "z": "", "zz": ""}.get(text, "AD")


def _saturday(day: datetime) -> datetime:
    """Moment's English weeks end on it, and the first week is the one with 1 January in it."""
    return day + timedelta(days=6 - day.isoweekday() % 7)


@cache
def _reader(format: str) -> tuple[re.Pattern[str], list[_Token]]:
    """A pattern for the format's names, and the token that each of its groups is."""

    def pattern(token: _Token) -> str:
        text = token.text
        if token.plain:
            return re.escape(text)
        if not token.number:
            return r"([^/]{0,20}?)"
        if text[-1] == "o":
            return r"(\d{1,4})[^\d\s/]{0,3}?"
        if text in ("YY", "GG", "gg", "MM", "DD", "ww", "WW", "HH", "hh", "kk", "mm", "ss"):
            return r"(\d\d)"
        return r"\+?0{0,2}([12]\d{3})" if token.number in "YyGg" else r"(\d{1,3})"

    groups = [token for token in _tokens(format) if not token.plain]
    numbers = sum(bool(token.number) for token in groups)
    if numbers > _MOST_NUMBERS or len(groups) - numbers > _MOST_WORDS:
        return re.compile("(?!)"), []
    return re.compile(f"(?:^|/){''.join(map(pattern, _tokens(format)))}$"), groups


def _days_named(said: dict[_Token, str]) -> list[datetime]:
    """The days that fit. Weeks and names differ by language, so they count only while there is a choice."""
    numbers = {token.number: int(text) for token, text in said.items() if token.number}
    for key in numbers.keys() & set("YyGg"):
        if numbers[key] < 100:
            numbers[key] += 2000 if numbers[key] < 69 else 1900
    year, near = numbers.get("Y") or numbers.get("y"), numbers.get("G") or numbers.get("g")
    days = [
        datetime(each, month, day, tzinfo=UTC)
        for each in ([year] if year else range(near - 1, near + 2) if near else ())
        for month in range(1, 13)
        if numbers.get("M", month) == month
        for day in ([numbers["D"]] if "D" in numbers else range(1, 32))
        if 0 < day <= monthrange(each, month)[1]
    ]
    for key in ("DDD", "G", "W", "g", "w", "d", "e", "E"):
        if key in numbers and len(days) > 1:
            days = [day for day in days if _NUMBERS[key](day) == numbers[key]]
    for token in sorted((token for token in said if token.text in ENGLISH), key=lambda token: token.text):
        if len(days) > 1:
            word = said[token]
            fitting = ([day for day in days if _fits(word, day, token, names)] for names in languages())
            days = next(filter(None, fitting), [])
    return days


def _fits(word: str, day: datetime, token: _Token, names: Names) -> bool:
    """Programs cut a name short in different ways."""
    word, whole = word.casefold().rstrip("."), token._replace(text=token.text[0] * 4)
    short, full = (_written(day, each, names).casefold() for each in (token, whole))
    return word == short.rstrip(".") or (token != whole and len(word) > 2 and full.startswith(word))
