"""What git knows of when each page changed. One `git log` serves every page, and later ones add to it."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..values.paths import TRASH, is_markdown, nfc
from .repository import PLAIN_LOG, GitError, Repository, fields, git


class Times(NamedTuple):
    """When commits last did each thing to a path. 0 for never."""

    touched: int = 0
    changed: int = 0  # its content; adding and renaming do not count
    deleted: int = 0
    added: int = 0


History = dict[str, tuple[int, int, int, int]]  # each path's `Times`, as plain tuples that the cache can hold
NEVER = Times()
FEW = 20  # up to this many pages are asked after by name; more, by one look at the whole vault
_PATHS_A_COMMAND = 100  # Windows limits the length of a command line
_PATH_COLUMN = {"1": 8, "2": 9, "u": 10}  # in each kind of row of `git status --porcelain=v2`


class Change(NamedTuple):
    status: str  # git's: A, M, D, T or R with its similarity; a letter for each parent in a merge
    path: str
    source: str | None = None  # of a rename
    old: str = ""  # the ids of the file's text before and after
    new: str = ""


def read_log(root: str, *arguments: str, stamp: str = "%ct") -> Iterator[tuple[str, list[Change]]]:
    """Each commit's formatted `stamp` and its changes to markdown files under `root`, oldest first."""
    options = ("--reverse", "--date-order", "--relative", "--raw", "--no-abbrev", "--root", "-z")
    plain = ("--no-color", f"--format=%x00@{stamp}")
    buffered = {"GIT_FLUSH": "0"}  # else git writes to a pipe once a commit
    parts = iter(fields(git(root, *PLAIN_LOG, *options, *plain, *arguments, "--", env=buffered)))
    header: str | None = None
    changes: list[Change] = []
    for part in parts:
        row = part.lstrip("\n")
        if row.startswith("@"):
            if header is not None:
                yield header, changes
            header, changes = row[1:], []
        elif row:
            old, new, status = row.split(" ")[-3:]
            source = nfc(next(parts)) if status[0] in "RC" and status[1:].isdigit() else None
            if is_markdown(path := next(parts)) or (source and is_markdown(source)):
                changes.append(Change(status, nfc(path), source, old, new))
    if header is not None:
        yield header, changes


def committed(repository: Repository, since: str | None, known: History) -> History:
    """The times of every path at HEAD, given those that were `known` at the commit `since`."""
    root, head = repository.root, repository.head
    if head is None:
        return {}
    times, commits = {}, head
    if since and _follows_on(root, since, head):
        times, commits = known, f"{since}..{head}"
    # Finding a page that was renamed and edited at once takes old texts, which a partial clone lacks.
    exact = repository.is_partial()
    for stamp, changes in read_log(root, "-M100%" if exact else "-M", "-c", commits):
        at = int(stamp)
        maybe_renamed = exact and any(c.status == "D" and not c.path.startswith(TRASH) for c in changes)
        for status, path, source, _, _ in changes:
            touched, changed, deleted, added = times.get(path, NEVER)
            if source:
                was_touched, was_changed, _, was_added = times.get(source, NEVER)
                times[source] = (was_touched, was_changed, at, was_added)
                changed, added = was_changed if status == "R100" else at, at
            elif "D" in status:
                deleted = at
            elif status == "A":
                changed, added = at if maybe_renamed else changed, at
            else:
                changed = max(changed, at)
            times[path] = (max(touched, at), changed, deleted, added)
    return times


def _follows_on(root: str, old: str, new: str) -> bool:
    """Whether `new` only adds commits on top of `old`, so that both ways of reading give one answer."""
    try:
        rows = git(root, "rev-list", "--parents", f"{old}..{new}", "--").decode().splitlines()
    except GitError:  # `old` has been rewritten away
        return False
    return bool(rows) and all(row.count(" ") == 1 for row in rows) and rows[-1].endswith(old)


class WorkTree(NamedTuple):
    tracked: set[str]
    uncommitted: dict[str, Change]


def work_tree(repository: Repository, paths: Sequence[str], *, whole: bool = False) -> WorkTree:
    """Which of these pages git tracks, and how they differ from HEAD."""
    root, prefix = repository.root, repository.prefix
    scope = paths if len(paths) <= FEW and not whole else ["."]
    parts = iter(fields(git(root, "status", "--porcelain=v2", "-z", "-uno", "--renames", "--", *scope)))
    uncommitted = {}
    for part in parts:
        if part[0] not in _PATH_COLUMN:
            continue
        *columns, path = part.split(" ", _PATH_COLUMN[part[0]])
        source = nfc(next(parts).removeprefix(prefix)) if part[0] == "2" else None
        only = {"A.": "A", ".A": "A", "R.": columns[-1]}  # a rename's last column is its similarity
        path = nfc(path.removeprefix(prefix))
        uncommitted[path] = Change(only.get(columns[1], "M"), path, source)
    if scope is paths and any(change.status == "A" for change in uncommitted.values()):
        return work_tree(repository, paths, whole=True)  # only the whole vault shows whether that is a rename
    rows = [row.partition("\t") for row in fields(git(root, "ls-files", "-v", "--stage", "-z", "--", *scope))]
    # Any tag but H marks a file whose changes git has been told not to look for.
    unwatched = {nfc(path): head.split()[2] for head, _, path in rows if head[0] != "H"}
    if unwatched:
        for path in _differing(root, [path for path in paths if nfc(path) in unwatched], unwatched):
            uncommitted[path] = Change("M", path)
    return WorkTree({nfc(path) for _, _, path in rows}, uncommitted)


def _differing(root: str, paths: list[str], blobs: dict[str, str]) -> Iterator[str]:
    for start in range(0, len(paths), _PATHS_A_COMMAND):
        some = [path for path in paths[start : start + _PATHS_A_COMMAND] if os.path.exists(f"{root}/{path}")]
        hashes = git(root, "hash-object", "--", *some).decode().split()
        yield from (path for path, now in zip(map(nfc, some), hashes, strict=True) if now != blobs[path])


def ever_trashed(root: str, commits: Sequence[str]) -> set[str]:
    """Every path in the trash that the histories of these commits have seen."""
    options = ("--format=", "--name-only", "--no-renames", "--full-history", "--relative", "-z")
    return set(fields(git(root, *PLAIN_LOG, *options, *commits, "--", TRASH)))
