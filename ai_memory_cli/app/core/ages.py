"""Each file's time: from git where it is committed, else from the file system."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from ...domain.errors import Problem
from ...domain.page import Note, Page
from ...domain.paths import BOARDS, nfc
from ...retention.age import COMMIT, GUESS, FileTimes
from ...store.git import history
from ...store.git.repository import GitError, Repository, in_repository
from .cache import Cache


class Ages:
    """Asks git only about pages that need it, and keeps the history in the cache."""

    def __init__(self, root: str, cache: Cache) -> None:
        self.root, self.cache = root, cache
        self.in_git = in_repository(root)
        self.trouble: Problem | None = None  # why git could not be asked

    @cached_property
    def repository(self) -> Repository | None:
        """None where there is none, or where git will not say."""
        try:
            return Repository.at(self.root) if self.in_git else None
        except GitError as error:
            self.trouble = Problem(".", None, f"ages are guessed from file times. {error}")
            return None

    @cached_property
    def _is_shallow(self) -> bool:
        return bool(self.repository and self.repository.has("shallow"))

    @cached_property
    def state(self) -> str:
        """Changes whenever git's answer about an unchanged file could."""
        if not (repository := self.repository):
            return str(self.in_git)
        index = os.stat(f"{repository.git_dir}/index").st_mtime_ns if repository.has("index") else 0
        return f"{repository.head} {self._depth(repository)} {index}"

    @staticmethod
    def _depth(repository: Repository) -> int:
        """Deepening a shallow clone changes its history and not its HEAD."""
        return os.stat(f"{repository.git_dir}/shallow").st_mtime_ns if repository.has("shallow") else 0

    @cached_property
    def _committed(self) -> dict[str, history.Times] | None:
        if not (repository := self.repository):
            return None
        place = (repository.prefix, self._depth(repository))

        old_place, head, times = self.cache.recall("history") or (None, None, {})
        if (old_place, head) != (place, repository.head):
            try:
                times = history.committed(repository, head if old_place == place else None, times)
            except GitError:
                return None
            self.cache.remember("history", (place, repository.head, times))
        return dict(times)

    def needs_git(self, note: Note) -> bool:
        return self.in_git and depends_on_file(note)

    def of(self, notes: Sequence[Note]) -> Callable[[Note], FileTimes]:
        """Gives the times of any of these notes, after one question to git."""
        paths = [note.path for note in notes if self.needs_git(note)]
        tree = None
        if paths and self.repository and self._committed is not None:
            with suppress(GitError):
                tree = history.work_tree(self.repository, paths)
        return partial(self._times, tree)

    def _times(self, tree: history.WorkTree | None, note: Note) -> FileTimes:
        if not self.needs_git(note):
            return FileTimes(note.mtime)
        if tree is None or self._committed is None:
            # There is a repository, and git will not say what changed. Doubt means keep.
            return FileTimes(note.mtime, GUESS, note.mtime)
        path = nfc(note.path)
        change = tree.uncommitted.get(path)
        if change is None and path in tree.tracked and path in self._committed:
            touched, changed, _, _ = self._committed[path]
            if self._is_shallow and not changed:  # the change may be in the history that was left behind
                return FileTimes(touched, GUESS, touched)
            return FileTimes(touched, COMMIT, changed or None)
        if change is None or change.status == "A":
            return FileTimes(note.mtime)
        if change.source and change.status == "R100":
            return FileTimes(note.mtime, changed=self._committed.get(change.source, history.NEVER)[1] or None)
        return FileTimes(note.mtime, changed=note.mtime)

    def returned_at(self, page: Page) -> float | None:
        """When a commit brought the page back, if one had removed it since its age began."""
        _, _, deleted, added = (self._committed or {}).get(nfc(page.path), history.NEVER)
        return added if page.present_since < deleted <= added else None


def depends_on_file(note: Note) -> bool:
    """Whether a live page's age rests on more than its own keys."""
    return not (note.is_stamped or note.problem or note.in_trash or note.path.endswith(BOARDS))
