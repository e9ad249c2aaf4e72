"""Each file's time: from git where it is committed, else from the file system."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from ..cache.cache import Cache
from ..disk.scan import scan
from ..git.history import NEVER, AllTimes, Times, committed, live_path
from ..git.repository import GitError, Repository, WorkTree, in_repository, work_tree
from ..local import ledger
from ..scores.age import (
    APART,
    COMMIT,
    GUESS,
    NO_COPY,
    REWRITTEN,
    FileTimes,
    Span,
    copy_span,
    may_hide_edit,
    text_and_date,
)
from ..values.errors import Problem
from ..values.page import Note
from ..values.paths import BOARDS, nfc
from ..values.settings import ArchiveSettings
from ..values.times import DAY

_COPIED = "copied"


class Ages:
    """Asks git only about pages that need it, and keeps the history in the cache."""

    def __init__(self, root: str, cache: Cache, ignore: tuple[str, ...], archive: ArchiveSettings) -> None:
        self.root, self.cache, self.ignore, self.archive = root, cache, ignore, archive
        self.in_git = in_repository(root)
        self.trouble: Problem | None = None  # why git could not be asked
        self._mtimes: list[float] | None = None  # of every file, once the vault has been scanned
        self._span: Span | None = None

    @cached_property
    def repository(self) -> Repository | None:
        """None where there is none, or where git will not say."""
        try:
            return Repository.at(self.root) if self.in_git else None
        except GitError as error:
            self._failed(error)
            return None

    def _failed(self, error: GitError) -> None:
        self.trouble = Problem(".", None, f"ages are guessed from file times. {error}")

    @cached_property
    def state(self) -> str:
        """Changes whenever git's answer about an unchanged file could."""
        if not (repository := self.repository):
            return str(self.in_git)
        return f"{repository.head} {_stamp(repository.shallow_file)} {_stamp(repository.index_file)}"

    @property
    def lasting_state(self) -> str | None:
        """None if the history could not be read. It may be mended with no change of `state`."""
        return None if self.repository and self.trouble else self.state

    @cached_property
    def _history(self) -> AllTimes | None:
        if not (repository := self.repository):
            return None
        # Deepening a shallow clone changes its history and not its HEAD.
        place = (repository.prefix, _stamp(repository.shallow_file), tuple(self.archive))
        old_place, head, times = self.cache.recall("history") or (None, None, {})
        if (old_place, head) != (place, repository.head):
            try:
                times = committed(repository, self.archive, head if old_place == place else None, times)
            except GitError as error:
                self._failed(error)
                return None
            self.cache.remember("history", (place, repository.head, times))
        return dict(times)

    def committed(self, path: str) -> Times:
        return Times(*(self._history or {}).get(nfc(path), NEVER))

    def scanned(self, mtimes: list[float]) -> None:
        """Take note of every file's time, which saves a walk of the vault."""
        self._mtimes, self._span = mtimes, None

    def copy_moved_for(self, mtimes: Iterable[float]) -> bool:
        """Whether any of these times was taken for a copy's and no longer is, or the reverse."""
        old, new = self._remembered_copy, self._copy
        return old != new and any(old.holds(time) != new.holds(time) for time in mtimes)

    def remember_copy(self) -> None:
        self._remembered_copy = self._copy
        self.cache.remember(_COPIED, tuple(self._copy))

    @cached_property
    def _remembered_copy(self) -> Span:
        return Span(*self.cache.recall(_COPIED) or NO_COPY)

    @property
    def _copy(self) -> Span:
        if self._span is None:
            self._span = copy_span(self._mtimes or scan(self.root, self.ignore).mtimes)
        return self._span

    def _stands_apart(self, mtime: float) -> bool:
        # A command for one page walks the vault only if the last scan cannot vouch for this time.
        if self._mtimes is None and self._remembered_copy.holds(mtime):
            return False
        return not self._copy.holds(mtime)

    def must_wait(self, note: Note) -> bool:
        """Whether its times must come from `of`, which asks git."""
        return self.in_git and depends_on_file(note)

    def of(self, notes: Sequence[Note]) -> Callable[[Note], FileTimes]:
        """Gives the times of any of these notes, after one question to git."""
        paths = [note.path for note in notes if self.in_git and depends_on_file(note)]
        tree = None
        if paths and self.repository and self._history is not None:
            try:
                tree = work_tree(self.repository, paths)
            except GitError as error:
                self._failed(error)
        return partial(self._times, tree)

    def _times(self, tree: WorkTree | None, note: Note) -> FileTimes:
        if not (self.in_git and depends_on_file(note)):
            return self._or_apart(note, FileTimes(note.mtime))
        if tree is None or self.repository is None:
            # There is a repository, and git will not say what changed. Doubt means keep.
            return FileTimes(note.mtime, GUESS, note.mtime)
        path = nfc(note.path)
        change = tree.uncommitted.get(path)
        if home := self._just_archived_from(path):
            past = self.committed(home)
        else:
            past = self.committed(path) if change is None and path in tree.tracked else NEVER
        if past.touched:
            if self.repository.is_shallow and not past.changed:  # it may be in the history left behind
                return FileTimes(past.touched, GUESS, past.touched)
            times = FileTimes(past.touched, COMMIT, past.changed or None)
            # The commit that adds a page may hold an edit, as a squash does. A later time is a checkout's.
            may_hold_edit = past.changed < past.added and past.changed < note.mtime <= past.added + DAY
            return self._or_apart(note, times) if may_hold_edit else times
        if change is None or change.status == "A":
            return self._or_apart(note, FileTimes(note.mtime))
        if change.source and change.status == "R100":
            return FileTimes(note.mtime, changed=self.committed(change.source).changed or None)
        return FileTimes(note.mtime, changed=note.mtime)

    def _just_archived_from(self, path: str) -> str | None:
        """The path that HEAD still has this page under, if its move to the archive is not committed yet."""
        home = live_path(path, self.archive)
        if home == path or os.path.lexists(f"{self.root}/{home}"):
            return None
        return home if self.committed(home).exists and not self.committed(path).exists else None

    @cached_property
    def _first_texts(self) -> dict[str, float]:
        return ledger.FIRST_TEXTS.read(self.root)

    def _or_apart(self, note: Note, times: FileTimes) -> FileTimes:
        """Where git cannot tell, an edit shows as a change of text, or a time that stands apart."""
        if may_hide_edit(note) and depends_on_file(note):
            key, text = text_and_date(note)
            if self._first_texts.get(key, text) != text:
                return times._replace(changed=note.mtime, changed_source=REWRITTEN)
            if self._stands_apart(note.mtime):
                return times._replace(changed=note.mtime, changed_source=APART)
        return times


def depends_on_file(note: Note) -> bool:
    """Whether a live page's age rests on more than its own keys."""
    return not (note.is_stamped or note.problem or note.in_trash or note.path.endswith(BOARDS))


def _stamp(file: str) -> int:
    with suppress(OSError):
        return os.stat(file).st_mtime_ns
    return 0
