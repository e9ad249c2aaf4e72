"""A page's common base, followed in and out of the trash.

Git follows a move only while half of a file stays the same, and a tiny page is mostly keys. Then it gives no
base, or a wrong one where clones have pulled from each other crosswise, and reads would be miscounted.
Git may also take a new note from the same template for the page that was trashed, under a new name.
"""

from contextlib import suppress

from ...core.git.repository import ask, blob, fields, git
from ...core.pages.document import Document
from ...core.values.errors import UnreadableError
from ...core.values.paths import TRASH
from .merging import merge, read


class _UnsureError(Exception):
    """The page is in two places, or its versions cannot be read or merged."""


def merge_bases(root: str, *commits: str) -> list[str]:
    """Of the first commit and a merge of the others."""
    return ask(root, "merge-base", "--all", *commits)[1].decode().split()


def tree(root: str, commit: str) -> dict[str, str]:
    """Each path's blob."""
    rows = (row.partition("\t") for row in fields(git(root, "ls-tree", "-r", "-z", commit)))
    return {path: head.split()[2] for head, _, path in rows}


def places(path: str) -> list[str]:
    """Where a page lives, then where it may be in the trash. The vault may be any folder above it."""
    home = f"/{path}".replace(f"/{TRASH}", "/", 1)[1:]
    starts = [0, *(index + 1 for index, char in enumerate(home) if char == "/")]
    return [home, *(home[:start] + TRASH + home[start:] for start in starts)]


def mistaken_origin(text: str, keeper: dict[str, str], mover: dict[str, str]) -> str | None:
    """The path of a page that git takes `mover` to have renamed, when in truth it trashed that page."""
    gone = (path for path, name in keeper.items() if name == text and path not in mover)
    return next((path for path in gone if any(place in mover for place in places(path)[1:])), None)


class Lineage:
    """One page through history. `path` is its place now, relative to `root`."""

    def __init__(self, root: str, path: str) -> None:
        self.root, self.places = root, places(path)

    def at(self, commit: str) -> bytes | None:
        """None unless the page is in exactly one place."""
        with suppress(_UnsureError):
            return self._bytes(commit)
        return None

    def base(self, bases: list[str], *sides: Document) -> Document | None:
        """The page as these commits have it between them, if it is the one that the `sides` come from."""
        with suppress(_UnsureError, UnreadableError):
            found = self._joined(bases)
            if found and all(side.keys.created_at == found.keys.created_at for side in sides):
                return found
        return None

    def _bytes(self, commit: str) -> bytes | None:
        rows = fields(git(self.root, "ls-tree", "-z", commit, "--", *self.places))
        if len(rows) > 1:
            raise _UnsureError
        return blob(self.root, rows[0].split()[2]) if rows else None

    def _joined(self, commits: list[str]) -> Document | None:
        if not commits or (data := self._bytes(commits[0])) is None:
            return self._joined(commits[1:]) if commits else None
        first, rest = read(data), self._joined(commits[1:])
        merged = (
            merge(self._joined(merge_bases(self.root, *commits)), first, rest) if first and rest else first
        )
        if not isinstance(merged, Document):
            raise _UnsureError
        return merged
