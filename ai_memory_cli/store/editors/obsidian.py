"""Obsidian's settings folder: the recent files and tabs of each workspace, and the bookmarks."""

import json
import os
from collections.abc import Iterator
from typing import Any

from .record import EditorFile, EditorRecord


def sources(folder: str) -> list[EditorFile]:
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
    if type(recent) is not list or not workspace:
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
