"""Entries on their way to a session's page: one file an event, in `.mem/local/turns`.

A hook must not wait for the lock, so it leaves its entries here, for whichever hook next gets it.
"""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from ..domain.transcript import Entry
from .files import LOCAL, local_folder


class Spooled(NamedTuple):
    client: str
    session: str
    project: str
    at: float
    entries: tuple[Entry, ...]


def add(root: str, spooled: Spooled) -> None:
    folder = f"{local_folder(root)}/turns"
    os.makedirs(folder, exist_ok=True)
    path = f"{folder}/{time.time_ns():020}-{os.urandom(4).hex()}"
    with open(path, "x", encoding="utf-8") as file:
        json.dump(spooled, file)
    os.rename(path, f"{path}.json")


def waiting(root: str) -> dict[str, Spooled]:
    """By file, oldest first."""
    folder, found = f"{root}/{LOCAL}/turns", {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".json"):
            # Another hook has taken it, or a power cut tore it.
            with suppress(OSError, ValueError, TypeError), open(f"{folder}/{name}", "rb") as file:
                spooled = Spooled(*json.load(file))
                found[file.name] = spooled._replace(entries=tuple(Entry(*entry) for entry in spooled.entries))
    return found
