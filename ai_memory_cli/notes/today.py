"""The day's note."""

import glob
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from ..core.config import load_settings
from ..core.disk.scan import may_hold_page
from ..core.editors.settings import EditorSettings, Journal, as_page
from ..core.local.ledger import sweep_notice
from ..core.run.base import Base
from ..core.values.day_formats import ENGLISH, languages
from ..core.values.errors import SettingsError
from ..core.values.page import MAX_PARSED
from ..core.values.paths import nfc, stem
from ..core.values.settings import Settings
from ..core.values.times import iso_day, to_datetime
from .append import Appended, add_text, checked_text

if TYPE_CHECKING:
    from pathlib import Path

_BY_LANGUAGE = r"MMM|dd|[MDd]o|[Ll]|w"  # the parts of a format that Obsidian's language changes
_SAMPLE = 10  # the latest daily notes, which show that language


def today(
    vault: Base,
    text: str | None = None,
    *,
    editor: "Callable[[Path], object] | None" = None,
    under: str | None = None,
) -> Appended:
    """Make the note for the local day if there is none, add `text` to it, and then call `editor` on it.

    The text goes `under` that heading. The default is `daily.heading`, else the note's end.
    """
    text = "" if text is None else checked_text(text)
    settings, now = load_settings(vault.root), datetime.fromtimestamp(vault.now())
    editors = EditorSettings(vault.root)
    journal = editors.journal(settings.daily)
    path = journal.path_of(now)
    if path.encode(sys.getfilesystemencoding(), "replace").count(b"?") > path.count("?"):
        raise SettingsError(f"This locale cannot spell the file name {path}. Use a UTF-8 locale.")
    if not may_hold_page(vault.root, path, ()):
        raise SettingsError(
            f"The day's note would be {path}, which is outside the vault or in a place that mem skips.\n"
            "Choose another place with `mem config daily.folder`."
        )
    path = find_day(vault.root, settings, journal, now)
    start, notices = "", settings_notices(editors)
    if journal.template and not os.path.lexists(f"{vault.root}/{path}"):
        start = _from_template(vault.root, journal, stem(path), now, notices)
    done = add_text(vault, path, text, start=start, under=settings.daily.heading if under is None else under)
    if settings.archive.holding(path) and not settings.archive.holding(journal.path_of(now)):
        notices.append("The day's note is in the archive. `mem restore PAGE` brings it back.")
    if editor:
        from .edit import edit_file  # adding text needs no SQLite

        edited = edit_file(vault, path, editor, track=False)  # writing the day's note is not reading it
        done = done._replace(changed=done.changed or bool(edited.changed))
        notices += edited.notices
    return done._replace(notices=(*notices, *filter(None, [sweep_notice(vault.root)])))


def settings_notices(editors: EditorSettings) -> list[str]:
    """Of the editor's settings that were passed over."""
    return [
        f"{file} is not valid {file.rpartition('.')[2].upper()}, so it was passed over."
        for file in dict.fromkeys(editors.damaged)
    ]


def find_day(root: str, settings: Settings, journal: Journal, now: datetime) -> str:
    """The day's note, in any language and even in the archive. Else a name in the latest notes' language."""
    places = ["", *(f"{folder}/" for folder in (settings.archive.folder, *settings.archive.former))]
    path = journal.path_of(now)
    if found := [place + path for place in places if os.path.lexists(f"{root}/{place}{path}")]:
        return found[0]
    if not re.search(_BY_LANGUAGE, re.sub(r"\[.*?\]", "", journal.format)):
        return path
    names = "*/" * path.removeprefix(journal.prefix).count("/") + "*.md"
    days: dict[float, str] = {}
    for place in places:
        for file in sorted(glob.glob(glob.escape(place + journal.prefix) + names, root_dir=root)):
            if (day := journal.day_of(file := file.replace(os.sep, "/"))) is not None:
                if iso_day(day) == f"{now:%Y-%m-%d}":
                    return file
                days.setdefault(day, nfc(file.removeprefix(place)))
    latest = [(to_datetime(day), file) for day, file in sorted(days.items())[-_SAMPLE:]]
    best, most = ENGLISH, 0
    for language in languages():
        if (count := sum(journal.path_of(day, language) == file for day, file in latest)) > most:
            best, most = language, count
        if most == len(latest):
            break
    return journal.path_of(now, best)


def _from_template(root: str, journal: Journal, title: str, now: datetime, notices: list[str]) -> str:
    from .templates import fill  # only the day's first entry needs it

    path = as_page(journal.template)
    if (template := _read_template(root, path)) is None:
        notices.append(f"The template {path} cannot be read, so the note starts empty.")
    text, left_out = fill(template or "", title, now, journal.format)
    if left_out:
        first = " ".join(left_out[0].split())[:40]
        more = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
        notices.append(f"mem runs no code, so it left out Templater's `{first}`{more} from {path}.")
    return text


def _read_template(root: str, path: str) -> str | None:
    """Obsidian finds it as it does a link. The settings come with a clone, so it may not lie outside."""
    with suppress(OSError, ValueError):
        if not os.path.lexists(f"{root}/{path}") and not path.startswith("../"):
            path = min(glob.glob(f"**/{glob.escape(path)}", root_dir=root, recursive=True), key=len)
        file = os.path.realpath(f"{root}/{path}")
        if file.startswith(os.path.join(root, "")) and os.path.isfile(file):
            with open(file, encoding="utf-8-sig", newline="") as opened:
                text = opened.read(MAX_PARSED + 1)
            return text if len(text) <= MAX_PARSED and "\0" not in text else None
    return None
