"""Writing queued reads to their pages, without a sweep."""

from typing import NamedTuple

from ...domain.errors import Problem
from ...retention import events
from ..core.base import Base
from ..core.run import begin
from ..core.view import View, once_each
from ..core.write import writing
from .apply import Applier
from .commit import Commit, check_git, commit_changes
from .plan import is_unsaved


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
