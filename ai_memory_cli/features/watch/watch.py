"""Keeping the index current while pages change. No file event ever makes it write a page."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from math import inf
from queue import Empty, SimpleQueue
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer

from ...core.local import ledger
from ...core.run.base import Base, Duration, seconds_in
from ...core.run.run import begin
from ...core.values.errors import LockedError, MemError, NoVaultError, Problem, UsageError, param
from ...core.values.paths import BOARDS, CONFIG, TRASH, is_markdown, is_skipped_folder
from ...core.values.times import to_datetime
from ...notes.info import PageInfo, describe
from ...search.embed import ModelError, all_vectors
from ...search.index.fulltext import full_text
from ...sweep.commit import GitBusyError, check_can_commit
from ...sweep.plan import SweepReport
from ...sweep.survey import Survey
from ...sweep.sweep import sweep

_QUIET, _LONGEST = 0.15, 2  # seconds: the pause that ends a burst of events, and how long one may last
_RETRY = 300  # seconds, after a sweep found the vault or git busy
# Timers stand still while a laptop sleeps, so look at the clock this often. On Windows, Ctrl-C waits for it.
_NAP = 0.5 if os.name == "nt" else 60
# Not opens or closes, or mem's own reading would wake it for ever.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class PageChange(NamedTuple):
    path: str
    change: str  # added, changed, trashed or removed
    page: PageInfo | None  # None where it is gone


class Update(NamedTuple):
    event: str  # ready, refresh, sweep or error
    at: datetime
    pages: int
    changes: tuple[PageChange, ...] = ()
    sweep: SweepReport | None = None
    error: str | None = None
    problems: tuple[Problem, ...] = ()


def watch(vault: Base, *, sweep_every: Duration | None = None, commit: bool = False) -> "Watcher":
    """Updates as pages change, for as long as it is iterated. A sweep that is overdue runs first, once."""
    every = inf if sweep_every is None else seconds_in(sweep_every, "sweep_every")
    if every < 1:
        raise UsageError(f"{param('sweep_every')} must be a second or more, such as 1d.")
    if commit:
        if sweep_every is None:
            raise UsageError(f"{param('commit')} is for sweeps, so it needs {param('sweep_every')}.")
        check_can_commit(vault.root)
    return Watcher(vault, every, commit)


class _Bell(events.FileSystemEventHandler):
    """Rings after each write to a page, a folder or the settings.

    It does no more, because an exception here would end the observer in silence.
    """

    def __init__(self, root: str) -> None:
        self.root, self.rings = root, SimpleQueue[None]()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        for whole in filter(None, (event.src_path, event.dest_path)):  # lost events name the root
            path = os.fsdecode(whole)[len(self.root) :].replace(os.sep, "/").lstrip("/")
            *folders, name = (f"{path}/" if event.is_directory else path).removeprefix(TRASH).split("/")
            may_be_page = event.is_directory or is_markdown(name) or name.endswith(BOARDS)
            if path == CONFIG or (may_be_page and not any(map(is_skipped_folder, folders))):
                self.rings.put(None)


class Watcher:
    """Iterate over it to run it. `stop` may be called from another thread or a signal handler."""

    def __init__(self, vault: Base, every: float, commit: bool) -> None:
        self.vault, self.every, self.commit = vault, every, commit
        self.is_sweeping = self._stopped = False
        self._bell = _Bell(vault.root)
        self._stamps: dict[str, int] = {}  # our own, since any other command may refresh the catalogue first
        self._sweep_at = inf

    def stop(self) -> None:
        self._stopped = True
        self._bell.rings.put(None)

    def __iter__(self) -> Iterator[Update]:
        root, observer = self.vault.root, Observer()
        self._refresh("ready")  # before there are threads, so that a first index may use every core
        try:
            observer.schedule(self._bell, root, recursive=True, event_filter=_WRITES)
            observer.start()
        except OSError as error:
            cause = error.strerror or error
            raise MemError(f"Cannot watch {root}: {cause}. On Linux, check the fs.inotify limits.") from None
        with observer:
            yield self._refresh("ready")
            if self.every < inf:
                last = ledger.last_run(root).swept_at or -inf
                self._sweep_at = time.time() + self.every - max(0, self.vault.now() - last)
            while not self._stopped:
                try:
                    if time.time() >= self._sweep_at:
                        yield self._sweep()
                    elif self._wait_for_writes() and (update := self._refresh("refresh")).changes:
                        yield update
                except NoVaultError:
                    raise
                except MemError as error:  # half-typed settings, say. The next save may mend them
                    yield self._update("error")._replace(error=str(error))

    def _wait_for_writes(self) -> bool:
        """Whether any came. It then waits for a pause, since one save by vim is several writes."""
        rings, rang = self._bell.rings, False
        with suppress(Empty):
            rings.get(timeout=min(_NAP, max(0, self._sweep_at - time.time())))
            rang, end = True, time.monotonic() + _LONGEST
            while time.monotonic() < end:
                rings.get(timeout=_QUIET)
        return rang and not self._stopped

    def _refresh(self, event: str) -> Update:
        """A `ready` has every page's problems, and a `refresh` the pages that changed, with theirs."""
        if not os.path.isdir(self.vault.root):
            raise NoVaultError(f"The vault {self.vault.root} is gone.")
        with begin(self.vault) as run:
            survey = Survey(run)
            full_text(view := survey.view)
            with suppress(ModelError):  # there are vectors only once `mem embed` has been run
                all_vectors(view)
            files = zip(view.scan.paths, view.scan.stamps, strict=True)
            stamps = {path: stamp for path, stamp in files if not path.endswith(BOARDS)}
            changes = {} if event == "ready" else _changes(survey, self._stamps, stamps)
            problems = tuple(own for own in view.problems() if event == "ready" or own.path in changes)
        self._stamps = stamps
        return self._update(event)._replace(changes=tuple(sorted(changes.values())), problems=problems)

    def _sweep(self) -> Update:
        """The brake holds here as it does under cron."""
        self._sweep_at, self.is_sweeping = time.time() + self.every, True
        try:
            report = sweep(self.vault, commit=self.commit)
        except (LockedError, GitBusyError):
            self._sweep_at = time.time() + min(self.every, _RETRY)
            raise
        finally:
            self.is_sweeping = False
        return self._update("sweep")._replace(sweep=report, problems=report.problems)

    def _update(self, event: str) -> Update:
        pages = sum(not path.startswith(TRASH) for path in self._stamps)
        return Update(event, to_datetime(self.vault.now()), pages)


def _changes(survey: Survey, old: dict[str, int], new: dict[str, int]) -> dict[str, PageChange]:
    """What became of each live page between two sets of stamps."""
    fresh = {path for path, _ in new.items() - old.items()}
    changes = {
        path: PageChange(path, "trashed" if TRASH + path in fresh else "removed", None)
        for path in old.keys() - new.keys()
        if not path.startswith(TRASH)
    }
    for verdict in survey.verdicts(survey.view.at([path for path in fresh if not path.startswith(TRASH)])):
        page = describe(verdict, survey.run.now)
        changes[page.path] = PageChange(page.path, "changed" if page.path in old else "added", page)
    return changes
