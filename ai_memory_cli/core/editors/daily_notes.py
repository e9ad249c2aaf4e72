"""Where Obsidian or Logseq keeps the day's note, and its templates."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ..disk.places import upwards
from ..values.day_formats import from_logseq
from ..values.json_values import set_fields
from ..values.settings import DailySettings

DEFAULT = DailySettings(folder="daily", format="YYYY-MM-DD", template="")
_OBSIDIAN = ".obsidian/daily-notes.json"
_LOGSEQ = "logseq/config.edn"
_TEMPLATES = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
_MOST_BYTES = 2**20


def in_force(root: str, saved: DailySettings) -> DailySettings:
    """Each setting that the vault lacks is the editor's, else the default."""
    if None not in saved:
        return saved
    theirs = editors_own(root) or DEFAULT
    return theirs._replace(**set_fields(saved))


def unreadable(root: str) -> list[str]:
    """What to say of Obsidian's settings where they are damaged, and so were passed over."""
    files = (os.path.normpath(f"{home}/{_OBSIDIAN}") for home in upwards(root))
    return [
        f"{file} is not valid JSON, so it was passed over. `mem config daily.folder` sets the place."
        for file in files
        if os.path.isfile(file) and _json(file) is None
    ]


def editors_own(root: str, below: Iterable[str] = ()) -> DailySettings | None:
    """An editor's vault may begin at ours, above it, or in one of the folders `below`."""
    for home in (*upwards(root), *(os.path.join(root, folder) for folder in below)):
        theirs = _obsidian(home) or _logseq(home)
        if theirs and (folder := _within(root, home, theirs.folder)) is not None:
            template = theirs.template and _within(root, home, theirs.template)
            return DailySettings(folder=folder, format=theirs.format, template=template or "")
    return None


def template_folders(root: str) -> Iterator[str]:
    """Obsidian's own and the Templater plugin's, each with its closing slash."""
    for home in upwards(root):
        for file, key in _TEMPLATES.items():
            said = (_json(f"{home}/.obsidian/{file}") or {}).get(key)
            if isinstance(said, str) and (folder := _within(root, home, said)):
                yield f"{folder}/"


def is_logseq_page(root: str, path: str) -> bool:
    folder = os.path.dirname(os.path.join(root, path))
    return any(os.path.isfile(f"{home}/{_LOGSEQ}") for home in upwards(folder))


def _within(root: str, home: str, path: str | None) -> str | None:
    """From the vault's root. None for a place outside it."""
    whole = os.path.normpath(f"{home}/{path}")
    if whole != root and not whole.startswith(os.path.join(root, "")):
        return None
    return os.path.relpath(whole, root).replace(os.sep, "/")


def _obsidian(home: str) -> DailySettings | None:
    """The Periodic Notes plugin takes over from the built-in one."""
    said = (_json(f"{home}/.obsidian/plugins/periodic-notes/data.json") or {}).get("daily")
    if not (isinstance(said, dict) and said.get("enabled")):
        said = _json(f"{home}/{_OBSIDIAN}")
    if not said:
        return None
    folder, format, template = (
        value.strip() if isinstance(value := said.get(key), str) else "" for key in DailySettings._fields[:3]
    )
    return DailySettings(folder=folder, format=format or DEFAULT.format, template=template)


def _logseq(home: str) -> DailySettings | None:
    if not os.path.isfile(file := f"{home}/{_LOGSEQ}"):
        return None
    # The file that Logseq starts with has both keys, in comments. Only a string can hide a semicolon.
    code = re.sub(r'("(?:[^"\\]|\\.)*+"?)|;.*', lambda found: found[1] or "", _text(file))
    said = dict(re.findall(r':(journals-directory|journal/file-name-format)[\s,]++"([^"]++)"', code))
    return DailySettings(
        folder=said.get("journals-directory", "journals"),
        format=from_logseq(said.get("journal/file-name-format", "yyyy_MM_dd")),
        template="",
    )


def _json(file: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(_text(file)), dict):
            return value
    return None


def _text(file: str) -> str:
    if os.path.isfile(file):
        with suppress(OSError, ValueError), open(file, encoding="utf-8-sig") as opened:
            return opened.read(_MOST_BYTES)
    return ""
