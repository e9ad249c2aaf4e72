"""Settings that are lost take their pins and rules with them, and the defaults must not sweep on."""

from contextlib import suppress

from ...domain.errors import SettingsError
from ...domain.paths import CONFIG
from ...store.config import SETTINGS_COPY, is_blank, keep_copy, read_config
from .cache import Cache

HAD_SETTINGS = "had settings"  # in the cache, which a dry run leaves too, and which outlasts all of `.mem`


def check_settings(cache: Cache) -> None:
    """Before any change. Needs the vault's lock."""
    if not is_blank(data := read_config(cache.root)):
        with suppress(OSError):
            keep_copy(cache.root, data)
    elif error := lost_settings(cache):
        raise error


def lost_settings(cache: Cache) -> SettingsError | None:
    if not is_blank(data := read_config(cache.root)):
        return None
    has_copy = not is_blank(read_config(cache.root, SETTINGS_COPY))
    if not (has_copy or (cache.exists() and cache.recall(HAD_SETTINGS))):
        return None
    return SettingsError(
        f"{CONFIG} {'is gone' if data is None else 'has been emptied'}, so mem changes nothing.\n"
        f"Put it back{f' from {SETTINGS_COPY}' * has_copy}, or run `mem init` to go on with the defaults."
    )
