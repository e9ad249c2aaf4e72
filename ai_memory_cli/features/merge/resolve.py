"""`git resolve`: settling the conflicts that moved pages cause, which git never shows to a merge driver.

Each page is worked out from the commits and not from the files that git left. So a run that was cut short
can be run again, and counts no read twice.
"""

import os
import re
from functools import cached_property
from typing import NamedTuple

from ...core.disk import files
from ...core.git.history import ever_trashed, removal
from ...core.git.privacy import exposed
from ...core.git.repository import Repository, ignored, stage, unmerged
from ...core.pages.document import Document
from ...core.pages.read import PageFile
from ...core.run.base import Base
from ...core.run.run import Writer, begin, reporting, writing
from ...core.scores.events import fresh_start
from ...core.values.errors import PageError, Problem, UnreadableError
from ...core.values.page import Keys, Note, Page
from ...core.values.paths import TRASH, is_page_path
from ...sweep.moves import Mover
from .merging import merge, merge_keys, read
from .threads import ARCHIVED, TRASHED, Copy, Merge, Thread, bases_of, likeness

_INCOMING = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
_MARKER = re.compile(rb"(?m)^([<|=>])\1{6}")
# What a merge writes that no version has: git's markers, and mem's keys.
_FROM_MERGE = re.compile(rb"([<|=>])\1{6}|(%s):" % "|".join(Keys._fields).encode())
_EDITED = "it has been edited since the merge stopped"
_YOURS = "settle it yourself, then `git add` it"


class Resolved(NamedTuple):
    dry_run: bool
    kept: tuple[str, ...]
    problems: tuple[Problem, ...]  # the conflicts that are left
    operation: str | None  # the merge, rebase or the like that is under way


def git_resolve(vault: Base, *, dry_run: bool = False) -> Resolved:
    """Settle the conflicts between trashing, archiving or purging a page and changing it, by keeping it."""
    repository = Repository.needed(vault.root, "`mem git resolve`")
    kept: list[str] = []
    done: set[str] = set()
    problems: list[Problem] = []
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        resolver = _Resolver(run, repository)
        try:
            for path in run.counting("Resolving", list(resolver.unmerged)):
                with reporting(problems, path):
                    if path not in done:
                        staying, places = resolver.settle(path)
                        kept += staying
                        done |= places
        finally:
            if done and not dry_run:
                stage(run.root, done - ignored(run.root, done))
    left = tuple(problem for problem in problems if problem.path not in done)
    return Resolved(dry_run, tuple(sorted(kept)), left, repository.operation())


