"""Entries on their way to a session's page: one file an event, in `.mem/local/turns`.

A hook must not wait for the lock, so it leaves its entries here, for whichever hook next gets it.
"""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from ...core.disk.files import LOCAL, appending, local_folder, make_folder
from ...core.local import audiences
from ...notes.transcript import Entry


class Spooled(NamedTuple):
    client: str
    session: str
    project: str
    at: float
    entries: tuple[Entry, ...]


def add(root: str, spooled: Spooled) -> None:
    folder, name = local_folder(root), f"turns/{time.time_ns():020}-{os.urandom(4).hex()}"
    make_folder(f"{folder}/turns")
    with appending(f"{folder}/{name}", audiences.private(os.stat(folder).st_uid)) as file:
        file.write(json.dumps(spooled).encode())
    os.rename(f"{folder}/{name}", f"{folder}/{name}.json")  # so that no one reads half of it


def waiting(root: str) -> dict[str, Spooled]:
    """By file, oldest first."""
    folder, found = f"{root}/{LOCAL}/turns", {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".json"):
            # It is another user's, another hook has taken it, or a power cut tore it.
            with suppress(OSError, ValueError, TypeError), open(f"{folder}/{name}", "rb") as file:
                spooled = Spooled(*json.load(file))
                found[file.name] = spooled._replace(entries=tuple(Entry(*entry) for entry in spooled.entries))
    return found


def write_waiting(root: str) -> None:
    """A hook does not wait for the lock, so whoever held it writes the entries that were left meanwhile."""
    if os.listdir(f"{root}/{LOCAL}/turns"):
        from .pages import write_spooled  # most writes find none, and need no YAML for it

        write_spooled(root)
