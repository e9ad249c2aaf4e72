"""Why a page scores what it does, and what will become of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ..core.run.base import Base, Moment
from ..core.run.run import begin
from ..core.values.errors import Problem
from ..core.values.times import DAY, LAST, maybe_datetime, to_datetime
from ..notes.show import PageAnywhere, examine
from ..sweep.survey import Survey

CURVE_POINTS = 60


class Point(NamedTuple):
    at: datetime
    score: float


class HoldInfo(NamedTuple):
    reason: str
    source: str
    until: datetime | None  # None: for as long as its source says so


@dataclass(frozen=True, kw_only=True)
class Explanation(PageAnywhere):
    model: str
    threshold: float
    age_days: float
    terms: dict[str, float | None]
    at: datetime
    age_source: str  # in words
    restored_at: datetime | None
    pinned_by: str | None
    linked_from: str | None
    holds: tuple[HoldInfo, ...]
    queued_reads: int
    curve: tuple[Point, ...]  # the score if the page is left alone, from its last edit or read
    problems: tuple[Problem, ...]


def explain(vault: Base, page: str, *, at: Moment | None = None, model: str | None = None) -> Explanation:
    """A page's formula with its own numbers, its verdict, and its curve. Explaining is not reading."""
    with begin(vault, at, model) as run:
        file, verdict, info = examine(Survey(run), page)
        note, found, curve = file.note, verdict.page, run.model.curve(verdict.page)
        start = min(run.now, max(found.age_start, found.keys.last_accessed_at or found.age_start))
        cold_at = min(info.cold_at.timestamp(), run.now + 3650 * DAY) if info.cold_at else run.now + 365 * DAY
        end = min(LAST, start + 1.25 * max(cold_at - start, run.now - start, 7 * DAY))
        times = (
            []
            if note.problem
            else [start + (end - start) * i / (CURVE_POINTS - 1) for i in range(CURVE_POINTS)]
        )
        return Explanation(
            **vars(info),
            model=run.model.name,
            threshold=run.model.threshold,
            age_days=max(0, run.now - found.age_start) / DAY,
            terms={} if note.problem else run.model.terms(found, run.now),
            at=to_datetime(run.now),
            age_source=found.age_source if found.age_start == found.edited_at else "its renewal",
            restored_at=maybe_datetime(found.keys.restored_at),
            pinned_by=found.pinned_by,
            linked_from=verdict.holds[0].source if verdict.reason == "linked" else None,
            holds=tuple(
                HoldInfo(reason=hold.reason, source=hold.source, until=maybe_datetime(hold.until))
                for hold in verdict.holds
            ),
            queued_reads=info.access_count - (note.keys.access_count or 0),
            curve=tuple(Point(to_datetime(time), run.model.score(curve, time)) for time in times),
            problems=(note.problem,) if note.problem else (),
        )
