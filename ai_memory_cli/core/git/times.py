"""When each path last changed, by git's history."""

from typing import NamedTuple

from ..values.paths import TRASH
from ..values.settings import ArchiveSettings
from .history import commits, live_path
from .repository import GitError, Repository, git
from .repository import WorkTree as WorkTree
from .repository import work_tree as work_tree


class Times(NamedTuple):
    """When commits last did each thing to a path. 0 for never."""

    touched: int = 0  # added it, renamed it or changed it
    changed: int = 0  # its content; adding and renaming do not count
    deleted: int = 0
    added: int = 0
    left_as: str | None = None  # if it was moved away, the id of the text that it had here

    @property
    def exists(self) -> bool:
        return self.added > 0 and self.added >= self.deleted


AllTimes = dict[str, tuple[int, int, int, int, str | None]]  # as plain tuples, which the cache can hold
NEVER = Times()


def committed(
    repository: Repository, archive: ArchiveSettings, since: str | None, known: AllTimes
) -> AllTimes:
    """The times of every path at HEAD, given those that were `known` at the commit `since`."""
    root, head = repository.root, repository.head
    if head is None:
        return {}
    times, span = {}, head
    if since and _follows_on(root, since, head):
        times, span = known, f"{since}..{head}"
    # Finding a page that was renamed and edited at once takes old texts, which a partial clone lacks.
    similar = not repository.is_partial()
    for commit in commits(root, span, archive=archive, similar=similar, merges=True):
        at, changes = commit.at, commit.changes
        maybe_renamed = not similar and any(not (c.new or c.path.startswith(TRASH)) for c in changes)
        for path, old, new, source, archiving in changes:
            here = Times(*times.get(path, NEVER))
            touched = max(here.touched, at)
            if source:
                there = Times(*times.get(source, NEVER))
                times[source] = (there.touched, there.changed, at, there.added, old)
                # The trash's keys and the archive's links are no edit, and neither is undoing them.
                is_same = archiving or new in (old, here.left_as)
                changed = here.changed if new == here.left_as else there.changed if is_same else at
                if is_same and live_path(path, archive) == live_path(source, archive):
                    touched = there.touched or at  # a page keeps its age in the archive, and on its way back
                times[path] = (touched, changed, here.deleted, at, None)
            elif not new:
                times[path] = (here.touched, here.changed, at, here.added, None)
            elif not old:
                times[path] = (touched, at if maybe_renamed else here.changed, here.deleted, at, None)
            elif not archiving:
                times[path] = (touched, max(here.changed, at), here.deleted, here.added, None)
    return times


def _follows_on(root: str, old: str, new: str) -> bool:
    """Whether `new` only adds commits on top of `old`, so that both ways of reading give one answer."""
    try:
        rows = git(root, "rev-list", "--parents", f"{old}..{new}", "--").decode().splitlines()
    except GitError:  # `old` has been rewritten away
        return False
    return bool(rows) and all(row.count(" ") == 1 for row in rows) and rows[-1].endswith(old)
