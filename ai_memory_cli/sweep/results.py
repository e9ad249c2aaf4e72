"""The values that many commands give."""

from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import NamedTuple

from ..core.values.errors import Problem
from ..core.values.json_values import to_json as to_json
from ..core.values.times import maybe_datetime, to_datetime
from .gate import Fate
from .policy import Verdict


@dataclass(frozen=True, kw_only=True)
class PageInfo:
    path: str
    title: str
    tier: str | None
    pinned: bool
    salience: float
    tags: tuple[str, ...]
    updated_at: datetime | None
    access_count: int
    last_accessed_at: datetime | None
    score: float | None  # None for a page that cannot be read
    cold_at: datetime | None  # by the formula alone
    verdict: str | None  # with `reason`, None where a quick write left the other pages unasked
    reason: str | None
    expires_at: datetime | None
    session: str | None
    goes_at: datetime | None  # when a sweep would take it if it is left alone. None if never
    held: bool  # it would go today, but for a hold
    project: str | None
    outdated: bool
    archived: bool
    when_cold: str  # where it goes: `trash` or `archive`


class Changes(NamedTuple):
    """The pages that a command named, as they are afterwards."""

    dry_run: bool
    pages: tuple[PageInfo, ...]
    changed: tuple[str, ...]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...] = ()  # where a rule overrides what was asked for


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


def describe(verdict: Verdict, now: float, *, alone: bool = False) -> PageInfo:
    """`alone` is for a verdict from `Survey.alone`."""
    page, (score, cold_at), reason, holds, goes_at = verdict
    note, keys, readable = page.note, page.keys, page.note.problem is None
    settled = not (alone and reason == "cold")
    cold = maybe_datetime(min(page.age_start, now) if cold_at == -inf else cold_at) if readable else None
    return PageInfo(
        path=note.path,
        title=note.title,
        tier=page.tier,
        pinned=page.pinned,
        salience=page.salience,
        tags=note.tags,
        updated_at=to_datetime(page.edited_at) if readable else None,
        access_count=keys.access_count or 0,
        last_accessed_at=maybe_datetime(keys.last_accessed_at),
        score=score if readable else None,
        cold_at=cold,
        verdict=("trash" if verdict.trash else "archive" if verdict.archive else "keep") if settled else None,
        reason=reason if settled else None,
        expires_at=maybe_datetime(keys.expires_at),
        session=keys.session,
        goes_at=cold if goes_at == cold_at else maybe_datetime(goes_at),
        held=bool(holds) and verdict.held,
        project=note.project,
        outdated=page.outdated,
        archived=page.archived,
        when_cold=page.when_cold,
    )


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
