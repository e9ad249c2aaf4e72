"""Listing pages, and counting their tags."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, Unpack

from ..core.run.base import Base, Duration, Moment, checked_limit, choice, later
from ..core.run.lookup import Filters, selection
from ..core.run.run import begin
from ..core.run.view import View
from ..core.values.errors import Problem
from ..core.values.paths import fold
from ..core.values.selection import EVERY_PAGE
from ..sweep.policy import Verdict
from ..sweep.survey import Survey
from .info import PageInfo, describe

_ORDERS: dict[str, Callable[[Verdict], Any]] = {
    "score": lambda verdict: -verdict.score.value,
    "cold": lambda verdict: verdict.score.cold_at,
    "updated": lambda verdict: -verdict.page.edited_at,
    "read": lambda verdict: -(verdict.page.keys.last_accessed_at or 0),
    "reads": lambda verdict: -(verdict.page.keys.access_count or 0),
    "title": lambda verdict: fold(verdict.page.note.title),
    "path": lambda verdict: 0,
}
SORTS = tuple(_ORDERS)


class Listing(NamedTuple):
    pages: tuple[PageInfo, ...]
    problems: tuple[Problem, ...]


def list_pages(
    vault: Base,
    *,
    limit: int | None = None,
    sort: str = "score",
    reverse: bool = False,
    at: Moment | None = None,
    model: str | None = None,
    **filters: Unpack[Filters],
) -> Listing:
    """Pages with their scores and verdicts. Listing is not reading."""
    order, limit = _ORDERS[choice("sort", sort, SORTS)], checked_limit(limit)
    with begin(vault, at, model) as run:
        survey, wanted = Survey(run), selection(run, filters)
        view = survey.view
        if limit is not None and (wanted, sort, reverse) == (EVERY_PAGE, "score", False):
            pages = view.strongest(limit)
        else:
            pages = view.live(wanted)
        verdicts = survey.verdicts(page for page in pages if not page.note.problem)
        verdicts.sort(key=lambda verdict: (order(verdict), verdict.page.note.path), reverse=reverse)
        described = tuple(describe(verdict, run.now) for verdict in verdicts[:limit])
        return Listing(pages=described, problems=tuple(view.problems()))


def at_risk(vault: Base, within: Duration = "14d") -> tuple[PageInfo, ...]:
    """The pages that a sweep would take by then if left alone, as they stand today, weakest first."""
    with begin(vault) as run:
        return tuple(describe(verdict, run.now) for verdict in going_within(Survey(run), within))


def going_within(survey: Survey, within: Duration) -> list[Verdict]:
    by = later(survey.run.now, within, "within")
    verdicts = survey.verdicts(survey.view.due(survey.terms.swept, by), thorough=True)
    # One that only a link keeps today goes with the page that links to it, and that page is listed.
    going = [v for v in verdicts if v.goes or (v.goes_at < by and v.reason != "linked")]
    return sorted(going, key=lambda verdict: (not verdict.goes, verdict.score.value, verdict.page.path))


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
