"""Merging three versions of a page: mem's keys by their meaning, and the rest by git.

Where both sides changed a key, the value that keeps the page longer wins.
"""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from ...core.git.repository import ask
from ...core.pages.document import Document
from ...core.scores.events import is_intact, seal
from ...core.values.errors import UnreadableError
from ...core.values.page import MAX_PAGE_BYTES, Defaults, Keys, is_report

_TIERS = ("episodic", None, "semantic", "procedural", "working")  # a rule may give None any tier
_COUNTS = ("access_count", "fsrs_reps", "fsrs_lapses")
# Keys that make sense only together. Each group comes whole from the side whose first key is later.
_REVIEW = ("fsrs_last_review_at", "fsrs_stability", "fsrs_difficulty")
_TRASHING = ("trashed_at", "trashed_reason", "trashed_from", "trashed_state", "vault_used_at")
_ENDLESS = ("expires_at", "trashed_at")  # having none outlasts any date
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


def merge(
    base: Document | None, ours: Document, theirs: Document, *, in_trash: bool = False
) -> Document | Conflict:
    """`in_trash` is where the result goes. Raises UnreadableError if the keys cannot be written safely."""
    keys = merge_keys(base.keys if base else None, ours.keys, theirs.keys, in_trash=in_trash)
    was, one, other = map(_their_text, (base, ours, theirs))
    # The next sweep writes its report again, so either side's will do.
    if other in (was, one) or (is_report(ours.body) and is_report(theirs.body)):
        merged: Document | Conflict = ours
    elif one == was:
        merged = theirs
    else:
        merged = _merge_text(base, ours, theirs, keys)
    if isinstance(merged, Conflict):
        return merged
    return merged.with_keys(_with_hashes(keys, merged.digest, ours, theirs))


def _their_text(document: Document | None) -> tuple[str, str, str] | None:
    return (document.bom, document.their_block(), document.body) if document else None


def _merge_text(base: Document | None, ours: Document, theirs: Document, keys: Keys) -> Document | Conflict:
    """First with the keys where each side has them. If their places clash, with all of them at the end."""
    for gathered in (False, True):
        sides = [side.with_keys(Keys()) if side and gathered else side for side in (base, ours, theirs)]
        versions = Conflict(*(side.with_keys(keys).data if side else b"" for side in sides))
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


def merge_keys(base: Keys | None, ours: Keys, theirs: Keys, *, in_trash: bool = False) -> Keys:
    """`base` is None where both sides added the page. Swapping the sides changes nothing."""
    old = base or Keys()
    merged: dict[str, Any] = {}
    singles = [(key,) for key in Keys._fields if key not in _REVIEW + _TRASHING]
    for group in (*singles, _REVIEW, _TRASHING):
        was, one, other = ([getattr(keys, key) for key in group] for keys in (old, ours, theirs))
        if was in (one, other):
            values = other if one == was else one
        elif group[0] in _COUNTS:
            values = [_added_up(group[0], base, one[0] or 0, other[0] or 0)]
        elif group[0] == "accessed_by":
            values = [tuple(sorted({*(one[0] or ()), *(other[0] or ())}))]
        else:
            lasts = _lasting(group[0], merged.get("tier"))
            values = max((lasts(side[0]), repr(side), side) for side in (one, other))[2]
        merged.update(zip(group, values, strict=True))
    if in_trash and merged["trashed_at"] is None:  # without these keys no sweep would bring it back
        trashed = theirs if ours.trashed_at is None else ours
        merged.update({key: getattr(trashed, key) for key in _TRASHING})
    return Keys(**merged)


def _added_up(key: str, base: Keys | None, one: int, other: int) -> int:
    start = getattr(base, key, None)
    if base and key == "access_count":  # FSRS counts that the base lacks were replayed, by both sides alike
        start = start or 0
    return max(one, other, 0 if start is None else one + other - start)


def _lasting(key: str, tier: str | None) -> Callable[[Any], Any]:
    """Orders a key's values by how long they keep the page."""
    if key == "tier":
        return _TIERS.index
    if key == "salience":
        return lambda value: Defaults().tier_salience(tier) if value is None else value
    return lambda value: (inf if key in _ENDLESS else -inf, 0) if value is None else (0, value)


def _with_hashes(keys: Keys, digest: str, ours: Document, theirs: Document) -> Keys:
    """Bring `content_hash` and the trash's seal into line with the merged text, where that is true."""
    # An edit that no `updated_at` dates yet must keep its stale hash, or it would take the old date.
    stamped = [side.digest for side in (ours, theirs) if side.keys.vouch_for(side.digest)]
    if len(stamped) == 2 or digest in stamped:
        keys = keys._replace(content_hash=digest)
    if keys.trashed_at is None:
        return keys
    trashed = [side for side in (ours, theirs) if side.keys.trashed_at is not None]
    changed = [side for side in trashed if not is_intact(side.keys, side.digest)]
    if len(trashed) == 2 and not changed:  # both let it go, so neither side's reads or edits are news
        return keys._replace(trashed_state=seal(keys, digest))
    # Otherwise the seal stays as it was made, and whatever came after it revives the page.
    sealed = (changed or trashed)[0].keys
    return keys._replace(trashed_state=sealed.trashed_state or seal(sealed, sealed.content_hash or ""))
