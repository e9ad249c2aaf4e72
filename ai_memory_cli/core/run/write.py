"""Changing the vault. Whatever writes takes a `Writer`, and only the lock gives one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import floor
from typing import TYPE_CHECKING

from ..config import load_settings
from ..disk import files
from ..local import ledger, log, own_keys
from ..local.lock import vault_lock
from ..values.errors import MemError, PageError, Problem, UnreadableError
from ..values.page import Page
from .lost_settings import check_settings
from .presence import used_by_person
from .run import Run

if TYPE_CHECKING:
    from ..pages.read import PageFile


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
        if (at := used_by_person(page)) is not None:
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
    """Record the last edit with the text's hash, so that mem's own write never counts as an edit."""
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
