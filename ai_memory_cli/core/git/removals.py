"""Pages that a pull took away, as git's history has them."""

from functools import cached_property
from typing import NamedTuple

from ..values.paths import TRASH, nfc, unnumbered
from .history import Change, read_log
from .repository import PLAIN_LOG, git


class Removal(NamedTuple):
    at: int
    edited_at: int  # the commit before that one
    data: bytes  # the page's last text, through the user's filters
    purged: bool = False  # git saw it go through the trash, so `data` has the trash's keys


class _Commit(NamedTuple):
    id: str
    at: int
    previous_at: int


class Removals:
    def __init__(self, root: str) -> None:
        self.root = root

    def of(self, path: str) -> Removal | None:
        """None unless another clone deleted this page, or trashed and purged it."""
        if not (commit := self._last_commit(path)):
            return None
        for change in self._changes(commit, "--no-renames"):
            if change.status == "A" and nfc(TRASH + path) in (change.path, unnumbered(change.path)):
                purge = self._last_commit(change.path)
                return purge and self._deleted(purge, change.path, purged=True)
        return self._deleted(commit, path)

    def _deleted(self, commit: _Commit, path: str, *, purged: bool = False) -> Removal | None:
        if not any((c.status, c.path) == ("D", nfc(path)) for c in self._changes(commit, "-M")):  # renamed
            return None
        data = git(self.root, "cat-file", "--filters", f"{commit.id}^:./{path}")
        return Removal(at=commit.at, edited_at=commit.previous_at, data=data, purged=purged)

    def _last_commit(self, path: str) -> _Commit | None:
        """The last to touch a path, unless it was made here."""
        rows = git(self.root, *PLAIN_LOG, "-2", "--format=%H %ct", "--", path).decode().split()
        if len(rows) < 4 or f"{rows[0]} commit" in self._reflog:
            return None
        return _Commit(rows[0], int(rows[1]), int(rows[3]))

    def _changes(self, commit: _Commit, renames: str) -> list[Change]:
        return [change for _, changes in read_log(self.root, renames, "-1", commit.id) for change in changes]

    @cached_property
    def _reflog(self) -> str:
        return git(self.root, *PLAIN_LOG, "-g", "--format=%H %gs").decode(errors="replace")
