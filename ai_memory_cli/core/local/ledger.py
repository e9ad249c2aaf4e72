"""What this machine remembers of the vault's sweeps and use. Losing it loses no page and no read."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from ..disk.files import LOCAL, append, overwrite
from ..values.times import DAY
from . import audiences

EMPTIED = "emptied"  # when mem last trashed each path. `git revert` brings a page back with no other trace
REVIVED = "revived"  # when a sweep here last brought each path back
_LAST_RUN, _USES = "last-run", "uses"
_REMEMBERED = 365 * DAY


class LastRun(NamedTuple):
    swept_at: float | None = None
    trashed_at: float | None = None  # the latest sweep that took anything
    approved_at: float | None = None  # the latest that was told to go ahead


def last_run(root: str) -> LastRun:
    known = times(root, _LAST_RUN)
    return LastRun(*map(known.get, LastRun._fields))


def record_run(root: str, run: LastRun) -> None:
    overwrite(root, f"{LOCAL}/{_LAST_RUN}.json", json.dumps(run._asdict()).encode())


def times(root: str, name: str) -> dict[str, float]:
    with suppress(OSError):
        return {
            key: at for file in audiences.files_of(root, name, ".json") for key, at in _times(file).items()
        }
    return {}


def _times(file: str) -> dict[str, float]:
    with suppress(OSError, ValueError), open(file, "rb") as opened:
        data: Any = json.load(opened)
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if type(value) in (int, float)}
    return {}


def record_times(root: str, name: str, paths: dict[str, float], now: float) -> None:
    """It writes only what has changed, a folder's audience included."""
    stale = set(audiences.files_of(root, name, ".json"))
    recent = (path for path, at in paths.items() if at >= now - _REMEMBERED)
    for audience, some in audiences.split(root, recent, str).items():
        file, wanted = f"{LOCAL}/{name}{audience.suffix}.json", {path: paths[path] for path in some}
        stale.discard(f"{root}/{file}")
        if wanted != _times(f"{root}/{file}"):
            overwrite(root, file, json.dumps(wanted).encode(), audience)
    for file in stale:
        os.unlink(file)


def uses(root: str) -> list[int]:
    """When the vault was edited or read. A page remembers only the last time."""
    with suppress(OSError), open(f"{root}/{LOCAL}/{_USES}", "rb") as file:
        return [int(word) for word in file.read().split() if word.isdigit() and len(word) < 13]
    return []


def record_uses(root: str, more: Iterable[float], now: float) -> None:
    """One a day is enough. It appends, so a reader needs no lock."""
    known = {at // DAY for at in uses(root)}
    new = {at // DAY: at for at in sorted(more) if now - _REMEMBERED < at <= now and at // DAY not in known}
    if new:
        append(root, _USES, b"".join(b"\n%d" % at for at in new.values()))