class _Resolver:
    def __init__(self, run: Writer, repository: Repository) -> None:
        self.run, self.root, self.repository = run, run.root, repository
        self.unmerged, self.mover = unmerged(run.root), Mover(run)
        incoming = repository.first_ref(_INCOMING)
        self.commits = ["HEAD", incoming] if incoming else ["HEAD"]
        bases = bases_of(self.root, incoming, is_merge=incoming == "MERGE_HEAD") if incoming else ["base"]
        archive, load = run.settings.archive, repository.checked_out
        self.merge = Merge(self.root, archive, bases, incoming or "theirs", checked_out=load)
        if not incoming:  # as after `git stash pop`, where only the index has the other two versions
            self.merge.trees = {"base": {}, "theirs": {}}
            for path, texts in self.unmerged.items():
                for name, text in zip(("base", "HEAD", "theirs"), texts, strict=True):
                    if text:
                        self.merge.tree(name).setdefault(self.merge.family(path), {})[path] = text

    def settle(self, path: str) -> tuple[list[str], set[str]]:
        """Settle this conflict and those bound up with it. Gives the pages kept, and every place seen to."""
        if not is_page_path(path.removeprefix(TRASH)):
            raise PageError(path, f"not a page; {_YOURS}")
        families, conflicts = self._related(path)
        try:
            threads = [self._with_removed_side(thread) for thread in self.merge.threads(families)]
            placed = self.merge.placed(threads)
            known = [*(c for thread in threads for c in thread if c), *(copy for _, copy in placed)]
            on_disk = {place: self._read(place) for place in {c.place for c in known if c.place} | conflicts}
            results = {copy.place: self._result(thread, copy, on_disk[copy.place]) for thread, copy in placed}
        except UnreadableError as error:
            file = self._read(path)
            is_unreadable = file.status and file.note.problem and None in self.unmerged[path][1:]
            if is_unreadable and TRASH + path in self._ever_trashed:
                return [path], {path}  # it cannot be merged, so both copies stay
            raise PageError(path, f"{error}; {_YOURS}") from None
        taken_in = {copy.place for thread, copy in placed if self._may_hold_work(thread, copy)}
        for place, file in on_disk.items():
            if place in results and place in conflicts and not file.status:
                raise PageError(place, "it is gone from here; `git rm` it if that is right")
            if file.status and place not in taken_in and not self._is_untouched(file, known):
                raise PageError(place, f"{_EDITED}; finish, then `git add` it")
        if not self.run.dry_run:
            self._write(results, on_disk)
        kept = [copy.place for thread, copy in placed if thread.changed]
        return kept or [path], set(on_disk)

    def _related(self, path: str) -> tuple[set[str], set[str]]:
        """The families that git's renames join to this path's, and their conflicts."""
        families: set[str] = set()
        more = {self.merge.family(path)}
        while more:
            families |= more
            conflicts = {path for family in families for path in self._conflicts.get(family, ())}
            trees = map(self.merge.tree, self.merge.commits)
            own = {text for tree in trees for family in families for text in tree.get(family, {}).values()}
            # A version that these families lack has come from another path. A page that the sides moved
            # to two places has no base at either, and the same merged text at both.
            stages = [self.unmerged[path] for path in conflicts]
            shared = {text for texts in stages for text in texts if text and not (texts[0] and text in own)}
            more = {self.merge.family(path) for text in shared for path in self._conflicts.get(text, ())}
            more = more.union(*(self.merge.moved[text] for text in shared - own)) - families
        return families, conflicts

    @cached_property
    def _conflicts(self) -> dict[str, list[str]]:
        """The paths in conflict, by their family and by the id of each of their texts."""
        found: dict[str, list[str]] = {}
        for path, texts in self.unmerged.items():
            for key in filter(None, (self.merge.family(path), *texts)):
                found.setdefault(key, []).append(path)
        return found

    def _with_removed_side(self, thread: Thread) -> Thread:
        """Where git lacks one side's copy, its last version stands in. It may have had reads and edits."""
        base = thread.base
        if not base or base.state == TRASHED or len(thread.sides) == 2 or thread.is_gone:
            return thread
        side = "ours" if thread.theirs else "theirs"
        commit = self.commits[-1] if thread.ours else "HEAD"
        last = removal(self.repository, base.place, commit, self.merge.archive)
        version = read(last.data) if last else None
        version = version if version and likeness(version, base.document) else base.document
        page = self._page(base.place, version)
        places = {TRASH + base.place: TRASHED, page.archive_path: ARCHIVED}
        trees = [self.merge.tree(each).get(self.merge.family(base.place), ()) for each in self.commits]
        for place, state in places.items():  # it may lie there, ignored by git
            local = self._read(place).document
            is_swept = local and (local.keys.trashed_at is not None or state == ARCHIVED)
            is_same = local and self.merge.as_live(local, place).digest == version.digest
            if local and is_swept and is_same and not any(place in tree for tree in trees):
                return thread._replace(**{side: Copy(place, base.home, state, local)})
        # Another clone's sweep looks like a deletion if git does not see the place that it moves pages to.
        homes = dict.fromkeys(places, base.place) if page.tier else {}
        if TRASH + base.place in self._ever_trashed or ignored(self.root, homes) or exposed(self.root, homes):
            return thread._replace(**{side: Copy("", base.home, TRASHED, version)})
        raise UnreadableError("one side changed it, and the other deleted it without mem")

    @cached_property
    def _ever_trashed(self) -> set[str]:
        return ever_trashed(self.root, self.commits)

    def _may_hold_work(self, thread: Thread, copy: Copy) -> bool:
        """Whether git left one side's version as it was, so that the user may have gone on writing in it."""
        base, *sides = self.unmerged.get(copy.place, [None])
        left = [version.data for version in self._staged(copy.place) if base and None in sides]
        return any(side.place == copy.place and left == [side.document.data] for side in thread.sides)

    def _result(self, thread: Thread, copy: Copy, file: PageFile) -> Copy:
        """With whatever was written to its file since the merge stopped, and renewed if it was trashed."""
        document, in_trash = copy.document, copy.state == TRASHED
        if file.status and self._may_hold_work(thread, copy):
            [left], now = self._staged(copy.place), file.readable()
            joined = document if now.digest == document.digest else merge(left, now, document)
            if not isinstance(joined, Document):
                raise UnreadableError(_EDITED)
            if now.data != left.data:  # with no base, counts are not added: an earlier run may have done so
                document = joined.with_keys(merge_keys(None, now.keys, document.keys, in_trash=in_trash))
        page = self._page(copy.place, document)
        is_saved = not (in_trash or document.foreign) and any(side.state == TRASHED for side in thread.sides)
        if is_saved and (page.tier or page.keys.trashed_at is not None):
            document = document.with_keys(fresh_start(page, self.run.now, lift=False).keys)
        return copy._replace(document=document)

    def _staged(self, place: str) -> list[Document]:
        """The sides' versions of a path in conflict, as the index has them."""
        texts = filter(None, self.unmerged.get(place, [])[1:])
        return [found for text in texts if (found := read(self.merge.load(text, place)))]

    def _is_untouched(self, file: PageFile, known: list[Copy]) -> bool:
        """Whether a file is as git or an earlier run left it, so that no work of the user's is lost."""
        versions = [*(copy.document for copy in known), *self._staged(file.note.path)]
        if not _MARKER.search(file.data) or any(file.data == version.data for version in versions):
            return any(file.note.digest == version.digest for version in versions)
        lines = {line for version in versions for line in version.data.splitlines()}
        return all(line in lines or _FROM_MERGE.match(line) for line in file.data.splitlines())

    def _write(self, results: dict[str, Copy], on_disk: dict[str, PageFile]) -> None:
        for place, copy in results.items():
            if not (file := on_disk[place]).status:
                self.mover.recreate(copy.home, place, copy.document.data)
            elif file.data != copy.document.data:
                files.replace(self.root, place, file.data, copy.document.data)
        for place, file in on_disk.items():  # only now, so that a crash leaves two copies and never none
            if file.status and place not in results:
                self.mover.places.delete(place)

    def _read(self, place: str) -> PageFile:
        """A file that is there and cannot be opened must not be taken for none."""
        file = self.run.read(place)
        if not file.status and os.path.lexists(f"{self.root}/{place}"):
            file.readable()
        return file

    def _page(self, path: str, document: Document) -> Page:
        note = Note(path, document.keys, path)
        return Page(note, document.keys, self.run.settings.defaults_for(note), self.run.now, "")
