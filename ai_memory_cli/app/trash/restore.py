"""Bringing pages back from the trash."""

import os
from typing import NamedTuple

from ...domain.errors import Problem, UsageError, param
from ...domain.page import Page
from ...domain.paths import is_markdown
from ...retention.events import bring_back
from ...retention.policy import TRASHING
from ...retention.trash import went_for
from ...store import ledger
from ..core.base import Base
from ..core.lookup import as_on_disk, from_root
from ..core.named import named_in_trash
from ..core.run import Run, begin
from ..core.view import View
from ..core.write import reporting, writing
from ..results import TrashEntry, trash_entry
from ..survey import Fate
from .moves import check_destination, take_from_trash


class Restored(NamedTuple):
    dry_run: bool
    restored: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]


def restore(
    vault: Base, *pages: str, last: bool = False, to: str | None = None, dry_run: bool = False
) -> Restored:
    """Bring pages back and renew them: those named, or with `last` all that the latest sweep took."""
    if bool(pages) == last:
        raise UsageError(f"Name the pages to restore, or give {param('last')}. `mem trash` lists them.")
    if to is not None and len(pages) != 1:
        raise UsageError(f"{param('to')} needs exactly one page.")
    restored: list[TrashEntry] = []
    problems: list[Problem] = []
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        view = View(run)
        for page in run.counting(
            "Restoring", _last_swept(view) if last else named_in_trash(view, pages, problems)
        ):
            path = page.note.home if to is None else _destination(run, page, to)
            with reporting(problems, page.note.home, alone=len(pages) == 1):
                take_from_trash(run, page, path, lambda found: bring_back(found, run.now))
                run.record("restored", path, None)
                restored.append(trash_entry(Fate(page))._replace(path=path))
    return Restored(dry_run=dry_run, restored=tuple(restored), problems=tuple(problems))


def _destination(run: Run, page: Page, to: str) -> str:
    path = from_root(run, to)
    if path.endswith("/") or os.path.isdir(f"{run.root}/{path}"):
        path = f"{path.rstrip('/')}/{page.note.home.rpartition('/')[2]}".removeprefix("./")
    elif is_markdown(page.path) and not is_markdown(path):
        path += ".md"
    check_destination(run, path if is_markdown(path) else f"{path}.md", run.settings.ignore)
    return as_on_disk(run.root, path)


def _last_swept(view: View) -> list[Page]:
    run, swept = view.run, [page for page in view.trashed() if went_for(page) in TRASHING]
    # This machine's own record keeps a second `last` from reaching back to an earlier sweep.
    own = ledger.last_run(run.root).trashed_at
    times = [time for time in (own, *(page.keys.trashed_at for page in swept)) if time is not None]
    # A time still to come is a fast clock's.
    latest = max(times, key=lambda time: (time <= run.now or time == own, time), default=None)
    return sorted((page for page in swept if page.keys.trashed_at == latest), key=lambda page: page.path)
