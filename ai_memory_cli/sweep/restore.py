"""Bringing pages back from the trash, the archive or git's history."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from ..core.config import archives_used
from ..core.local import ledger, log
from ..core.run.base import Base, Duration, Moment, time_ago
from ..core.run.lookup import ambiguous, as_on_disk, find_all, find_in_trash, from_root, path_pattern
from ..core.run.run import Run, Writer, begin, reporting, writing
from ..core.run.view import View
from ..core.scores.events import fresh_start, is_ours, went_for
from ..core.values.errors import MemError, NotFoundError, PageError, Problem, UsageError, param
from ..core.values.page import Page
from ..core.values.paths import TRASH, fold, is_markdown, matcher, stem, without_suffix
from ..core.values.selection import Selection
from .archive import Archive
from .from_git import History, PastPage
from .moves import Mover, came_from, check_destination
from .places import finish_move
from .policy import REASONS_TO_GO
from .results import TrashEntry, trash_entry
from .survey import Fate


class Restored(NamedTuple):
    dry_run: bool
    restored: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]
    from_git: tuple[str, ...] = ()  # the paths of those that had been purged
    notices: tuple[str, ...] = ()
    from_archive: tuple[str, ...] = ()  # the paths of those that had been archived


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
    done: list[tuple[Page, str]] = []  # each page, and the path that it has now
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        if not dry_run:
            finish_move(run.root)
        wanted = _Wanted(run, -inf if since is None else time_ago(run.now, since, "since"))
        if pages:
            wanted.add_named(pages, moving=to is not None)
        else:
            wanted.add(wanted.last_swept() if last else wanted.ours)
        if to is not None and not len(pages) == 1 == len(wanted.pages):
            raise UsageError(f"{param('to')} needs exactly one page.")
        named = list(wanted.pages.values())
        linked = wanted.archive.with_linked(named)[len(named) :]
        mover = Mover(run, named + linked)
        for page in run.counting("Restoring", named + linked):
            past = wanted.purged.get(page.path)
            home = page.note.home if past else came_from(page)
            path = _destination(run, page, to) if to is not None and page is named[0] else home
            with reporting(wanted.problems, home, alone=len(pages) == 1 == len(named) + len(linked)):
                if past and wanted.history:
                    wanted.history.recreate(past, path, mover)
                else:
                    mover.bring_back(page, path, lambda found: fresh_start(found, run.now))
                run.record("restored", path, "from git" if past else None)
                done.append((page, path))
        mover.finish()
    older = "{} stays: a later copy has its path. Restore it with `mem restore PAGE --to PATH`."
    notices = [*map(older.format, sorted(wanted.passed_over)), *mover.notices]
    if linked:
        notices.append(f"Relative links lead to {len(linked):,} more in the archive, which come back too.")
    return Restored(
        dry_run=dry_run,
        restored=tuple(trash_entry(Fate(page))._replace(path=path) for page, path in done),
        problems=tuple(wanted.problems),
        from_git=tuple(path for page, path in done if page.path in wanted.purged),
        notices=tuple(notices),
        from_archive=tuple(path for page, path in done if page.archived and page.path not in wanted.purged),
    )


class _Wanted:
    """The pages to bring back: one for each path."""

    def __init__(self, run: Writer, since: float) -> None:
        self.run, self.view, self.archive, self.since = run, View(run), Archive(run), since
        self.history = (repository := run.ages.repository) and History(run, repository)
        self.pages: dict[str, Page] = {}
        self.purged: dict[str, PastPage] = {}  # by the path that each last had
        self.passed_over: set[str] = set()
        self.problems: list[Problem] = []

    @cached_property
    def ours(self) -> list[Page]:
        """What the user or another app put in the trash or the archive was put there on purpose."""
        pages = [page for page in self.view.trashed() if is_ours(page.note)]
        if archives_used(self.run.root):
            pages += filter(self.archive.is_ours, self.view.live(Selection(archived=True)))
        return sorted(pages, key=lambda page: page.path)

    @cached_property
    def _archivings(self) -> dict[str, log.Logged]:
        return {event.path: event for event in log.load(self.run.root) if event.action == "archived"}

    def _left_at(self, page: Page) -> float:
        """An archived page has no key for this. The log knows, or git if another clone moved the page."""
        if not page.archived:
            return page.keys.trashed_at or 0
        logged = self._archivings.get(page.live_path)
        return logged.at if logged else self.run.ages.committed(page.path).added

    def _reason(self, page: Page) -> str | None:
        logged = self._archivings.get(page.live_path) if page.archived else None
        return logged.reason if logged else went_for(page)

    def last_swept(self) -> list[Page]:
        swept = [page for page in self.ours if self._reason(page) in REASONS_TO_GO]
        # This machine's own record keeps a second `last` from reaching back to an earlier sweep.
        own = ledger.last_run(self.run.root).trashed_at
        times = [time for time in (own, *map(self._left_at, swept)) if time is not None]
        # A time still to come is a fast clock's.
        latest = max(times, key=lambda time: (time <= self.run.now or time == own, time), default=None)
        return [page for page in swept if self._left_at(page) == latest]

    def add(self, pages: Iterable[Page]) -> None:
        for page in pages:
            if self.since > -inf and self._left_at(page) < self.since:
                continue
            if (other := self.pages.setdefault(came_from(page), page)).path != page.path:
                earlier, later = sorted((other, page), key=lambda p: (self._left_at(p), p.note.mtime))
                self.pages[came_from(page)] = later
                self.passed_over.add(earlier.path)

    def add_named(self, names: Sequence[str], *, moving: bool) -> None:
        """A name is tried as a trashed page, an archived page, a folder or a pattern, and a page in git."""
        found = dict(zip(names, find_in_trash(self.view, names), strict=True))
        missing = [name for name, copies in found.items() if isinstance(copies, NotFoundError)]
        elsewhere = self._outside_trash(missing)
        for name, copies in found.items():
            page = elsewhere.get(name)
            with reporting(self.problems, name, alone=len(names) == 1):
                if not isinstance(copies, MemError):
                    self.add(copies[:1])
                elif page and self.archive.is_ours(page):
                    self.add([page])
                elif not isinstance(copies, NotFoundError) or self.run.vault.within is not None:
                    raise copies  # an agent gets one page at a time, and none from git
                elif several := self._matching(name):
                    self.add(several)
                elif page and page.archived and not moving:
                    raise PageError(page.path, "mem did not put it in the archive, so move it yourself")
                elif page and not moving:
                    raise NotFoundError(f"No page `{name}` in the trash: it is in the vault already.")
                elif past := self.history and self.history.find(name):
                    self.purged[past.page.path] = past
                    self.pages[past.page.note.home] = past.page
                else:
                    raise copies

    def _outside_trash(self, names: list[str]) -> dict[str, Page]:
        """The page that each name means. The archive's copy of a path comes before a live page there."""
        as_archived = [f"{self.archive.folder}/{from_root(self.run, name)}" for name in names]
        found = zip(names * 2, find_all(self.view, names + as_archived), strict=True)
        paths = {name: path for name, path in found if isinstance(path, str)}
        pages = {page.path: page for page in self.view.at(list(paths.values()))}
        return {name: pages[path] for name, path in paths.items() if path in pages}

    def _matching(self, name: str) -> list[Page]:
        if not name:
            return []
        spellings = (from_root(self.run, text).rstrip("/") + "/" for text in (name, os.path.join(".", name)))
        folders = tuple(fold(path.removeprefix(TRASH).removeprefix("./")) for path in spellings)
        inside = [p for p in self.ours if any(fold(at).startswith(folders) for at in (came_from(p), p.path))]
        if inside:
            return inside
        if not any(char in name for char in "*?["):  # a file name that several pages share
            named = [p for p in self.ours if p.archived and fold(stem(p.path)) == fold(without_suffix(name))]
            if len(named) > 1:
                raise ambiguous(name, [page.path for page in named])
            return named
        matches = matcher((path_pattern(self.run, name.removeprefix(TRASH)),))
        return [page for page in self.ours if matches(came_from(page)) or matches(page.note.home)]


def _destination(run: Run, page: Page, to: str) -> str:
    path = from_root(run, to)
    if path.endswith("/") or os.path.isdir(f"{run.root}/{path}"):
        path = f"{path.rstrip('/')}/{page.note.home.rpartition('/')[2]}".removeprefix("./")
    elif is_markdown(page.path) and not is_markdown(path):
        path += ".md"
    check_destination(run, path if is_markdown(path) else f"{path}.md", run.settings.ignore)
    return as_on_disk(run.root, path)
