"""Reading and checking `.mem/config.toml`."""

import os
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Callable
from math import log
from typing import Any
from urllib.parse import unquote

from .disk.access import EVERYONE, Audience
from .disk.files import LOCAL, overwrite
from .scores.fsrs import scheduler
from .values.errors import SettingsError
from .values.page import TIERS, WHEN_COLD
from .values.paths import ARCHIVED, CONFIG, is_page_path, matcher
from .values.settings import MODELS, Rule, Settings, SweepSettings, archive_pin, language_name

SETTINGS_COPY = f"{LOCAL}/config-as-last-seen.toml"

Check = Callable[[Any], Any]  # returns the checked value, or raises ValueError with what was wanted


def _number(low: float, high: float = 1e9) -> Check:
    def check(value: Any) -> float:
        if type(value) not in (int, float) or not low <= value <= high:
            raise ValueError(f"a number from {low:g} to {high:g}")
        return float(value)

    return check


def _choice(*choices: str) -> Check:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value.lower()

    return check


def _list(item: Check) -> Check:
    def check(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise ValueError("a list in square brackets")
        try:
            return tuple(map(item, value))
        except ValueError as error:
            raise ValueError(f"a list, each item {error}") from None

    return check


def _boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false, without quotes")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("text in quotes")
    return value


def _text_or_empty(value: Any) -> str:
    return "" if value == "" else _text(value)


def _pattern(value: Any) -> str:
    text = _text(value)
    try:
        # These would silently match nothing: a comment, `./daily`, or a Windows path.
        if re.search(r"^#|^\.\.?/|\\\w|[\x00-\x1f]", text):
            raise ValueError
        matcher((text,))
    except ValueError:
        raise ValueError('a gitignore pattern from the vault\'s root, such as "daily/"') from None
    return text


def _rule_pattern(value: Any) -> str:
    if _pattern(value).startswith("!"):
        raise ValueError("a pattern without `!`; a later rule overrides an earlier one")
    return str(value)


def _is_place(path: str) -> bool:
    """Whether a page can lie there on every system, and links can name it."""
    return is_page_path(path) and not re.search(r'[\x00-\x1f\\:*?"<>|#^\[\]]|[ .]/|(^|/)[ ~]', path)


def _folder(value: Any) -> str:
    folder = _text(value).removeprefix("./").rstrip("/")
    if not _is_place(f"{folder}/page.md"):
        raise ValueError('a visible folder within the vault, such as "Archive"')
    return folder


def _note(value: Any) -> str:
    if not isinstance(value, str) or (value and not _is_place(value)):
        raise ValueError('the path of a page within the vault, such as "Fading.md", or "" for none')
    return value


def _parameters(value: Any) -> tuple[float, ...]:
    parameters: tuple[float, ...] = _list(_number(0))(value)
    try:
        scheduler(parameters or (0.0,))
    except ValueError as error:
        raise ValueError(f"21 numbers within FSRS's bounds ({str(error).splitlines()[-1]})") from None
    return parameters


_HALF_LIFE = _number(0.001)
SCHEMA: dict[str, dict[str, Check]] = {
    "": {"model": _choice(*MODELS), "ignore": _list(_pattern)},
    "decay": {
        "lambda": _number(1e-9, 1000),
        "half_life_days": _HALF_LIFE,
        "sigma": _number(0),
        "mu": _number(0, 1000),
        "salience_default": _number(0),
        "breadth_weight": _number(0),
        "cold_threshold": _number(0),
        "hard_delete_after_days": _number(0),
    },
    "fsrs": {"cold_threshold": _number(0, 1), "parameters": _parameters},
    "sweep": {
        "tiers": _list(_choice(*TIERS[1:])),
        **{key: _boolean for key in SweepSettings._fields if key.startswith("keep_")},
        "purge": _boolean,
        "idle_days": _number(1),
        "report": _note,
    },
    "archive": {"folder": _folder},
    "reads": {"editors": _boolean},
    "daily": {"folder": _text, "format": _text, "template": _text_or_empty, "heading": _text_or_empty},
    "search": {"model": _text, "revision": _text, "languages": _list(language_name)},
    "agents": {"exclude": _list(_text)},
}
KEYS = tuple(f"{table}.{key}".lstrip(".") for table, keys in SCHEMA.items() for key in keys)
_RULE: dict[str, Check] = {
    "match": _rule_pattern,
    "tag": _text,
    "property": _text,
    "tier": _choice(*TIERS),
    "salience": _number(0),
    "pinned": _boolean,
    "half_life_days": _HALF_LIFE,
    "keeps_links": _boolean,
    "when_cold": _choice(*WHEN_COLD),
}


def read_config(root: str, path: str = CONFIG) -> bytes | None:
    try:
        with open(f"{root}/{path}", "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None


def is_blank(data: bytes | None) -> bool:
    """Whether a settings file is missing, or holds no more than comments."""
    return not re.search(rb"(?m)^[ \t]*+[^#\s]", (data or b"").removeprefix(BOM_UTF8))


def keep_copy(root: str, data: bytes | None) -> None:
    """Of the settings as this machine last saw them. Needs the lock."""
    if read_config(root, SETTINGS_COPY) != data:
        mode = os.stat(f"{root}/{CONFIG}").st_mode & 0o666  # a rule can name a private page
        overwrite(root, SETTINGS_COPY, data or b"", EVERYONE if mode & 0o004 else Audience(mode=mode | 0o600))


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{CONFIG} is not UTF-8. Save it as UTF-8.") from None


def load_settings(root: str) -> Settings:
    return with_archives(root, settings_as_written(root))


def settings_as_written(root: str) -> Settings:
    return parse_settings(decode(read_config(root) or b""))


def archives_used(root: str) -> list[str]:
    """The folders that any clone has archived pages to."""
    try:
        names = sorted(map(unquote, os.listdir(f"{root}/{ARCHIVED}")))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if _is_place(f"{name}/page.md")]


def with_archives(root: str, settings: Settings) -> Settings:
    """With the former archives, and without the pins that are there only for older versions."""
    used = archives_used(root)
    pins = list(map(archive_pin, (settings.archive.folder, *used)))
    return settings._replace(
        archive=settings.archive._replace(former=tuple(f for f in used if f != settings.archive.folder)),
        rules=tuple(rule for rule in settings.rules if rule not in pins),
    )


def parse_settings(text: str) -> Settings:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{CONFIG} is not valid TOML: {error}.") from None
    rules = data.pop("rules", [])
    if not isinstance(rules, list):
        raise SettingsError(f"{CONFIG}: start each of the `rules` with [[rules]], in double brackets.")
    tables = {name: _checked(name, data.pop(name, {}), SCHEMA[name]) for name in SCHEMA if name}
    decay = tables["decay"]
    if "lambda" in decay and "half_life_days" in decay:
        raise SettingsError(f"{CONFIG}: give `decay.lambda` or `decay.half_life_days`, not both.")
    if "half_life_days" in decay:
        decay["rate"] = log(2) / decay.pop("half_life_days")
    elif "lambda" in decay:
        decay["rate"] = decay.pop("lambda")
    return Settings(
        **_checked("", data, SCHEMA[""]),
        **{name: Settings._field_defaults[name]._replace(**table) for name, table in tables.items()},
        rules=tuple(_rule(number, rule) for number, rule in enumerate(rules, 1)),
    )


def _rule(number: int, table: Any) -> Rule:
    values = _checked(f"rules[{number}]", table, _RULE)
    if values.keys().isdisjoint(("match", "tag", "property")):
        raise SettingsError(
            f'{CONFIG}: rule {number} needs a `match`, `tag` or `property`: match = "daily/".'
        )
    return Rule(**values)


def _checked(name: str, table: Any, checks: dict[str, Check]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SettingsError(f"{CONFIG}: `{name}` must be a table, under a [{name}] line.")
    values = {}
    for key, value in table.items():
        full = f"{name}.{key}".lstrip(".")
        if key not in checks:
            raise unknown_key(full, (*KEYS, *(f"{name}.{known}" for known in checks)))
        try:
            values[key] = checks[key](value)
        except ValueError as error:
            raise SettingsError(f"{CONFIG}: `{full}` must be {error}, not {value!r:.60}.") from None
    return values


def unknown_key(key: str, known: tuple[str, ...] = KEYS) -> SettingsError:
    from difflib import get_close_matches

    misplaced = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
    near = misplaced or get_close_matches(key, known, 1)
    hint = f"Did you mean `{'` or `'.join(near)}`?" if near else "`mem config` lists the keys."
    return SettingsError(f"{CONFIG}: unknown key `{key}`. {hint}")
