"""Reading that happened in an editor, queued like any other."""

import os
from collections.abc import Iterable
from contextlib import suppress
from math import floor, inf
from typing import TYPE_CHECKING

from ...domain.errors import MemError
from ...domain.page import Read
from ...domain.paths import TRASH, nfc
from ...domain.settings import Settings
from ...domain.times import DAY
from ...store import ledger, queue
from ...store.editors.look import Look, Opening
from ...store.scan import may_hold_page
from ...store.system import changed_at
from .base import Base
from .reads import identity

if TYPE_CHECKING:
    from ...store.pages import PageFile

_AT_ONCE = 10  # seconds, in which Obsidian saves its list after it sees a file appear
_LATELY = 7 * DAY


def collect(vault: Base, settings: Settings, look: Look) -> list[Read]:
    """Queue what the editors have recorded since the last look. Returns the reads that could not be."""
    reads, uses = to_reads(vault, settings, look.openings)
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


def to_reads(vault: Base, settings: Settings, openings: Iterable[Opening]) -> tuple[list[Read], list[float]]:
    """The reads of the pages that have a tier, and the times at which any page was opened."""
    reads: list[Read] = []
    uses: list[float] = []
    for opening in openings if settings.reads.editors else ():
        if not may_hold_page(vault.root, path := _as_stored(vault.root, opening.path), settings.ignore):
            continue
        from ...store.pages import read_page  # a warm dry run needs no YAML

        file, at = read_page(vault.root, path), floor(min(opening.at, vault.now()))
        note = file.note
        if file.status is None:
            # A pull may have trashed it since. But a first look also finds what went long ago.
            if opening.since or (not opening.listed and os.path.lexists(f"{vault.root}/{TRASH}{path}")):
                reads.append(Read(path, at, opened=True))
        elif not (opening.listed and _is_echo(vault.root, opening, file)):
            uses.append(at)
            if note.keys.tier or note.problem or settings.defaults_for(note).tier:
                reads.append(Read(path, at, identity=identity(note), opened=True))
    return reads, uses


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
