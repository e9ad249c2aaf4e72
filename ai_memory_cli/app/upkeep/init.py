"""Making a folder a vault."""

import os
import posixpath
import re
from datetime import datetime
from typing import NamedTuple

from ...domain.errors import Problem
from ...domain.page import Keys, Note
from ...domain.patterns import literal
from ...domain.settings import DailySettings
from ...store import daily_notes
from ...store.config import load_settings, read_config
from ...store.daily_notes import DEFAULT
from ...store.scan import scan
from ..core.base import Base
from ..core.lost_settings import lost_settings
from ..pages.today import day_path
from .config import edit_settings
from .reindex import index_vault

_ISO_NAME = re.compile(r"\d{4}-\d\d-\d\d\.md")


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

    The place of the day's note is taken from Obsidian's or Logseq's settings.
    """
    from ...store.config_edit import fill_blank  # `api` needs no tomlkit

    created = read_config(vault.root) is None
    if created or lost_settings(vault.root):
        edit_settings(vault, fill_blank(_daily(vault.root)), after_loss=True)
    settings = load_settings(vault.root)
    daily = daily_notes.in_force(vault.root, settings.daily)
    today = day_path(daily, datetime.fromtimestamp(vault.now()))
    pattern = None if settings.defaults_for(Note(today, Keys(), "")).tier else _pattern(daily)
    notices = () if settings.daily.folder else tuple(daily_notes.unreadable(vault.root))
    return Initialised(
        created=created, today=today, daily_pattern=pattern, notices=notices, **index_vault(vault)._asdict()
    )


def _daily(root: str) -> dict[str, str]:
    """Only what differs from the default, since an older mem on another machine refuses these keys."""
    found = scan(root, ())
    theirs = daily_notes.editors_own(root, sorted({os.path.dirname(path) for path in found.editor_folders}))
    # Obsidian writes no file of settings until one is changed, and until then keeps the notes at its root.
    if not theirs and ".obsidian" in found.editor_folders and any(map(_ISO_NAME.fullmatch, found.paths)):
        theirs = DEFAULT._replace(folder=".")
    pairs = zip(DEFAULT._fields, theirs or DEFAULT, DEFAULT, strict=True)
    return {key: value for key, value, usual in pairs if value and value != usual}


def _pattern(daily: DailySettings) -> str | None:
    if daily.folder and (folder := posixpath.normpath(daily.folder).strip("/")) not in ("", "."):
        return f"{literal(folder)}/"
    if re.fullmatch(r"(?:YYYY|MM|DD|[-_./ ])+", daily.format or ""):
        return "/" + re.sub("[YMD]", "[0-9]", daily.format or "") + ".md"
    return None
