"""The one reader of git's history. `commits` gives what each commit did to pages; the rest builds on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..values.paths import TRASH, is_markdown, nfc, unnumbered
from ..values.settings import ArchiveSettings
from .repository import PLAIN_LOG, GitError, Repository, fields, git

_LAYOUT = ("--raw", "--no-abbrev", "--relative", "--no-color", "-z", "--format=%x00@%H %ct %at %s")
_SUBMODULE = "160000"  # git's mode for one
_USUAL = ArchiveSettings()


class Change(NamedTuple):
    """A page arrived, changed, moved or left. `old` and `new` are git's ids for its text."""

    path: str
    old: str | None  # None where it arrived
    new: str | None  # None where it left
    source: str | None = None  # where it moved from
    archiving: bool = False  # then its links may have been rewritten, which is no edit


class PastCommit(NamedTuple):
    id: str
    at: int  # when it was committed. A rebase moves this
    authored_at: int
    subject: str
    changes: list[Change]


def commits(
    root: str,
    *revisions: str,
    paths: Sequence[str] = (),
    archive: ArchiveSettings = _USUAL,
    similar: bool = False,
    merges: bool = False,
) -> Iterator[PastCommit]:
    """Oldest first. `revisions` are those of `git log`, with any of its options that choose commits.

    A move into the trash, or into the archive, or out again is always one change. Any other rename is
    seen if the text is the same, or with `similar` if it is alike. With `merges`, a merge gives the pages
    that differ from every parent.
    """
    options = ("-M" if similar else "-M100%", "-c" if merges else "--no-merges", "--root", *_LAYOUT)
    buffered = {"GIT_FLUSH": "0"}  # else git writes to a pipe once a commit
    output = git(
        root, *PLAIN_LOG, "--reverse", "--date-order", *options, *revisions, "--", *paths, env=buffered
    )
    for commit in _parse(fields(output)):
        yield commit._replace(changes=_with_moves(commit.changes, archive))


def _parse(output: list[str]) -> list[PastCommit]:
    found: list[PastCommit] = []
    for part in (parts := iter(output)):
        row = part.lstrip("\n")
        if row.startswith("@"):
            name, at, authored_at, subject = row[1:].split(" ", 3)
            found.append(PastCommit(name, int(at or 0), int(authored_at or 0), subject, []))
        elif row:
            *modes, old, new, status = row.lstrip(":").split(" ")  # a merge's status has a letter a parent
            source = nfc(next(parts)) if status[0] == "R" and status[1:].isdigit() else None
            path = nfc(next(parts))
            if (is_markdown(path) or (source and is_markdown(source))) and _SUBMODULE not in modes:
                change = Change(path, None if status == "A" else old, None if "D" in status else new, source)
                found[-1].changes.append(change)
    return found


def _with_moves(changes: list[Change], archive: ArchiveSettings) -> list[Change]:
    """Git pairs files by their text. That fails for a tiny page, and for pages made from one template."""
    left = {c.source or c.path: c.old for c in changes if c.source or not c.new}
    arrived = {c.path: c.new for c in changes if c.source or not c.old}
    if not (left and arrived):
        return changes
    pairs = [(home, place) for place in arrived for home in _homes(place, archive)]
    pairs += [(place, home) for place in left for home in _homes(place, archive)]
    pairs += [(c.source, c.path) for c in changes if c.source]
    found, archive_changed = [], False
    for source, path in pairs:
        if source in left and path in arrived:
            archiving = source == live_path(path, archive)
            archive_changed |= archiving or path == live_path(source, archive)
            found.append(Change(path, left.pop(source), arrived.pop(path), source, archiving))
    # When pages enter or leave the archive, the links of those that lie there are mended.
    stayed = (c for c in changes if c.old and c.new and not c.source)
    found += (c._replace(archiving=archive_changed and bool(archive.holding(c.path))) for c in stayed)
    found += (Change(path, old, None) for path, old in left.items())
    return found + [Change(path, None, new) for path, new in arrived.items()]


def _homes(place: str, archive: ArchiveSettings) -> tuple[str, ...]:
    """The paths that a file in the trash or the archive may have come from."""
    if place.startswith(TRASH):
        return place.removeprefix(TRASH), unnumbered(place).removeprefix(TRASH)
    return (live_path(place, archive),) if archive.holding(place) else ()


def live_path(path: str, archive: ArchiveSettings) -> str:
    """The path without its archive's folder, if it lies in one."""
    return path[len(folder) + 1 :] if (folder := archive.holding(path)) else path


# When each path last changed.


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


# Pages that git has and the vault does not.


class Gone(NamedTuple):
    path: str
    text: str  # git's id for it
    at: float  # when it went


def gone(repository: Repository, now: float, archive: ArchiveSettings) -> Iterator[Gone]:
    """Each deletion, those not yet committed too."""
    if not repository.head:
        return
    for commit in commits(repository.root, repository.head, archive=archive):
        for path, old, new, source, _ in commit.changes:
            # What looks like a restore may be a purge, and a new page at the same path.
            if old and (not new or (source and source.startswith(TRASH) and new != old)):
                yield Gone(source or path, old, commit.at)
    options = ("--raw", "-z", "--relative", "--no-renames", "--diff-filter=D")
    parts = fields(git(repository.root, "diff-index", *options, repository.head, "--"))
    for row, path in zip(parts[::2], parts[1::2], strict=True):
        if is_markdown(path):
            yield Gone(nfc(path), row.split(" ")[2], now)


class Removal(NamedTuple):
    commit: str
    at: int
    edited_at: int  # the time of the commit before that one
    data: bytes  # the page's last text, through the user's filters
    purged: bool  # git saw it go through the trash, so `data` has the trash's keys


def removal(
    repository: Repository, path: str, revision: str = "HEAD", archive: ArchiveSettings = _USUAL
) -> Removal | None:
    """How the page at this path was deleted, or trashed and purged. None if it still exists somewhere."""
    which = ("-2", "--full-diff", revision)
    last = list(commits(repository.root, *which, paths=[path], archive=archive, similar=True, merges=True))
    for place, old, new, source, _ in last[1].changes if len(last) == 2 else ():
        if source == nfc(path) and place.startswith(TRASH):
            return removal(repository, place, revision, archive)
        if place == nfc(path) and old and not new:
            data = repository.checked_out(old, path)
            return Removal(last[1].id, last[1].at, last[0].at, data, path.startswith(TRASH))
    return None


def ever_trashed(root: str, revisions: Sequence[str]) -> set[str]:
    """Every place in the trash that the histories of these commits have seen."""
    history = commits(root, "--full-history", *revisions, paths=[TRASH])
    return {change.path for commit in history for change in commit.changes}


def pulled_removal(repository: Repository, path: str, archive: ArchiveSettings) -> Removal | None:
    """As `removal`, and None too if this clone made that commit."""
    found = removal(repository, path, archive=archive)
    reflog = git(repository.root, *PLAIN_LOG, "-g", "--format=%H %gs") if found else b""
    return None if found and f"{found.commit} commit".encode() in reflog else found
