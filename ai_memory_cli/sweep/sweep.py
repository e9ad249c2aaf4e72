"""The sweep: revive, write queued reads, trash, purge."""

import os
from contextlib import suppress
from math import floor
from typing import NamedTuple

from ..core.local import ledger
from ..core.run.arguments import Many, Moment, as_tuple, choice
from ..core.run.base import Base
from ..core.run.lost_settings import lost_settings
from ..core.run.run import begin
from ..core.run.view import View, once_each
from ..core.run.write import Writer, writing
from ..core.scores import events
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import TIERS
from .absence import last_use
from .apply import Applier
from .commit import Commit, check_git, commit_changes
from .plan import Plan, is_unsaved, make_plan
from .report import BrakeError, SweepReport, to_report
from .survey import Survey


def sweep(
    vault: Base,
    *,
    dry_run: bool = False,
    yes: bool | SweepReport = False,
    tier: Many = (),
    at: Moment | None = None,
    model: str | None = None,
    commit: bool = False,
) -> SweepReport:
    """Trash the cold and expired pages, and purge the old trash. `at` implies a dry run.

    `tier` replaces `sweep.tiers` for this run. `commit` makes one git commit of what this sweep changed.
    `yes` goes ahead where the brake would raise BrakeError, and purges in a vault that is idle.
    Give a report as `yes` to trash and purge no page but those that it lists as trashed and purged.
    """
    tiers = tuple(choice("tier", name, TIERS[1:]) for name in as_tuple(tier))
    dry_run = dry_run or at is not None
    if model is not None and not dry_run:
        raise UsageError(
            f"{param('model')} only previews. Add {param('dry_run')}, or switch with `mem config model`."
        )
    with begin(vault, at, model) as run:
        if dry_run:
            plan = make_plan(Survey(run, tiers), attended=at is not None or yes is True)
            if lost := lost_settings(run.root):
                plan.problems.append(Problem(".", None, str(lost).replace("\n", " ")))
            return to_report(run, plan)
        check_git(run, commit=commit)
        # A folder that mem has never written to gets no `.mem` for a sweep with nothing to do.
        untouched = not (os.path.isdir(f"{run.root}/.mem") or lost_settings(run.root))
        if untouched and (plan := make_plan(Survey(run, tiers))).is_empty:
            return to_report(run, plan)._replace(dry_run=False)
        with writing(run) as run:
            check_git(run)  # again: a merge may have begun while we waited
            survey = Survey(run, tiers)
            plan = _approved(make_plan(survey), yes)
            if plan.brake and not yes:
                raise BrakeError(to_report(run, plan))
            applier = Applier(run, to_commit=commit and not plan.is_empty)
            done = _apply(run, survey.view, applier, plan, approved=bool(yes))
        made = commit_changes(applier, "sweep") if commit else None  # a git hook may need the lock
        return to_report(run, done, applier)._replace(commit=made)


def _approved(plan: Plan, yes: bool | SweepReport) -> Plan:
    if not yes:
        return plan
    due = plan.purge + plan.postponed
    if not isinstance(yes, SweepReport):
        return plan._replace(purge=due, postponed=[])
    trashed, purged = {page.path for page in yes.trashed}, {page.trash_path for page in yes.purged}
    return plan._replace(
        trash=[verdict for verdict in plan.trash if verdict.page.path in trashed],
        purge=[fate for fate in due if fate.page.path in purged],
        postponed=[fate for fate in plan.postponed if fate.page.path not in purged],
    )


def _apply(run: Writer, view: View, applier: Applier, plan: Plan, *, approved: bool) -> Plan:
    """Returns the part of the plan that was done."""
    run.uses.add(last_use(view.uses(), run.now))
    update = plan.update + view.at(plan.stamp)
    try:
        return plan._replace(
            revive=applier.revive(plan.revive, plan.recover),
            update=applier.update(update, [verdict.page for verdict in plan.judged]),
            stamp=[],
            trash=applier.trash(plan.trash),
            purge=applier.purge(plan.purge),
        )
    finally:  # after Ctrl-C too, so that `restore --last` undoes what was done
        now, last = floor(run.now), ledger.last_run(run.root)
        this = ledger.LastRun(
            swept_at=now,
            trashed_at=now if applier.places else last.trashed_at,
            approved_at=now if approved else last.approved_at,
        )
        with suppress(OSError):
            ledger.record_run(run.root, **this._asdict())


# Writing queued reads to their pages, without a sweep.


class SyncReport(NamedTuple):
    dry_run: bool
    updated: tuple[str, ...]
    reads: int  # how many queued reads counted
    problems: tuple[Problem, ...]
    failed: int  # how many of the problems are pages that could not be written
    commit: Commit | None = None  # only where one was asked for


def sync(vault: Base, *, backfill: bool = False, dry_run: bool = False, commit: bool = False) -> SyncReport:
    """Fold queued reads into the front matter. `backfill` also writes FSRS state to all tiered pages.

    `commit` makes one git commit of what this sync changed.
    """
    with begin(vault) as run:
        with writing(run, dry_run=dry_run) as run:
            view = View(run)
            if not dry_run:
                check_git(run, commit=commit)
            stale = set(view.unstamped())
            pages = view.live() if backfill else once_each(view.ahead() + view.at(stale))
            pages = [page for page in pages if page.tier and not page.note.problem]
            if backfill:
                pages = [events.backfill(page, run.settings) for page in pages]
            updated = sorted((p for p in pages if is_unsaved(p) or p.path in stale), key=lambda p: p.path)
            problems, applier = view.problems(), None if dry_run else Applier(run, to_commit=commit)
            if applier:
                updated = applier.update(updated, pages)
        made = commit_changes(applier, "sync") if applier and commit else None  # a git hook may need the lock
        return SyncReport(
            dry_run=dry_run,
            updated=tuple(page.path for page in updated),
            reads=sum((page.keys.access_count or 0) - (page.note.keys.access_count or 0) for page in updated),
            problems=(*problems, *(applier.skipped + applier.failures if applier else ())),
            failed=len(applier.failures) if applier else 0,
            commit=made,
        )
