"""What went to the trash or the archive, came back or was purged on this machine. It holds no page's text."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..disk.files import appending, local_folder, overwrite, own_name
from ..values.json_values import set_fields
from ..values.times import DAY, FIRST, LAST
from . import audiences

KEPT = 365 * DAY
MAX_BYTES = 4 * 2**20  # of each file: about 40,000 events
_OVERDUE = 30 * DAY  # old events are dropped in batches, so that most writes only append
_LONGEST_LINE = 2**16


class Logged(NamedTuple):
    at: float
    action: str  # trashed, archived, restored, revived or purged
    path: str  # outside the trash and the archive
    reason: str | None
    mode: int | None = None  # of a purged page's file, which git does not keep


def append(root: str, events: Iterable[Logged]) -> None:
    """Needs the vault's lock."""
    local_folder(root)
    for audience, some in audiences.split(root, events, lambda event: event.path).items():
        with appending(file := own_name(root, "log") + f"{audience.suffix}.jsonl", audience) as opened:
            opened.write(_lines(some))
        if (trimmed := _trimmed(file, some[-1].at)) is not None:
            overwrite(root, file.removeprefix(f"{root}/"), trimmed, audience)


def load(root: str) -> list[Logged]:
    """From every file that this user may read, oldest first."""
    return sorted((event for file in _files(root) for event in _read(file)), key=lambda event: event.at)


def clear(root: str) -> None:
    """Needs the vault's lock."""
    for file in _files(root):
        os.unlink(file)


def _lines(events: Iterable[Logged]) -> bytes:
    """The leading line end keeps a torn line from swallowing the next."""
    fields = (set_fields(e) for e in events)
    return "".join(f"\n{json.dumps(each)}" for each in fields).encode()


def _trimmed(file: str, now: float) -> bytes | None:
    """What is to stay of a file that has grown too old or too long."""
    first = next(_read(file), None)
    if os.path.getsize(file) <= MAX_BYTES and not (first and first.at < now - KEPT - _OVERDUE):
        return None
    data = _lines(event for event in _read(file) if event.at >= now - KEPT)
    excess = len(data) - MAX_BYTES * 3 // 4
    return data[data.find(b"\n", excess) :] if excess > 0 else data


def _files(root: str) -> list[str]:
    with suppress(OSError):
        return audiences.files_of(root, "log", ".jsonl")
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
