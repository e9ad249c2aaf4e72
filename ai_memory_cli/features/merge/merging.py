"""Merging three versions of a page: mem's keys by their meaning, and the rest by git."""

from contextlib import suppress
from typing import NamedTuple

from ...core.git.repository import ask
from ...core.pages.document import Document
from ...core.values.errors import UnreadableError
from ...core.values.page import MAX_PAGE_BYTES, Keys
from .keys import Side, merge_keys, vouch

_MOST_CONFLICTS = 127  # `git merge-file` exits with their number


class Conflict(NamedTuple):
    """The three versions with the same keys in each, so that only the user's text conflicts."""

    base: bytes
    ours: bytes
    theirs: bytes


def read(data: bytes) -> Document | None:
    with suppress(UnicodeDecodeError, UnreadableError):
        if len(data) <= MAX_PAGE_BYTES and b"\0" not in data:
            return Document(data.decode())
    return None


def to_bytes(document: Document | None) -> bytes:
    return document.data if document else b""


def merge(
    base: Document | None, ours: Document, theirs: Document, *, in_trash: bool = False
) -> Document | Conflict:
    """`in_trash` is where the result goes. Raises UnreadableError if the keys cannot be written safely."""
    keys = merge_keys(base.keys if base else None, ours.keys, theirs.keys, in_trash=in_trash)
    was, one, other = map(_their_text, (base, ours, theirs))
    if other in (was, one):
        merged: Document | Conflict = ours
    elif one == was:
        merged = theirs
    else:
        merged = _merge_text(base, ours, theirs, keys)
    if isinstance(merged, Conflict):
        return merged
    sides = (Side(side.keys, side.digest) for side in (ours, theirs))
    return merged.with_keys(vouch(keys, merged.digest, *sides))


def _their_text(document: Document | None) -> tuple[str, str, str] | None:
    return (document.bom, document.their_block(), document.body) if document else None


def _merge_text(base: Document | None, ours: Document, theirs: Document, keys: Keys) -> Document | Conflict:
    """First with the keys where each side has them. If their places clash, with all of them at the end."""
    for gathered in (False, True):
        sides = [side.with_keys(Keys()) if side and gathered else side for side in (base, ours, theirs)]
        versions = Conflict(*(to_bytes(side.with_keys(keys) if side else None) for side in sides))
        conflicts, data = _merge_file(versions)
        if (merged := read(data)) and merged.keys == keys:
            return versions if conflicts else merged
    return versions


def _merge_file(versions: Conflict) -> tuple[int, bytes]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        for name, data in versions._asdict().items():
            with open(f"{folder}/{name}", "wb") as file:
                file.write(data)
        return ask(folder, "merge-file", "--stdout", "ours", "base", "theirs", most=_MOST_CONFLICTS)
