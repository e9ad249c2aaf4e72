"""The sweep: revive, write queued reads, archive, trash, purge."""

import os
from collections.abc import Container
from contextlib import suppress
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
from .apply import Applier
from .brake import current_branch, gaps, settings_digest
from .commit import Commit, GitBusyError, check_can_commit, check_git, commit_changes
from .gate import Gate
from .moves import tidy
from .plan import BrakeError, Plan, SweepReport, is_unsaved, make_plan, to_report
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
        if commit:
            check_can_commit(run.root)
        # A folder that mem has never written to gets no `.mem` for a sweep with nothing to do.
        untouched = not (os.path.isdir(f"{run.root}/.mem") or lost_settings(run.root))
        if untouched and (plan := make_plan(Survey(run, tiers))).is_empty:
            return to_report(run, plan)._replace(dry_run=False)
        return _sweep(run, tiers, yes, commit=commit)


def _sweep(run: Run, tiers: tuple[str, ...], yes: bool | SweepReport, *, commit: bool) -> SweepReport:
    with writing(run) as run:
        try:
            check_git(run)
        except GitBusyError:
            _remember(
                run, notice="Sweeps are stopped: git is in the middle of a merge, a rebase or the like."
            )
            raise
        tidy(run)
        survey, applier = Survey(run, tiers), Applier(run, to_commit=commit)
        plan = _approved(make_plan(survey, attended=bool(yes)), yes)
        named = yes.brake_causes if isinstance(yes, SweepReport) else [c.message for c in plan.causes if yes]
        gate = Gate(survey.view, asked=bool(yes), despite=named)
        stopped = None
        if any(cause and cause.message not in named for cause in (plan.wrong_branch, *plan.gaps)):
            stopped, done = plan, _only_taking(plan)._replace(trash=[], purge=[])
        elif plan.too_many and not yes:  # which is no reason to leave the rest undone
            stopped, done = (
                _only_taking(plan),
                _apply(survey, applier, plan._replace(trash=[], purge=[]), gate),
            )
        else:
            done = _apply(survey, applier, plan, gate)._replace(wrong_branch=None, gaps=[], too_many=None)
            _remember_ground(survey, yes, named)
        _remember(run, notice=done.trouble, **{"stopped_at" if stopped else "swept_at": floor(run.now)})
        question = stopped and _preview(survey, stopped)
        for hook in () if done.wrong_branch else run.vault.offered("AFTER_SWEEP"):
            with reporting(applier.failures, "."):
                applier.also_written += hook(run, to_report(run, done, applier))
    # Only now, since a git hook may need the lock.
    made = commit_changes(applier, "sweep", applier.also_written) if commit else None
    causes = tuple(cause.message for cause in plan.causes)
    if question:
        raise BrakeError(question._replace(problems=(*question.problems, *applier.problems)))
    return to_report(run, done, applier)._replace(commit=made, brake=bool(causes), brake_causes=causes)


def _only_taking(plan: Plan) -> Plan:
    """With no steps but trashing and purging."""
    return plan._replace(revive=[], update=[], stamp=[], archive=[])


def _preview(survey: Survey, plan: Plan) -> SweepReport:
    report = to_report(survey.run, plan)
    trash, archive = ([verdict.page for verdict in each] for each in (plan.trash, plan.archive))
    for find in survey.run.vault.offered("SIDE_EFFECTS"):
        report = report._replace(side_effects=find(survey.view, trash, archive))
    return report


def _approved(plan: Plan, yes: bool | SweepReport) -> Plan:
    """Without the pages that a report given as `yes` does not list."""
    if not isinstance(yes, SweepReport):
        return plan
    going = {page.path for page in yes.trashed} | {page.path for page in yes.archived}
    purged = {page.trash_path for page in yes.purged}
    return plan._replace(
        trash=[verdict for verdict in plan.trash if verdict.page.path in going],
        # All or none, since a link between two pages may survive only if both move.
        archive=plan.archive if going.issuperset(verdict.page.path for verdict in plan.archive) else [],
        purge=[fate for fate in plan.purge if fate.page.path in purged],
        postponed=plan.postponed + [fate for fate in plan.purge if fate.page.path not in purged],
    )


def _apply(survey: Survey, applier: Applier, plan: Plan, gate: Gate) -> Plan:
    """Returns the part of the plan that was done."""
    run, view = applier.run, survey.view
    run.uses.update(view.uses(by_person=True))
    update = plan.update + view.at(plan.stamp)
    try:
        return plan._replace(
            revive=applier.revive(plan.revive, plan.recover),
            update=applier.update(update, [verdict.page for verdict in plan.judged]),
            stamp=[],
            archive=applier.move("archive", plan.archive),
            trash=applier.move("trash", plan.trash),
            purge=applier.purge(plan.purge, gate, survey.stays),
        )
    finally:  # after Ctrl-C too, so that `restore --last` undoes what was done
        if applier.places:
            _remember(run, trashed_at=floor(run.now))


def _remember_ground(survey: Survey, yes: bool | SweepReport, named: Container[str]) -> None:
    """What a sweep that went ahead stood on, so that later ones can tell what has changed."""
    run, last = survey.run, ledger.last_run(survey.run.root)
    changes: dict[str, object] = {"branch": current_branch(run) or last.branch}
    if yes:
        changes["approved_at"] = floor(run.now)
    if survey.terms.swept == run.settings.sweep.tiers:
        changes["settings"] = settings_digest(run.settings, survey.terms.swept)
    if yes or last.accepted:  # a gap that has closed is forgotten, and so stops a sweep if it opens again
        found, known = gaps(survey.view), set(last.accepted.split())
        keys = (gap.keys if yes is True or gap.message in named else gap.keys & known for gap in found)
        changes["accepted"] = " ".join(sorted(set[str]().union(*keys)))
    _remember(run, **changes)


def _remember(run: Run, **changes: object) -> None:
    with suppress(OSError):  # on a full disk, what was done must still be reported
        ledger.record_run(run.root, **changes)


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
