"""Carrying out a plan's steps. Each page is read again first, and one page's failure stops no other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from math import floor

from ..core.cache.cache import SCRUB_OWED, scrub
from ..core.disk import files
from ..core.git.repository import Repository, tracked_paths
from ..core.local import ledger
from ..core.pages.read import PageFile, reread
from ..core.run.returns import Stays
from ..core.run.run import Writer, reporting
from ..core.run.view import View, query
from ..core.scores.events import revive
from ..core.values.errors import ChangedError, PageError, Problem
from ..core.values.page import Page
from ..core.values.times import DAY
from .gate import Fate, Gate
from .moves import Mover
from .places import Places, mode_of
from .plan import Plan
from .policy import Verdict
from .presence import uses
from .survey import Survey

STRAY_READ_DAYS = 180  # a page may be away that long, on another branch, and still get its reads
_GROUP = 64  # pages whose new files are written together, and so wait for the disk only once
_DOING = {"archive": "Archiving", "revive": "Reviving", "purge": "Purging", "update": "Writing pages"}


class Applier:
    """Each step returns those of its pages for which it succeeded."""

    def __init__(self, run: Writer, *, to_commit: bool = False) -> None:
        if unread := run.reads.problems:  # any page may have been read, so none is known to be cold
            raise PageError(unread[0].path, f"{unread[0].message}. Nothing was changed.")
        self.run = run
        self.failures: list[Problem] = []
        self.skipped: list[Problem] = []  # changed after the plan was made
        self.places: dict[str, str] = {}  # where each page went, in the trash or the archive
        self.also_written: list[str] = []  # other files, which belong in the same commit
        self._movers: list[Mover] = []
        self.done: dict[str, list[Page]] = {step: [] for step in (*_DOING, "trash")}
        repository = (run.ages.repository or Repository.at(run.root)) if to_commit else None
        # Whatever differs from git before the first step is the user's, and stays out of a commit.
        self.clean, self.dirty = tracked_paths(repository) if repository else (set(), set())

    @property
    def problems(self) -> list[Problem]:
        notices = (Problem(".", None, notice) for mover in self._movers for notice in mover.notices)
        return [*notices, *self.skipped, *self.failures]

    def carry_out(self, plan: Plan, survey: Survey, gate: Gate) -> Plan:
        """Returns the part of the plan that was done."""
        self.run.uses.update(uses(survey.view, by_person=True))
        update = plan.update + survey.view.at(plan.stamp)
        try:
            return plan._replace(
                revive=self._revive(plan.revive, plan.recover),
                update=self.update(update, [verdict.page for verdict in plan.judged]),
                stamp=[],
                archive=self._archive(plan.archive),
                trash=self._trash(plan.trash),
                purge=self.purge(plan.purge, gate, survey.stays),
            )
        finally:  # after Ctrl-C too, so that `restore --last` undoes what was done
            if self.places:
                with suppress(OSError):
                    ledger.record_run(self.run.root, trashed_at=floor(self.run.now))

    def _each(self, step: str, pages: Sequence[Page], act: Callable[[PageFile, Page], object]) -> set[str]:
        for page in self.run.counting(_DOING[step], pages):
            with self._trying(page):
                act(self._unchanged(page), page)
                self.done[step].append(page)
        return {page.path for page in self.done[step]}

    @contextmanager
    def _trying(self, page: Page) -> Iterator[None]:
        with reporting(self.failures, page.path):
            try:
                yield
            except ChangedError as error:
                self.skipped.append(error.problem)

    def _unchanged(self, page: Page) -> PageFile:
        """The page's file, read again. Raises ChangedError if it is not as the plan saw it."""
        file, note = reread(self.run.root, page.note), page.note
        if not file.document or (file.document.digest, file.document.keys) != (note.digest, note.keys):
            raise files.changed_meanwhile(page.path)
        return file

    def _mover(self, pages: Sequence[Page]) -> Mover:
        self._movers.append(mover := Mover(self.run, pages))
        return mover

    def _revive(self, fates: Sequence[Fate], recovered: Sequence[PageFile]) -> list[Fate]:
        run, reasons = self.run, {fate.page.path: fate.returns for fate in fates}
        mover = self._mover(pages := [fate.page for fate in fates])
        for copy in recovered:
            with reporting(self.failures, copy.note.path):
                mover.recreate(copy.note.home, copy.note.path, copy.data)

        def act(_: PageFile, page: Page) -> None:
            mover.bring_back(page, page.note.home, lambda found: revive(found, run.now))
            run.revived[page.note.home] = floor(run.now)
            run.record("revived", page.note.home, reasons[page.path])

        done = self._each("revive", pages, act)
        return [fate for fate in fates if fate.page.path in done]

    def update(self, pages: Sequence[Page], judged: Sequence[Page]) -> list[Page]:
        """Write these pages. Queued reads that would change no `judged` page are dropped."""
        run, reads = self.run, self.run.reads
        reads.settle(read for page in judged if page.keys == page.note.keys for read in reads.of(page.note))
        homeless = reads.gone | {page.path for page in judged if page.note.unwritable}
        reads.settle(r for r in reads.all if r.path in homeless and r.at < run.now - STRAY_READ_DAYS * DAY)
        done = self._each("update", pages, run.save)
        return [page for page in pages if page.path in done]

    def _archive(self, verdicts: Sequence[Verdict]) -> list[Verdict]:
        mover = self._mover(pages := [verdict.page for verdict in verdicts])

        def act(file: PageFile, page: Page) -> None:
            self.places[page.path] = mover.archive(file, page, "cold")

        self._each("archive", pages, act)
        for path in mover.take_back():
            del self.places[path]
        self.done["archive"] = [page for page in pages if page.path in self.places]
        with reporting(self.failures, "."):  # even with no move here, since another clone may have made one
            self.also_written += mover.finish()
        return [verdict for verdict in verdicts if verdict.page.path in self.places]

    def _trash(self, verdicts: Sequence[Verdict]) -> list[Verdict]:
        mover = self._mover([verdict.page for verdict in verdicts])
        for start in range(0, len(verdicts), _GROUP):
            with ExitStack() as stack:
                moves = []
                for verdict in verdicts[start : start + _GROUP]:
                    with self._trying(page := verdict.page):
                        trashing = mover.trashing(self._unchanged(page), page, verdict.reason)
                        moves.append((page, stack.enter_context(trashing)))
                for count, (page, move) in enumerate(moves, start):
                    self.run.progress("Trashing", count, len(verdicts))
                    with self._trying(page):
                        self.places[page.path] = move()
                        self.done["trash"].append(page)
        self.run.progress("Trashing", len(verdicts), len(verdicts))
        return [verdict for verdict in verdicts if verdict.page.path in self.places]

    def purge(self, fates: Sequence[Fate], gate: Gate, stays: Stays) -> list[Fate]:
        """The only place where a page is purged, by a sweep or by `mem purge`."""
        run, by_place = self.run, {fate.page.path: fate for fate in fates}
        places, there = Places(run.root), gate.view.trashed_between()

        def act(_: PageFile, page: Page) -> None:
            if objection := gate.objection(by_place[page.path]):
                raise PageError(page.path, f"not purged, because {objection}")
            mode = mode_of(run.root, page.path)
            places.delete(page.path)
            run.reads.settle(run.reads.of(page.note))
            for times in (run.emptied, run.revived):
                times.pop(page.note.home, None)  # a file's name can be its title
            run.record("purged", page.note.home, page.keys.trashed_reason, mode)

        try:
            done = self._each("purge", [fate.page for fate in fates], act)
        finally:
            left = {page.path for page in self.done["purge"] + self.done["revive"]}
            with suppress(OSError):
                stays.record(file for file in there if file[0] not in left)
        if done or run.cache.recall(SCRUB_OWED):
            with suppress(OSError):
                _scrub(View(run), done)
        return [fate for fate in fates if fate.page.path in done]


@query
def _scrub(view: View, paths: set[str]) -> None:
    scrub(view.catalogue, paths, view.run.vault.offered("SCRUB"))
