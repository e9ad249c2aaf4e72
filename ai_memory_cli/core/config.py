"""Reading `.mem/config.toml`. `values/settings.py` says which keys it may have."""

import os
import re
import tomllib
from codecs import BOM_UTF8
from math import log
from typing import Any
from urllib.parse import unquote

from .disk.access import EVERYONE, Audience
from .disk.files import LOCAL, overwrite
from .values.errors import SettingsError
from .values.paths import ARCHIVED, CONFIG
from .values.settings import RATE_CHECKS, Check, Rule, Settings, archive_pin, is_place

SETTINGS_COPY = f"{LOCAL}/config-as-last-seen.toml"


def _checks(table: type) -> dict[str, Check]:
    """Of the fields that the file can set."""
    kinds = table.__annotations__
    return {key: kind.__metadata__[0] for key, kind in kinds.items() if hasattr(kind, "__metadata__")}


_TABLES = {name: kind for name, kind in Settings.__annotations__.items() if hasattr(kind, "_fields")}
_SCHEMA = {"": _checks(Settings)} | {name: _checks(table) for name, table in _TABLES.items()}
_SCHEMA["decay"] = RATE_CHECKS | _SCHEMA["decay"]
KEYS = tuple(f"{table}.{key}".lstrip(".") for table, keys in _SCHEMA.items() for key in keys)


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
    return [name for name in names if is_place(f"{name}/page.md")]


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
    tables = {name: _checked(name, data.pop(name, {}), _SCHEMA[name]) for name in _TABLES}
    decay = tables["decay"]
    if "lambda" in decay and "half_life_days" in decay:
        raise SettingsError(f"{CONFIG}: give `decay.lambda` or `decay.half_life_days`, not both.")
    if "half_life_days" in decay:
        decay["rate"] = log(2) / decay.pop("half_life_days")
    elif "lambda" in decay:
        decay["rate"] = decay.pop("lambda")
    return Settings(
        **_checked("", data, _SCHEMA[""]),
        **{name: _TABLES[name](**table) for name, table in tables.items()},
        rules=tuple(_rule(number, rule) for number, rule in enumerate(rules, 1)),
    )


def _rule(number: int, table: Any) -> Rule:
    values = _checked(f"rules[{number}]", table, _checks(Rule))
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
