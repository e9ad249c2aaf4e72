"""What this machine remembers of the vault's sweeps and use. Losing it loses no page and no read."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ..values.times import DAY, FIRST, LAST
from .record import Record, Table

_REMEMBERED = 365 * DAY


def as_time(value: Any) -> float:
    if not FIRST <= value <= LAST:
        raise ValueError("not a time")
    return float(value)


EMPTIED = Table("emptied.json")  # when mem last moved a page away from each path
REVIVED = Table("revived.json")  # when a sweep here last brought each path back from the trash
UNARCHIVED = Table("unarchived.jsonl")  # when each path came back from the archive, which leaves no key
IN_TRASH = Table("in-trash.jsonl", of_pages=False)  # since when each file has lain there, by a digest
# The text that each page with no hash had when first seen. Only this tells an edit from the copy just before.
FIRST_TEXTS = Table("first-texts.jsonl", of_pages=False)
AGENT_EDITS = Record("agent-edits.jsonl", as_time, dump=int)  # when an agent wrote to a page of the user's
_USES = Record("uses", as_time, dump=int)


def save_times(root: str, record: Table, times: dict[str, float], now: float) -> None:
    record.replace(root, [(path, at) for path, at in times.items() if at >= now - _REMEMBERED])


def uses(root: str) -> list[float]:
    """When a person edited or read a page. The page itself remembers only the last time."""
    return _USES.load(root)


def record_uses(root: str, more: Collection[float], now: float, *, by_agent: bool = False) -> None:
    """One a day is enough. An agent's edit is recorded apart, since the page shows its time but not whose."""
    if by_agent and int(now) in map(int, more):
        AGENT_EDITS.add(root, [now])
    known, agents = {at // DAY for at in uses(root)}, set(AGENT_EDITS.load(root))
    recent = (at for at in sorted(more) if now - _REMEMBERED < at <= now and int(at) not in agents)
    if new := {at // DAY: at for at in recent if at // DAY not in known}:
        _USES.add(root, new.values())


class LastRun(NamedTuple):
    """What the sweeps so far have left for the next one."""

    swept_at: float | None = None
    trashed_at: float | None = None  # the latest sweep that took anything
    approved_at: float | None = None  # the latest that was told to go ahead
    stopped_at: float | None = None  # the latest that the brake stopped
    branch: str = ""  # the one that sweeps run on
    settings: str = ""  # a digest of those that the last sweep went by
    accepted: str = ""  # a digest of each gap in the view that the user has accepted, with spaces between
    notice: str = ""  # what kept the last sweep from its job. It names no page, since anyone may read it


def _parse_run(known: dict[str, Any]) -> LastRun:
    fields = ((name, known[name]) for name in LastRun._fields if known.get(name) is not None)
    values: dict[str, Any] = {name: as_time(v) if name.endswith("_at") else str(v) for name, v in fields}
    return LastRun(**values)


_LAST_RUN = Record("last-run.json", _parse_run, dump=LastRun._asdict)


def last_run(root: str) -> LastRun:
    return next(iter(_LAST_RUN.load(root)), LastRun())


def record_run(root: str, **changes: Any) -> None:
    """Needs the vault's lock."""
    _LAST_RUN.replace(root, [last_run(root)._replace(**changes)])


def sweep_notice(root: str) -> str | None:
    """One line if the last sweep was stopped or slowed, or had nothing left to match. It reads one file."""
    return last_run(root).notice or None
