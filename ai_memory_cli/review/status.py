"""The vault at a glance, and what is coming."""

from bisect import bisect_left
from collections import Counter
from datetime import datetime
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from ..core.cache.catalogue import listed
from ..core.local import ledger
from ..core.run.base import Base, Moment
from ..core.run.run import begin
from ..core.run.view import CAN_DECAY, View
from ..core.values.errors import Problem
from ..core.values.page import TIERS
from ..core.values.times import DAY, LAST, maybe_datetime, to_datetime
from ..sweep.plan import Plan, SweepReport, make_plan, to_report
from ..sweep.results import SideEffects, TrashEntry, trash_entry
from ..sweep.survey import Survey

WEEKS, WEEK = 12, 7 * DAY
_EDGES = {"decay": (0.1, 0.4, 0.6, 0.8, 1, 1.5, 2), "fsrs": (0.3, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9)}


class Band(NamedTuple):
    low: float
    high: float | None
    pages: int


class Week(NamedTuple):
    start: datetime
    pages: int  # that can decay, and go cold in this week if left alone


class TrashSummary(NamedTuple):
    pages: int
    next_purge_at: datetime | None
    purged_soon: tuple[TrashEntry, ...]  # within two weeks


class Status(NamedTuple):
    vault: str
    at: datetime
    model: str
    threshold: float
    pages: int
    tiers: dict[str, int]
    verdicts: dict[str, int]
    reasons: dict[str, int]
    histogram: tuple[Band, ...]
    going_cold: tuple[Week, ...]
    trash: TrashSummary
    queued_reads: int
    editors: tuple[str, ...]  # those whose records were found
    last_sweep_at: datetime | None
    sweep: SweepReport  # a dry run
    problems: tuple[Problem, ...]


def status(vault: Base, *, at: Moment | None = None, model: str | None = None) -> Status:
    """Pages by tier, verdict and score, the coming weeks, the trash, and the next sweep's preview."""
    with begin(vault, at, model) as run:
        survey = Survey(run)
        plan = make_plan(survey, attended=at is not None)
        view = survey.view
        report = _in_sight(view, to_report(run, plan))
        tiers: Counter[str] = Counter()
        for group, count in view.census.items():
            tiers["unreadable" if group.unreadable else group.tier or "none"] += count
        archived = {"archive": len(plan.archive)} if plan.archive else {}
        return Status(
            vault=run.root,
            at=report.at,
            model=report.model,
            threshold=report.threshold,
            pages=tiers.total(),
            tiers={tier: tiers[tier] for tier in (*TIERS, "none", "unreadable") if tier in tiers},
            verdicts={"keep": plan.kept.total(), "trash": len(plan.trash), **archived},
            reasons=report.kept | Counter(verdict.reason for verdict in plan.trash + plan.archive),
            histogram=_histogram(view, plan),
            going_cold=_going_cold(view, plan),
            trash=TrashSummary(
                pages=len(view.trash_places()),
                next_purge_at=maybe_datetime(_next_purge_at(survey)),
                purged_soon=_seen(view, purged_soon(survey)),
            ),
            queued_reads=len(run.reads.all),
            editors=view.editors.names if run.settings.reads.editors else (),
            last_sweep_at=maybe_datetime(ledger.last_run(run.root).swept_at),
            sweep=report,
            problems=report.problems,
        )


def _in_sight(view: View, report: SweepReport) -> SweepReport:
    """For an agent the counts are the whole vault's, but no page of another project is named."""
    if view.run.vault.within is None:
        return report
    lists = {name: _seen(view, value) for name, value in report._asdict().items() if type(value) is tuple}
    return SweepReport(**report._asdict() | lists)._replace(side_effects=SideEffects())


def _seen(view: View, items: tuple[Any, ...]) -> Any:
    """Of trash entries, results that have a path, or plain paths."""
    places = [item.trash_path if type(item) is TrashEntry else getattr(item, "path", item) for item in items]
    hidden = view.hidden(places)
    return tuple(item for item, place in zip(items, places, strict=True) if place not in hidden)


def _histogram(view: View, plan: Plan) -> tuple[Band, ...]:
    """The threshold is always an edge, so no band mixes cold pages with warm."""
    edges = sorted({0.0, view.run.model.threshold, *_EDGES[view.run.model.name]})
    loaded = (verdict.score.value for verdict in plan.judged if not verdict.page.note.problem)
    rest = view.scores(but={verdict.page.path for verdict in plan.judged})
    scores = sorted((*loaded, *rest.values()))
    below = [*(bisect_left(scores, edge) for edge in edges), len(scores)]
    counts = (high - low for low, high in pairwise(below))
    return tuple(map(Band, edges, [*edges[1:], None], counts))


def _going_cold(view: View, plan: Plan) -> tuple[Week, ...]:
    starts = [min(LAST, view.run.now + week * WEEK) for week in range(WEEKS + 1)]
    sql = f"SELECT path, due FROM pages WHERE {CAN_DECAY} AND due <= ?"
    cold_at = dict(view.rows(sql, listed(view.run.settings.sweep.tiers), starts[-1]))
    cold_at |= {v.page.path: v.score.cold_at if v.reason == "warm" else inf for v in plan.judged}
    times = sorted(cold_at.values())
    return tuple(
        Week(to_datetime(start), bisect_left(times, end) - bisect_left(times, start))
        for start, end in pairwise(starts)
    )


def purged_soon(survey: Survey) -> tuple[TrashEntry, ...]:
    """The pages whose time in the trash ends within two weeks, or has ended. Soonest first."""
    soon = survey.due_by(survey.run.now + 2 * WEEK)
    return tuple(map(trash_entry, sorted(soon, key=lambda fate: (fate.purge_at, fate.page.path))))


def _next_purge_at(survey: Survey) -> float | None:
    """It looks further ahead step by step, so that most of a large trash is never loaded."""
    for ahead in (2 * WEEK, 8 * WEEK, inf):
        if due := survey.due_by(survey.run.now + ahead):
            return min(fate.purge_at for fate in due if fate.purge_at is not None)
    return None
