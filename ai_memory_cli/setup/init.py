"""Making a folder a vault, changing or trying its settings, and building its cache anew."""

import posixpath
import re
from datetime import datetime
from math import inf, log
from typing import Any, NamedTuple

from ..core.cache.database import cache_file, discard
from ..core.config import KEYS, load_settings, read_config, unknown_key
from ..core.disk.scan import scan
from ..core.editors.settings import PLACE_KEYS, EditorSettings, Journal
from ..core.run.base import Base
from ..core.run.lost_settings import lost_settings
from ..core.run.run import Run, begin
from ..core.run.view import View
from ..core.values.errors import Problem, UsageError, param
from ..core.values.json_values import set_fields
from ..core.values.page import Keys, Note
from ..core.values.paths import literal
from ..core.values.settings import DailySettings
from ..notes.today import find_day, settings_notices

_SHORTEST = 1e-6  # days of half-life


class Initialised(NamedTuple):
    vault: str
    created: bool  # False where it was a vault already
    pages: int
    with_tier: int
    problems: tuple[Problem, ...]
    today: str  # the path of today's note
    daily_pattern: str | None  # for `adopt`. None where those notes have a rule, or no pattern fits them
    notices: tuple[str, ...]


def init(vault: Base) -> Initialised:
    """Write `.mem/config.toml`, unless there is one. No page changes.

    The place of the day's note is copied from Obsidian's or Logseq's settings, for a clone that lacks them.
    """
    from .config_edit import copy_daily, edit_settings  # `api` needs no tomlkit

    created = read_config(vault.root) is None
    if created or lost_settings(vault.root):
        edit_settings(vault, copy_daily(_daily(vault.root)), after_loss=True)
    settings = load_settings(vault.root)
    daily = (editors := EditorSettings(vault.root)).journal(settings.daily)
    today = find_day(vault.root, settings, daily, datetime.fromtimestamp(vault.now()))
    pattern = None if settings.defaults_for(Note(today, Keys(), "")).tier else _pattern(daily)
    notices = tuple(settings_notices(editors))
    return Initialised(
        created=created, today=today, daily_pattern=pattern, notices=notices, **index_vault(vault)._asdict()
    )


def _daily(root: str) -> dict[str, str]:
    """Only what differs from the default, since an older mem on another machine refuses these keys."""
    theirs = EditorSettings(root, scan(root, ()).editor_folders).journal(DailySettings())
    pairs = zip(PLACE_KEYS, theirs, Journal(), strict=False)
    return {key: value for key, value, usual in pairs if value and value != usual}


def _pattern(daily: Journal) -> str | None:
    if daily.folder and (folder := posixpath.normpath(daily.folder).strip("/")) not in ("", "."):
        return f"{literal(folder)}/"
    if re.fullmatch(r"(?:YYYY|MM|DD|[-_./ ])+", daily.format):
        return "/" + re.sub("[YMD]", "[0-9]", daily.format) + ".md"
    return None


class Indexed(NamedTuple):
    vault: str
    pages: int
    with_tier: int
    problems: tuple[Problem, ...]


def reindex(vault: Base) -> Indexed:
    """Throw the cache away and read every page again. It is never needed for a fresh result."""
    discard(cache_file(vault.root))
    return index_vault(vault)


def index_vault(vault: Base) -> Indexed:
    with begin(vault) as run:
        view = View(run)
        census = view.census
        with_tier = sum(count for group, count in census.items() if group.tier and not group.unreadable)
        return Indexed(run.root, census.total(), with_tier, tuple(view.problems()))


def config(vault: Base, key: str | None = None, value: Any = None) -> dict[str, Any]:
    """The settings in force, by dotted key: all of them, or one. With a `value`, set that one first."""
    if key is None:
        return _flat(vault.root)
    fitting = [key] if key in (*KEYS, "rules") else [name for name in KEYS if name.endswith(f".{key}")]
    if len(fitting) != 1:
        raise unknown_key(key)
    if value is not None:
        from .config_edit import edit_settings, set_key  # reading the settings needs no tomlkit

        edit_settings(vault, set_key(fitting[0], value))
    return {fitting[0]: _flat(vault.root)[fitting[0]]}


def with_half_life(run: Run, days: float | None) -> Run:
    """The run as it would be with `decay.half_life_days` set to this, or as it is for None."""
    if days is None:
        return run
    if not _SHORTEST <= days < inf:
        raise UsageError(f"{param('half_life_days')}: `{days}` is not a number of days above 0.")
    return run.preview(run.settings._replace(decay=run.settings.decay._replace(rate=log(2) / days)))


def _flat(root: str) -> dict[str, Any]:
    settings = load_settings(root)
    place = dict(zip(PLACE_KEYS, EditorSettings(root).journal(settings.daily), strict=False))
    settings = settings._replace(daily=settings.daily._replace(**place))
    rate = settings.decay.rate
    flat: dict[str, Any] = {}
    for key in KEYS:
        table, _, name = key.rpartition(".")
        flat[key] = getattr(getattr(settings, table) if table else settings, name, None)
    flat |= {"decay.lambda": rate, "decay.half_life_days": round(log(2) / rate, 9)}
    return flat | {"rules": [set_fields(rule) for rule in settings.rules]}
