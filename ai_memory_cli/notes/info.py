"""A page's standing, as every command that names or lists pages gives it."""

from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import NamedTuple

from ..core.values.errors import Problem
from ..core.values.times import maybe_datetime, to_datetime
from ..sweep.policy import Verdict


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
