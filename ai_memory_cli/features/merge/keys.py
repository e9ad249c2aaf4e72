"""Joining the keys that two clones wrote to one page. Where both changed a key, the page stays longer."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from ...core.values.page import Defaults, Keys
from ...sweep.trash_policy import is_intact, seal

_TIERS = ("episodic", None, "semantic", "procedural", "working")  # a rule may give None any tier
_COUNTS = ("access_count", "fsrs_reps", "fsrs_lapses")
# Keys that make sense only together. Each group comes whole from the side whose first key is later.
_REVIEW = ("fsrs_last_review_at", "fsrs_stability", "fsrs_difficulty")
_TRASHING = ("trashed_at", "trashed_reason", "trashed_from", "trashed_state", "vault_used_at")
_ENDLESS = ("expires_at", "trashed_at")  # having none outlasts any date


class Side(NamedTuple):
    """One side of a merge: its keys, and the digest of its text."""

    keys: Keys
    digest: str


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


def vouch(keys: Keys, digest: str, ours: Side, theirs: Side) -> Keys:
    """Bring `content_hash` and the trash's seal into line with the merged text, where that is true."""
    # An edit that no `updated_at` dates yet must keep its stale hash, or it would take the old date.
    stamped = [side.digest for side in (ours, theirs) if side.keys.vouch_for(side.digest)]
    if len(stamped) == 2 or digest in stamped:
        keys = keys._replace(content_hash=digest)
    if keys.trashed_at is None:
        return keys
    trashed = [side for side in (ours, theirs) if side.keys.trashed_at is not None]
    changed = [side for side in trashed if not is_intact(*side)]
    if len(trashed) == 2 and not changed:  # both let it go, so neither side's reads or edits are news
        return keys._replace(trashed_state=seal(keys, digest))
    # Otherwise the seal stays as it was made, and whatever came after it revives the page.
    sealed = (changed or trashed)[0].keys
    return keys._replace(trashed_state=sealed.trashed_state or seal(sealed, sealed.content_hash or ""))
