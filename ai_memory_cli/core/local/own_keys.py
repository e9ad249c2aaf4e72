"""What this machine notes for good about a path. The records name no path, as a name can be a secret."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from ..disk import files
from ..values.json_values import set_fields
from ..values.page import Keys, Note
from ..values.paths import nfc


class Marks(dict[str, list[Any]]):
    def __call__(self, path: str) -> list[Any] | None:
        return self.get(_id(path))


class Record(NamedTuple):
    """A file of JSON lines in the local folder. A path's last line counts."""

    name: str

    def add(self, root: str, rows: Mapping[str, Iterable[object]]) -> None:
        if text := "".join(f"\n{json.dumps([_id(path), *row])}" for path, row in rows.items()):
            files.append(root, self.name, text.encode())

    def read(self, root: str) -> Marks:
        known = Marks()
        with suppress(OSError), open(f"{root}/{files.LOCAL}/{self.name}", "rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # a line that a crash cut short
                    path, *row = json.loads(line)
                    known[path] = row
        return known


OWN_KEYS = Record("own-keys.jsonl")  # which of mem's keys a page had before mem first wrote to it
MODES = Record("modes.jsonl")  # who may look into a folder of the trash or the archive, if not everyone


def record(root: str, notes: Iterable[Note]) -> None:
    """Of notes as they were before a write. `eject` leaves those keys."""
    theirs = (note for note in notes if note.keys.content_hash is None and note.keys != Keys())
    OWN_KEYS.add(root, {note.home: set_fields(note.keys) for note in theirs})


def _id(path: str) -> str:
    return sha256(os.fsencode(nfc(path))).hexdigest()[:16]
