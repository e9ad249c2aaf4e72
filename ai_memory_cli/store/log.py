"""What went to the trash, came back or was purged on this machine. It holds no page's text.

Each user of a vault writes two files: one that the others may read, and one for the pages in folders that
they may not list, since a name can be a secret.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from ..domain.json_values import set_fields
from ..domain.times import DAY, FIRST, LAST
from . import access
from .files import LOCAL, folders_above, local_folder, own_name

KEPT = 365 * DAY
MAX_BYTES = 4 * 2**20  # of each file: about 40,000 events
_OVERDUE = 30 * DAY  # old events are dropped in batches, so that most writes only append
_LONGEST_LINE = 2**16


class Logged(NamedTuple):
    at: float
    action: str  # trashed, restored, revived or purged
    path: str  # outside the trash
    reason: str | None
    mode: int | None = None  # of a purged page's file, which git does not keep


def append(root: str, events: Iterable[Logged]) -> None:
    """Needs the vault's lock."""
    local = os.stat(local_folder(root))
    by_mode: dict[int, list[Logged]] = {}
    modes: dict[str, int] = {}
    for event in events:
        if (folder := event.path.rpartition("/")[0]) not in modes:
            modes[folder] = 0o600 if _is_hidden(root, event.path, local) else 0o666
        by_mode.setdefault(modes[folder], []).append(event)
    for mode, some in by_mode.items():
        file = own_name(root, "log-private" if mode == 0o600 else "log") + ".jsonl"
        with _open(file, mode) as opened:
            opened.write(_lines(some))
        _trim(file, mode, some[-1].at)


def load(root: str) -> list[Logged]:
    """From every file that this user may read, oldest first."""
    return sorted((event for file in _files(root) for event in _read(file)), key=lambda event: event.at)


def clear(root: str) -> None:
    """Needs the vault's lock."""
    for file in _files(root):
        os.unlink(file)


def _is_hidden(root: str, path: str, local: os.stat_result) -> bool:
    try:
        return any(access.is_more_open(local, os.stat(f"{root}/{folder}")) for folder in folders_above(path))
    except OSError:  # a folder that has gone may have been private
        return True


def _open(file: str, mode: int) -> BinaryIO:
    def opener(path: str, flags: int) -> int:
        return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), mode)

    opened = open(file, "ab", opener=opener)  # noqa: SIM115
    if not opened.tell():
        access.give_to_folder(file, os.path.dirname(file))  # what root sweeps, the owner can look up
    return opened


def _lines(events: Iterable[Logged]) -> bytes:
    """The leading line end keeps a torn line from swallowing the next."""
    fields = (set_fields(e) for e in events)
    return "".join(f"\n{json.dumps(each)}" for each in fields).encode()


def _trim(file: str, mode: int, now: float) -> None:
    first = next(_read(file), None)
    if os.path.getsize(file) <= MAX_BYTES and not (first and first.at < now - KEPT - _OVERDUE):
        return
    data = _lines(event for event in _read(file) if event.at >= now - KEPT)
    if (excess := len(data) - MAX_BYTES * 3 // 4) > 0:
        data = data[data.find(b"\n", excess) :]
    with suppress(FileNotFoundError):
        os.unlink(f"{file}.new")
    with _open(f"{file}.new", mode) as opened:
        opened.write(data)
    os.replace(f"{file}.new", file)


def _files(root: str) -> list[str]:
    with suppress(OSError), os.scandir(f"{root}/{LOCAL}") as entries:
        return sorted(e.path for e in entries if e.name.startswith("log") and e.name.endswith(".jsonl"))
    return []


def _read(file: str) -> Iterator[Logged]:
    with suppress(OSError), open(file, "rb") as opened:
        while line := opened.readline(_LONGEST_LINE):
            with suppress(ValueError, KeyError, TypeError, RecursionError):  # a torn or foreign line
                data = json.loads(line)
                event = Logged(data["at"], data["action"], data["path"], data.get("reason"), data.get("mode"))
                "".join((event.action, event.path, event.reason or ""))  # all must be text
                if FIRST <= event.at <= LAST and isinstance(event.mode, int | None):
                    yield event
