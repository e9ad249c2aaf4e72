"""The sweep: revive, write queued reads, archive, trash, purge."""

import os
from contextlib import suppress
from functools import partial
from math import floor
from typing import NamedTuple

from ..core.local import ledger
from ..core.run.base import Base, Many, Moment, as_tuple, choice
from ..core.run.lost_settings import lost_settings
from ..core.run.run import Run, begin, reporting, writing
from ..core.run.view import View, once_each
from ..core.scores import events
from ..core.values.errors import Problem, UsageError, param
from ..core.values.page import TIERS
from .brake import Cause, baseline
from .gate import Gate
from .plan import BrakeError, Plan, SweepReport, is_unsaved, make_plan, to_report
from .results import Commit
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
    """Trash or archive the cold and expired pages, and purge the old trash. `at` implies a dry run.

    `tier` replaces `sweep.tiers` for this run. `commit` makes one git commit of what this sweep changed.
    `yes` goes ahead where the brake would slow the sweep or raise BrakeError, and purges in an idle vault.
    Give a report as `yes` to go ahead with only what it lists, and in spite of only the causes that it names.
    Only a report gets past another branch than the usual one, or a detached HEAD.
    """
    tiers = tuple(choice("tier", name, TIERS[1:]) for name in as_tuple(tier))
    dry_run = dry_run or at is not None
    if model is not None and not dry_run:
        raise UsageError(
            f"{param('model')} only previews. Add {param('dry_run')}, or switch with `mem config model`."
        )
    with begin(vault, at, model) as run:
        if dry_run:
            survey = Survey(run, tiers)
            plan = make_plan(survey, attended=at is not None or yes is True)
            if lost := lost_settings(run.root):
                plan.problems.append(Problem(".", None, str(lost).replace("\n", " ")))
            return _preview(survey, plan)
        return _sweep(run, tiers, yes, commit=commit)


def _sweep(run: Run, tiers: tuple[str, ...], yes: bool | SweepReport, *, commit: bool) -> SweepReport:
    from .apply import Applier  # a dry run needs none of these
    from .commit import GitBusyError, check_can_commit, check_git, commit_changes
    from .moves import tidy

    if commit:
        check_can_commit(run.root)
    # A folder that mem has never written to gets no `.mem` for a sweep with nothing to do.
    untouched = not (os.path.isdir(f"{run.root}/.mem") or lost_settings(run.root))
    if untouched and (plan := make_plan(Survey(run, tiers))).is_empty:
        return to_report(run, plan)._replace(dry_run=False)

    with writing(run) as run:
        try:
            check_git(run)
        except GitBusyError:
            _remember(run, notice="Sweeps are stopped: git is in a merge, a rebase or the like.")
            raise
        tidy(run)
        survey, applier = Survey(run, tiers), Applier(run, to_commit=commit)
        plan = make_plan(survey, attended=bool(yes))
        if isinstance(yes, SweepReport):
            plan = _only_listed(plan, yes)
        gate = Gate(survey.view, asked=bool(yes), despite=plan.causes)
        stops = {cause.kind for cause in plan.causes if not _accepts(yes, cause)}

        if stops == {"too-many"}:  # which is no reason to leave the rest undone
            applier.carry_out(plan._replace(trash=[], purge=[]), survey, gate)
            plan = plan._replace(revive=[], update=[], stamp=[], archive=[])
        if stops:
            _remember(run, stopped_at=floor(run.now), notice=plan.trouble)
            report = _preview(survey, plan)
        else:
            done = applier.carry_out(plan, survey, gate)
            unhindered = done._replace(causes=[])
            usual = baseline(survey.view, survey.terms.swept, partial(_accepts, yes) if yes else None)
            _remember(run, swept_at=floor(run.now), notice=unhindered.trouble, **usual)
            report = to_report(run, done, applier.places)._replace(dry_run=False, notice=unhindered.notice)

        for hook in () if "branch" in stops else run.vault.offered("AFTER_SWEEP"):
            with reporting(applier.failures, "."):
                applier.also_written += hook(run, report)

    # Only now, since a git hook may need the lock.
    made = commit_changes(applier, "sweep", applier.also_written) if commit else None
    report = report._replace(problems=(*report.problems, *applier.problems))
    if stops:
        raise BrakeError(report, is_branch="branch" in stops, archived=len(applier.places))
    return report._replace(commit=made, failed=len(applier.failures), failures=tuple(applier.failures))


def _accepts(yes: bool | SweepReport, cause: Cause) -> bool:
    """A bare `yes` may stand in a crontab, where nobody sees which branch is checked out."""
    if isinstance(yes, SweepReport):
        return cause.kind == "too-many" or cause.message in yes.brake_causes
    return yes and cause.kind != "branch"


def _preview(survey: Survey, plan: Plan) -> SweepReport:
    report = to_report(survey.run, plan)
    trash, archive = ([verdict.page for verdict in each] for each in (plan.trash, plan.archive))
    for find in survey.run.vault.offered("SIDE_EFFECTS"):
        report = report._replace(side_effects=find(survey.view, trash, archive))
    return report


def _only_listed(plan: Plan, yes: SweepReport) -> Plan:
    """Without the pages that the user was not shown."""
    going = {page.path for page in yes.trashed} | {page.path for page in yes.archived}
    purged = {page.trash_path for page in yes.purged}
    return plan._replace(
        trash=[verdict for verdict in plan.trash if verdict.page.path in going],
        # All or none, since a link between two pages may survive only if both move.
        archive=plan.archive if going.issuperset(verdict.page.path for verdict in plan.archive) else [],
        purge=[fate for fate in plan.purge if fate.page.path in purged],
        postponed=plan.postponed + [fate for fate in plan.purge if fate.page.path not in purged],
    )


def _remember(run: Run, **changes: object) -> None:
    with suppress(OSError):  # on a full disk, what was done must still be reported
        ledger.record_run(run.root, **changes)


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
    from .apply import Applier
    from .commit import check_git, commit_changes

    commit = commit and not dry_run
    with begin(vault) as run:
        with writing(run, dry_run=dry_run) as run:
            if not dry_run:
                check_git(run, commit=commit)
            view = View(run)
            stale, problems = set(view.unstamped()), view.problems()
            pages = view.live() if backfill else once_each(view.unsaved() + view.at(stale))
            pages = [page for page in pages if page.tier and not page.note.problem]
            if backfill:
                pages = [events.backfill(page, run.settings) for page in pages]
            unsaved = sorted((p for p in pages if is_unsaved(p) or p.path in stale), key=lambda p: p.path)
            applier = Applier(run, to_commit=commit)
            updated = applier.update(unsaved, pages)
        made = commit_changes(applier, "sync") if commit else None  # a git hook may need the lock
    return SyncReport(
        dry_run=dry_run,
        updated=tuple(page.path for page in updated),
        reads=sum((page.keys.access_count or 0) - (page.note.keys.access_count or 0) for page in updated),
        problems=(*problems, *applier.problems),
        failed=len(applier.failures),
        commit=made,
    )
