"""Pages that have had the same path: one may live there while earlier ones lie in the trash.

Git goes by paths, so it would merge one page's reads and edits into another. Here they go by their text.
"""

import posixpath
from collections.abc import Iterator
from itertools import chain, count
from typing import NamedTuple

from ...core.git.repository import fields, git
from ...core.pages.document import Document
from ...core.values.errors import UnreadableError
from ...core.values.paths import TRASH, numbered, unnumbered
from .ancestry import merge_bases, places
from .merging import merge, read


class Copy(NamedTuple):
    place: str
    document: Document

    @property
    def is_live(self) -> bool:
        return f"/{TRASH}" not in f"/{self.place}"


class Thread(NamedTuple):
    """One page in the base and on each side. None where it is not there."""

    base: Copy | None
    ours: Copy | None
    theirs: Copy | None


def home_of(path: str, *versions: Document | None) -> str:
    """A numbered place in the trash has a `trashed_from`. Without one, the number is the user's own."""
    is_numbered = any(version and version.keys.trashed_from for version in versions)
    return places(unnumbered(path) if is_numbered else path)[0]


class Namesakes:
    """The pages of one path. `as_checked_out` reads them through the user's filters and line ends."""

    def __init__(self, root: str, home: str, *, as_checked_out: bool = False) -> None:
        self.root, self.home, self._places = root, home, places(home)
        self._how = "--filters" if as_checked_out else "blob"

    def threads(self, bases: list[str], ours: str, theirs: str) -> list[Thread]:
        """Empty unless there are several pages. Raises UnreadableError where it cannot tell."""
        if all(len(self._paths(commit)) < 2 for commit in (ours, theirs, *bases[:1])):
            return []
        found = _threads(self._joined(bases), self._copies(ours), self._copies(theirs))
        return found if len(found) > 1 else []

    def merged(self, threads: list[Thread]) -> list[Copy]:
        """Each page that stays, at its place. Raises UnreadableError if a text or the path is in dispute."""
        threads = [thread for thread in threads if not _is_purged(thread)]
        # One that came back while a new page took its path must wait in the trash.
        live = sorted(filter(_wants_path, threads), key=lambda thread: thread.base is not None)
        copies: dict[str, Copy] = {}
        for thread in threads:
            stays_live = thread in live[:1]
            place = self.home if stays_live else next(p for p in self._in_trash(thread) if p not in copies)
            document = _merged(thread, stays_live)
            if not stays_live and place not in self._places and not document.keys.trashed_from:
                document = document.with_keys(document.keys._replace(trashed_from=self.home))
            copies[place] = Copy(place, document)
        return list(copies.values())

    def _in_trash(self, thread: Thread) -> Iterator[str]:
        known = sorted(copy.place for copy in thread if copy and not copy.is_live)
        if not known:
            raise UnreadableError("each side put a new page at this path")
        return chain(known, (numbered(unnumbered(known[0]), number) for number in count(2)))

    def _paths(self, commit: str) -> list[str]:
        folders = (f"{posixpath.dirname(place)}/" for place in self._places[1:])
        paths = fields(git(self.root, "ls-tree", "--name-only", "-z", commit, "--", self.home, *folders))
        return [path for path in paths if path in self._places or unnumbered(path) in self._places[1:]]

    def _copies(self, commit: str) -> list[Copy]:
        copies = []
        for path in self._paths(commit):
            if not (document := read(git(self.root, "cat-file", self._how, f"{commit}:./{path}"))):
                raise UnreadableError(f"{path} cannot be read")
            if home_of(path, document) == self.home:
                copies.append(Copy(path, document))
        return copies

    def _joined(self, commits: list[str]) -> list[Copy]:
        """Clones that pull from each other crosswise have several bases."""
        if len(commits) < 2:
            return self._copies(commits[0]) if commits else []
        base = self._joined(merge_bases(self.root, *commits))
        return self.merged(_threads(base, self._copies(commits[0]), self._joined(commits[1:])))


def _threads(base: list[Copy], ours: list[Copy], theirs: list[Copy]) -> list[Thread]:
    in_ours, in_theirs = _matched(base, ours), _matched(base, theirs)
    found = [Thread(copy, in_ours.get(copy), in_theirs.get(copy)) for copy in base]
    ours = [copy for copy in ours if copy not in in_ours.values()]
    theirs = [copy for copy in theirs if copy not in in_theirs.values()]
    twins = _matched(ours, theirs)
    found += (Thread(None, copy, twins.get(copy)) for copy in ours)
    return found + [Thread(None, None, copy) for copy in theirs if copy not in twins.values()]


def _matched(before: list[Copy], after: list[Copy]) -> dict[Copy, Copy]:
    """The likest texts first. A live page with no likeness anywhere was rewritten where it stands."""
    pairs = [(old, new, _likeness(old.document, new.document)) for old in before for new in after]
    # Of two equal texts, the one that has been trashed is older than one just made from a template.
    pairs.sort(key=lambda pair: (-pair[2], pair[1].is_live != (pair[0].is_live and len(before) > 1)))
    matched: dict[Copy, Copy] = {}
    for old, new, likeness in pairs:
        is_free = old not in matched and new not in matched.values()
        if is_free and (likeness > 0 or (old.is_live and new.is_live)):
            matched[old] = new
    return matched


def _likeness(one: Document, other: Document) -> float:
    """The share of their lines that two texts have in common."""
    if one.digest == other.digest:
        return 1
    lines, others = (set(document.body.splitlines()) - {""} for document in (one, other))
    return len(lines & others) / (len(lines | others) + 1)


def _is_purged(thread: Thread) -> bool:
    """Gone from one side, and on the other gone too or unchanged."""
    base, ours, theirs = thread
    if not base or (ours and theirs):
        return False
    left = ours or theirs
    return not left or left.document.data == base.document.data


def _wants_path(thread: Thread) -> bool:
    """A page that one side trashed goes there, and the other's changes bring it back at the next sweep."""
    sides = [copy.is_live for copy in (thread.ours, thread.theirs) if copy]
    return all(sides) if thread.base and thread.base.is_live else any(sides)


def _merged(thread: Thread, stays_live: bool) -> Document:
    base, ours, theirs = (copy and copy.document for copy in thread)
    one, other = ours or base or theirs, theirs or base or ours
    assert one and other
    document = merge(base, one, other, in_trash=not stays_live)
    if not isinstance(document, Document):
        raise UnreadableError("both sides changed the same lines")
    return document
