"""Counting tags."""

from collections import Counter
from typing import NamedTuple, Unpack

from ...domain.paths import fold
from ..core.arguments import checked_limit
from ..core.base import Base
from ..core.run import begin
from ..core.selection import Filters, selection
from ..core.view import View


class Tag(NamedTuple):
    tag: str  # as it is most often spelled
    count: int  # type: ignore[assignment]  # of the pages that have it, or a tag nested under it


class Tags(NamedTuple):
    tags: tuple[Tag, ...]


def tags(vault: Base, *, limit: int | None = None, **filters: Unpack[Filters]) -> Tags:
    """The tags of the live pages, commonest first. A count is what `list` gives for that tag."""
    limit = checked_limit(limit)
    with begin(vault) as run:
        pages = View(run).live(selection(run, filters))
    counts: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {}
    for own, times in Counter(page.note.tags for page in pages).items():
        nested = {"/".join(tag.split("/")[: depth + 1]) for tag in own for depth in range(tag.count("/") + 1)}
        for folded, spelled in {fold(tag): tag for tag in sorted(nested) if tag}.items():
            counts[folded] += times
            spellings.setdefault(folded, Counter())[spelled] += times
    order = sorted(counts, key=lambda folded: (-counts[folded], folded))[:limit]
    return Tags(tags=tuple(Tag(tag=spellings[f].most_common(1)[0][0], count=counts[f]) for f in order))
