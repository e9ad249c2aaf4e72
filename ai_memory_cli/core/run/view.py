"""The whole vault as its files have it now: the questions that commands put to the catalogue."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, cached_property, wraps
from heapq import nsmallest
from itertools import chain, islice
from math import inf
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from unicodedata import normalize

from ..cache.catalogue import BOARD, LIVE, MAY_RETURN, RETURNED, TRASHED, UNSTAMPED, Catalogue, decode, listed
from ..cache.database import IN_LIST
from ..disk.locations import upwards
from ..disk.scan import Scan
from ..editors.look import Look
from ..editors.settings import EditorSettings
from ..values.errors import Problem
from ..values.links import maybe_orphans
from ..values.page import Link, Note, Page, is_visible
from ..values.paths import TRASH, folded_tag, matcher
from ..values.selection import EVERY_PAGE, Selection
from ..values.settings import Rule
from . import links
from .refresh import Alongside, refresh
from .run import Run

P = ParamSpec("P")
T = TypeVar("T")

_SLACK = 60  # seconds. The catalogue's cold times only shortlist; the score decides
CAN_DECAY = f"kind = {LIVE} AND unreadable = 0 AND pinned = 0 AND tier {IN_LIST}"
_WITH_CHORE = "pages INDEXED BY pages_chores WHERE chore AND chore = ?"


class Group(NamedTuple):
    """Live pages that share a fate, unless they are cold or expired."""

    tier: str | None
    pinned: bool
    unreadable: bool
    when_cold: str
    archived: bool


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
        self.alongside: Alongside | None = None  # to be set before the first query
        self._refreshed: tuple[Catalogue, Scan] | None = None
        self._linkers: dict[frozenset[str], dict[str, frozenset[str]]] = {}

    @query
    def _refresh(self) -> tuple[Catalogue, Scan]:
        catalogue = self.run.cache.catalogue()
        if self._refreshed is None or self._refreshed[0] is not catalogue:
            self._refreshed = catalogue, refresh(self.run, catalogue, self.alongside)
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

    @property
    def editor_settings(self) -> EditorSettings:
        self._refresh()
        return self.run.editor_settings

    @query
    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.catalogue.db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    @query
    def pages(self, where: str, *values: object) -> list[Page]:
        """With their queued reads counted, which the rows lack."""
        return self.run.from_records(self.catalogue.records(where, *values))

    # Pages.

    def live(self, wanted: Selection = EVERY_PAGE) -> list[Page]:
        # A queued read only makes a page warmer, so the catalogue's cold times miss none.
        by_row = Selection(tags=wanted.tags, paths=wanted.paths) if self.run.is_preview else wanted
        return self.select(self._shortlist(by_row), wanted)

    @query
    def _shortlist(self, wanted: Selection) -> list[Page]:
        """The live pages, less those that the row alone shows not to be wanted."""
        tests: list[tuple[str, object]] = [("instr(tags, ?)", folded_tag(tag)) for tag in wanted.tags]
        if wanted.tiers:
            tier = "coalesce(tier, 'none')" if "none" in wanted.tiers else "tier"
            tests.append((f"{tier} {IN_LIST}", listed(wanted.tiers)))
        if wanted.cold_by is not None:
            tests.append(("due <= ?", wanted.cold_by))
        if wanted.archived:
            tests.append(("archived = ?", True))
        if wanted.since is not None:
            tests.append(("used >= ?", wanted.since))
        if wanted.paths:
            self.catalogue.db.create_function("matches", 1, matcher(wanted.paths))
            tests.append(("matches(path) = ?", True))
        indexed = f"kind = {LIVE} AND unreadable IN (0, 1) AND pinned IN ({'1' if wanted.pinned else '0, 1'})"
        is_live = indexed if wanted.tiers or wanted.pinned else f"+kind = {LIVE}"
        where = " AND ".join([is_live, *(test for test, _ in tests)])
        return self.pages(where, *(value for _, value in tests))

    def trashed(self, wanted: Selection = EVERY_PAGE) -> list[Page]:
        """Every file in the trash, mem's or not."""
        return self.select(self.pages("kind = ?", TRASHED), wanted)

    def at(self, paths: Sequence[str] | set[str]) -> list[Page]:
        """Live or trashed. A board comes as a page with no tier."""
        return self.pages(f"path {IN_LIST}", listed(paths)) if paths else []

    @query
    def named(self, names: set[str], *, trashed: bool = False) -> dict[str, list[str]]:
        return self.catalogue.named(names, TRASHED if trashed else LIVE)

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

    def due(self, tiers: tuple[str, ...], by: float) -> list[Page]:
        """The live pages that may be expired by then, or cold in one of these tiers. No other is."""
        if self.run.is_preview:
            return self.live()
        cold = self.pages(f"{CAN_DECAY} AND due <= ?", listed(tiers), by + _SLACK)
        return once_each(cold + self.pages(f"expires <= ? AND +kind = {LIVE}", by + _SLACK))

    def unsaved(self) -> list[Page]:
        """The live pages that may have keys to write, for a queued read or a return from the trash."""
        run = self.run
        pages = self.pages(f"id IN (SELECT id FROM {_WITH_CHORE})", RETURNED)
        if digests := run.reads.moved_digests():
            pages += self.pages(f"digest {IN_LIST} AND +kind = {LIVE}", listed(digests))
        paths = run.reads.by_path.keys() | (run.emptied.keys() & self.scan.paths if run.emptied else set())
        pages += self.at([path for path in paths if not path.startswith(TRASH)])
        return [page for page in once_each(pages) if page.tier and not page.note.problem]

    def unstamped(self) -> list[str]:
        """The paths of the live pages whose last edit is to be recorded with a new hash."""
        return self.column(f"SELECT path FROM {_WITH_CHORE}", UNSTAMPED)

    def with_queries(self) -> list[Note]:
        return [page.note for page in self.pages("has_query")]

    def with_tasks(self) -> list[Page]:
        """The pages, live or trashed, that have an open task."""
        return self.pages("tasks IS NOT NULL")

    def task_counts(self) -> Counter[str]:
        """How many pages, live or trashed, have each open task."""
        lists = self.column("SELECT tasks FROM pages WHERE tasks IS NOT NULL")
        return Counter(task for tasks in lists for task in tasks.split("\n"))

    @query
    def has_match(self, rule: Rule, matches: Callable[[Note], bool]) -> bool:
        """Whether any page, live or trashed, `matches` for this rule."""
        catalogue, key = self.catalogue, f"a match for {rule.label()}"
        last = catalogue.recall(key)  # trying that page first spares a search of the vault
        records = chain(catalogue.records("path = ?", last), catalogue.records(f"+kind != {BOARD}"))
        found = next((note for note, _, _ in records if matches(note)), None)
        if found and found.path != last and not found.in_trash:
            self.run.cache.remember(key, found.path)
        return found is not None

    def problems(self, *, trashed: bool = False) -> list[Problem]:
        """What cannot be read among the live pages, or else in the trash."""
        run, kinds = self.run, [TRASHED] if trashed else [LIVE, BOARD]
        pages = self.pages(f"kind {IN_LIST} AND unreadable = 1", listed(kinds))
        found = [page.note.problem for page in pages if page.note.problem]
        if not trashed:
            found += run.reads.problems + self.scan.problems
            if run.ages.trouble and self.rows("SELECT 1 FROM pages WHERE from_git LIMIT 1"):
                found.append(run.ages.trouble)
        return sorted(found, key=lambda problem: problem.path)

    # Counts and scores, from the rows alone.

    @cached_property
    def census(self) -> Counter[Group]:
        """How many live pages there are of each group."""
        if self.run.is_preview:
            return Counter(map(_group, self.live()))
        rows = self.rows(
            f"SELECT count(*), {', '.join(Group._fields)} FROM pages WHERE kind = {LIVE} "
            "GROUP BY unreadable, pinned, tier, when_cold, archived"
        )
        return Counter({Group(*group): count for count, *group in rows})

    @query
    def scores(self, but: Container[str] = ()) -> dict[str, float]:
        """Of the readable live pages. Those that are `unsaved` must be left out, and all in a preview."""
        score, now = self.run.model.score, self.run.now
        rows = self.catalogue.db.execute(
            f"SELECT path, curve FROM pages WHERE +kind = {LIVE} AND NOT unreadable"
        )
        return {path: score(decode(curve), now) for path, curve in rows if path not in but}

    def strongest(self, count: int) -> list[Page]:
        """A few live pages that include the `count` with the highest scores."""
        if self.run.is_preview:
            return self.live()
        best = nsmallest(count, ((-score, path) for path, score in self.scores().items()))
        return once_each(self.at([path for _, path in best]) + self.unsaved())

    # The trash.

    def trashed_between(self, start: float = -inf, end: float = inf) -> list[tuple[str, float]]:
        """The place and `trashed_at` of the files that mem trashed in that time, earliest first."""
        sql = f"SELECT path, due FROM pages INDEXED BY pages_trashed WHERE kind = {TRASHED}"
        return self.rows(f"{sql} AND due BETWEEN ? AND ? ORDER BY due", start, end)

    def trash_places(self, starts: Iterable[str] = ("",)) -> list[str]:
        """Of every file in the trash, mem's or not, or of those whose paths within it have these `starts`."""
        forms = {TRASH + normalize(form, start) for start in starts for form in ("NFC", "NFD")}
        within = "pages.path BETWEEN value AND value || char(0x10FFFF)"
        return self.column(f"SELECT pages.path FROM json_each(?) JOIN pages ON {within}", listed(forms))

    def may_return(self, starts: Iterable[str]) -> set[str]:
        """The places of the trashed pages that a sweep may bring back. It loads few of the others.

        `starts` begin the paths that something other than a link may want back.
        """
        if self.run.is_preview:
            return set(self.trash_places())
        if not self.rows(f"SELECT 1 FROM pages WHERE kind = {TRASHED} LIMIT 1"):
            return set()
        places = {*self.trash_places(starts), *self.column(f"SELECT path FROM {_WITH_CHORE}", MAY_RETURN)}
        places.update(TRASH + path for path in self.run.reads.by_path)
        places.update(place for place, _ in self.trashed_between(self.run.now))
        return places | self._maybe_linked_in_trash(places)

    @query
    def _maybe_linked_in_trash(self, also: set[str]) -> set[str]:
        return links.maybe_linked_in_trash(self.catalogue, also)

    # Links.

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
    def reached(self, wanted: set[Link]) -> dict[Link, list[str]]:
        """The pages, live or trashed, that each link reaches. Empty where it reaches none."""
        return links.reached(self.catalogue, wanted)

    @cached_property
    def around(self) -> "View | None":
        """The Obsidian vault that this vault is a folder of."""
        above = islice(upwards(self.run.root), 1, None)
        root = next((folder for folder in above if os.path.isdir(f"{folder}/.obsidian")), None)
        return View(self.run.elsewhere(root)) if root else None

    @query
    def linkers_of_outsiders(self, notes: Sequence[Note]) -> dict[str, set[str]]:
        return links.from_outside(self.catalogue, notes)


def once_each(pages: Iterable[Page]) -> list[Page]:
    return list({page.path: page for page in pages}.values())


def _group(page: Page) -> Group:
    return Group(page.tier, page.pinned, page.note.problem is not None, page.when_cold, page.archived)
