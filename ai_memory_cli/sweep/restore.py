"""Bringing pages back from the trash."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from ..core.local import ledger
from ..core.run.arguments import Duration, Moment, time_ago
from ..core.run.base import Base
from ..core.run.lookup import as_on_disk, find_all, find_in_trash, from_root
from ..core.run.run import Run, begin
from ..core.run.selection import path_pattern
from ..core.run.view import View
from ..core.run.write import Writer, reporting, writing
from ..core.scores.events import bring_back
from ..core.values.errors import MemError, NotFoundError, Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.paths import TRASH, fold, is_markdown, matcher
from .moves import Mover, check_destination
from .policy import TRASHING
from .results import TrashEntry, trash_entry
from .survey import Fate
from .trash_policy import is_ours, went_for

if TYPE_CHECKING:
    from .from_git import History, PastPage


class Restored(NamedTuple):
    dry_run: bool
    restored: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]
    from_git: tuple[str, ...] = ()  # the paths of those that had been purged
    notices: tuple[str, ...] = ()


def restore(
    vault: Base,
    *pages: str,
    last: bool = False,
    since: Moment | Duration | None = None,
    everything: bool = False,
    to: str | None = None,
    dry_run: bool = False,
) -> Restored:
    """Bring back and renew pages, folders or patterns; or what went `last`, `since` a time, or at all."""
    if sum((bool(pages) or since is not None, last, everything)) != 1:
        raise UsageError(
            f"Name the pages to restore, or give one of {param('last')}, {param('since')} and "
            f"{param('everything')}. `mem trash` lists them."
        )
    restored: list[TrashEntry] = []
    from_git: list[str] = []
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        wanted = _Wanted(run, -inf if since is None else time_ago(run.now, since, "since"))
        if pages:
            wanted.add_named(pages, moving=to is not None)
        else:
            wanted.add(_last_swept(wanted.view) if last else wanted.ours)
        alone = len(pages) == 1 == len(wanted.pages)
        if to is not None and not alone:
            raise UsageError(f"{param('to')} needs exactly one page.")
        mover = Mover(run, wanted.pages.values())
        for page in run.counting("Restoring", list(wanted.pages.values())):
            path = page.note.home if to is None else _destination(run, page, to)
            with reporting(wanted.problems, page.note.home, alone=alone):
                if (past := wanted.purged.get(page.note.home)) and wanted.history:
                    wanted.history.recreate(past, path)
                    from_git.append(path)
                else:
                    mover.bring_back(page, path, lambda found: bring_back(found, run.now))
                run.record("restored", path, "from git" if past else None)
                restored.append(trash_entry(Fate(page))._replace(path=path))
    older = "{} stays: a later copy has its path. Restore it with `mem restore PAGE --to PATH`."
    return Restored(
        dry_run=dry_run,
        restored=tuple(restored),
        problems=tuple(wanted.problems),
        from_git=tuple(from_git),
        notices=(*map(older.format, sorted(wanted.passed_over)), *mover.notices),
    )


class _Wanted:
    """The pages to bring back: one for each path."""

    def __init__(self, run: Writer, since: float) -> None:
        self.run, self.view, self.since = run, View(run), since
        self.pages: dict[str, Page] = {}
        self.purged: dict[str, PastPage] = {}
        self.passed_over: set[str] = set()
        self.problems: list[Problem] = []

    @cached_property
    def ours(self) -> list[Page]:
        """What another app trashed was deleted on purpose, and comes back only by its own name."""
        return sorted(
            (page for page in self.view.trashed() if is_ours(page.note)), key=lambda page: page.path
        )

    @cached_property
    def history(self) -> "History | None":
        from .from_git import History  # `mem trash` loads this module, and needs no YAML

        return (repository := self.run.ages.repository) and History(self.run, repository)

    def add(self, pages: Iterable[Page]) -> None:
        for page in (page for page in pages if (page.keys.trashed_at or 0) >= self.since):
            copies = sorted((self.pages.get(page.note.home, page), page), key=_trashed_at)
            self.pages[page.note.home] = copies[-1]
            self.passed_over |= {copies[0].path} - {copies[-1].path}

    def add_named(self, names: Sequence[str], *, moving: bool) -> None:
        """A name is a trashed page; failing that, a folder or a pattern; failing that, a page in git."""
        found = dict(zip(names, find_in_trash(self.view, names), strict=True))
        missing = [name for name, copies in found.items() if isinstance(copies, NotFoundError)]
        live = {
            n for n, path in zip(missing, find_all(self.view, missing), strict=True) if isinstance(path, str)
        }
        for name, copies in found.items():
            with reporting(self.problems, name, alone=len(names) == 1):
                if not isinstance(copies, MemError):
                    self.add(copies[:1])
                elif not isinstance(copies, NotFoundError) or self.run.vault.within is not None:
                    raise copies  # an agent gets one page at a time, and only from the trash
                elif several := self._matching(name):
                    self.add(several)
                elif name in live and not moving:
                    raise NotFoundError(f"No page `{name}` in the trash: it is in the vault already.")
                elif past := self.history and self.history.find(name):
                    self.purged[past.page.note.home] = past
                    self.pages[past.page.note.home] = past.page
                else:
                    raise copies

    def _matching(self, name: str) -> list[Page]:
        if not name:
            return []
        spellings = (from_root(self.run, text).rstrip("/") + "/" for text in (name, os.path.join(".", name)))
        folders = tuple(fold(path.removeprefix(TRASH).removeprefix("./")) for path in spellings)
        inside = [page for page in self.ours if fold(page.note.home).startswith(folders)]
        if inside or not any(char in name for char in "*?["):
            return inside
        matches = matcher((path_pattern(self.run, name.removeprefix(TRASH)),))
        return [page for page in self.ours if matches(page.note.home)]


def _trashed_at(page: Page) -> tuple[float, float]:
    return page.keys.trashed_at or 0, page.note.mtime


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
