"""The one reader of Obsidian's and Logseq's settings: where the day's note goes, and which are templates."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from ..disk.locations import upwards
from ..values.day_formats import ENGLISH, Names, format_day, from_logseq, read_day
from ..values.page import Note
from ..values.paths import CONFIG, fold, is_markdown, nfc, without_suffix
from ..values.patterns import pattern
from ..values.settings import DailySettings
from ..values.times import iso_day, last_day_in, to_datetime

MAX_BYTES = 8 * 2**20  # a larger file of an editor's counts as unreadable
PLACE_KEYS = ("folder", "format", "template")  # those of mem's `daily` settings that an editor has too

_ISO = "YYYY-MM-DD"
_ISO_NAME = pattern(r"\d{4}-\d\d-\d\d\.md")
_DAILY, _PERIODIC = "daily-notes.json", "plugins/periodic-notes/data.json"
_TEMPLATER = "plugins/templater-obsidian/data.json"
# In these files, every text under a key with "template" in its name is a template, or a folder of them.
_NAMING_TEMPLATES = (
    *(_DAILY, _PERIODIC, _TEMPLATER, "templates.json", "zk-prefixer.json", "note-composer.json"),
    *(f"plugins/{name}/data.json" for name in ("calendar", "quickadd", "journals", "obsidian-kanban")),
)
_EDN_TOKEN = r'(?s)"(?:[^"\\]|\\.)*+"?|;[^\r\n]*|[][{}()]|[^][{}()\s,";]+'  # text, comment, bracket or word
COPY_MARK = "only a copy of your editor's"  # starts the comment on a setting that `init` has copied
_COPY = rf"(?m)^(folder|format|template) *= *(.+?) *# {COPY_MARK} \2\r?$"
_UNMARKED_COPIES = r"half_life_days, keeps_links\s+\[daily\]\r?\n"  # where 0.2.0's `init` put them


class Journal(NamedTuple):
    """Where the daily notes are. Paths are from the vault's root, and formats are Moment's."""

    folder: str = "daily"
    format: str = _ISO
    template: str = ""
    title_format: str = ""  # how Logseq's links spell a day

    @property
    def prefix(self) -> str:
        """The folder with its closing slash, or nothing for the root."""
        return as_page(f"{self.folder}/.md").removesuffix(".md")

    def path_of(self, day: datetime, names: Names = ENGLISH) -> str:
        return as_page(f"{self.folder}/{format_day(day, self.format, names)}")

    def day_of(self, path: str) -> float | None:
        """The start of a daily note's day, in UTC. The folder may lie in another, as in the archive."""
        if f"/{fold(self.prefix)}" not in f"/{fold(path)}":
            return None
        return read_day(nfc(without_suffix(path)), nfc(without_suffix(self.format)).strip("/"))

    def dated(self, note: Note) -> Note:
        """A daily note with its true day, and the names that links give that day. Any other as it is."""
        if (self.format == _ISO and not self.title_format) or (day := self.day_of(note.home)) is None:
            return note
        title = format_day(to_datetime(day), self.title_format or _ISO).replace("/", "-")
        due = day if note.due in (None, last_day_in(note.home)) else max(day, note.due or day)
        return note._replace(due=due, ids=tuple(dict.fromkeys((*note.ids, iso_day(day), title))))


