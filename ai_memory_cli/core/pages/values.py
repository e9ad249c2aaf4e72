"""The value of each of mem's keys: from the text people write, and back to YAML."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import Any

from ..values.page import TIERS
from ..values.times import iso, parse_time, to_datetime
from .header import Value
from .parser import HANDLER

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_PLAIN = re.compile(r"(?=.*[a-z])[0-9a-f]{12,16}|working|episodic|semantic|procedural|cold|expired|forgotten")
_NUMBER_LIKE = re.compile(r"\d+e\d+|0b[01]+")  # YAML readers take these hashes for numbers


_remembering = lru_cache(maxsize=256)  # most pages have the same tier, salience and count


@_remembering
def _tier(text: str) -> str:
    if (tier := text.lower()) not in TIERS:
        raise ValueError(f"is not a tier; use {', '.join(TIERS[:-1])} or {TIERS[-1]}")
    return tier


@_remembering
def _boolean(text: str) -> bool:
    if (value := _BOOLEANS.get(text.lower())) is None:
        raise ValueError("is neither true nor false")
    return value


def _number(wanted: str, accepts: Callable[[float], bool]) -> Callable[[str], float]:
    @_remembering
    def parse(text: str) -> float:
        try:
            if accepts(number := float(text)):
                return number
        except ValueError:
            pass
        raise ValueError(f"is not {wanted}")

    return parse


_whole = _number("a whole number from 0 up", lambda n: 0 <= n < 2**53 and n.is_integer())
_strength = _number("a number above 0, at most 10", lambda n: 0 < n <= 10)

_PARSERS: dict[str, Callable[[str], Any]] = {
    "tier": _tier,
    "salience": _number("a number from 0 up, such as 0.5", lambda n: 0 <= n < inf),
    "pinned": _boolean,
    "expires_at": lambda text: parse_time(text, end_of_day=True),
    "fsrs_stability": _number("a number from 0.001 to 1e9", lambda n: 0.001 <= n <= 1e9),
    "fsrs_difficulty": _strength,
    "fsrs_storage_strength": _strength,
    **dict.fromkeys(
        ("access_count", "fsrs_reps", "fsrs_lapses"), _remembering(lambda text: int(_whole(text)))
    ),
    **dict.fromkeys(("created_at", "updated_at", "last_accessed_at", "restored_at"), parse_time),
    **dict.fromkeys(("opened_at", "revived_at", "outdated_at"), parse_time),
    **dict.fromkeys(("vault_used_at", "fsrs_last_review_at"), parse_time),
    "trashed_at": lambda text: parse_time(text) // 1,  # see `with_fraction`
    **dict.fromkeys(("content_hash", "trashed_state", "trashed_reason", "marked_as"), str.lower),
    "session": str,
}


def parse_value(key: str, value: Value) -> Any:
    """Raises ValueError with the end of a sentence that starts with the key."""
    if type(value) is str and key in _PARSERS:
        return _PARSERS[key](text) if (text := value.strip()) else None
    if value is None:
        return None
    if key == "accessed_by" and value is not ...:
        return tuple(dict.fromkeys(texts(value))) or None
    if type(value) is list and len(value) <= 1:  # Obsidian's list property with one item
        return parse_value(key, value[0] if value else None)
    if type(value) is not str:
        raise ValueError("must be a single value" if key != "accessed_by" else "must be a list of names")
    return value or None  # a path, whose outer spaces are part of it


def is_true(value: Value) -> bool:
    return type(value) is str and _BOOLEANS.get(value.lower(), False)


def texts(value: Value) -> list[str]:
    """A list, or one text with commas, as its non-empty items."""
    items = value.split(",") if type(value) is str else value if type(value) is list else ()
    return [text for item in items if (text := " ".join(item.split()))]


def format_value(key: str, value: Any) -> str:
    """One line of YAML."""
    if key.endswith("_at"):
        return iso(to_datetime(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        return f"[{', '.join(format_text(item) for item in value)}]"
    return format_text(value) if isinstance(value, str) else repr(value)


def with_fraction(data: bytes, now: float) -> bytes:
    """A trashed page, with the fraction of a second in its `trashed_at`.

    If two clones add the same bytes to the trash, git drops a new page that one has put at the old path.
    """
    fraction = f"{now % 1:.9f}"[1:8].rstrip(".0").encode()
    return re.sub(rb"(?m)^ *trashed_at: [\d:T-]++(?=Z)", lambda time: time[0] + fraction, data, count=1)


def format_text(text: str) -> str:
    if _NUMBER_LIKE.fullmatch(text):
        return f'"{text}"'
    if _PLAIN.fullmatch(text):  # spares the dumper on every write
        return text
    # Dumped inside a flow list, where the quoting rules are strictest. Double quotes keep it on one line.
    style = None if text.isprintable() else '"'
    dumped = HANDLER.export({"k": [text]}, default_flow_style=True, default_style=style)
    return dumped[dumped.index("[") + 1 : -2]
