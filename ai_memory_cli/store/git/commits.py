"""Committing some paths, while everything else that is staged or changed stays as it is."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...domain.paths import nfc
from .repository import PATHS_FROM_STDIN, GitError, Repository, fields, git, joined, stage


class TrackedPaths(NamedTuple):
    """The vault's paths, in NFC."""

    clean: set[str]  # the same in HEAD, in the index and on disk
    dirty: set[str]


def tracked_paths(repository: Repository) -> TrackedPaths:
    root = repository.root
    rows = fields(git(root, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", "."))
    dirty = {nfc(row[3:].removeprefix(repository.prefix)) for row in rows}
    # Any tag but H marks a file whose changes git has been told not to look for.
    rows = fields(git(root, "ls-files", "-v", "-z"))
    dirty.update(nfc(row[2:]) for row in rows if row[0] != "H")
    return TrackedPaths({nfc(row[2:]) for row in rows} - dirty, dirty)


def check_identity(root: str) -> None:
    try:
        git(root, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        raise GitError(
            "git does not know who is committing, so nothing changed. Set user.name and user.email."
        ) from None


def commit(root: str, known: Sequence[str], new: Sequence[str], message: str) -> str:
    """Returns the commit's id. The user's hooks and signing apply, and a failure leaves nothing staged."""
    stage(root, new)
    try:
        paths = joined(f":(literal){path}" for path in (*known, *new))
        git(root, "commit", "--quiet", "--only", *PATHS_FROM_STDIN, "--message", message, stdin=paths)
    except BaseException:
        with suppress(GitError):
            git(root, "update-index", "--force-remove", "-z", "--stdin", stdin=joined(new))
        raise
    return git(root, "rev-parse", "HEAD").decode().strip()