class EditorSettings:
    """What the settings say now. `below` are settings folders deep in the vault, which only a scan finds."""

    def __init__(self, root: str, below: Iterable[str] = ()) -> None:
        self.root = root
        self.folders = settings_folders(root, below)
        self.damaged: list[str] = []  # of the files read so far

    def journal(self, saved: DailySettings) -> Journal:
        """The editor's, but for what the user has set in mem's own settings."""
        copied = self.copied(saved)
        own = {key: getattr(saved, key) for key in PLACE_KEYS if key not in copied}
        return self._journal[0]._replace(**{key: value for key, value in own.items() if value is not None})

    def copied(self, saved: DailySettings) -> list[str]:
        """The settings that `init` only copied, if the editor is here to be asked.

        0.2.0 marked none. There, one that differs from the editor's is the user's own, unless the editor's
        settings were saved later.
        """
        (theirs, file), config = self._journal, f"{self.root}/{CONFIG}"
        if not file or not (keys := [key for key in PLACE_KEYS if getattr(saved, key) is not None]):
            return []
        text = self._read(config, bytes.decode) or ""
        if not re.search(_UNMARKED_COPIES, text):
            return [key for key, _ in re.findall(_COPY, text)]
        changed = _saved_at(file) > _saved_at(config) + 1  # a clone writes both within a second
        return [key for key in keys if changed or getattr(saved, key) == getattr(theirs, key)]

    @cached_property
    def templates(self) -> dict[str, str]:
        """Each template without its suffix, or folder of them with its slash, and the file that names it.

        A plug-in that is off counts too, since it may be on again tomorrow.
        """
        found = {}
        for folder in filter(lambda folder: not is_logseq(folder), self.folders):
            for file in _NAMING_TEMPLATES:
                source = os.path.relpath(f"{folder}/{file}", self.root).replace(os.sep, "/")
                for key, text in _keyed_texts(self._json(folder, file)):
                    is_named = "template" in key or (file, key) == ("templates.json", "folder")
                    if path := is_named and _text(text) and self._within(folder, _text(text)):
                        found[f"{path}/" if "folder" in key else without_suffix(path)] = source
        return found

    def template_source(self, path: str) -> str | None:
        """The file that names this page as a template. As in a link, its path's end will do, in any case."""
        parts = without_suffix(fold(path)).split("/")
        names = ["/".join(parts[cut:]) for cut in range(len(parts))]
        names += ["/".join(parts[:cut]) + "/" for cut in range(1, len(parts))]
        return next(filter(None, map(self._folded_templates.get, names)), None)

    @cached_property
    def _folded_templates(self) -> dict[str, str]:
        return {fold(name): source for name, source in self.templates.items()}

    @cached_property
    def unreadable(self) -> list[str]:
        """The files that may name a template or the daily notes, and cannot be read."""
        _ = self.templates, self._journal
        return list(dict.fromkeys(self.damaged))

    @cached_property
    def _journal(self) -> tuple[Journal, str]:
        """The nearest editor's, and the file that says so. Failing that, Obsidian's default or mem's."""
        at_root = [folder for folder in self.folders if os.path.dirname(folder) == self.root]
        has_begun = os.path.isdir(f"{self.root}/daily")  # then mem's own notes go on there
        for folder in self.folders:
            if (at_root or has_begun) and os.path.dirname(folder) not in upwards(self.root):
                break  # someone's notes that were copied into the vault
            theirs, file = self._logseq(folder) if is_logseq(folder) else self._obsidian(folder)
            if theirs and (place := self._within(folder, theirs.folder)):
                template = theirs.template.strip("/") and self._within(folder, theirs.template)
                return theirs._replace(folder=place, template=template), f"{folder}/{file}"
        # Until its settings are changed, Obsidian saves none, and keeps the notes at its root.
        is_on = at_root and not has_begun and self._is_on(at_root[0], "core", "daily-notes")
        if is_on or (at_root and any(map(_ISO_NAME.fullmatch, os.listdir(self.root)))):
            return Journal("."), ""
        # Only a listing tells the two spellings apart where the disk ignores letter case.
        names = os.listdir(self.root) if os.path.isdir(f"{self.root}/Daily") else ()
        return Journal("Daily" if "Daily" in names and "daily" not in names else "daily"), ""

    def _obsidian(self, folder: str) -> tuple[Journal | None, str]:
        """Periodic Notes takes over from Daily notes. Its version 1 keeps several sets of settings."""
        file, said = _PERIODIC, {}
        if self._is_on(folder, "community", "periodic-notes"):
            periodic = self._json(folder, file)
            sets = _tables(periodic.get("calendarSets"))
            sets.sort(key=lambda each: each.get("id") != periodic.get("activeCalendarSet"))
            said = _table(sets[0].get("day") if sets else periodic.get("daily"))
        if not said.get("enabled"):
            is_on = self._is_on(folder, "core", "daily-notes", default=True)
            if not (is_on and (said := self._json(folder, file := _DAILY))):
                return None, file
        place, format, template = (_text(said.get(key)) for key in PLACE_KEYS)
        template = template or _text(said.get("templatePath")) or self._folder_template(folder, place)
        return Journal(place, format or _ISO, template), file

    def _folder_template(self, folder: str, place: str) -> str:
        """The one that Templater gives an empty note in the daily folder."""
        said = self._json(folder, _TEMPLATER)
        is_on = said.get("trigger_on_file_creation") and said.get("enable_folder_templates", True)
        is_on = is_on or said.get("trigger_on_file_creation_mode") == "folder"
        if not (is_on and self._is_on(folder, "community", "templater-obsidian")):
            return ""
        rules = {_text(rule.get("folder")).strip("/"): rule for rule in _tables(said.get("folder_templates"))}
        return next((_text(rules[up].get("template")) for up in upwards(place.strip("/")) if up in rules), "")

    def _logseq(self, folder: str) -> tuple[Journal | None, str]:
        said = self._read(f"{folder}/config.edn", edn_texts) or {}
        first = {key: texts[0] for key, texts in said.items() if texts[0]}
        name = first.get(":journal/file-name-format", "yyyy_MM_dd")
        title = first.get(":journal/page-title-format") or first.get(":date-formatter", "MMM do, yyyy")
        place = first.get(":journals-directory", "journals")
        return Journal(place, from_logseq(name), "", from_logseq(title)), "config.edn"

    def _is_on(self, folder: str, kind: str, plugin: str, *, default: bool = False) -> bool:
        """Obsidian lists those that are on, or gives each one as true or false."""
        said = self._read(f"{folder}/{kind}-plugins.json", json.loads)
        return plugin in said if isinstance(said, list) else bool(_table(said).get(plugin, default))

    def _within(self, folder: str, path: str) -> str:
        """A path in the editor's vault, from the root of ours. Empty for a place outside it."""
        whole = os.path.normpath(f"{os.path.dirname(folder)}/{path}".replace("\\", "/"))
        if "\0" in whole or not os.path.join(whole, "").startswith(os.path.join(self.root, "")):
            return ""
        return nfc(os.path.relpath(whole, self.root).replace(os.sep, "/"))

    def _json(self, folder: str, name: str) -> dict[str, Any]:
        return _table(self._read(f"{folder}/{name}", json.loads))

    def _read(self, file: str, parse: Callable[[bytes], Any]) -> Any:
        try:
            return parse(read_file(file))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, RecursionError):
            self.damaged.append(os.path.normpath(file))
            return None


