"""Settings that are lost take their pins and rules with them, and the defaults must not sweep on."""

from contextlib import closing, suppress

from ..config import SETTINGS_COPY, is_blank, keep_copy, read_config
from ..values.errors import SettingsError
from ..values.paths import CONFIG

HAD_SETTINGS = "had settings"  # in the cache, which a dry run leaves too, and which outlasts all of `.mem`


def check_settings(root: str) -> None:
    """Raises SettingsError if they are lost, and else keeps a copy. Needs the vault's lock."""
    if not is_blank(data := read_config(root)):
        with suppress(OSError):
            keep_copy(root, data)
    elif error := lost_settings(root):
        raise error


def lost_settings(root: str) -> SettingsError | None:
    if not is_blank(data := read_config(root)):
        return None
    from ..cache.cache import Cache  # `append` has no time for SQLite

    has_copy = not is_blank(read_config(root, SETTINGS_COPY))
    with closing(Cache(root)) as cache:
        if not (has_copy or (cache.exists() and cache.recall(HAD_SETTINGS))):
            return None
    return SettingsError(
        f"{CONFIG} {'is gone' if data is None else 'has been emptied'}, so mem changes nothing.\n"
        f"Put it back{f' from {SETTINGS_COPY}' * has_copy}, or run `mem init` to go on with the defaults."
    )
