"""Why a page scores what it does, and what will become of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ..core.run.base import Base, Moment
from ..core.run.run import Run, begin
from ..core.values.errors import Problem
from ..core.values.page import Page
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
        note, found = file.note, verdict.page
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
            holds=tuple(HoldInfo(h.reason, h.source, maybe_datetime(h.until)) for h in verdict.holds),
            queued_reads=info.access_count - (note.keys.access_count or 0),
            curve=() if note.problem else _curve(run, found, info.cold_at),
            problems=(note.problem,) if note.problem else (),
        )


def _curve(run: Run, page: Page, cold_at: datetime | None) -> tuple[Point, ...]:
    """Until a little after today, or after it goes cold."""
    start = min(run.now, max(page.age_start, page.keys.last_accessed_at or page.age_start))
    cold = min(cold_at.timestamp(), run.now + 3650 * DAY) if cold_at else run.now + 365 * DAY
    end = min(LAST, start + 1.25 * max(cold - start, run.now - start, 7 * DAY))
    times = (start + (end - start) * step / (CURVE_POINTS - 1) for step in range(CURVE_POINTS))
    return tuple(Point(to_datetime(time), run.model.score(run.model.curve(page), time)) for time in times)