def settings_folders(root: str, below: Iterable[str] = ()) -> list[str]:
    """Those in the root, above it, in its own folders and `below`, in that order.

    Obsidian's folder can have any name that starts with a dot. Of several, the last one used comes first.
    """
    found: list[str] = []
    inner: list[str] = []
    for home in upwards(root):
        with suppress(OSError), os.scandir(home) as entries:
            folders = sorted(entry.name for entry in entries if entry.is_dir())
            named = [os.path.join(home, name) for name in folders if name[0] == "."]
            found += sorted(filter(_is_obsidian, named), key=lambda own: -_saved_at(f"{own}/workspace.json"))
            inner += [name for name in folders if home == root and name[0] != "."]
        found.append(os.path.join(home, "logseq"))
    inner = [f"{name}/{own}" for name in inner for own in (".obsidian", "logseq")]
    found += [os.path.normpath(f"{root}/{folder}") for folder in (*inner, *below)]
    return [own for own in dict.fromkeys(found) if os.path.exists(own + "/config.edn" * is_logseq(own))]


def is_logseq(folder: str) -> bool:
    return os.path.basename(folder) == "logseq"


def is_logseq_page(root: str, path: str) -> bool:
    folder = os.path.dirname(os.path.join(root, path))
    return any(os.path.isfile(f"{home}/logseq/config.edn") for home in upwards(folder))


def as_page(path: str) -> str:
    """A page's path as a setting may spell it."""
    path = posixpath.normpath(path.replace("\\", "/").lstrip("/"))
    return path if is_markdown(path) else f"{path}.md"


def read_file(file: str) -> bytes:
    if os.stat(file).st_size > MAX_BYTES or not os.path.isfile(file):  # a pipe would never end
        raise ValueError("too large, or no regular file")
    with open(file, "rb") as opened:
        return opened.read()


def edn_texts(data: bytes) -> dict[str, list[str]]:
    """The strings under each top key of Logseq's `config.edn`. Raises ValueError if it is cut short."""
    found: dict[str, list[str]] = {}
    depth, key, closed = 0, "", False
    for token in re.findall(_EDN_TOKEN, data.decode("utf-8-sig", "replace")):
        depth += (token in "[{(") - (token in "]})")
        closed = closed or (token == "}" and not depth)
        if depth == 1 and token.startswith((":", "#_")):
            key = token
        elif token[0] == '"':
            found.setdefault(key, []).append(re.sub(r"\\(.)", r"\1", token[1:-1]))
    if depth or not closed or b"\0" in data:
        raise ValueError("not a whole map")
    return found


def _keyed_texts(value: object) -> Iterator[tuple[str, str]]:
    """Each text in a JSON value, at any depth, with the nearest key above it in lower case."""
    waiting = [("", value)]
    while waiting:
        key, item = waiting.pop()
        if isinstance(item, dict):
            waiting += item.items()
        elif isinstance(item, list):
            waiting += [(key, each) for each in item]
        elif isinstance(item, str):
            yield key.lower(), item


def _is_obsidian(folder: str) -> bool:
    return os.path.basename(folder).startswith(".obsidian") or os.path.isfile(f"{folder}/core-plugins.json")


def _saved_at(file: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(file)
    return 0


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[dict[str, Any]]:
    return list(map(_table, value)) if isinstance(value, list) else []


def _text(value: object) -> str:
    """Obsidian takes a non-breaking space in a path for a plain one."""
    return re.sub("[\xa0\u202f]", " ", value).strip() if isinstance(value, str) else ""
