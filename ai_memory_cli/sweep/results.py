"""The values that a sweep and the trash's commands give."""

from datetime import datetime
from typing import NamedTuple

from ..core.values.times import maybe_datetime
from .gate import Fate


class TrashEntry(NamedTuple):
    path: str  # outside the trash
    trash_path: str
    trashed_at: datetime | None  # None for a file that another app put there
    purge_at: datetime | None  # None if it will not be purged
    reason: str | None
    title: str
    returns: str | None = None  # why a sweep brings it back: `changed`, or a reason to keep it
    spared: str | None = None  # why it is not purged, in words


class Commit(NamedTuple):
    id: str | None = None  # None where there was nothing to commit, or git refused
    pages: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # changed by mem, but holding uncommitted work of the user's


class LostLink(NamedTuple):
    source: str  # a page that stays
    target: str


class LeftBehind(NamedTuple):
    path: str
    bytes: int


class SideEffects(NamedTuple):
    links: tuple[LostLink, ...] = ()  # that lead to the trashed pages
    attachments: tuple[LeftBehind, ...] = ()  # that only the pages which go were using


def size_in_words(size: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return "1 byte" if size == 1 else f"{size} bytes"


def trash_entry(fate: Fate) -> TrashEntry:
    note, keys = fate.page.note, fate.page.keys
    return TrashEntry(
        path=note.home,
        trash_path=note.path,
        trashed_at=maybe_datetime(keys.trashed_at),
        purge_at=maybe_datetime(fate.purge_at),
        reason=keys.trashed_reason,
        title=note.title,
        returns=fate.returns,
        spared=fate.spared,
    )
