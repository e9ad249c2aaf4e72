"""Which of mem's keys a page had before mem first wrote to it. `eject` leaves those."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from ..disk import files
from ..values.json_values import set_fields
from ..values.page import Keys, Note
from ..values.paths import nfc

_FILE = "own-keys.jsonl"


def page_id(path: str) -> str:
    """The record outlasts a purge, and a file's name can be its title."""
    return sha256(os.fsencode(nfc(path))).hexdigest()[:16]


def record(root: str, notes: Iterable[Note]) -> None:
    """Of notes as they were before a write."""
    rows = (
        [page_id(note.home), *set_fields(note.keys)]
        for note in notes
        if note.keys.content_hash is None and note.keys != Keys()
    )
    if text := "".join(f"\n{json.dumps(row)}" for row in rows):
        files.append(root, _FILE, text.encode())


def load(root: str) -> dict[str, list[str]]:
    """The keys' names, by `page_id`."""
    known = {}
    with suppress(OSError), open(f"{root}/{files.LOCAL}/{_FILE}", "rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):  # a line that a crash cut short
                page, *keys = json.loads(line)
                known[page] = keys
    return known
