"""Which queued reads belong to which page."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from math import floor, inf
from typing import TYPE_CHECKING

from ..disk.files import LOCAL
from ..disk.scan import may_hold_page
from ..disk.system import changed_at
from ..editors.look import Look, Opening
from ..local import ledger, queue
from ..scores.age import GUESS, last_edit
from ..values.errors import MemError, Problem
from ..values.page import Note, Read
from ..values.paths import TRASH, nfc, unnumbered
from ..values.settings import Settings
from ..values.times import DAY
from .ages import Ages
from .base import Base

if TYPE_CHECKING:
    from ..pages.read import PageFile


def identity(note: Note) -> str:
    """What a rename leaves as it is, and a copy from the same template does not share."""
    return f"{note.digest} {note.mtime}"


def _digest(read: Read) -> str | None:
    return read.identity and read.identity.partition(" ")[0]


def _trashed_page(read: Read, copies: list[Note], live: Note | None) -> Note | None:
    """Which of these trashed pages was read, if any. They come latest first; `live` has their path now."""
    if live and _digest(read) in (None, live.digest):
        return None
    seen = -inf
    with suppress(ValueError):
        seen = float((read.identity or "").partition(" ")[2])
    # A file that is older than the one that was read was in the trash already.
    later = [copy for copy in copies if copy.mtime > seen]
    same_text = [copy for copy in (later if live else copies) if copy.digest == _digest(read)]
    return next(iter(same_text if live else same_text + later), None)


class QueuedReads:
    def __init__(self, root: str, unqueued: list[Read]) -> None:
        self.root = root
        self.problems: list[Problem] = []
        try:
            self.all = queue.load(root) + unqueued
        except PermissionError as error:
            self.all = unqueued
            self.problems.append(Problem(LOCAL, None, f"queued reads cannot be read: {error.strerror}"))
        self.by_path: dict[str, list[Read]] = {}
        self._same_file: dict[str | None, list[Read]] = {}
        for read in self.all:
            self.by_path.setdefault(read.path, []).append(read)
            self._same_file.setdefault(read.identity, []).append(read)
        self._digests = {key.partition(" ")[0] for key in self._same_file if key}
        # Asked once a path, and only when it matters: a search looks at a few pages of a long queue.
        self._is_gone = cache(lambda path: not os.path.lexists(f"{root}/{path}"))
        self._in_trash, self._names_in = cache(self._share_out), cache(self._list)
        self._settled: set[Read] = set()

    @cached_property
    def gone(self) -> set[str]:
        return set(filter(self._is_gone, self.by_path))

    def moved_digests(self) -> set[str]:
        """Of the pages that were read under a path that is gone."""
        return {key.partition(" ")[0] for key in self._same_file if key and self._moved(key)}

    def _moved(self, key: str) -> list[Read]:
        return [read for read in self._same_file.get(key, ()) if self._is_gone(read.path)]

    def of(self, note: Note) -> list[Read]:
        """A read follows its page to a new name, or into the trash."""
        if note.digest not in self._digests and note.home not in self.by_path:
            return []
        reads = self.by_path.get(home := note.home, [])
        if note.in_trash:
            if not reads:
                return []
            # One that git is about to give back is not on disk yet.
            return self._in_trash(home).get(note.path, self.lost(home))
        if any(_digest(read) != note.digest for read in reads):
            reads = self._not_in_trash(home)
        return reads + self._moved(identity(note))

    def lost(self, path: str) -> list[Read]:
        """The reads of a page that is neither at its path nor in the trash."""
        return self._not_in_trash(path) if self._is_gone(path) else []

    def _not_in_trash(self, path: str) -> list[Read]:
        taken = {read for reads in self._in_trash(path).values() for read in reads}
        return [read for read in self.by_path[path] if read not in taken]

    def _share_out(self, path: str) -> dict[str, list[Read]]:
        """The reads of each trashed page that has had this path."""
        folder, _, name = (TRASH + path).rpartition("/")
        if not (names := self._names_in(folder).get(name)):
            return {}
        from ..pages.read import read_page  # a warm dry run needs no YAML

        notes = (read_page(self.root, f"{folder}/{name}").note for name in names)
        copies = [note for note in notes if note.home == path]
        copies.sort(key=lambda note: (note.keys.trashed_at or 0, note.mtime), reverse=True)
        live = None if self._is_gone(path) else read_page(self.root, path).note
        shares: dict[str, list[Read]] = {copy.path: [] for copy in copies}
        for read in self.by_path[path]:
            if copy := _trashed_page(read, copies, live):
                shares[copy.path].append(read)
        return shares

    def _list(self, folder: str) -> dict[str, list[str]]:
        """The files in a folder of the trash, under each name that their pages may have had."""
        found: dict[str, list[str]] = {}
        with suppress(OSError):
            for name in os.listdir(f"{self.root}/{folder}"):
                for own in {name, unnumbered(name)} if "~" in name else (name,):
                    found.setdefault(own, []).append(name)
        return found

    def settle(self, reads: Iterable[Read]) -> None:
        """Mark reads that are in their page now, or that no page will ever want."""
        self._settled.update(reads)

    def drop_settled(self) -> None:
        if self._settled:
            queue.retain(self.root, lambda read: read not in self._settled)


# Reading that happened in an editor, queued like any other.


_AT_ONCE = 10  # seconds, in which Obsidian saves its list after it sees a file appear
_LATELY = 7 * DAY
_SITTING = DAY / 2  # how far apart opening a note and saving it can be


def collect(vault: Base, settings: Settings, look: Look, ages: Ages) -> list[Read]:
    """Queue what the editors have recorded since the last look. Returns the reads that could not be."""
    reads, uses = to_reads(vault, settings, look.openings, ages)
    if os.path.isdir(f"{vault.root}/.mem"):  # a dry run on any other folder leaves no trace
        with suppress(OSError, MemError):  # a read-only vault is no reason to fail
            with look.handing_over():
                record(vault, reads, uses)
            return []
    return reads


def record(vault: Base, reads: list[Read], uses: list[float]) -> None:
    if reads:
        queue.append(vault.root, reads)
    if uses:
        ledger.record_uses(vault.root, uses, vault.now())


def to_reads(
    vault: Base, settings: Settings, openings: Iterable[Opening], ages: Ages | None = None
) -> tuple[list[Read], list[float]]:
    """The reads of the pages that have a tier, and the times at which any page was opened."""
    reads: list[Read] = []
    uses: list[float] = []
    for opening in openings if settings.reads.editors else ():
        if not may_hold_page(vault.root, path := _as_stored(vault.root, opening.path), settings.ignore):
            continue
        from ..pages.read import read_page  # a warm dry run needs no YAML

        file, at = read_page(vault.root, path), floor(min(opening.at, vault.now()))
        note = file.note
        if file.status is None:
            # A pull may have trashed it since. But a first look also finds what went long ago.
            if opening.since or (not opening.listed and os.path.lexists(f"{vault.root}/{TRASH}{path}")):
                reads.append(Read(path, at, opened=True))
        elif not (opening.listed and _is_echo(vault.root, opening, file)):
            uses.append(at)
            has_tier = note.keys.tier or note.problem or settings.defaults_for(note).tier
            if has_tier and not (ages and _was_written(note, at, ages)):
                reads.append(Read(path, at, identity=identity(note), opened=True))
    return reads, uses


def _was_written(note: Note, opened_at: float, ages: Ages) -> bool:
    """Whether a page was opened to be written in. That is no read, and so gives the page no keys."""
    edited_at, source = last_edit(note, ages.of([note])(note))
    return not note.problem and source != GUESS and abs(opened_at - edited_at) < _SITTING


def _is_echo(root: str, opening: Opening, file: "PageFile") -> bool:
    """Obsidian also lists a file that appears. If that were a read, writing the read would make another."""
    assert file.status is not None
    note, written_at = file.note, changed_at(f"{root}/{file.note.path}", file.status)
    if opening.since and opening.since < written_at and 0 <= opening.at - written_at <= _AT_ONCE:
        return True
    # Only its keys came, from a clone that has counted this reading or a recent one.
    pulled = note.is_stamped and note.mtime > (opening.since or -inf)
    return pulled and (note.keys.opened_at or -inf) > min(opening.at, note.mtime) - _LATELY


def _as_stored(root: str, path: str) -> str:
    """Obsidian composes the accents in every name, and a disk may have them apart."""
    if path.isascii():
        return path
    parts: list[str] = []
    with suppress(OSError):
        for part in path.split("/"):
            names = [part] if part.isascii() else os.listdir(os.path.join(root, *parts))
            parts.append(part if part in names else next((n for n in names if nfc(n) == nfc(part)), part))
        return "/".join(parts)
    return path
