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
from .results import TrashEntry, trash_entry
from .survey import BECAUSE


class Trashed(NamedTuple):
    path: str
    score: float
    reason: str
    title: str
    age_days: float
    last_accessed_at: datetime | None
    trash_path: str  # a dry run gives the usual place; a real sweep numbers it if that is taken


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
    postponed: tuple[TrashEntry, ...] = ()  # due for purging, in a vault that nobody has been using
    brake_causes: tuple[str, ...] = ()
    broken_links: int = 0  # from the pages that stay, to those that are trashed


class BrakeError(MemError):
    """The sweep must be told to go ahead. `report` is what it would do; nothing has changed."""

    code = "brake"
    exit_code = 3

    def __init__(self, report: SweepReport) -> None:
        self.report = report
        super().__init__(
            f"Stopped: {'; '.join(report.brake_causes)}. Nothing changed.\n"
            f"Add {param('dry_run')} to see what would go, or {param('yes')} to go ahead."
        )


def to_report(run: Run, plan: Plan, applier: Applier | None = None) -> SweepReport:
    """Of a dry run, unless the plan is what `applier` has done."""
    places = applier.places if applier else {}

    def trashed(verdict: Verdict) -> Trashed:
        page = verdict.page
        return Trashed(
            path=page.path,
            score=verdict.score.value,
            reason=verdict.reason,
            title=page.note.title,
            age_days=max(0, run.now - page.age_start) / DAY,
            last_accessed_at=maybe_datetime(page.keys.last_accessed_at),
            trash_path=places.get(page.path, TRASH + page.path),
        )

    return SweepReport(
        dry_run=applier is None,
        trashed=tuple(map(trashed, plan.trash)),
        purged=tuple(map(trash_entry, plan.purge)),
        revived=tuple(map(trash_entry, plan.revive)),
        kept={reason: plan.kept[reason] for reason in BECAUSE if reason in plan.kept},
        problems=(*plan.problems, *(applier.skipped + applier.failures if applier else ())),
        updated=tuple(sorted([page.path for page in plan.update] + plan.stamp)),
        brake=bool(plan.brake),
        failed=len(applier.failures) if applier else 0,
        at=to_datetime(run.now),
        model=run.model.name,
        threshold=run.model.threshold,
        postponed=tuple(map(trash_entry, plan.postponed)),
        brake_causes=tuple(plan.brake),
        broken_links=plan.broken_links,
    )
