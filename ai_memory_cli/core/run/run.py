"""One command's run: the time, the settings and the queued reads. Only a `Writer` may change the vault."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from copy import copy
from functools import cached_property
from math import floor
from typing import TYPE_CHECKING, TypeVar

from ..cache.cache import Cache
from ..cache.catalogue import Stored
from ..config import load_settings
from ..disk import files
from ..disk.scan import scan
from ..editors.look import Look
from ..editors.settings import EditorSettings, Journal
from ..local import ledger, log, own_keys, queue
from ..local.lock import vault_lock
from ..scores.age import last_edit
from ..scores.events import FORGOTTEN, with_reads
from ..scores.model import Model, model_for
from ..values.errors import MemError, PageError, Problem, UnreadableError
from ..values.page import Note, Page, Read
from ..values.settings import MODELS, Settings
from . import reads
from .ages import Ages
from .base import Base, Moment, Progress, choice, time_ahead
from .clocks import redated
from .lost_settings import check_settings
from .reads import QueuedReads, identity
from .returns import Evidence, recognised

if TYPE_CHECKING:
    from ..pages.read import PageFile

T = TypeVar("T")


@contextmanager
def begin(vault: Base, at: Moment | None = None, model: str | None = None) -> Iterator["Run"]:
    """A command's run, on another day or under another model if asked."""
    now = vault.now() if at is None else time_ahead(vault.now(), at, "at")
    with closing(Cache(vault.root)) as cache, as_mem_error(vault):
        run = Run(vault, now, cache, load_settings(vault.root))
        try:
            yield run.preview(run.settings._replace(model=choice("model", model, MODELS))) if model else run
        except sqlite3.DatabaseError as error:
            cache.give_up(error)
            raise MemError(f"The cache failed: {error}. Run the command again.") from error


@contextmanager
def as_mem_error(vault: Base) -> Iterator[None]:
    """A file that fails is reported like any other error."""
    try:
        yield
    except OSError as error:
        raise MemError(f"{error.filename or vault.root}: {error.strerror or error}.") from error


