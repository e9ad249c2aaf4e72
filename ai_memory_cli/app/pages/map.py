"""The whole vault at a glance: each page, the day that it would go, and the links between them."""

from datetime import datetime
from itertools import islice
from typing import NamedTuple

from ...domain.patterns import literal
from ...domain.selection import Selection
from ...domain.times import maybe_datetime, to_datetime
from ...retention.policy import Verdict, decide
from ..core.base import Base
from ..core.half_life import with_half_life
from ..core.run import begin
from ..survey import Survey

_MAX_LINKERS = 500  # of one page. A thousand pages of one name, each linking to it, would make a million


class MapPage(NamedTuple):
    path: str
    title: str
    reason: str  # today's
    fades_at: datetime | None  # when it would go if nothing held it. None if never
    goes_at: datetime | None  # when a sweep would take it. For both, a time that has passed is given as now


class VaultMap(NamedTuple):
    at: datetime
    pages: tuple[MapPage, ...]
    links: tuple[tuple[int, int], ...]  # from and to, as places in `pages`
    rough: bool


def vault_map(
    vault: Base, *, folder: str = "", half_life_days: float | None = None, rough_past: int | None = None
) -> VaultMap:
    """Every page with the day that it would go if left alone, and the links. Looking is not reading.

    With more pages than `rough_past` the map is `rough`, and several times as quick: it has no `links`,
    and a link counts as a hold only for a page that would go today.
    """
    with begin(vault) as run:
        run = with_half_life(run, half_life_days)
        survey, now = Survey(run), to_datetime(run.now)
        pages = survey.view.live(Selection(paths=("/" + literal(folder),) if folder else ()))
        rough = rough_past is not None and len(pages) > rough_past

        def moment(time: float) -> datetime | None:
            return now if time <= run.now else maybe_datetime(time)

        def shown(verdict: Verdict) -> MapPage:
            note, goes_at = verdict.page.note, moment(verdict.goes_at)
            unheld = decide(verdict.page, verdict.score, (), survey.terms) if verdict.holds else None
            return MapPage(
                note.path, note.title, verdict.reason, moment(unheld.goes_at) if unheld else goes_at, goes_at
            )

        verdicts = survey.verdicts(pages, thorough=not rough)
        places = {} if rough else {page.path: place for place, page in enumerate(pages)}
        links = (
            (places[source], places[path])
            for path, sources in survey.view.linkers([] if rough else [page.note for page in pages]).items()
            for source in islice(sources, _MAX_LINKERS)
            if source in places and source != path
        )
        return VaultMap(at=now, pages=tuple(map(shown, verdicts)), links=tuple(sorted(links)), rough=rough)
