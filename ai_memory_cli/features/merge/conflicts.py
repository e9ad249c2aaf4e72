"""What git knows of a merge that has stopped."""

import json
import os
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from ...core.disk import files
from ...core.git.history import ever_trashed
from ...core.git.repository import Repository, ask, fields, git
from .ancestry import merge_bases, tree

_INCOMING = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")


class Stages(NamedTuple):
    """The blobs of one unmerged path."""

    base: str | None = None
    ours: str | None = None
    theirs: str | None = None


def unmerged(root: str) -> dict[str, Stages]:
    """The vault's unmerged paths."""
    found: dict[str, Stages] = {}
    for row in fields(git(root, "ls-files", "--unmerged", "-z")):
        head, _, path = row.partition("\t")
        _, blob, number = head.split()
        found[path] = found.get(path, Stages())._replace(**{Stages._fields[int(number) - 1]: blob})
    return found


class Sides:
    """The commits being joined. After a `git stash pop` only ours is known."""

    def __init__(self, repository: Repository) -> None:
        self.root = repository.root
        self.incoming = repository.first_ref(_INCOMING)
        self.commits = ["HEAD", self.incoming] if self.incoming else ["HEAD"]

    @cached_property
    def ours(self) -> dict[str, str]:
        """Each path's blob."""
        return tree(self.root, "HEAD")

    @cached_property
    def theirs(self) -> dict[str, str]:
        return tree(self.root, self.incoming) if self.incoming else {}

    @cached_property
    def bases(self) -> list[str]:
        if self.incoming == "MERGE_HEAD":
            return merge_bases(self.root, *self.commits)
        return git(self.root, "rev-parse", f"{self.incoming}^@").decode().split()[:1] if self.incoming else []

    @cached_property
    def ever_trashed(self) -> set[str]:
        return ever_trashed(self.root, self.commits)

    def last_version(self, path: str, *, ours: bool) -> bytes:
        """A path's text just before that side removed it. Empty if git cannot say."""
        side = "HEAD" if ours else self.incoming
        removal = side and git(self.root, "rev-list", "-1", side, "--", path).decode().strip()
        return (
            ask(self.root, "cat-file", "--filters", f"{removal}^:./{path}", most=128)[1] if removal else b""
        )


# What `git resolve` has set out to do, so that a run which was cut short is finished and not repeated.
#
# Merging a page a second time would count the other side's reads twice. The journal holds no page's text.


_NAME = "resolving.jsonl"


class Version(NamedTuple):
    path: str
    digest: str

    @classmethod
    def of(cls, path: str, data: bytes) -> "Version":
        return cls(path, sha256(data).hexdigest())

    def is_in(self, root: str) -> bool:
        with suppress(FileNotFoundError), open(f"{root}/{self.path}", "rb") as file:
            return Version.of(self.path, file.read()) == self
        return False


class Steps(NamedTuple):
    """One conflict's, in their order."""

    created: Version | None
    written: Version
    deleted: Version | None
    old: str | None  # a path that is only staged


class Journal:
    def __init__(self, root: str, unmerged: dict[str, Stages]) -> None:
        self._root, self._unmerged, self._file = root, unmerged, f"{root}/{files.LOCAL}/{_NAME}"
        self.begun: dict[str, Steps] = {}  # by the path in conflict
        with suppress(FileNotFoundError), open(self._file, "rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # half a line
                    path, stages, (created, written, deleted, old) = json.loads(line)
                    if unmerged.get(path) == Stages(*stages):  # else it was another merge's
                        self.begun[path] = Steps(
                            created and Version(*created),
                            Version(*written),
                            deleted and Version(*deleted),
                            old,
                        )

    def add(self, path: str, steps: Steps) -> None:
        files.append(self._root, _NAME, b"\n" + json.dumps([path, self._unmerged[path], steps]).encode())

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._file)
