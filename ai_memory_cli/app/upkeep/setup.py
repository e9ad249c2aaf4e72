"""Setting a vault up: its settings file, and its cache."""

from contextlib import closing
from math import log
from typing import Any, NamedTuple

from ...domain.errors import Problem
from ...domain.paths import CONFIG
from ...domain.settings import Settings
from ...index.database import cache_file, discard
from ...store.config import KEYS, load_settings, read_config, unknown_key
from ...store.lock import vault_lock
from ..core.base import Base
from ..core.cache import Cache
from ..core.lost_settings import check_settings, lost_settings
from ..core.run import begin
from ..core.view import View
from ..core.write import reporting


class Indexed(NamedTuple):
    vault: str
    pages: int
    with_tier: int
    problems: tuple[Problem, ...]


class Initialised(NamedTuple):
    vault: str
    created: bool  # False where it was a vault already
    pages: int
    with_tier: int
    problems: tuple[Problem, ...]


def init(vault: Base) -> Initialised:
    """Write `.mem/config.toml`, unless there is one. No page changes."""
    created = read_config(vault.root) is None
    with closing(Cache(vault.root)) as cache:
        if created or lost_settings(cache):
            _edit(vault, None)
    return Initialised(created=created, **_index(vault)._asdict())


def reindex(vault: Base) -> Indexed:
    """Throw the cache away and read every page again. It is never needed for a fresh result."""
    discard(cache_file(vault.root))
    return _index(vault)


def _index(vault: Base) -> Indexed:
    with begin(vault) as run:
        view = View(run)
        census = view.census()
        with_tier = sum(count for group, count in census.items() if group.tier and not group.unreadable)
        return Indexed(
            vault=run.root, pages=census.total(), with_tier=with_tier, problems=tuple(view.problems())
        )


def config(vault: Base, key: str | None = None, value: Any = None) -> dict[str, Any]:
    """The settings in force, by dotted key: all of them, or one. With a `value`, set that one first."""
    if key is None:
        return _flat(load_settings(vault.root))
    fitting = [key] if key in (*KEYS, "rules") else [name for name in KEYS if name.endswith(f".{key}")]
    if len(fitting) != 1:
        raise unknown_key(key)
    settings = load_settings(vault.root) if value is None else _edit(vault, (fitting[0], value))
    return {fitting[0]: _flat(settings)[fitting[0]]}


def _edit(vault: Base, assignment: tuple[str, Any] | None) -> Settings:
    """Outside any `Run`, so that it can mend settings that no other command will accept."""
    from ...store.config_edit import edit_config, fill_blank, set_key

    edit = set_key(*assignment) if assignment else fill_blank
    with reporting([], CONFIG, alone=True):
        edit_config(vault.root, edit, dry_run=True)  # so that a bad value does not even make the lock
        with vault_lock(vault.root, vault.lock_timeout):
            if assignment:  # `init` is the way to go on without settings that were lost
                with closing(Cache(vault.root)) as cache:
                    check_settings(cache)
            return edit_config(vault.root, edit)


def _flat(settings: Settings) -> dict[str, Any]:
    rate = settings.decay.rate
    flat: dict[str, Any] = {"decay.lambda": rate, "decay.half_life_days": round(log(2) / rate, 9)}
    for key in KEYS:
        if key not in flat:
            table, _, name = key.rpartition(".")
            flat[key] = getattr(getattr(settings, table) if table else settings, name)
    rules = [{k: v for k, v in rule._asdict().items() if v is not None} for rule in settings.rules]
    return {key: flat[key] for key in KEYS} | {"rules": rules}
