"""Leaving: the notes as they would be had mem never come.

It needs no settings and no cache. Each step can be done again, and `.mem` goes last, so a run that was
cut short is finished by the next.
"""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from glob import escape, glob
from typing import NamedTuple

from ...core.cache.database import cache_file, cache_folder
from ...core.disk import files
from ...core.disk.parallel import in_batches
from ...core.disk.scan import scan
from ...core.git.repository import PATHS_FROM_STDIN, GitError, Repository, git, ignored, in_repository, joined
from ...core.local import own_keys
from ...core.local.lock import vault_lock
from ...core.pages.document import Document
from ...core.pages.read import read_page, read_pages
from ...core.run.base import Base
from ...core.run.lost_settings import lost_settings
from ...core.run.write import reporting
from ...core.values.errors import PageError, Problem, UnreadableError, UsageError, param
from ...core.values.page import MAX_PAGE_BYTES, Keys, Note
from ...core.values.paths import TRASH, is_markdown, numbered
from ...sweep.commit import GitBusyError
from ...sweep.places import Places
from .unstamp import originals, without_mem

_HASH = re.compile(rb"""(?im)^[ \t]*["']?content_hash["']?[ \t]*:\s*["']?[0-9a-f]{16}\b""")

_BY_HAND = "mem cannot write to its header; delete mem's keys by hand"


class Ejected(NamedTuple):
    dry_run: bool
    restored: tuple[str, ...]  # pages that came back from the trash, by the paths that they have now
    cleaned: tuple[str, ...]  # pages that lost mem's keys
    removed: tuple[str, ...]  # of `schedule`, `git`, `cache` and `.mem`
    clients: tuple[str, ...]  # that were connected
    problems: tuple[Problem, ...]  # with any, `.mem` stays for the next try
    notices: tuple[str, ...]


def eject(vault: Base, *, yes: bool = False, dry_run: bool = False) -> Ejected:
    """Restore all that mem trashed, and remove its keys, schedule, git set-up, connections, cache and `.mem`.

    Keys that the user wrote before mem's first write to a page stay.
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
    with nullcontext() if dry_run else vault_lock(root, vault.lock_timeout, vault.while_waiting):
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
        self.restored: set[str] = set()
        self.cleaned: list[str] = []
        self.removed: list[str] = []
        self.clients: list[str] = []
        self.problems: list[Problem] = []
        self.notices: list[str] = []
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
                    {"removed": self.removed, "clients": self.clients}[field].append(name)

    def free_pages(self) -> None:
        notes = self._written_by_mem()
        past = {} if self.dry_run else self._originals({note.home for note in notes})
        self.places = Places(self.root, (path for note in notes for path in (note.path, note.home)))
        recorded = own_keys.load(self.root)
        # Of a path that was trashed twice, the latest copy gets it back.
        notes.sort(key=lambda note: note.keys.trashed_at or 0, reverse=True)
        for done, note in enumerate(notes):
            if self.vault.progress:
                self.vault.progress("Cleaning pages", done, len(notes))
            with reporting(self.problems, note.path):
                path = self._restore(note) if note.in_trash and note.keys.trashed_at else note.path
                if note.unwritable:
                    raise PageError(path, _BY_HAND)
                if not self.dry_run:
                    self._clean(path, past.get(note.home), recorded(note.home))
                self.cleaned.append(path)
        self.notices += self.places.notices
        if self.repository and not self.dry_run:
            self._track_again(self.restored & past.keys())

    def _clean(self, path: str, original: Document | None, recorded: Collection[str] | None) -> None:
        file = read_page(self.root, path)
        if _has_mem_s_keys(file.readable().keys):
            try:
                bare = without_mem(file.readable(), original, recorded)
            except UnreadableError:
                raise PageError(path, _BY_HAND) from None
            files.replace(self.root, path, file.data, bare.data, keys_only=True)

    def _written_by_mem(self) -> list[Note]:
        """A page that the settings ignore today may be among them."""
        found = scan(self.root, ())
        self.notices += map(str, found.problems)
        batches = in_batches(partial(_marked, self.root), list(filter(is_markdown, found.paths)))
        notes = [note for _, batch in batches for note in batch]
        self.problems += [note.problem for note in notes if note.problem]
        return [note for note in notes if not note.problem]

    def _originals(self, paths: set[str]) -> dict[str, Document]:
        try:
            return originals(self.root, paths) if paths and self.repository and self.repository.head else {}
        except GitError as error:
            self.notices.append(f"Your own keys were told from mem's without git's history. {error}")
            return {}

    def _track_again(self, paths: set[str]) -> None:
        """Where the trashing was committed, `git commit -a` would drop the page from both its places."""
        try:
            if paths := paths - ignored(self.root, paths):
                git(self.root, "add", "--intent-to-add", *PATHS_FROM_STDIN, stdin=joined(paths))
        except GitError as error:
            self.notices.append(f"Add the restored pages to git yourself. {error}")

    def _restore(self, note: Note) -> str:
        path, number = note.home, 1
        while os.path.lexists(f"{self.root}/{path}") or path in self.restored:
            number += 1
            path = numbered(note.home, number)
        if not self.dry_run:
            self.places.take_out(note.path, path, note.home)
        if path != note.home:
            self.notices.append(f"Another page has the path {note.home}, so the trashed one becomes {path}.")
        self.restored.add(path)
        return path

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
        self.removed += ["cache"] * bool(caches) + [".mem"] * had_folder


def _has_mem_s_keys(keys: Keys) -> bool:
    """Every write of mem's leaves a hash."""
    return keys.content_hash is not None or keys.trashed_at is not None


def _marked(root: str, paths: Sequence[str]) -> list[Note]:
    """Those that have mem's keys, or cannot be read and may have. Only what is needed of each is kept."""
    return [
        Note(note.path, note.keys, "", problem=note.problem, unwritable=note.unwritable)
        for note in (file.note for file in read_pages(root, paths))
        if _has_mem_s_keys(note.keys) or (note.problem and _may_have_hash(f"{root}/{note.path}"))
    ]


def _may_have_hash(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return bool(_HASH.search(file.read(MAX_PAGE_BYTES)))
    return True
