"""Whose each key of a page is, as this machine saw it. `eject` leaves those that mem did not write."""

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from ..values.json_values import set_fields
from ..values.page import Page
from ..values.paths import nfc
from .record import Record

# Keys that a person may add by hand at any time, spelled just as mem would.
CHOSEN = ("tier", "salience", "pinned", "expires_at", "session", "superseded_by", "marked_as")


def _row(row: Any) -> list[str]:
    return [str(row[0]), *map(str, row[1:])]


HAD = Record("own-keys.jsonl", _row)  # what a page had at mem's first write to it
ADDED = Record("added-keys.jsonl", _row)  # what a write added: chosen keys, and the hash if it was the first


def path_id(path: str) -> str:
    """For a record that outlasts a purge: a file's name can be its title."""
    return sha256(os.fsencode(nfc(path))).hexdigest()[:16]


def record(root: str, pages: Iterable[Page]) -> None:
    """Of pages just written. Each one's note is as it was before."""
    had, added = [], []
    for page in pages:
        before = page.note.keys
        new = [key for key in CHOSEN if getattr(before, key) is None and getattr(page.keys, key) is not None]
        if before.content_hash is None or before.updated_at is None:
            new.append("content_hash")
            if theirs := set_fields(before._replace(content_hash=None)):
                had.append([path_id(page.note.home), *theirs])
        if new:
            added.append([path_id(page.note.home), *new])
    HAD.add(root, had)
    ADDED.add(root, added)
