"""Carrying out a plan's steps. Each page is read again first, and one page's failure stops no other."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import floor
from typing import TYPE_CHECKING

from ..core.cache.scrub import SCRUB_OWED, scrub
from ..core.disk import files
from ..core.git.repository import Repository, tracked_paths
from ..core.run.view import View, query
from ..core.run.write import Writer, reporting
from ..core.scores.events import revive
from ..core.values.errors import ChangedError, PageError, Problem
from ..core.values.page import Page
from ..core.values.times import DAY
from . import places as purged
from . import places as trash
from .moves import put_in_trash, take_from_trash
from .policy import Verdict
from .recover import put_back
from .survey import Fate

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

STRAY_READ_DAYS = 180  # a page may be away that long, on another branch, and still get its reads
_DOING = {"trash": "Trashing", "revive": "Reviving", "purge": "Purging", "update": "Writing pages"}


class Applier:
    """Each step returns what it was done to."""

    def __init__(self, run: Writer, *, to_commit: bool = False) -> None:
        if unread := run.reads.problems:  # any page may have been read, so none is known to be cold
            raise PageError(unread[0].path, f"{unread[0].message}. Nothing was changed.")
        self.run = run
        self.failures: list[Problem] = []
        self.skipped: list[Problem] = []  # changed after the plan was made
        self.places: dict[str, str] = {}  # where each trashed page went
        self.done: dict[str, list[Page]] = {step: [] for step in _DOING}
        # Whatever differs from git before the first step is the user's, and stays out of a commit.
        self.clean, self.dirty = tracked_paths(Repository.at(run.root)) if to_commit else (set(), set())

    def _each(self, step: str, pages: Sequence[Page], act: Callable[["PageFile", Page], object]) -> set[str]:
        done = set()
        for page in self.run.counting(_DOING[step], pages):
            with reporting(self.failures, page.path):
                try:
                    file = self.run.read(page.path)  # the cache only proposes
                    now, then = file.note, page.note
                    if now.problem or (now.digest, now.keys) != (then.digest, then.keys):
                        raise files.changed_meanwhile(page.path)
                    act(file, page)
                    done.add(page.path)
                    self.done[step].append(page)
                except ChangedError as error:
                    self.skipped.append(error.problem)
        return done

    def revive(self, fates: Sequence[Fate], recovered: Sequence["PageFile"]) -> list[Fate]:
        run, reasons = self.run, {fate.page.path: fate.returns for fate in fates}
        for copy in recovered:
            with reporting(self.failures, copy.note.path):
                put_back(run, copy)

        def act(_: "PageFile", page: Page) -> None:
            take_from_trash(run, page, page.note.home, lambda found: revive(found, run.now))
            run.revived[page.note.home] = floor(run.now)
            run.record("revived", page.note.home, reasons[page.path])

        done = self._each("revive", [fate.page for fate in fates], act)
        return [fate for fate in fates if fate.page.path in done]

    def update(self, pages: Sequence[Page], judged: Sequence[Page]) -> list[Page]:
        """Write these pages. Of the other `judged` pages, those unchanged need none of their reads."""
        run, reads = self.run, self.run.reads
        reads.settle(read for page in judged if page.keys == page.note.keys for read in reads.of(page.note))
        homeless = reads.gone | {page.path for page in judged if page.note.unwritable}
        reads.settle(r for r in reads.all if r.path in homeless and r.at < run.now - STRAY_READ_DAYS * DAY)
        done = self._each("update", pages, run.save)
        return [page for page in pages if page.path in done]

    def trash(self, verdicts: Sequence[Verdict]) -> list[Verdict]:
        reasons = {verdict.page.path: verdict.reason for verdict in verdicts}
        places = trash.Places(self.run.root, reasons)

        def act(file: "PageFile", page: Page) -> None:
            self.places[page.path] = put_in_trash(self.run, file, page, reasons[page.path], places)

        done = self._each("trash", [verdict.page for verdict in verdicts], act)
        return [verdict for verdict in verdicts if verdict.page.path in done]

    def purge(self, fates: Sequence[Fate]) -> list[Fate]:
        run = self.run

        def act(_: "PageFile", page: Page) -> None:
            mode = purged.mode_of(run.root, page.path)
            trash.delete(run.root, page.path)
            run.reads.settle(run.reads.of(page.note))
            for times in (run.emptied, run.revived):
                times.pop(page.note.home, None)  # a file's name can be its title
            run.record("purged", page.note.home, page.keys.trashed_reason, mode)

        done = self._each("purge", [fate.page for fate in fates], act)
        if done or run.cache.recall(SCRUB_OWED):
            with suppress(OSError):
                _scrub(View(run), done)
        return [fate for fate in fates if fate.page.path in done]


@query
def _scrub(view: View, paths: set[str]) -> None:
    scrub(view.catalogue, paths)
