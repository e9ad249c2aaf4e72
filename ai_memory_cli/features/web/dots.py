"""A vault's map as the data that the browser draws: folders, dots in them, and the lines between.

A day is a whole number from today. `goes` is the first on which a sweep would take a page, and from
`fades` until then only a hold keeps it. None means never. `on` is the date that `mem explain` gives.
"""

from collections import Counter
from datetime import datetime
from itertools import groupby
from math import ceil, inf
from typing import Any, NamedTuple

from ...api import MapPage, VaultMap
from .words import LATER, LEFT_ALONE, SOON, days_until, folder_of, with_parents

MAX_DOTS = 12_000  # past this, a dot stands for several pages
MAX_FOLDERS = 200
_MAX_BRIDGES = 80
OTHERS = "*"  # in place of a folder's name, for all the small ones together


class Outlook(NamedTuple):
    kind: str  # decays, protected, archived or alone
    fades: int | None
    goes: int | None
    archive: bool = False  # where it goes

    def order(self) -> tuple[bool, bool, float, float]:
        """From a folder's centre outwards, so that time wears it away from the edge."""
        goes, fades = (inf if day is None else day for day in (self.goes, self.fades))
        return self.kind != "protected", self.kind != "alone", -goes, -fades


def draw(vault_map: VaultMap) -> dict[str, Any]:
    pages = vault_map.pages
    outlooks = [_outlook(page, vault_map.at) for page in pages]
    own_folders = [folder_of(page.path) for page in pages]
    shown_as = _fewer_folders(Counter(own_folders))
    folders = [shown_as[folder] for folder in own_folders]
    sizes = dict(Counter(folders).most_common())
    number_of = {folder: number for number, folder in enumerate(sizes)}
    tally = Counter(outlooks)
    rank = {outlook: place for place, outlook in enumerate(sorted(tally, key=Outlook.order))}
    order = sorted(range(len(pages)), key=lambda i: (number_of[folders[i]], rank[outlooks[i]]))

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
            on = page.goes_at and page.goes_at.date().isoformat()
            dot = {"folder": number_of[folders[middle]], "path": page.path, "title": page.title, "on": on}
            dots.append(dot | outlooks[middle]._asdict() | {"pages": len(group)})

    losses: dict[str, Counter[int]] = {folder: Counter() for folder in sizes}
    for folder, outlook in zip(folders, outlooks, strict=True):
        if outlook.goes is not None:
            losses[folder][outlook.goes] += 1
    places = [number_of[folder] for folder in folders]
    bridges = Counter(
        (a, b) if a < b else (b, a)
        for start, end in vault_map.links
        if (a := places[start]) != (b := places[end])
    )
    return {
        "today": vault_map.at.date().isoformat(),
        "soon": SOON,
        "later": LATER,
        "rough": vault_map.rough,
        "perDot": per_dot,
        "folders": [{"name": name, "pages": size, "losses": losses[name]} for name, size in sizes.items()],
        "dots": dots,
        "tally": [outlook._asdict() | {"pages": number} for outlook, number in tally.items()],
        "links": [(dot_of[start], dot_of[end]) for start, end in vault_map.links] if per_dot == 1 else [],
        "bridges": [{"from": a, "to": b, "links": n} for (a, b), n in bridges.most_common(_MAX_BRIDGES)],
    }


def _outlook(page: MapPage, now: datetime) -> Outlook:
    fades, goes = (days_until(time, now) if time else None for time in (page.fades_at, page.goes_at))
    if fades is not None or goes is not None:
        return Outlook("decays", fades, goes, page.archive)
    return Outlook(LEFT_ALONE.get(page.reason, "protected"), None, None)


def _fewer_folders(sizes: Counter[str]) -> dict[str, str]:
    """The folder in which each is shown: itself or, where there are too many, one further up."""
    shown_as = {folder: folder for folder in sizes}
    for depth in range(max((folder.count("/") for folder in sizes), default=0), 0, -1):
        above = {folder: ["", *with_parents(folder)][: depth + 1][-1] for folder in sizes}
        if len(set(shown_as.values())) <= MAX_FOLDERS or len(set(above.values())) == 1:
            break
        shown_as = above
    totals: Counter[str] = Counter()
    for folder, size in sizes.items():
        totals[shown_as[folder]] += size
    largest = dict(totals.most_common(MAX_FOLDERS))
    return {folder: shown if shown in largest else OTHERS for folder, shown in shown_as.items()}
