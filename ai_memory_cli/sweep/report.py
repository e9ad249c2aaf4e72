"""What a sweep tells its caller."""

from datetime import datetime
from typing import NamedTuple

from ..core.run.run import Run
from ..core.values.errors import MemError, Problem, param
from ..core.values.paths import TRASH
from ..core.values.times import DAY, maybe_datetime, to_datetime
from .apply import Applier
from .commit import Commit
from .plan import Plan
from .policy import Verdict
from .results import SideEffects, TrashEntry, trash_entry
from .survey import BECAUSE


class Trashed(NamedTuple):
    path: str
    score: float
    reason: str
    title: str
    age_days: float
    last_accessed_at: datetime | None
    trash_path: str  # a dry run gives the usual place; a real sweep numbers it if that is taken


class Archived(NamedTuple):
    path: str
    score: float
    reason: str
    title: str
    age_days: float
    last_accessed_at: datetime | None
    archive_path: str


class SweepReport(NamedTuple):
    dry_run: bool
    trashed: tuple[Trashed, ...]
    purged: tuple[TrashEntry, ...]
    revived: tuple[TrashEntry, ...]
    kept: dict[str, int]
    problems: tuple[Problem, ...]
    updated: tuple[str, ...]  # kept pages that get their queued reads, or a new hash
    brake: bool  # whether a real sweep asks first
    failed: int  # how many of the problems are steps that could not be done
    at: datetime
    model: str
    threshold: float
    commit: Commit | None = None  # only where one was asked for
    postponed: tuple[TrashEntry, ...] = ()  # their window has ended, but nobody is there, say
    brake_causes: tuple[str, ...] = ()
    broken_links: int = 0  # from the pages that stay, to those that are trashed
    archived: tuple[Archived, ...] = ()
    waiting: int = 0  # cold pages that the brake leaves for later days
    notice: str | None = None  # one line, if sweeps are stopped or slowed, or have nothing left to match
    failures: tuple[Problem, ...] = ()  # those of the problems that `failed` counts
    side_effects: SideEffects = SideEffects()  # only in a dry run, and at the brake's question


class BrakeError(MemError):
    """The sweep must be told to go ahead. `report` is what it would then do."""

    code = "brake"
    exit_code = 3

    def __init__(self, report: SweepReport) -> None:
        self.report = report
        super().__init__(
            f"Stopped: {'; '.join(report.brake_causes)}. Nothing was trashed or purged.\n"
            f"Add {param('dry_run')} to see what would go, or {param('yes')} to go ahead."
        )


def to_report(run: Run, plan: Plan, applier: Applier | None = None) -> SweepReport:
    """Of a dry run, unless the plan is what `applier` has done."""
    places, failures = (applier.places, applier.failures) if applier else ({}, [])

    def facts(verdict: Verdict, usual_place: str) -> tuple[str, float, str, str, float, datetime | None, str]:
        page = verdict.page
        return (
            page.path,
            verdict.score.value,
            verdict.reason,
            page.note.title,
            max(0, run.now - page.age_start) / DAY,
            maybe_datetime(page.keys.last_accessed_at),
            places.get(page.path, usual_place),
        )

    return SweepReport(
        dry_run=applier is None,
        trashed=tuple(Trashed(*facts(verdict, TRASH + verdict.page.path)) for verdict in plan.trash),
        archived=tuple(Archived(*facts(verdict, verdict.page.archive_path)) for verdict in plan.archive),
        purged=tuple(map(trash_entry, plan.purge)),
        revived=tuple(map(trash_entry, plan.revive)),
        kept={reason: plan.kept[reason] for reason in BECAUSE if reason in plan.kept},
        problems=(*plan.problems, *(applier.problems if applier else ())),
        updated=tuple(sorted([page.path for page in plan.update] + plan.stamp)),
        brake=bool(plan.causes),
        failed=len(failures),
        failures=tuple(failures),
        at=to_datetime(run.now),
        model=run.model.name,
        threshold=run.model.threshold,
        postponed=tuple(map(trash_entry, plan.postponed)),
        brake_causes=tuple(cause.message for cause in plan.causes),
        broken_links=plan.broken_links,
        waiting=plan.kept["waiting"],
        notice=plan.notice,
    )
