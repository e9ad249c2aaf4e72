"""The whole vault at a glance: each page, the day that it would go, and the links between them."""

from datetime import datetime
from itertools import islice
from math import inf
from typing import NamedTuple

from ...core.cache.catalogue import LIVE
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View, query
from ...core.values.page import Page
from ...core.values.paths import stem
from ...core.values.times import maybe_datetime, to_datetime
from ...setup.half_life import with_half_life
from ...sweep.policy import UNTOUCHABLE, Terms, Verdict, decide, standing
from ...sweep.survey import Survey

_MAX_LINKERS = 500  # of one page. A thousand pages of one name, each linking to it, would make a million


class _Row(NamedTuple):
    """What the catalogue alone says of a live page, which is far quicker than loading the page."""

    path: str
    tier: str | None
    pinned: bool
    unreadable: bool
    due: float | None  # when it goes cold
    expires: float | None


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
            return VaultMap(at=to_datetime(run.now), pages=_roughly(survey, rows), links=(), rough=True)
        pages = survey.view.at([row.path for row in rows])
        return VaultMap(
            at=to_datetime(run.now),
            pages=tuple(_shown(verdict, survey.terms) for verdict in survey.verdicts(pages, thorough=True)),
            links=_links(survey.view, pages),
            rough=False,
        )


@query
def _rows(view: View, folder: str) -> list[_Row]:
    sql = f"SELECT {', '.join(_Row._fields)} FROM pages WHERE +kind = {LIVE} AND instr(path, ?) = 1"
    return list(map(_Row._make, view.catalogue.db.execute(sql, (folder,))))


def _roughly(survey: Survey, rows: list[_Row]) -> tuple[MapPage, ...]:
    terms, wanted = survey.terms, {row.path for row in rows}
    due = [page for page in survey.view.due(terms.swept, terms.now) if page.path in wanted]
    judged = {verdict.page.path: _shown(verdict, terms) for verdict in survey.verdicts(due)}

    def by_row(row: _Row) -> MapPage:
        archived = survey.run.settings.archive.holding(row.path) is not None
        reason = standing(row.tier, row.pinned, row.unreadable, terms.swept, archived)
        cold_at = row.due if reason == "warm" and row.due is not None else inf
        expiry = inf if reason in UNTOUCHABLE or row.expires is None else row.expires
        goes_at = _from_now(min(cold_at, expiry), terms)
        return MapPage(path=row.path, title=stem(row.path), reason=reason, fades_at=goes_at, goes_at=goes_at)

    return tuple(judged.get(row.path) or by_row(row) for row in rows)


def _shown(verdict: Verdict, terms: Terms) -> MapPage:
    page = verdict.page
    unheld = decide(page, verdict.score, (), terms) if verdict.holds else verdict
    return MapPage(
        path=page.path,
        title=page.note.title,
        reason=verdict.reason,
        fades_at=_from_now(unheld.goes_at, terms),
        goes_at=_from_now(verdict.goes_at, terms),
        archive=page.when_cold == "archive"
        and verdict.reason != "expired"
        and verdict.goes_at != page.expiry,
    )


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
