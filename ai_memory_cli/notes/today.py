"""The day's note."""

import os
import posixpath
import re
import sys
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from ..core.config import load_settings
from ..core.disk.scan import may_hold_page
from ..core.editors.daily_notes import in_force, unreadable
from ..core.run.base import Base
from ..core.values.day_formats import format_day
from ..core.values.errors import SettingsError
from ..core.values.page import MAX_PAGE_BYTES
from ..core.values.paths import is_markdown, stem
from ..core.values.settings import DailySettings
from .append import Appended, add_text, checked_text

if TYPE_CHECKING:
    from pathlib import Path


def today(
    vault: Base, text: str | None = None, *, editor: "Callable[[Path], object] | None" = None
) -> Appended:
    """Make the note for the local day if there is none, add `text` to it, and then call `editor` on it."""
    text = "" if text is None else checked_text(text)
    settings, now = load_settings(vault.root), datetime.fromtimestamp(vault.now())
    daily = in_force(vault.root, settings.daily)
    path = day_path(daily, now)
    if path.encode(sys.getfilesystemencoding(), "replace").count(b"?") > path.count("?"):
        raise SettingsError(f"This locale cannot spell the file name {path}. Use a UTF-8 locale.")
    if not may_hold_page(vault.root, path, ()):
        raise SettingsError(
            f"The day's note would be {path}, which is outside the vault or in a place that mem skips.\n"
            "Choose another place with `mem config daily.folder`."
        )
    start, notices = "", [] if settings.daily.folder else unreadable(vault.root)
    if daily.template and not os.path.lexists(f"{vault.root}/{path}"):
        template = _as_page(daily.template)
        if (form := _template(vault.root, template)) is None:
            notices.append(f"The template {template} cannot be read, so the note starts empty.")
        start = _filled(form or "", stem(path), now)
    done = add_text(vault, path, text, start=start)
    if editor:
        from .edit import edit_file  # adding text needs no SQLite

        edited = edit_file(vault, path, editor, track=False)  # writing the day's note is no return to it
        done = done._replace(changed=done.changed or bool(edited.changed))
        notices += edited.notices
    return done._replace(notices=tuple(notices))


def day_path(daily: DailySettings, day: datetime) -> str:
    return _as_page(f"{daily.folder}/{format_day(day, daily.format or '')}")


def _as_page(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/").lstrip("/"))
    return path if is_markdown(path) else f"{path}.md"


def _template(root: str, path: str) -> str | None:
    """The settings come with a clone, so they may name no file outside the vault."""
    file = os.path.realpath(f"{root}/{path}")
    if not (file.startswith(os.path.join(root, "")) and os.path.isfile(file)):
        return None
    try:
        with open(file, encoding="utf-8-sig", newline="") as opened:
            return opened.read(MAX_PAGE_BYTES + 1)
    except (OSError, ValueError):
        return None


def _filled(template: str, title: str, now: datetime) -> str:
    """As Obsidian fills a daily note's template."""

    def value(field: re.Match[str]) -> str:
        name, format = field[1].lower(), (field[2] or "").strip()
        return format_day(now, format or "HH:mm") if format or name == "time" else title

    return re.sub(r"(?i)\{\{ *(date|time|title) *(?::([^{}\n]*))?\}\}", value, template)
