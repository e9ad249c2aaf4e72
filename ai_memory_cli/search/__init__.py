"""Finding pages by keyword and by meaning, and packing them for a prompt."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sweep.policy import Verdict

BUDGET = 2000  # tokens in a pack, unless another size is asked for


def is_hidden(verdict: "Verdict") -> bool:
    """An expired page is out of search and packs, unless it has just been renewed."""
    renewed_at = verdict.page.keys.restored_at
    return verdict.reason == "expired" and not (renewed_at and verdict.page.is_expired(renewed_at))
