"""Leaving: the notes as they would be had mem never come.

It needs no settings and no cache. Each step can be done again, and `.mem` goes last, so a run that was
cut short is finished by the next.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from glob import escape, glob
from typing import NamedTuple, TypeVar

from ...core.cache.database import cache_file, cache_folder
from ...core.config import archives_used, load_settings
from ...core.disk import files
from ...core.disk.parallel import in_batches
from ...core.disk.scan import scan
from ...core.git.repository import GitError, Repository, ignored, in_repository, stage, tracked
from ...core.local.lock import vault_lock
from ...core.local.own_keys import path_id
from ...core.pages.document import Document
from ...core.pages.header import may_have_hash
from ...core.pages.read import read_pages, reread
from ...core.run.base import Base
from ...core.run.lost_settings import lost_settings
from ...core.run.run import as_mem_error, reporting
from ...core.values.errors import MemError, PageError, Problem, UnreadableError, UsageError, param
from ...core.values.page import MAX_PAGE_BYTES, Note
from ...core.values.paths import TRASH, is_markdown, nfc
from ...core.values.settings import ArchiveSettings
from ...sweep.archive import archived_by_mem
from ...sweep.commit import GitBusyError
from ...sweep.places import Places, finish_move, free_path
from .unstamp import Seen, originals, seen_here, without_mem

T = TypeVar("T")
_BY_HAND = "mem cannot write to its header; delete mem's keys by hand"


class Ejected(NamedTuple):
    dry_run: bool
    restored: tuple[str, ...]  # pages that came back from the trash or the archive, by their paths now
    cleaned: tuple[str, ...]  # pages that lost mem's keys
    removed: tuple[str, ...]  # of `schedule`, `git`, `cache` and `.mem`, and the report note by its path
    clients: tuple[str, ...]  # that were connected
    problems: tuple[Problem, ...]  # with any, `.mem` stays for the next try
    notices: tuple[str, ...]


def eject(vault: Base, *, yes: bool = False, dry_run: bool = False) -> Ejected:
    """Restore all that mem trashed or archived, and remove its keys, its set-up, its cache and `.mem`.

    Keys that the user wrote stay.
    """
    root = vault.root
    if not (yes or dry_run):
        raise UsageError(
            f"Give {param('yes')} to take mem out of {root}. {param('dry_run')} shows what that does."
        )
    if not dry_run and (lost := lost_settings(root)):
        raise lost
    job = _Ejection(vault, dry_run)
    if job.repository and (operation := job.repository.operation()):
        raise GitBusyError(f"A git {operation} is under way, so nothing changed. Finish or abort it first.")
    had_folder = os.path.lexists(f"{root}/.mem")
    lock = nullcontext() if dry_run else vault_lock(root, vault.lock_timeout, vault.while_waiting)
    with as_mem_error(vault), lock:
        job.stop_callers()
        job.free_pages()
    if not job.problems:  # with the lock let go, since its file is in there
        with reporting(job.problems, ".mem"):
            job.remove_state(had_folder)
    return Ejected(
        dry_run=dry_run,
        restored=tuple(sorted(job.restored)),
        cleaned=tuple(sorted(job.cleaned)),
        removed=tuple(job.removed),
        clients=tuple(job.clients),
        problems=tuple(job.problems),
        notices=tuple(job.notices),
    )


class _Ejection:
    def __init__(self, vault: Base, dry_run: bool) -> None:
        self.vault, self.root, self.dry_run = vault, vault.root, dry_run
        self.notes: dict[str, Note] = {}  # the pages that have mem's keys, by their paths now
        self.restored: dict[str, str] = {}  # for each page that came back, the path that it should have had
        self.cleaned: list[str] = []
        self.removed: list[str] = []
        self.clients: list[str] = []
        self.problems: list[Problem] = []
        self.notices: list[str] = []
        self.archive = ArchiveSettings(former=tuple(archives_used(self.root)))
        with suppress(MemError):
            self.archive = load_settings(self.root).archive
        self.repository = None
        try:
            self.repository = Repository.at(self.root) if in_repository(self.root) else None
        except GitError as error:
            self.notices.append(f"Git's set-up and history are left out. {error}")

    def stop_callers(self) -> None:
        """First, so that nothing runs mem on the vault again."""
        for leave in self.vault.offered("LEAVE"):
            with reporting(self.problems, "set-up"):
                for field, name in leave(self.vault, self.dry_run):
                    (self.clients if field == "clients" else self.removed).append(name)

    def free_pages(self) -> None:
        if not self.dry_run:
            finish_move(self.root)
        self.notes = {note.path: note for note in self._written_by_mem()}
        # Of a path that was trashed twice, the latest copy gets it back.
        trashed = [note for note in self.notes.values() if note.in_trash and note.keys.trashed_at]
        trashed.sort(key=lambda note: note.keys.trashed_at or 0, reverse=True)
        self._restore({note.path: note.home for note in trashed})
        for note in trashed:  # one that could not come back keeps its keys, for the next try
            self.notes.pop(note.path, None)
        self._unarchive()  # only now, as a page may have gone to the trash from the archive
        homes = {path: note.home for path, note in self.notes.items()} | self.restored
        past, seen = self._originals(set(homes.values())), seen_here(self.root)
        for path, note in self._counting("Cleaning pages", list(self.notes.items())):
            with reporting(self.problems, path):
                self._clean(note._replace(path=path), past.get(homes[path]), seen[path_id(homes[path])])
                self.cleaned.append(path)
        self._track_again(self.restored.keys() & past.keys())

    def _unarchive(self) -> None:
        found = list(archived_by_mem(self.root, self.archive.folder))
        self._restore({f"{folder}/{path}": path for folder, path in found})
        if self.dry_run:
            return
        if not self.problems:  # the list of the archive's pages is about to be deleted
            left = archived_by_mem(self.root, self.archive.folder)
            self.problems += [Problem("/".join(place), None, "it is still in the archive") for place in left]
        for folder in {folder for folder, _ in found}:
            with suppress(OSError):  # the user's own pages are in it
                os.removedirs(f"{self.root}/{folder}")

    def _restore(self, homes: dict[str, str]) -> None:
        """Given each page's place in the trash or the archive, and the path that it had."""
        places = Places(self.root, (*homes, *homes.values()), dry_run=self.dry_run)
        for place, home in self._counting("Restoring", list(homes.items())):
            with reporting(self.problems, place):
                path = free_path(self.root, home, self.restored)
                places.take_out(place, path, home)
                if path != home:
                    self.notices.append(f"Another page has the path {home}, so {place} becomes {path}.")
                if place in self.notes:
                    self.notes[path] = self.notes.pop(place)
                self.restored.pop(place, None)
                self.restored[path] = home
        self.notices += places.notices

    def _counting(self, label: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            if self.vault.progress:
                self.vault.progress(label, done, len(items))
            yield item

    def _clean(self, note: Note, original: Document | None, seen: Seen) -> None:
        if note.unwritable:
            raise PageError(note.path, _BY_HAND)
        if not self.dry_run and (file := reread(self.root, note)).readable().is_written_by_mem:
            try:
                bare = without_mem(file.readable(), original, seen)
            except UnreadableError:
                raise PageError(note.path, _BY_HAND) from None
            files.replace(self.root, note.path, file.data, bare.data, keys_only=True)

    def _written_by_mem(self) -> list[Note]:
        """A page that the settings ignore today may be among them."""
        found = scan(self.root, ())
        for problem in found.problems:  # a folder that cannot be opened may hold pages that mem put away
            if problem.path.startswith(TRASH) or self.archive.holding(problem.path):
                self.problems.append(problem)
            else:
                self.notices.append(str(problem))
        batches = in_batches(partial(_marked, self.root), list(filter(is_markdown, found.paths)))
        notes = [note for _, batch in batches for note in batch]
        self.problems += [note.problem for note in notes if note.problem]
        return [note for note in notes if not note.problem]

    def _originals(self, paths: set[str]) -> dict[str, Document | None]:
        if self.dry_run or not (paths and self.repository and self.repository.head):
            return {}
        try:
            return originals(self.root, paths, self.archive)
        except GitError as error:
            self.notices.append(f"Your own keys were told from mem's without git's history. {error}")
            return {}

    def _track_again(self, paths: set[str]) -> None:
        """Where the move was committed, `git commit -a` would drop the page from both its places."""
        try:
            known = tracked(self.root) if paths else set()
            if paths := {path for path in paths - ignored(self.root, paths) if nfc(path) not in known}:
                stage(self.root, paths)
        except GitError as error:
            self.notices.append(f"Add the restored pages to git yourself. {error}")

    def remove_state(self, had_folder: bool) -> None:
        caches, folder = glob(f"{escape(cache_file(self.root))}*"), f"{self.root}/.mem"
        if not self.dry_run:
            for path in caches:
                os.unlink(path)
            for path in (cache_folder(), f"{self.root}/{TRASH}"):
                with suppress(OSError):  # another vault's, or another app's, is in it
                    os.rmdir(path)
            shutil.rmtree(f"{self.root}/{files.LOCAL}")  # the settings last: they mark the folder as a vault
            shutil.rmtree(folder)
        self.removed += (name for name, was_there in (("cache", caches), (".mem", had_folder)) if was_there)


def _marked(root: str, paths: Sequence[str]) -> list[Note]:
    """Those that have mem's keys, or cannot be read and may have. Only what is needed of each is kept."""
    return [
        Note(note.path, note.keys, "", problem=note.problem, unwritable=note.unwritable)
        for note, document, *_ in read_pages(root, paths)
        if (document.is_written_by_mem if document else _may_have_hash(f"{root}/{note.path}"))
    ]


def _may_have_hash(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return may_have_hash(file.read(MAX_PAGE_BYTES).decode(errors="replace"))
    return True
