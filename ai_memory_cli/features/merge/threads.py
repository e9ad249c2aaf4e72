"""Which files in a merge's commits are one page, and where that page belongs afterwards.

Git goes by paths, and follows a move only while half of a file stays the same. So it loses a tiny page
that gains the trash's keys, takes a new note from the same template for the page that was trashed, and
mixes up two pages that have had one path. Here pages are matched by their text, within a family: all
the files that have one path once the trash's or the archive's folder is taken off.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from ...core.git.history import live_path
from ...core.git.repository import ask, blob, fields, git
from ...core.pages.document import Document
from ...core.values.errors import UnreadableError
from ...core.values.paths import TRASH, numbered, unnumbered
from ...core.values.settings import ArchiveSettings
from ...sweep.archive_links import Move
from .merging import Conflict, merge, read

LIVE, ARCHIVED, TRASHED = range(3)  # in the order of how well each keeps a page
Tree = dict[str, dict[str, str]]  # for each family, git's id for the text at each place


class Copy(NamedTuple):
    """A page as one commit has it."""

    place: str  # empty for one that git no longer has
    home: str  # its path outside the trash and the archive
    state: int
    document: Document


class Thread(NamedTuple):
    """One page in the base and on each side. None where it is not there."""

    base: Copy | None
    ours: Copy | None
    theirs: Copy | None

    @property
    def sides(self) -> list[Copy]:
        return [copy for copy in (self.ours, self.theirs) if copy]

    @property
    def changed(self) -> list[Copy]:
        """The sides that moved the page or wrote to it."""
        was = self.base and (self.base.place, self.base.document.data)
        return [copy for copy in self.sides if (copy.place, copy.document.data) != was]

    @property
    def is_gone(self) -> bool:
        """Whether a side deleted it, and the other had no more use for it."""
        return len(self.sides) < 2 and not self.changed


def bases_of(root: str, *incoming: str, is_merge: bool = True, into: str = "HEAD") -> list[str]:
    """A merge's common ancestors. A rebase or a cherry-pick starts from the incoming commit's parent."""
    if is_merge:
        return ask(root, "merge-base", "--all", into, *incoming)[1].decode().split()
    return git(root, "rev-parse", f"{incoming[0]}^@").decode().split()[:1]


class Merge:
    """The commits that are being joined: HEAD, the `incoming` one, and their `bases`.

    With `near`, only the family of that place is listed. `checked_out` reads pages through filters.
    """

    def __init__(
        self,
        root: str,
        archive: ArchiveSettings,
        bases: list[str],
        incoming: str,
        *,
        near: str | None = None,
        checked_out: Callable[[str, str], bytes] | None = None,
    ) -> None:
        self.root, self.archive, self.bases, self.incoming = root, archive, bases, incoming
        self.commits, self._near = (*bases, "HEAD", incoming), near
        self.load = cache(checked_out or (lambda text, place: blob(root, text)))
        self.trees: dict[str, Tree] = {}
        self._read, self._exists = cache(self._read_copy), cache(self._exists_afterwards)

    def family(self, place: str) -> str:
        return live_path(unnumbered(place).removeprefix(TRASH), self.archive)

    @cached_property
    def moved(self) -> defaultdict[str, set[str]]:
        """For each text, the families in which it lies at a place that a side lacks, as after a rename."""
        ours, theirs, found = self.tree("HEAD"), self.tree(self.incoming), defaultdict(set)
        for family, places in (item for commit in self.commits for item in self.tree(commit).items()):
            for place in places.keys() - (ours.get(family, {}).keys() & theirs.get(family, {}).keys()):
                found[places[place]].add(family)
        return found

    def tree(self, commit: str) -> Tree:
        if commit not in self.trees:
            scope = ["-r"]
            if self._near:
                home, archives = self.family(self._near), (self.archive.folder, *self.archive.former)
                places = [self._near, home, *(f"{folder}/{home}" for folder in archives)]
                scope = ["--", *places, *(f"{posixpath.dirname(TRASH + place)}/" for place in places[1:])]
            tree: Tree = {}
            for row in fields(git(self.root, "ls-tree", "-z", commit, *scope)):
                head, _, place = row.partition("\t")
                tree.setdefault(self.family(place), {})[place] = head.split()[2]
            self.trees[commit] = tree
        return self.trees[commit]

    def threads(self, families: Collection[str]) -> list[Thread]:
        """The pages of these families. Raises UnreadableError where it cannot tell."""
        sides = (self._copies(commit, families) for commit in ("HEAD", self.incoming))
        return _threads(self._joined(self.bases, families), *sides)

    def placed(self, threads: list[Thread]) -> list[tuple[Thread, Copy]]:
        """Each page that stays, merged and in its place. Raises UnreadableError where that is in dispute."""
        found: dict[str, tuple[Thread, Copy]] = {}
        staying = (thread for thread in threads if not thread.is_gone)
        for thread in sorted(staying, key=lambda thread: bool(thread.base)):  # a new page keeps its path
            wanted = next((copy for copy in _choices(thread) if copy.place not in found), None)
            if wanted is None:
                raise UnreadableError("each side put a new page at this path")
            document = self.merged(thread, wanted.place) if len(thread.sides) == 2 else wanted.document
            if isinstance(document, Conflict):
                raise UnreadableError("both sides changed it")
            if wanted.state == TRASHED and wanted.place not in (copy.place for copy in thread if copy):
                home = document.keys.trashed_from or unnumbered(wanted.place).removeprefix(TRASH)
                document = document.with_keys(document.keys._replace(trashed_from=home))
            found[wanted.place] = thread, wanted._replace(document=document)
        return list(found.values())

    def merged(self, thread: Thread, place: str) -> Document | Conflict:
        """A page that both sides have, as it must be at this place."""
        # The archive respells a page's relative links. So live spellings are merged, and then respelled.
        crosses = len({copy.state == ARCHIVED for copy in thread if copy}) == 2
        versions = [c and (self.as_live(c.document, c.place) if crosses else c.document) for c in thread]
        base, ours, theirs = versions
        assert ours and theirs
        merged = merge(base, ours, theirs, in_trash=place.startswith(TRASH))
        if not (crosses and (move := self._move(place))):
            return merged
        if isinstance(merged, Conflict):
            return Conflict(*map(move.text_in, merged))
        return Document(move.text_in(merged.data).decode())

    def as_live(self, document: Document, place: str) -> Document:
        move = self._move(place)
        return Document(move.text_out(document.data).decode()) if move else document

    def _move(self, place: str) -> Move | None:
        """None for a place outside the archive."""
        if not (folder := self.archive.holding(place)):
            return None
        in_logseq = os.path.isfile(f"{self.root}/logseq/config.edn")
        return Move(live_path(place, self.archive), folder, self._exists, in_logseq)

    def _exists_afterwards(self, path: str) -> bool:
        """Whether both sides have this file, or one has added it."""
        if f"/{path}/".startswith("/../") or not path.isprintable():
            return os.path.exists(f"{self.root}/{path}")
        names = "".join(f"{commit}:./{path}\n" for commit in self.commits)
        rows = git(self.root, "cat-file", "--batch-check", stdin=names.encode()).splitlines()
        *bases, ours, theirs = (not row.endswith(b" missing") for row in rows)
        return (ours and theirs) or ((ours or theirs) and not any(bases))

    def _copies(self, commit: str, families: Collection[str]) -> list[Copy]:
        tree = self.tree(commit)
        return [self._read(*file) for family in sorted(families) for file in tree.get(family, {}).items()]

    def _read_copy(self, place: str, text: str) -> Copy:
        if not (document := read(self.load(text, place))):
            raise UnreadableError(f"{place} cannot be read")
        if place.startswith(TRASH):
            home = document.keys.trashed_from or place.removeprefix(TRASH)
            return Copy(place, live_path(home, self.archive), TRASHED, document)
        home = live_path(place, self.archive)
        return Copy(place, home, LIVE if home == place else ARCHIVED, document)

    def _joined(self, commits: list[str], families: Collection[str]) -> list[Copy]:
        """Clones that pull from each other crosswise have several bases, which are merged into one."""
        if len(commits) < 2:
            return self._copies(commits[0], families) if commits else []
        base = self._joined(bases_of(self.root, *commits[1:], into=commits[0]), families)
        threads = _threads(base, self._copies(commits[0], families), self._joined(commits[1:], families))
        return [copy for _, copy in self.placed(threads)]


def _threads(base: list[Copy], ours: list[Copy], theirs: list[Copy]) -> list[Thread]:
    in_ours, in_theirs = _matched(base, ours), _matched(base, theirs)
    found = [Thread(copy, in_ours.get(copy), in_theirs.get(copy)) for copy in base]
    ours = [copy for copy in ours if copy not in in_ours.values()]
    theirs = [copy for copy in theirs if copy not in in_theirs.values()]
    twins = {one: other for one, other in _matched(ours, theirs).items() if one.home == other.home}
    found += (Thread(None, copy, twins.get(copy)) for copy in ours)
    return found + [Thread(None, None, copy) for copy in theirs if copy not in twins.values()]


def _matched(before: list[Copy], after: list[Copy]) -> dict[Copy, Copy]:
    """Pages that kept their home are matched first, and of those the likest texts."""

    def rank(old: Copy, new: Copy) -> tuple[bool, float, bool]:
        alike = likeness(old.document, new.document)
        # Of two equal texts, the one that has moved is older than one just made from a template.
        stayed = (new.state == old.state) == (old.state != LIVE or len(before) > 1)
        return alike > 0 and old.home == new.home, alike, stayed

    pairs = sorted(((rank(old, new), old, new) for old in before for new in after), key=lambda pair: pair[0])
    matched: dict[Copy, Copy] = {}
    for (_, alike, _), old, new in reversed(pairs):
        # With no line in common, a page was rewritten if it kept its place or is the only one that it can be.
        rewritten = old.state != TRASHED and (old.place == new.place or len(before) == len(after) == 1)
        if (alike > 0 or rewritten) and old not in matched and new not in matched.values():
            matched[old] = new
    return matched


def likeness(one: Document, other: Document) -> float:
    """The share of their lines that two texts have in common."""
    if one.digest == other.digest:
        return 1
    lines, others = (set(document.body.splitlines()) - {""} for document in (one, other))
    return len(lines & others) / (len(lines | others) + 1)


def _choices(thread: Thread) -> Iterator[Copy]:
    """The places that a page may have, best first. A side that changed nothing has no say."""
    was = thread.base.place if thread.base else None
    if len({copy.place for copy in thread.sides if copy.state == LIVE} - {was}) > 1:
        raise UnreadableError("the two sides moved it to different places")
    changed = thread.changed
    known = [copy for copy in thread.sides if copy.place]
    known.sort(key=lambda copy: (copy not in changed, copy.state, copy.place == was, copy.place))
    yield from known
    for copy in (*known, thread.base):
        if copy and copy.state == TRASHED:
            yield from (copy._replace(place=numbered(unnumbered(copy.place), n)) for n in count(2))
