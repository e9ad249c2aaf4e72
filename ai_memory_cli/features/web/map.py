"""The whole vault at a glance: each page, the day that it would go, and the links between them."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from math import ceil, inf
from typing import Any, NamedTuple

from ...core.cache.catalogue import LIVE
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View
from ...core.values.page import Page
from ...core.values.paths import stem
from ...core.values.times import maybe_datetime, to_datetime
from ...setup.init import with_half_life
from ...sweep.policy import UNTOUCHABLE, Terms, Verdict, decide, standing
from ...sweep.survey import Survey
from .words import LATER, LEFT_ALONE, SOON, days_until, folder_of, with_parents

MAX_DOTS = 12_000  # past this, a dot stands for several pages
MAX_FOLDERS = 200
_MAX_BRIDGES = 80
OTHERS = "*"  # in place of a folder's name, for all the small ones together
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


def _rows(view: View, folder: str) -> list[Any]:
    """What the catalogue alone says of each live page, which is far quicker than loading the pages."""
    columns = "path, tier, pinned, unreadable, archived, due, expires"
    return view.rows(f"SELECT {columns} FROM pages WHERE +kind = {LIVE} AND instr(path, ?) = 1", folder)


def _roughly(survey: Survey, rows: list[Any]) -> Iterator[MapPage]:
    terms, wanted = survey.terms, {path for path, *_ in rows}
    going = [page for page in survey.view.due(terms.swept, terms.now) if page.path in wanted]
    judged = {verdict.page.path: _shown(verdict, terms) for verdict in survey.verdicts(going)}
    for path, tier, pinned, unreadable, archived, due, expires in rows:
        reason = standing(tier, pinned, unreadable, terms.swept, archived)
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


# The map as the data that the browser draws: folders, dots in them, and the lines between.


class Outlook(NamedTuple):
    """A day is a whole number from today, and None means never."""

    kind: str  # decays, protected, archived or alone
    fades: int | None  # from this day on, only a hold keeps the page
    goes: int | None  # the first day on which a sweep would take it
    archive: bool = False  # where it goes

    def order(self) -> tuple[bool, bool, float, float]:
        """From a folder's centre outwards, so that time wears it away from the edge."""
        goes, fades = (inf if day is None else day for day in (self.goes, self.fades))
        return self.kind != "protected", self.kind != "alone", -goes, -fades


def draw(vault_map: VaultMap) -> dict[str, Any]:
    pages = vault_map.pages
    names = _folders_shown([folder_of(page.path) for page in pages])
    sizes = Counter(names).most_common()
    number_of = {name: number for number, (name, _) in enumerate(sizes)}
    folders = [number_of[name] for name in names]
    outlooks = [_outlook(page, vault_map.at) for page in pages]
    tally = sorted(Counter(outlooks).items(), key=lambda item: item[0].order())
    rank_of = {outlook: rank for rank, (outlook, _) in enumerate(tally)}
    ranks = [rank_of[outlook] for outlook in outlooks]  # a dot gives its outlook as a place in the tally
    order = sorted(range(len(pages)), key=lambda i: (folders[i], ranks[i]))

    per_dot = 1 if len(pages) <= MAX_DOTS else ceil(2 * len(pages) / MAX_DOTS)
    dots: list[dict[str, Any]] = []
    dot_of = {}
    for _, alike in groupby(order, lambda i: (folders[i], outlooks[i].kind, outlooks[i].goes is None)):
        members = list(alike)
        for start in range(0, len(members), per_dot):
            group = members[start : start + per_dot]
            middle = group[len(group) // 2]
            dot_of[middle] = len(dots)
            page = pages[middle]
            on = page.goes_at and page.goes_at.date().isoformat()  # the date that `mem explain` gives
            dot = {"folder": folders[middle], "path": page.path, "title": page.title, "on": on}
            dots.append(dot | {"outlook": ranks[middle], "goes": outlooks[middle].goes, "pages": len(group)})

    losses: dict[str, Counter[int]] = {name: Counter() for name in number_of}
    for name, outlook in zip(names, outlooks, strict=True):
        if outlook.goes is not None:
            losses[name][outlook.goes] += 1
    ends = (sorted((folders[start], folders[end])) for start, end in vault_map.links)
    bridges = Counter((a, b) for a, b in ends if a != b)
    return {
        "today": vault_map.at.date().isoformat(),
        "soon": SOON,
        "later": LATER,
        "rough": vault_map.rough,
        "perDot": per_dot,
        "folders": [{"name": name, "pages": size, "losses": losses[name]} for name, size in sizes],
        "dots": dots,
        "tally": [outlook._asdict() | {"pages": number} for outlook, number in tally],
        "links": [(dot_of[start], dot_of[end]) for start, end in vault_map.links] if per_dot == 1 else [],
        "bridges": [{"from": a, "to": b, "links": n} for (a, b), n in bridges.most_common(_MAX_BRIDGES)],
    }


def _outlook(page: MapPage, now: datetime) -> Outlook:
    if not (page.fades_at or page.goes_at):
        return Outlook(LEFT_ALONE.get(page.reason, "protected"), None, None)
    goes = days_until(page.goes_at, now) if page.goes_at else None
    fades = days_until(page.fades_at, now) if page.fades_at and page.fades_at != page.goes_at else goes
    return Outlook("decays", fades, goes, page.archive)


def _folders_shown(folders: list[str]) -> list[str]:
    """The folder in which each is shown: itself or, where there are too many, one further up."""
    shown_as = {folder: folder for folder in folders}
    for depth in range(max((folder.count("/") for folder in shown_as), default=0), 0, -1):
        above = {folder: ["", *with_parents(folder)][: depth + 1][-1] for folder in shown_as}
        if len(set(shown_as.values())) <= MAX_FOLDERS or len(set(above.values())) == 1:
            break
        shown_as = above
    shown = [shown_as[folder] for folder in folders]
    largest = dict(Counter(shown).most_common(MAX_FOLDERS))
    return [name if name in largest else OTHERS for name in shown]
