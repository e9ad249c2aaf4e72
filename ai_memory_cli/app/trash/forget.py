"""Trashing pages by name."""

from collections.abc import Callable
from math import floor
from typing import TYPE_CHECKING, NamedTuple

from ...domain.errors import PageError, Problem
from ...domain.page import Page
from ...domain.times import maybe_datetime
from ...retention.events import lapse
from ...retention.trash import FORGOTTEN, window_end
from ...store import ledger
from ...store.trash import Places
from ..core.base import Base
from ..core.named import named_pages
from ..core.run import begin
from ..core.view import View
from ..core.write import Writer, reporting
from ..results import TrashEntry
from .moves import put_in_trash

if TYPE_CHECKING:
    from ...store.pages import PageFile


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
