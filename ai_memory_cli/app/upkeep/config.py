"""Showing and changing the settings."""

from math import log
from typing import TYPE_CHECKING, Any

from ...domain.json_values import set_fields
from ...domain.paths import CONFIG
from ...store import daily_notes
from ...store.config import KEYS, load_settings, unknown_key
from ...store.lock import vault_lock
from ..core.base import Base
from ..core.lost_settings import check_settings
from ..core.write import reporting

if TYPE_CHECKING:
    from ...store.config_edit import Edit


def config(vault: Base, key: str | None = None, value: Any = None) -> dict[str, Any]:
    """The settings in force, by dotted key: all of them, or one. With a `value`, set that one first."""
    if key is None:
        return _flat(vault.root)
    fitting = [key] if key in (*KEYS, "rules") else [name for name in KEYS if name.endswith(f".{key}")]
    if len(fitting) != 1:
        raise unknown_key(key)
    if value is not None:
        from ...store.config_edit import set_key  # reading the settings needs no tomlkit

        edit_settings(vault, set_key(fitting[0], value))
    return {fitting[0]: _flat(vault.root)[fitting[0]]}


def edit_settings(vault: Base, edit: "Edit", *, after_loss: bool = False) -> None:
    """Outside any `Run`, so that it can mend settings that no other command will accept."""
    from ...store.config_edit import edit_config  # reading the settings needs no tomlkit

    with reporting([], CONFIG, alone=True):
        edit_config(vault.root, edit, dry_run=True)  # so that a bad value does not even make the lock
        with vault_lock(vault.root, vault.lock_timeout):
            if not after_loss:  # `init` is the way to go on without settings that were lost
                check_settings(vault.root)
            edit_config(vault.root, edit)


def _flat(root: str) -> dict[str, Any]:
    settings = load_settings(root)
    settings = settings._replace(daily=daily_notes.in_force(root, settings.daily))
    rate = settings.decay.rate
    flat: dict[str, Any] = {"decay.lambda": rate, "decay.half_life_days": round(log(2) / rate, 9)}
    for key in KEYS:
        if key not in flat:
            table, _, name = key.rpartition(".")
            flat[key] = getattr(getattr(settings, table) if table else settings, name)
    rules = [set_fields(rule) for rule in settings.rules]
    return {key: flat[key] for key in KEYS} | {"rules": rules}
