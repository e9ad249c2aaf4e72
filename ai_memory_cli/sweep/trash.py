"""The commands that act on the trash: forget, list and purge."""

from collections.abc import Callable
from math import floor
from typing import NamedTuple, Unpack

from ..core.local import ledger
from ..core.pages.read import PageFile
from ..core.run.base import Base
from ..core.run.lookup import Filters, named_in_trash, named_pages, selection
from ..core.run.run import begin, reporting, writing
from ..core.run.view import View
from ..core.scores.events import FORGOTTEN, lapse
from ..core.values.errors import MemError, PageError, Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.times import maybe_datetime
from .apply import Applier
from .brake import gaps
from .commit import check_git
from .gate import Fate, Gate, window_end
from .moves import Mover
from .presence import uses
from .results import TrashEntry, trash_entry
from .survey import Survey


class Forgotten(NamedTuple):
    dry_run: bool
    trashed: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]


def forget(vault: Base, *pages: str, dry_run: bool = False) -> Forgotten:
    """Trash these pages now. A pinned page is refused."""
    trashed: list[TrashEntry] = []
    with begin(vault) as run, named_pages(run, pages, dry_run=dry_run) as (run, opened, problems):
        now, settings = floor(run.now), run.settings
        forget_one = forgetting(Mover(run, [page for _, page in opened]))
        for file, page in run.counting("Trashing", opened):
            with reporting(problems, page.path, alone=len(pages) == 1):
                entry = TrashEntry(
                    path=page.path,
                    trash_path=forget_one(file, page),
                    trashed_at=maybe_datetime(now),
                    purge_at=maybe_datetime(window_end(now, settings) if settings.sweep.purge else None),
                    reason=FORGOTTEN,
                    title=page.note.title,
                )
                trashed.append(entry)
    return Forgotten(dry_run=dry_run, trashed=tuple(trashed), problems=tuple(problems))


def forgetting(mover: Mover) -> Callable[[PageFile, Page], str]:
    """A function that trashes any one of the mover's pages, and returns its place."""
    run = mover.run
    if not (run.dry_run or ledger.uses(run.root)):  # only the other pages can show that the clock is slow
        run.uses.update(uses(View(run), by_person=True))

    def forget_one(file: PageFile, page: Page) -> str:
        if page.pinned:
            step = "change that rule" if page.defaults.pinned_by else "`mem unpin` it first"
            raise PageError(page.path, f"it is pinned by {page.pinned_by}; {step}")
        return mover.trash(file, lapse(page, run.now, run.settings), FORGOTTEN)

    return forget_one


class Trash(NamedTuple):
    pages: tuple[TrashEntry, ...]


def list_trash(vault: Base, **filters: Unpack[Filters]) -> Trash:
    """What is in the trash, latest first."""
    with begin(vault) as run:
        survey = Survey(run)
        pages = survey.view.trashed(selection(run, filters))
        pages.sort(key=lambda page: (-(page.keys.trashed_at or 0), page.path))
        return Trash(pages=tuple(map(trash_entry, survey.fates(pages))))


class Purged(NamedTuple):
    dry_run: bool
    purged: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]


class PartialViewError(MemError):
    """As the sweep's brake: some of the vault is out of sight, and may link to what would be deleted."""

    code = "brake"
    exit_code = 3


def purge(
    vault: Base, *pages: str, everything: bool = False, yes: bool = False, dry_run: bool = False
) -> Purged:
    """Delete for good what has passed its window. Named pages, or `everything`, go early, and need `yes`.

    With neither, `yes` goes ahead even if part of the vault cannot be seen.
    """
    early = bool(pages or everything)
    if pages and everything:
        raise UsageError(f"Name pages or give {param('everything')}, not both.")
    if early and not (yes or dry_run):
        raise UsageError(
            f"Purging early cannot be undone. Add {param('yes')}, or {param('dry_run')} to see what would go."
        )
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        if not dry_run:
            check_git(run)
        survey = Survey(run)
        problems: list[Problem] = []
        if pages:
            chosen = _named(survey, pages, problems)
        elif everything:
            chosen = [fate for fate in survey.trash if not fate.spared]
        else:
            chosen = survey.due_by(run.now)
        chosen.sort(key=lambda fate: fate.page.path)
        if not dry_run:
            found = gaps(survey.view, purging=True) if chosen else []
            if found and (early or not yes):  # an early purge's `yes` was given for something else
                step = "Mend that, or give `mem sweep --yes`" if early else f"Add {param('yes')}"
                causes = "; ".join(gap.message for gap in found)
                raise PartialViewError(f"Stopped: {causes}. Nothing changed.\n{step} to go ahead.")
            applier, gate = Applier(run), Gate(survey.view, asked=True, early=early, despite=found)
            chosen = applier.purge(chosen, gate, survey.stays)
            problems += applier.problems
        return Purged(dry_run=dry_run, purged=tuple(map(trash_entry, chosen)), problems=tuple(problems))


def _named(survey: Survey, names: tuple[str, ...], problems: list[Problem]) -> list[Fate]:
    allowed, fates = [], {fate.page.path: fate for fate in survey.trash}
    for fate in (fates[page.path] for page in named_in_trash(survey.view, names, problems, exactly=True)):
        with reporting(problems, fate.page.path, alone=len(names) == 1):
            if fate.spared:
                raise PageError(fate.page.path, f"not purged, because {fate.spared}")
            allowed.append(fate)
    return allowed
