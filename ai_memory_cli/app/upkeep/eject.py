"""Leaving: the notes as they would be had mem never come.

It needs no settings and no cache. Each step can be done again, and `.mem` goes last, so a run that was
cut short is finished by the next.
"""

import os
import re
import shutil
from contextlib import nullcontext, suppress
from glob import escape, glob
from typing import NamedTuple

from ...domain.errors import PageError, Problem, UnreadableError, UsageError, param
from ...domain.page import MAX_PAGE_BYTES, Note
from ...domain.paths import TRASH, is_markdown, numbered
from ...index.database import cache_file, cache_folder
from ...store import files, own_keys, trash
from ...store.document import Document
from ...store.git.driver_removal import uninstall
from ...store.git.originals import originals
from ...store.git.repository import (
    PATHS_FROM_STDIN,
    GitError,
    Repository,
    git,
    ignored,
    in_repository,
    joined,
)
from ...store.lock import vault_lock
from ...store.pages import read_page
from ...store.scan import scan
from ...store.unstamp import without_mem
from ..agents.connect import disconnect_all
from ..core.base import Base
from ..core.lost_settings import lost_settings
from ..core.write import reporting
from ..sweep.commit import GitBusyError
from .schedule import installed_at, unschedule

_HASH = re.compile(rb"""(?im)^[ \t]*["']?content_hash["']?[ \t]*:\s*["']?[0-9a-f]{16}\b""")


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
        # Someone who may not use cron has no line in it, unless mem knows of one.
        with reporting(self.problems if installed_at(self.root) else [], "schedule"):
            if unschedule(self.root, dry_run=self.dry_run):
                self.removed.append("schedule")
        with reporting(self.problems, "clients"):
            self.clients += [done.client for done in disconnect_all(self.vault, dry_run=self.dry_run)]
        with reporting(self.problems, "git"):
            if self.repository and uninstall(self.repository, dry_run=self.dry_run):
                self.removed.append("git")

    def free_pages(self) -> None:
        notes = self._written_by_mem()
        past, recorded = self._originals({note.home for note in notes}), own_keys.load(self.root)
        # Of a path that was trashed twice, the latest copy gets it back.
        notes.sort(key=lambda note: note.keys.trashed_at or 0, reverse=True)
        for done, note in enumerate(notes):
            if self.vault.progress:
                self.vault.progress("Cleaning pages", done, len(notes))
            with reporting(self.problems, note.path):
                path = self._restore(note) if note.in_trash and note.keys.trashed_at else note.path
                file = read_page(self.root, note.path if self.dry_run else path)
                page = file.readable()
                if page.keys.content_hash is None and page.keys.trashed_at is None:
                    continue
                try:
                    bare = without_mem(page, past.get(note.home), recorded.get(own_keys.page_id(note.home)))
                except UnreadableError:
                    raise PageError(
                        path, "mem cannot write to its header; delete mem's keys by hand"
                    ) from None
                if not self.dry_run:
                    files.replace(self.root, path, file.data, bare.data, keys_only=True)
                self.cleaned.append(path)
        if self.repository and not self.dry_run:
            self._track_again(self.restored & past.keys())

    def _written_by_mem(self) -> list[Note]:
        """Every write of mem's leaves a hash. A page that the settings ignore today may have one too."""
        found, notes = scan(self.root, ()), []
        self.notices += map(str, found.problems)
        for path in filter(is_markdown, found.paths):
            try:
                with open(f"{self.root}/{path}", "rb") as file:
                    has_hash = _HASH.search(file.read(MAX_PAGE_BYTES))
            except OSError as error:
                self.problems.append(Problem(path, None, f"cannot be read: {error.strerror}"))
                continue
            if has_hash or path.startswith(TRASH):
                note = read_page(self.root, path).note
                if note.problem and has_hash:
                    self.problems.append(note.problem)
                elif note.keys.content_hash or note.keys.trashed_at:
                    notes.append(note)
        return notes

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
            files.refuse_symlinks(self.root, note.path)
            trash.take_out(self.root, note.path, path)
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