class Run(Evidence):
    """One command's fixed facts. It gives pages as they now stand."""

    def __init__(
        self, vault: Base, now: float, cache: Cache, saved: Settings, settings: Settings | None = None
    ) -> None:
        super().__init__(vault.root, now, Ages(vault.root, cache, saved.ignore, saved.archive))
        self.vault, self.cwd, self.cache = vault, vault.cwd, cache
        self.actor = vault.actor or ("agent" if vault.by_agent else None)
        self.saved, self.settings = saved, settings or saved
        self.progress: Progress = vault.progress or (lambda label, done, total: None)
        self._editor_folders: list[str] = []

    def preview(self, settings: Settings) -> "Run":
        """The same run under other settings than the saved ones, which the catalogue keeps to."""
        return Run(self.vault, self.now, self.cache, self.saved, settings)

    def elsewhere(self, root: str) -> "Run":
        """A run that only reads another folder, with a cache of its own."""
        vault = copy(self.vault)
        vault.root, vault.scanner = root, scan
        self.cache.others.append(cache := Cache(root))
        return Run(vault, self.now, cache, load_settings(root))

    @property
    def is_preview(self) -> bool:
        """Then the catalogue's tiers, curves and cold times are not this run's."""
        return self.settings != self.saved

    @cached_property
    def model(self) -> Model:
        return model_for(self.settings)

    @cached_property
    def reads(self) -> QueuedReads:
        return QueuedReads(self.root, reads.collect(self.vault, self.saved, self.editors, self.ages))

    @cached_property
    def editors(self) -> Look:
        return Look(self.root, self._editor_folders, vims=self.settings.reads.editors)

    @cached_property
    def editor_settings(self) -> EditorSettings:
        return EditorSettings(self.root, self._editor_folders)

    @cached_property
    def journal(self) -> Journal:
        """Where the daily notes are, and how their names give their days."""
        return EditorSettings(self.root).journal(self.saved.daily)

    def found_editors(self, folders: list[str]) -> None:
        """Only a scan finds an editor's folder below the root. Then the editors are looked at again."""
        if folders != self._editor_folders:
            self._editor_folders = folders
            for name in ("editors", "editor_settings", "reads"):
                vars(self).pop(name, None)

    def read(self, path: str) -> "PageFile":
        from ..pages.read import read_page  # a warm dry run needs no YAML

        return read_page(self.root, path)

    def pages(self, notes: Sequence[Note]) -> list[Page]:
        """The pages of notes just read. Git is asked once for them all."""
        times = self.ages.of(notes := list(map(self.journal.dated, notes)))
        return self.from_records(Stored(note, *last_edit(note, times(note))) for note in notes)

    def from_records(self, records: Iterable[Stored]) -> list[Page]:
        """Each page as its next write will leave it: queued reads counted, a return by hand recognised."""
        defaults, current = self.settings.defaults_for, self._current
        return [current(Page(note, note.keys, defaults(note), at, how)) for note, at, how in records]

    def _current(self, page: Page) -> Page:
        note = page.note
        if note.problem:
            return page
        in_trash = note.in_trash
        if (reads := self.reads.of(note)) and not (in_trash and note.keys.trashed_reason == FORGOTTEN):
            page = with_reads(page, reads, self.saved)
        return redated(page, self.now) if in_trash else recognised(self, page)

    def track(self, pages: Iterable[Page], *, opened: bool = False) -> None:
        """Queue a read of each live page that has a tier. `opened` is for one that was asked for by name."""
        live = [page for page in pages if not page.note.in_trash]
        reads = [
            Read(page.path, floor(self.now), self.actor, identity(page.note), opened)
            for page in live
            if page.tier or page.note.problem
        ]
        with suppress(OSError, MemError):  # a read-only vault is no reason to fail
            if reads:
                queue.append(self.root, reads)
            elif live and not self.actor and os.path.isdir(f"{self.root}/.mem"):
                ledger.record_uses(self.root, [self.now], self.now)

    def counting(self, label: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.progress(label, done, len(items))
            yield item
        self.progress(label, len(items), len(items))


# Changing the vault. Whatever writes takes a `Writer`, and only the lock gives one.


class Writer(Run):
    """A run that holds the vault's lock. In a dry run it holds none, and only checks each write."""

    def __init__(self, run: Run, dry_run: bool) -> None:
        # All is loaded anew, since the writer before us may have changed any of it.
        super().__init__(run.vault, run.now, run.cache, load_settings(run.root))
        self.dry_run = dry_run
        self.events: list[log.Logged] = []
        self._written: list[Page] = []

    def save(self, file: "PageFile", page: Page) -> None:
        """Write a page's keys to the file that it was read from."""
        data = render(file, page)
        if not self.dry_run:
            if data != file.data:
                files.replace(self.root, file.note.path, file.data, data, keys_only=True)
            self.wrote(page)

    def wrote(self, page: Page) -> None:
        """The page's file now has its queued reads."""
        self._written.append(page)
        reads = self.reads.of(page.note)
        self.reads.settle(reads)
        self.uses.update(read.at for read in reads if not read.actor)
        self.used(page)

    def used(self, page: Page) -> None:
        """Take note of when a person last used a page that this run has made or written."""
        if (at := page.used_by_person) is not None:
            self.uses.add(at)

    def record(self, action: str, path: str, reason: str | None, mode: int | None = None) -> None:
        self.events.append(log.Logged(at=floor(self.now), action=action, path=path, reason=reason, mode=mode))

    def _close(self) -> None:
        """Reads that were written to their pages leave the queue, and this machine's records catch up."""
        own_keys.record(self.root, self._written)
        ledger.save_times(self.root, ledger.EMPTIED, self.emptied, self.now)
        ledger.save_times(self.root, ledger.REVIVED, self.revived, self.now)
        ledger.save_times(self.root, ledger.UNARCHIVED, self.unarchived, self.now)
        if self.events:
            log.append(self.root, self.events)
        ledger.record_uses(self.root, self.uses, self.now, by_agent=self.vault.by_agent)
        self.reads.drop_settled()


@contextmanager
def writing(run: Run, *, dry_run: bool = False) -> Iterator[Writer]:
    if dry_run:
        yield Writer(run, dry_run=True)
        return
    with vault_lock(run.root, run.vault.lock_timeout, run.vault.while_waiting):
        check_settings(run.root)
        writer = Writer(run, dry_run=False)
        try:
            yield writer
        finally:  # after Ctrl-C too. On a full disk the pages that moved must still be reported
            with suppress(OSError):
                writer._close()
    for finish in run.vault.offered("AFTER_WRITE"):
        with suppress(MemError, OSError):
            finish(run.root)


def stamped(page: Page) -> Page:
    """Stored the last edit with the text's hash, so that mem's own write never counts as an edit."""
    return page.with_keys(updated_at=page.edited_at, content_hash=page.note.digest)


def render(file: "PageFile", page: Page) -> bytes:
    """The file's bytes with this page's keys."""
    try:
        return file.readable().with_keys(stamped(page).keys).data
    except UnreadableError as error:
        raise PageError(page.path, str(error), error.line) from None


@contextmanager
def reporting(problems: list[Problem], path: str, *, alone: bool = False) -> Iterator[None]:
    """One page's failure is a problem, and the others go on. With no others, it is an error."""
    try:
        try:
            yield
        except OSError as error:
            raise PageError(path, f"{error.strerror or error}") from error
    except MemError as error:
        if alone:
            raise
        problems.append(error.problem if isinstance(error, PageError) else Problem(path, None, str(error)))
