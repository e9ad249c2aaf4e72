"""One named page, live or trashed: its text, why it scores what it does, and what will become of it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.base import Base, Moment
from ..core.run.lookup import find, find_in_trash
from ..core.run.run import Run, begin
from ..core.run.view import View
from ..core.values.errors import MemError, NotFoundError, Problem
from ..core.values.page import Page
from ..core.values.times import DAY, LAST, maybe_datetime, to_datetime
from ..sweep.policy import Verdict
from ..sweep.results import trash_entry
from ..sweep.survey import Survey
from .info import PageInfo, describe

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

CURVE_POINTS = 60


@dataclass(frozen=True, kw_only=True)
class PageAnywhere(PageInfo):
    """These fields are None for a live page. For a trashed one they are as in a `TrashEntry`."""

    trash_path: str | None = None
    trashed_at: datetime | None = None
    trashed_reason: str | None = None
    purge_at: datetime | None = None
    returns: str | None = None
    spared: str | None = None


def find_anywhere(view: View, name: str) -> str:
    """A live page if the name fits one, and else the latest copy in the trash."""
    try:
        return find(view, name, reading=True)
    except NotFoundError as error:
        [copies] = find_in_trash(view, [name], reading=True)
        if isinstance(copies, MemError):
            raise (error if isinstance(copies, NotFoundError) else copies) from None
        return copies[0].path


def examine(survey: Survey, name: str) -> tuple["PageFile", Verdict]:
    """A trashed page's verdict is as if it were live."""
    file = survey.run.read(find_anywhere(survey.view, name))
    [verdict] = survey.verdicts(survey.run.pages([file.note]), thorough=True)
    return file, verdict


def _described(survey: Survey, verdict: Verdict) -> PageAnywhere:
    info = PageAnywhere(**vars(describe(verdict, survey.run.now)))
    if not verdict.page.note.in_trash:
        return info
    entry = trash_entry(*survey.fates([verdict.page]))
    info = replace(info, **entry._asdict(), trashed_reason=entry.reason)
    return replace(info, verdict="trash", goes_at=None, held=False)


@dataclass(frozen=True, kw_only=True)
class Shown(PageAnywhere):
    body: str
    content_hash: str  # of the text as it was read
    backlinks: tuple[str, ...]
    problems: tuple[Problem, ...]


def show(vault: Base, page: str, *, track: bool = True) -> Shown:
    """A page's text and standing, as they were before this read. A trashed page gets no read."""
    with begin(vault) as run:
        survey = Survey(run)
        file, verdict = examine(survey, page)
        note, info = file.note, _described(survey, verdict)
        if not file.data and note.problem:
            file.readable()
        backlinks = survey.view.backlinks([note]).get(note.path, [])
        if track:
            run.track([verdict.page], opened=True)
        return Shown(
            **vars(info),
            body=file.body,
            content_hash=note.digest,
            backlinks=tuple(sorted(set(backlinks) - survey.view.hidden(backlinks))),
            problems=(note.problem,) if note.problem else (),
        )


def text(vault: Base, page: str) -> str:
    """A page's text without its front matter. A glance: it is no read, and needs no look at other pages."""
    with begin(vault) as run:
        return run.read(find_anywhere(View(run), page)).body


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
        survey = Survey(run)
        _, verdict = examine(survey, page)
        return explanation(survey, verdict)


def explanation(survey: Survey, verdict: Verdict) -> Explanation:
    run, page, note, info = survey.run, verdict.page, verdict.page.note, _described(survey, verdict)
    return Explanation(
        **vars(info),
        model=run.model.name,
        threshold=run.model.threshold,
        age_days=max(0, run.now - page.age_start) / DAY,
        terms={} if note.problem else run.model.terms(page, run.now),
        at=to_datetime(run.now),
        age_source=page.age_source if page.age_start == page.edited_at else "its renewal",
        restored_at=maybe_datetime(page.keys.restored_at),
        pinned_by=page.pinned_by,
        linked_from=verdict.holds[0].source if verdict.reason == "linked" else None,
        holds=tuple(HoldInfo(h.reason, h.source, maybe_datetime(h.until)) for h in verdict.holds),
        queued_reads=info.access_count - (note.keys.access_count or 0),
        curve=() if note.problem else _curve(run, page, info.cold_at),
        problems=(note.problem,) if note.problem else (),
    )


def _curve(run: Run, page: Page, cold_at: datetime | None) -> tuple[Point, ...]:
    """Until a little after today, or after it goes cold."""
    start = min(run.now, max(page.age_start, page.keys.last_accessed_at or page.age_start))
    cold = min(cold_at.timestamp(), run.now + 3650 * DAY) if cold_at else run.now + 365 * DAY
    end = min(LAST, start + 1.25 * max(cold - start, run.now - start, 7 * DAY))
    times = (start + (end - start) * step / (CURVE_POINTS - 1) for step in range(CURVE_POINTS))
    return tuple(Point(to_datetime(time), run.model.score(run.model.curve(page), time)) for time in times)
