"""What each editor's own files say of the notes that were opened and bookmarked."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .settings import edn_texts


class EditorRecord(NamedTuple):
    opened: Mapping[str, int] = {}  # each file, and when it was last open
    recent: Sequence[str] = ()  # files that were open at no stated time, the latest first
    bookmarks: Sequence[str] = ()  # files
    favourites: Sequence[str] = ()  # pages, by name
    folders: Sequence[str] = ()  # that are bookmarked, each with its closing slash


class EditorFile(NamedTuple):
    editor: str
    file: str
    base: str  # the folder that the paths in it start from
    read: Callable[[bytes], EditorRecord]  # raises ValueError for a half-written or strange file


def _home() -> str:
    """As vim finds it: `HOME` counts on Windows too."""
    return os.environ.get("HOME") or os.path.expanduser("~")


def _xdg_folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or f"{_home()}/{default}"


# Obsidian's settings folder: the recent files and tabs of each workspace, and the bookmarks.


def obsidian_files(folder: str) -> list[EditorFile]:
    base = os.path.dirname(folder)
    # Obsidian leaves the stars' file behind when it turns them into bookmarks.
    marks = "bookmarks" if os.path.exists(f"{folder}/bookmarks.json") else "starred"
    return [
        EditorFile("obsidian", f"{folder}/workspace.json", base, _workspace),
        EditorFile("obsidian-mobile", f"{folder}/workspace-mobile.json", base, _workspace),
        EditorFile("obsidian", f"{folder}/{marks}.json", base, _bookmarks),
    ]


def _workspace(data: bytes) -> EditorRecord:
    workspace = _object(data)
    recent = workspace.get("lastOpenFiles", [])
    if type(recent) is not list:
        raise ValueError("not a workspace")
    tabs = [item.get("file") for item in _objects([workspace.get("main"), workspace.get("floating")])]
    # A sidebar's outline and backlinks also name a file, but only follow the note that was last active.
    sidebars = _objects([workspace.get("left"), workspace.get("right")], short_of="markdown")
    notes = [view for view in sidebars if view.get("type") == "markdown"]
    tabs += [item.get("file") for item in _objects(notes)]
    return EditorRecord(recent=_texts(recent), bookmarks=_texts(tabs))


def _bookmarks(data: bytes) -> EditorRecord:
    items = list(_objects(_object(data).get("items")))
    folders = _texts([item.get("path") for item in items if item.get("type") == "folder"])
    return EditorRecord(
        bookmarks=_texts([item.get("path") for item in items]), folders=[f"{path}/" for path in folders]
    )


def _object(data: bytes) -> dict[str, Any]:
    value = json.loads(data)
    if type(value) is not dict:
        raise ValueError("not an object")
    return value


def _objects(value: object, short_of: str | None = None) -> Iterator[dict[str, Any]]:
    """At any depth, but none inside one whose type is `short_of`."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if type(item) is dict:
            yield item
            if not short_of or item.get("type") != short_of:
                waiting.extend(item.values())
        elif type(item) is list:
            waiting.extend(item)


def _texts(values: list[Any]) -> list[str]:
    return [value for value in values if type(value) is str]


# Logseq's favourites: the strings of `:favorites` and `:default-home` in `logseq/config.edn`.


def logseq_files(folder: str) -> list[EditorFile]:
    return [EditorFile("logseq", f"{folder}/config.edn", os.path.dirname(folder), _config)]


def _config(data: bytes) -> EditorRecord:
    said = edn_texts(data)
    names = [*said.get(":favorites", ()), *said.get(":default-home", ()), "contents"]  # the sidebar's page
    return EditorRecord(favourites=[name.removeprefix("[[").removesuffix("]]") for name in names])


# The viminfo file, which vim writes as it exits: when each file was last marked, jumped from or left.


_MARK = rb'(?m)^\|4,\d+,\d+,\d+,(\d{1,12}),"((?:[^"\\\n]|\\.)*+)"'
_LAST_USED = rb"(?m)^> (?:\x16\d+\n<)?(.+)\n\t\*\t(\d{1,12})\t"  # a long name is on a line of its own
_WRAP = rb"(?:>\d++)?\n\|<"


def vim_files() -> list[EditorFile]:
    files = [f"{_home()}/{name}" for name in (".viminfo", "_viminfo", ".vim/viminfo")]
    files.append(f"{_xdg_folder('XDG_STATE_HOME', '.local/state')}/vim/viminfo")
    return [EditorFile("vim", file, _home(), _viminfo) for file in files]


def _viminfo(data: bytes) -> EditorRecord:
    data = re.sub(_WRAP, b"", data.replace(b"\r\n", b"\n"))
    times = [(int(at), re.sub(rb"\\(.)", rb"\1", name)) for at, name in set(re.findall(_MARK, data))]
    times += [(int(at), name) for name, at in re.findall(_LAST_USED, data)]
    if not times:
        raise ValueError("no marks")
    latest = {name.decode("utf-8", "replace"): at for at, name in sorted(times)}
    return EditorRecord(
        opened={name.removeprefix("~/").removeprefix(f"~{os.sep}"): at for name, at in latest.items()}
    )


# The shada file, which Neovim writes as it exits: MessagePack entries of kind, time, length and data.


_PLACES = (7, 8, 10, 11)  # a global mark, a jump, a local mark, a change: see `:help shada-format`


def neovim_files() -> list[EditorFile]:
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    folders = [
        f"{_xdg_folder('XDG_STATE_HOME', '.local/state')}/{name}",
        f"{_xdg_folder('XDG_DATA_HOME', '.local/share')}/{name}",  # before Neovim 0.8
    ]
    if os.name == "nt":
        folders = [
            f"{_xdg_folder(v, 'AppData/Local')}/{name}-data" for v in ("XDG_STATE_HOME", "LOCALAPPDATA")
        ]
    return [
        EditorFile("neovim", f"{folder}/shada/main.shada", _home(), _shada)
        for folder in dict.fromkeys(folders)
    ]


def _shada(data: bytes) -> EditorRecord:
    import msgpack

    opened: dict[str, int] = {}
    entries = msgpack.Unpacker(raw=True, strict_map_key=False, max_buffer_size=len(data))
    entries.feed(data)
    try:
        while entries.tell() < len(data):
            kind, at, _ = entries.unpack(), entries.unpack(), entries.unpack()
            if kind not in _PLACES:
                entries.skip()
                continue
            name = entries.unpack()[b"f"].decode("utf-8", "replace")
            opened[name] = max(int(at), opened.get(name, 0))
    except (msgpack.UnpackException, TypeError, LookupError, AttributeError, OverflowError):
        raise ValueError("not a whole shada file") from None
    if not opened:
        raise ValueError("no marks")
    return EditorRecord(opened=opened)
