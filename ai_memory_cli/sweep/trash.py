"""The commands that act on the trash: forget, list and purge."""

from collections.abc import Callable
from math import floor, inf
from typing import TYPE_CHECKING, NamedTuple, Unpack

from ..core.local import ledger
from ..core.run.base import Base
from ..core.run.lookup import Filters, named_in_trash, named_pages, selection
from ..core.run.run import begin, reporting, writing
from ..core.run.view import View
from ..core.scores.events import FORGOTTEN, lapse
from ..core.values.errors import MemError, PageError, Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.times import DAY, maybe_datetime
from .apply import Applier
from .commit import check_git
from .gate import Fate, Gate, window_end
from .moves import Mover
from .plan import due_by
from .results import TrashEntry, trash_entry
from .survey import Survey

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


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


def forgetting(mover: Mover) -> Callable[["PageFile", Page], str]:
    """A function that trashes any one of the mover's pages, and returns its place."""
    run = mover.run
    if not (run.dry_run or ledger.uses(run.root)):  # only the other pages can show that the clock is slow
        run.uses.update(View(run).uses(by_person=True))

    def forget_one(file: "PageFile", page: Page) -> str:
        if page.pinned:
            step = "change that rule" if page.defaults.pinned_by else "`mem unpin` it first"
            raise PageError(page.path, f"it is pinned by {page.pinned_by}; {step}")
        return mover.trash(file, lapse(page, run.now, run.settings), FORGOTTEN)

    return forget_one


SOON = 14 * DAY


class Trash(NamedTuple):
    pages: tuple[TrashEntry, ...]


def list_trash(vault: Base, **filters: Unpack[Filters]) -> Trash:
    """What is in the trash, latest first."""
    with begin(vault) as run:
        survey = Survey(run)
        pages = survey.view.trashed(selection(run, filters))
        pages.sort(key=lambda page: (-(page.keys.trashed_at or 0), page.path))
        return Trash(pages=tuple(map(trash_entry, survey.fates(pages))))


def purged_soon(survey: Survey) -> tuple[TrashEntry, ...]:
    """The pages whose time in the trash ends within two weeks, or has ended. Soonest first."""
    soon = due_by(survey.trash_until(by := survey.run.now + SOON), by)
    return tuple(map(trash_entry, sorted(soon, key=lambda fate: (fate.purge_at, fate.page.path))))


def next_purge_at(survey: Survey) -> float | None:
    """It looks further ahead step by step, so that most of a large trash is never loaded."""
    for by in (survey.run.now + ahead for ahead in (SOON, 4 * SOON, inf)):
        if ends := [
            fate.purge_at for fate in due_by(survey.trash_until(by), by) if fate.purge_at is not None
        ]:
            return min(ends)
    return None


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
            chosen = due_by(survey.trash_until(run.now), run.now)
        chosen.sort(key=lambda fate: fate.page.path)
        if not dry_run:
            gaps = [gap.message for gap in Gate(survey.view).gaps] if chosen else []
            if gaps and (early or not yes):  # an early purge's `yes` was given for something else
                step = (
                    "Mend that, or accept it with `mem sweep --yes`."
                    if early
                    else f"Add {param('yes')} to go ahead."
                )
                raise PartialViewError(f"Stopped: {'; '.join(gaps)}. Nothing changed.\n{step}")
            applier = Applier(run)
            chosen = applier.purge(
                chosen, Gate(survey.view, asked=True, early=early, despite=gaps), survey.stays
            )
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
