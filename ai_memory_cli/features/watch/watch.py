"""Keeping the index current while pages change. No file event ever makes it write a page."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from math import inf
from queue import Empty, SimpleQueue
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer

from ...core.local import ledger
from ...core.run.base import Base, Duration, seconds_in
from ...core.run.run import begin
from ...core.run.view import View
from ...core.values.errors import LockedError, MemError, NoVaultError, Problem, UsageError, param
from ...core.values.paths import BOARDS, CONFIG, TRASH, is_markdown, is_skipped_folder
from ...core.values.times import to_datetime
from ...search.embed import all_vectors
from ...search.index.models import ModelError
from ...search.indexing import full_text
from ...sweep.commit import GitBusyError, check_can_commit
from ...sweep.plan import SweepReport
from ...sweep.results import PageInfo, describe
from ...sweep.survey import Survey
from ...sweep.sweep import sweep

_QUIET = 0.15  # seconds without an event that end a burst. One save by vim is several events
_LONGEST, _LONGEST_IN_FLOOD, _FLOOD = 0.5, 5.0, 200  # seconds that a burst may last; events in a flood
_RETRY = 300  # seconds, after a sweep found the vault or git busy
# Timers stand still while a laptop sleeps, so look at the clock this often. On Windows, Ctrl-C waits for it.
_NAP = 0.5 if os.name == "nt" else 60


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


class Watcher:
    """Iterate over it to run it. `stop` may be called from another thread or a signal handler."""

    def __init__(self, vault: Base, every: float, commit: bool) -> None:
        self.vault, self.every, self.commit = vault, every, commit
        self.is_sweeping = self._stopped = False
        self._events: SimpleQueue[None] = SimpleQueue()
        self._stamps: dict[str, int] = {}  # our own, since any other command may refresh the catalogue first
        self._sweep_at = inf

    def stop(self) -> None:
        self._stopped = True
        self._events.put(None)

    def __iter__(self) -> Iterator[Update]:

        self._refresh(describing=False)  # before there are threads, so that a first index may use every core
        with observing(self.vault.root, lambda: self._events.put(None)):
            yield self._refresh(describing=False)._replace(event="ready")
            if self.every < inf:
                last = ledger.last_run(self.vault.root).swept_at
                self._sweep_at = time.time() + (
                    0 if last is None else self.every - max(0, self.vault.now() - last)
                )
            while not self._stopped:
                try:
                    if time.time() >= self._sweep_at:
                        yield self._sweep()
                    elif self._burst() and (update := self._refresh()).changes:
                        yield update
                except NoVaultError:
                    raise
                except MemError as error:  # half-typed settings, say. The next save may mend them
                    yield self._update("error", error=str(error))

    def _burst(self) -> bool:
        """Wait for events, and then for a pause in them."""
        if not self._event_within(min(_NAP, max(0, self._sweep_at - time.time()))):
            return False
        start, count = time.monotonic(), 1
        while not self._stopped and self._event_within(_QUIET):
            count += 1
            if time.monotonic() - start > (_LONGEST if count < _FLOOD else _LONGEST_IN_FLOOD):
                break
        return not self._stopped

    def _event_within(self, seconds: float) -> bool:
        with suppress(Empty):
            self._events.get(timeout=seconds)
            return True
        return False

    def _refresh(self, *, describing: bool = True) -> Update:
        if not os.path.isdir(self.vault.root):
            raise NoVaultError(f"The vault {self.vault.root} is gone.")
        with begin(self.vault) as run:
            survey = Survey(run)
            _index(survey.view)
            found = survey.view.scan
            stamps = {p: s for p, s in zip(found.paths, found.stamps, strict=True) if not p.endswith(BOARDS)}
            changes = self._changes(survey, stamps) if describing else []
            paths = {change.path for change in changes}
            problems = [
                problem for problem in survey.view.problems() if problem.path in paths or not describing
            ]
        self._stamps = stamps
        return self._update("refresh")._replace(changes=tuple(changes), problems=tuple(problems))

    def _changes(self, survey: Survey, stamps: dict[str, int]) -> list[PageChange]:
        run, old = survey.run, self._stamps
        fresh = {path for path, _ in stamps.items() - old.items()}
        pages = survey.view.at([path for path in fresh if not path.startswith(TRASH)])
        changes = [
            PageChange(
                path=verdict.page.path,
                change="changed" if verdict.page.path in old else "added",
                page=describe(verdict, run.now),
            )
            for verdict in survey.verdicts(pages)
        ]
        for path in old.keys() - stamps.keys():
            if not path.startswith(TRASH):
                change = "trashed" if TRASH + path in fresh else "removed"
                changes.append(PageChange(path=path, change=change, page=None))
        return sorted(changes, key=lambda change: change.path)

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

    def _update(self, event: str, error: str | None = None) -> Update:
        pages = sum(not path.startswith(TRASH) for path in self._stamps)
        return Update(event=event, at=to_datetime(self.vault.now()), pages=pages, error=error)


def _index(view: View) -> None:
    full_text(view)
    with suppress(ModelError):  # there are vectors only once `mem embed` has been run
        all_vectors(view)


def watch(vault: Base, *, sweep_every: Duration | None = None, commit: bool = False) -> Watcher:
    """Updates as pages change, for as long as it is iterated. A sweep that is overdue runs first, once."""
    every = inf if sweep_every is None else seconds_in(sweep_every, "sweep_every")
    if every < 1:
        raise UsageError(f"{param('sweep_every')} must be a second or more, such as 1d.")
    if commit:
        if sweep_every is None:
            raise UsageError(f"{param('commit')} is for sweeps, so it needs {param('sweep_every')}.")
        check_can_commit(vault.root)
    return Watcher(vault, every, commit)


# File events, cut down to one fact: some page may have changed.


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


class _Handler(events.FileSystemEventHandler):
    """It only passes word on, because an exception here would end the observer in silence."""

    def __init__(self, root: str, notify: Callable[[], object]) -> None:
        self.root, self.notify = root, notify

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
        if any(self._matters(path, event.is_directory) for path in paths):  # lost events name the root
            self.notify()

    def _matters(self, path: str, is_folder: bool) -> bool:
        path = path[len(self.root) :].replace(os.sep, "/").lstrip("/") + ("/" if is_folder else "")
        *folders, name = path.removeprefix(TRASH).split("/")
        return path == CONFIG or (
            (is_folder or is_markdown(name) or name.endswith(BOARDS))
            and not any(map(is_skipped_folder, folders))
        )


@contextmanager
def observing(root: str, notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify`, from another thread, after each write to a page, a folder or the settings."""
    observer = Observer()
    try:
        observer.schedule(_Handler(root, notify), root, recursive=True, event_filter=_WRITES)
        observer.start()
    except OSError as error:
        raise MemError(
            f"Cannot watch {root}: {error.strerror or error}. On Linux, check the fs.inotify limits."
        ) from None
    try:
        yield
    finally:
        observer.stop()
        observer.join()
