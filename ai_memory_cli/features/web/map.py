"""The whole vault at a glance: each page, the day that it would go, and the links between them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from math import inf
from typing import Any, NamedTuple

from ...core.cache.catalogue import LIVE
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View, query
from ...core.values.page import Page
from ...core.values.paths import stem
from ...core.values.times import maybe_datetime, to_datetime
from ...setup.init import with_half_life
from ...sweep.policy import UNTOUCHABLE, Terms, Verdict, decide, standing
from ...sweep.survey import Survey

_MAX_LINKERS = 500  # of one page. A thousand pages of one name, each linking to it, would make a million


class MapPage(NamedTuple):
    path: str
    title: str
    reason: str  # today's
    fades_at: datetime | None  # when it would go if nothing held it. None if never
    goes_at: datetime | None  # when a sweep would take it. For both, a time that has passed is given as now
    archive: bool = False  # it would go to the archive. A rough map knows this only of those that go now


class VaultMap(NamedTuple):
    at: datetime
    pages: tuple[MapPage, ...]
    links: tuple[tuple[int, int], ...]  # from and to, as places in `pages`
    rough: bool


def vault_map(
    vault: Base, *, folder: str = "", half_life_days: float | None = None, rough_past: int | None = None
) -> VaultMap:
    """Every page with the day that it would go if left alone, and the links. Looking is not reading.

    With more pages than `rough_past` the map is `rough`, and many times as quick. It is exact for the
    pages that are cold or expired today. The rest have no holds, and file names for titles. It has no links.
    """
    folder = f"{folder.strip('/')}/".lstrip("/")
    with begin(vault) as run:
        survey = Survey(with_half_life(run, half_life_days))
        rows = _rows(survey.view, folder)
        if rough_past is not None and len(rows) > rough_past:
            return VaultMap(to_datetime(run.now), tuple(_roughly(survey, rows)), links=(), rough=True)
        pages = survey.view.at([path for path, *_ in rows])
        shown = tuple(_shown(verdict, survey.terms) for verdict in survey.verdicts(pages, thorough=True))
        return VaultMap(to_datetime(run.now), shown, links=_links(survey.view, pages), rough=False)


@query
def _rows(view: View, folder: str) -> list[Any]:
    """What the catalogue alone says of each live page, which is far quicker than loading the pages."""
    columns = "path, tier, pinned, unreadable, due, expires"
    sql = f"SELECT {columns} FROM pages WHERE +kind = {LIVE} AND instr(path, ?) = 1"
    return view.catalogue.db.execute(sql, (folder,)).fetchall()


def _roughly(survey: Survey, rows: list[Any]) -> Iterator[MapPage]:
    terms, archive, wanted = survey.terms, survey.run.settings.archive, {path for path, *_ in rows}
    going = [page for page in survey.view.due(terms.swept, terms.now) if page.path in wanted]
    judged = {verdict.page.path: _shown(verdict, terms) for verdict in survey.verdicts(going)}
    for path, tier, pinned, unreadable, due, expires in rows:
        reason = standing(tier, pinned, unreadable, terms.swept, archive.holding(path) is not None)
        cold_at = due if reason == "warm" and due is not None else inf
        expiry = inf if reason in UNTOUCHABLE or expires is None else expires
        goes_at = _from_now(min(cold_at, expiry), terms)
        yield judged.get(path) or MapPage(path, stem(path), reason, goes_at, goes_at)


def _shown(verdict: Verdict, terms: Terms) -> MapPage:
    page = verdict.page
    unheld = decide(page, verdict.score, (), terms) if verdict.holds else verdict
    fades_at, goes_at = _from_now(unheld.goes_at, terms), _from_now(verdict.goes_at, terms)
    expires = verdict.reason == "expired" or verdict.goes_at == page.expiry  # which means the trash
    archive = page.when_cold == "archive" and not expires
    return MapPage(page.path, page.note.title, verdict.reason, fades_at, goes_at, archive)


def _from_now(time: float, terms: Terms) -> datetime | None:
    return maybe_datetime(max(time, terms.now))


def _links(view: View, pages: list[Page]) -> tuple[tuple[int, int], ...]:
    places = {page.path: place for place, page in enumerate(pages)}
    links = [
        (places[source], places[path])
        for path, sources in view.linkers([page.note for page in pages]).items()
        for source in islice(sources, _MAX_LINKERS)
        if source in places and source != path
    ]
    return tuple(sorted(links))
