"""An editor's file (`EditorFile`), and what it says (`EditorRecord`)."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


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


def home() -> str:
    """As vim finds it: `HOME` counts on Windows too."""
    return os.environ.get("HOME") or os.path.expanduser("~")


def xdg_folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or f"{home()}/{default}"
