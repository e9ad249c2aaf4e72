"""What git knows of a merge that has stopped."""

from functools import cached_property
from typing import NamedTuple

from .ancestry import merge_bases, tree
from .history import ever_trashed
from .repository import Repository, ask, fields, git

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
