"""What went to the trash or the archive, came back or was purged on this machine. It holds no page's text."""

import os
from itertools import accumulate
from typing import Any, NamedTuple

from ..values.json_values import set_fields
from ..values.times import DAY
from .ledger import as_time
from .record import Record, parse_lines

KEPT = 365 * DAY
MAX_BYTES = 4 * 2**20  # about 40,000 events
_OVERDUE = 30 * DAY  # old events are dropped in batches, so that most writes only append


class Logged(NamedTuple):
    at: float
    action: str  # trashed, archived, restored, revived or purged
    path: str  # outside the trash and the archive
    reason: str | None
    mode: int | None = None  # of a purged page's file, which git does not keep


def _parse(data: Any) -> Logged:
    event = Logged(data["at"], data["action"], data["path"], data.get("reason"), data.get("mode"))
    as_time(event.at)
    texts = (event.action, event.path, event.reason or "")
    if not (all(isinstance(text, str) for text in texts) and isinstance(event.mode, int | None)):
        raise TypeError("not an event")
    return event


_LOG = Record("log.jsonl", _parse, page=lambda event: event.path, dump=set_fields)


def load(root: str) -> list[Logged]:
    """From every file that this user may read, oldest first."""
    return sorted(_LOG.load(root), key=lambda event: event.at)


def append(root: str, events: list[Logged]) -> None:
    """Needs the vault's lock."""
    _LOG.add(root, events)
    now = events[-1].at
    if any(_needs_trim(file, now) for file in _LOG.files(root)):
        recent = [event for event in load(root) if event.at >= now - KEPT]
        sizes = accumulate(len(_LOG.encode([event])) for event in reversed(recent))
        fitting = sum(size <= MAX_BYTES * 3 // 4 for size in sizes)
        _LOG.replace(root, recent[len(recent) - fitting :])


def clear(root: str) -> None:
    """Needs the vault's lock."""
    _LOG.replace(root, [])


def _needs_trim(file: str, now: float) -> bool:
    with open(file, "rb") as opened:
        first = next(parse_lines(opened.read(2**16), _parse), None)
    return os.path.getsize(file) > MAX_BYTES or bool(first and first.at < now - KEPT - _OVERDUE)
