"""Which of mem's keys a page had before mem first wrote to it. `eject` leaves those."""

import os
from collections.abc import Callable, Iterable
from hashlib import sha256

from ..values.json_values import set_fields
from ..values.page import Keys, Note
from ..values.paths import nfc
from .record import Record

_RECORD = Record("own-keys.jsonl", lambda row: [str(row[0]), *map(str, row[1:])])


def path_id(path: str) -> str:
    """For a record that outlasts a purge: a file's name can be its title."""
    return sha256(os.fsencode(nfc(path))).hexdigest()[:16]


def record(root: str, notes: Iterable[Note]) -> None:
    """Of notes as they were before a write."""
    theirs = (note for note in notes if note.keys.content_hash is None and note.keys != Keys())
    _RECORD.add(root, ([path_id(note.home), *set_fields(note.keys)] for note in theirs))


def load(root: str) -> Callable[[str], list[str] | None]:
    """Gives the keys' names for a page's path, or None if there is no record of it."""
    known = {page: keys for page, *keys in _RECORD.load(root)}
    return lambda path: known.get(path_id(path))
