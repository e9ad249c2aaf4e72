"""Trashing pages by name, and listing the trash."""

from collections.abc import Callable
from math import floor
from typing import TYPE_CHECKING, NamedTuple, Unpack

from ..core.local import ledger
from ..core.run.base import Base
from ..core.run.lookup import named_pages
from ..core.run.run import begin
from ..core.run.selection import Filters, selection
from ..core.run.view import View
from ..core.run.write import Writer, reporting
from ..core.scores.events import lapse
from ..core.values.errors import PageError, Problem
from ..core.values.page import Page
from ..core.values.times import DAY, maybe_datetime
from .moves import put_in_trash
from .places import Places
from .results import TrashEntry, trash_entry
from .survey import Survey
from .trash_policy import FORGOTTEN, window_end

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
        forget_one = forgetting(run, [page.path for _, page in opened])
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


def forgetting(run: Writer, paths: list[str]) -> Callable[["PageFile", Page], str]:
    """A function that trashes any one of these pages, and returns its place."""
    if not (run.dry_run or ledger.uses(run.root)):  # only the other pages can show that the clock is slow
        run.uses.update(View(run).uses())
    places = Places(run.root, paths)

    def forget_one(file: "PageFile", page: Page) -> str:
        if page.pinned:
            step = "change that rule" if page.defaults.pinned_by else "`mem unpin` it first"
            raise PageError(page.path, f"it is pinned by {page.pinned_by}; {step}")
        return put_in_trash(run, file, lapse(page, run.now, run.settings), FORGOTTEN, places)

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
    by = survey.run.now + SOON
    soon = [fate for fate in survey.trash if fate.purge_at is not None and fate.purge_at <= by]
    return tuple(map(trash_entry, sorted(soon, key=lambda fate: (fate.purge_at, fate.page.path))))
