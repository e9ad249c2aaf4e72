"""The whole vault as its files have it now. Every query gives pages as they now stand."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, cached_property, wraps
from heapq import nsmallest
from itertools import chain, islice
from math import inf
from typing import Concatenate, ParamSpec, TypeVar
from unicodedata import normalize

from ..cache.catalogue import BOARD, LIVE, MAY_RETURN, RETURNED, TRASHED, UNSTAMPED, Catalogue, Group
from ..disk.locations import upwards
from ..disk.scan import Scan
from ..editors.look import Look
from ..local import ledger
from ..values.errors import Problem
from ..values.links import maybe_orphans
from ..values.page import Link, Note, Page, is_agents, is_visible
from ..values.paths import TRASH
from ..values.selection import EVERY_PAGE, Selection
from ..values.settings import Rule
from . import links
from .presence import Presence
from .refresh import refresh
from .run import Run

P = ParamSpec("P")
T = TypeVar("T")

_SLACK = 60  # seconds. The catalogue's cold times only shortlist; the score decides


def query(ask: Callable[Concatenate["View", P], T]) -> Callable[Concatenate["View", P], T]:
    """For a function that only reads the cache. If the cache proves damaged, a new one answers."""

    @wraps(ask)
    def mending(view: "View", /, *arguments: P.args, **options: P.kwargs) -> T:
        while True:
            try:
                return ask(view, *arguments, **options)
            except sqlite3.DatabaseError as error:
                view.run.cache.give_up(error)

    return mending


class View:
    """The first query brings the catalogue up to date, so a view that is never asked costs nothing."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._refreshed: tuple[Catalogue, Scan] | None = None
        self._linkers: dict[frozenset[str], dict[str, frozenset[str]]] = {}

    @query
    def _refresh(self) -> tuple[Catalogue, Scan]:
        catalogue = self.run.cache.catalogue()
        if self._refreshed is None or self._refreshed[0] is not catalogue:
            self._refreshed = catalogue, refresh(self.run, catalogue)
            self.run.found_editors(self._refreshed[1].editor_folders)
        return self._refreshed

    @property
    def catalogue(self) -> Catalogue:
        """For a `query`."""
        return self._refresh()[0]

    @property
    def scan(self) -> Scan:
        return self._refresh()[1]

    @property
    def editors(self) -> Look:
        """With those whose folders only a walk of the vault finds."""
        self._refresh()
        return self.run.editors

    @query
    def live(self, wanted: Selection = EVERY_PAGE) -> list[Page]:
        # A queued read only makes a page warmer, so the catalogue's cold times miss none.
        by_row = Selection(tags=wanted.tags, paths=wanted.paths) if self.run.is_preview else wanted
        return self.select(self.run.from_records(self.catalogue.live(by_row)), wanted)

    @query
    def trashed(self, wanted: Selection = EVERY_PAGE) -> list[Page]:
        """Every file in the trash, mem's or not."""
        return self.select(self.run.from_records(self.catalogue.of_kind(TRASHED)), wanted)

    @query
    def at(self, paths: Sequence[str] | set[str]) -> list[Page]:
        """Live or trashed. A board comes as a page with no tier."""
        return self.run.from_records(self.catalogue.at(paths)) if paths else []

    def hidden(self, paths: Iterable[str]) -> set[str]:
        """Those that belong to another project than the agent's, to which they are not named."""
        if (within := self.run.vault.within) is None:
            return set()
        return {page.path for page in self.at(set(paths)) if not is_visible(page.note.project, within)}

    def select(self, pages: list[Page], wanted: Selection) -> list[Page]:
        if wanted == EVERY_PAGE:
            return pages
        model, timed = self.run.model, wanted.cold_by is not None
        pages = [
            page for page in pages if wanted.accepts(page, model.cold_at(model.curve(page)) if timed else 0)
        ]
        if wanted.orphans:
            unsure = maybe_orphans([page.note for page in pages])
            pages = [page for page in pages if page.path in unsure]
            linked = self.backlinks([page.note for page in pages])
            pages = [page for page in pages if page.path not in linked]
        return pages

    @query
    def due(self, tiers: tuple[str, ...], by: float) -> list[Page]:
        """The live pages that may be expired by then, or cold in one of these tiers. No other is."""
        if self.run.is_preview:
            return self.live()
        return once_each(self.run.from_records(self.catalogue.due(tiers, by + _SLACK)))

    @query
    def strongest(self, count: int) -> list[Page]:
        """A few live pages that include the `count` with the highest scores."""
        if self.run.is_preview:
            return self.live()
        score, now = self.run.model.score, self.run.now
        best = nsmallest(count, ((-score(curve, now), path) for path, curve in self.catalogue.curves()))
        return once_each(self.at([path for _, path in best]) + self.ahead())

    @query
    def ahead(self) -> list[Page]:
        """The live pages that may be ahead of their files, by a queued read or a return from the trash."""
        run, catalogue = self.run, self.catalogue
        paths = run.reads.by_path.keys() | (run.emptied.keys() & self.scan.paths if run.emptied else set())
        records = chain(
            catalogue.chores(RETURNED),
            catalogue.with_digests(run.reads.moved_digests()),
            catalogue.at(path for path in paths if not path.startswith(TRASH)),
        )
        return [page for page in once_each(run.from_records(records)) if page.tier and not page.note.problem]

    @query
    def unstamped(self) -> list[str]:
        """The paths of the live pages whose last edit is to be recorded with a new hash."""
        return self.catalogue.chore_paths(UNSTAMPED)

    @query
    def census(self) -> Counter[Group]:
        """How many live pages there are of each group."""
        return Counter(map(_group, self.live())) if self.run.is_preview else self.catalogue.census()

    @query
    def scores(self, but: set[str]) -> list[float]:
        """Of the readable live pages, by their rows: leave out those that are `ahead`."""
        score, now = self.run.model.score, self.run.now
        return [score(curve, now) for path, curve in self.catalogue.curves() if path not in but]

    @query
    def cold_times(self, by: float, but: set[str]) -> list[float]:
        """When the pages that can decay go cold, up to a time. By their rows too."""
        return self.catalogue.cold_times(self.run.settings.sweep.tiers, by, but)

    @cached_property
    def person(self) -> Presence:
        return self._presence(self.uses(by_person=True))

    @cached_property
    def anyone(self) -> Presence:
        """Agents too."""
        return self._presence(self.uses(by_person=False))

    def presence_for(self, page: Page) -> Presence:
        return self.anyone if is_agents(page.note.project) else self.person

    def _presence(self, uses: list[float]) -> Presence:
        run = self.run
        return Presence(uses, run.now, run.settings.sweep.idle_days, self._first_use())

    @query
    def _first_use(self) -> float:
        return self.catalogue.first_use() or -inf

    @query
    def uses(self, *, by_person: bool) -> list[float]:
        """Times at which a page was edited or read. mem's own writes are not among them."""
        root, catalogue = self.run.root, self.catalogue
        reads = [read.at for read in self.run.reads.all if not (by_person and read.actor)]
        if by_person:
            return (
                reads
                + ledger.uses(root)
                + catalogue.uses("used_by_person", but=ledger.AGENT_EDITS.load(root))
            )
        return reads + ledger.uses(root) + catalogue.uses("used")

    @query
    def trashed_between(self, start: float = -inf, end: float = inf) -> list[tuple[str, float]]:
        """The place and `trashed_at` of the files that mem trashed in that time, earliest first."""
        return list(self.catalogue.trashed_between(start, end))

    @query
    def trash_places(self) -> list[str]:
        """Of every file in the trash, mem's or not."""
        return self.catalogue.starting_with([TRASH])

    @query
    def may_return(self, starts: Iterable[str]) -> set[str]:
        """The places of the trashed pages that a sweep may bring back. It loads few of the others.

        `starts` begin the paths that something other than a link may want back.
        """
        run, catalogue = self.run, self.catalogue
        if run.is_preview:
            return set(self.trash_places())
        if not next(catalogue.trashed_between(-inf, inf), None):
            return set()
        forms = {TRASH + normalize(form, path) for path in starts for form in ("NFC", "NFD")}
        places = {*catalogue.starting_with(forms), *catalogue.chore_paths(MAY_RETURN)}
        places.update(TRASH + path for path in run.reads.by_path)
        places.update(place for place, _ in catalogue.trashed_between(run.now, inf))
        linking = [record.note for record in catalogue.at(places)]
        return places.union(links.maybe_linked_in_trash(catalogue, linking))

    @query
    def linking_to(self, endings: tuple[str, ...]) -> list[Note]:
        """Every file, trashed or not, that has a link with one of these loosely spelled endings."""
        keys = set(self.catalogue.lines("links", LIVE, BOARD, TRASHED)) if endings else ()
        rows = self.catalogue.mentioning("links", {key for key in keys if key.endswith(endings)})
        return [record.note for record in self.catalogue.at(path for path, _ in rows)]

    @query
    def with_queries(self) -> list[Note]:
        return [record.note for record in self.catalogue.records("has_query")]

    @cached_property
    def around(self) -> "View | None":
        """The Obsidian vault that this vault is a folder of."""
        above = islice(upwards(self.run.root), 1, None)
        root = next((folder for folder in above if os.path.isdir(f"{folder}/.obsidian")), None)
        return View(self.run.elsewhere(root)) if root else None

    @query
    def linkers_of_outsiders(self, notes: Sequence[Note]) -> dict[str, set[str]]:
        return links.from_outside(self.catalogue, notes)

    @query
    def task_counts(self) -> Counter[str]:
        return self.catalogue.task_counts()

    @query
    def with_tasks(self) -> list[Page]:
        """The pages, live or trashed, that have an open task."""
        return self.run.from_records(self.catalogue.records("tasks IS NOT NULL"))

    @query
    def named(self, names: set[str], *, trashed: bool = False) -> dict[str, list[str]]:
        return self.catalogue.named(names, trashed=trashed)

    @query
    def has_match(self, rule: Rule, matches: Callable[[Note], bool]) -> bool:
        """Whether any page, live or trashed, `matches` for this rule."""
        catalogue, key = self.catalogue, f"a match for {rule.label()}"
        last = catalogue.recall(key)  # trying that page first spares a search of the vault
        records = chain(catalogue.at([last] if last else []), catalogue.live(), catalogue.of_kind(TRASHED))
        found = next((note for note, _, _ in records if matches(note)), None)
        if found and found.path != last and not found.in_trash:
            self.run.cache.remember(key, found.path)
        return found is not None

    @query
    def linkers(self, notes: Sequence[Note], but: frozenset[str] = frozenset()) -> dict[str, frozenset[str]]:
        """For each of these, every file that links to it: live, trashed or a board, and itself if it does.

        `but` are trashed pages to leave out, which spares following every link within a large trash.
        """
        known = self._linkers.setdefault(but, {})
        if new := [note for note in notes if note.path not in known]:
            found = links.linkers(self.catalogue, new, but)
            known |= dict.fromkeys([note.path for note in new], frozenset[str]()) | found
        return {note.path: known[note.path] for note in notes}

    def backlinks(
        self, notes: Sequence[Note], also: Container[str] = (), but: frozenset[str] = frozenset()
    ) -> dict[str, list[str]]:
        """For each of these that has any, the other live pages and boards that link to it, in order.

        `also` are trashed pages to take for live. Pages of one name share a list, so change none.
        """

        @cache
        def live(sources: frozenset[str]) -> list[str]:
            return sorted(source for source in sources if source in also or not source.startswith(TRASH))

        found = (
            (path, [other for other in live(sources) if other != path] if path in sources else live(sources))
            for path, sources in self.linkers(notes, but).items()
            if sources
        )
        return {path: sources for path, sources in found if sources}

    @query
    def destinations(self, wanted: set[Link], *, trashed: bool = False) -> dict[Link, list[str]]:
        """The live pages, or the trashed ones, that each link reaches. Empty where it reaches none."""
        return links.destinations(self.catalogue, wanted, trashed=trashed)

    @query
    def doubtful_linkers(self) -> list[Note]:
        return links.doubtful(self.catalogue)

    @query
    def dated_after(self, time: float) -> list[Page]:
        """The live pages with a time that is later, or with an expiry."""
        return self.run.from_records(self.catalogue.dated_after(time))

    @query
    def adopted(self) -> list[str]:
        """The paths of the pages, live or trashed, that mem has written to but did not make."""
        return self.catalogue.adopted()

    @query
    def problems(self, *, trashed: bool = False) -> list[Problem]:
        """What cannot be read among the live pages, or else in the trash."""
        run = self.run
        if trashed:
            found = self.catalogue.problems(TRASHED)
        else:
            found = self.catalogue.problems(LIVE, BOARD) + run.reads.problems + self.scan.problems
            found += [run.ages.trouble] if run.ages.trouble and self.catalogue.uses_git() else []
        return sorted(found, key=lambda problem: problem.path)


def once_each(pages: Iterable[Page]) -> list[Page]:
    return list({page.path: page for page in pages}.values())


def _group(page: Page) -> Group:
    return Group(page.tier, page.pinned, page.note.problem is not None, page.when_cold, page.archived)
