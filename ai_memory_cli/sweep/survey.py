"""Verdicts for pages: the evidence is gathered here, and `retention.policy.decide` weighs it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..core.run.run import Run
from ..core.run.view import View
from ..core.scores.events import bring_back
from ..core.values.page import Page
from .holds import SOURCES, Case, Source
from .policy import TRASHING, UNTOUCHABLE, Hold, Score, Terms, Verdict, decide
from .trash_policy import went_for, why_it_returns, why_not_purged, window_end

# Every reason in words, in the order that reports give them.
BECAUSE = {
    "warm": "score at or above the threshold",
    **{source.reason: source.because for source in SOURCES},
    "private": "the trash would be less private than its place",
    "protected-tier": "its tier is not swept",
    "pinned": "pinned, or in the working tier",
    "no-tier": "no tier, so mem leaves it alone",
    "unreadable": "cannot be read with certainty",
    "expired": "its `expires_at` has passed",
    "cold": "score below the threshold",
}


class Fate(NamedTuple):
    """What becomes of one file in the trash."""

    page: Page
    returns: str | None = None  # why the next sweep brings it back: `changed`, or a reason to keep it
    stranded: bool = False  # it has changed, but another page has its path
    spared: str | None = None  # why it is not purged, in words
    purge_at: float | None = None


class Survey:
    def __init__(self, run: Run, tiers: tuple[str, ...] = ()) -> None:
        """`tiers` replaces `sweep.tiers`."""
        sweep = run.settings.sweep
        self.run, self.view = run, View(run)
        self.terms = Terms(tiers or sweep.tiers, run.model.threshold, run.now)
        self._sources = [s for s in SOURCES if getattr(sweep, f"keep_{s.reason.replace('-', '_')}", True)]
        self._own_merits = [source for source in self._sources if not source.last_resort]
        self._last_resorts = [source for source in self._sources if source.last_resort]

    def scored(self, pages: Iterable[Page]) -> list[Verdict]:
        """By the formula, before any hold. That is enough to rank pages, or to tell what has expired."""
        model, terms, now = self.run.model, self.terms, self.terms.now
        return [
            decide(page, Score(model.score(curve := model.curve(page), now), model.cold_at(curve)), (), terms)
            for page in pages
        ]

    def verdicts(self, pages: Iterable[Page], *, thorough: bool = False) -> list[Verdict]:
        """What a sweep would do with each page. `thorough` finds every hold, on pages that need none too."""
        return self._held(self._returned(self.scored(pages)), self._sources, thorough=thorough)

    def alone(self, page: Page) -> Verdict:
        """Without a look at the other pages, any of which might keep it."""
        return self._held(self.scored([page]), [s for s in self._sources if not s.needs_view])[0]

    def _returned(self, verdicts: list[Verdict]) -> list[Verdict]:
        """A `git revert` in another clone brings a page back, and only the history shows it."""
        ages = self.run.ages
        for index, verdict in enumerate(verdicts if ages.in_git else ()):
            at = ages.returned_at(verdict.page) if verdict.trash else None
            if at is not None and at <= self.run.now:
                [verdicts[index]] = self.scored([bring_back(verdict.page, at)])
        return verdicts

    def _held(
        self,
        verdicts: list[Verdict],
        sources: list[Source],
        *,
        thorough: bool = False,
        gone: frozenset[str] = frozenset(),
    ) -> list[Verdict]:
        """With the holds that these sources find, after those that the verdicts have."""
        could_go = [v.page for v in verdicts if thorough or v.reason not in UNTOUCHABLE]
        going = could_go if thorough else [verdict.page for verdict in verdicts if verdict.reason in TRASHING]
        holds: dict[str, list[Hold]] = {}
        for source in sources:
            if pages := going if source.last_resort else could_go:
                for page, hold in source.find(Case(self.run, self.view, pages, self._staying, gone)):
                    holds.setdefault(page.path, []).append(hold)
        return [
            decide(v.page, v.score, [*v.holds, *own], self.terms)
            if (own := holds.get(v.page.note.path))
            else v
            for v in verdicts
        ]

    def _staying(self, paths: set[str]) -> dict[str, tuple[Page, float]]:
        """A page that is about to come back from the trash is among them."""
        verdicts = self._held(self._returned(self.scored(self.view.at(paths))), self._own_merits)
        returning = self._returning(self._wanted(v for v in verdicts if v.page.note.in_trash))
        staying = {v.page.path: (v.page, v.goes_at) for v in verdicts if not v.trash}
        for verdict in verdicts:
            page = verdict.page
            if returning.get(page.path) == "changed":  # which renews it
                staying[page.path] = page, self.scored([bring_back(page, self.run.now)])[0].goes_at
            elif page.note.in_trash and page.path not in returning:
                staying.pop(page.path, None)
        return staying

    def _wanted(self, trashed: Iterable[Verdict]) -> list[tuple[Page, str]]:
        """Those that have a reason to come back, with it."""
        return [(v.page, why) for v in trashed if (why := why_it_returns(v, self.run.now))]

    def _returning(self, wanted: list[tuple[Page, str]]) -> dict[str, str]:
        """Why each comes back, of those that do: the latest copy of a page, if its path is free."""
        wanted = sorted(wanted, key=lambda pair: (pair[1] == "changed", pair[0].keys.trashed_at or 0))
        taken = {page.path for page in self.view.at([page.note.home for page, _ in wanted])}
        latest = {page.note.home: (page.path, why) for page, why in wanted if page.note.home not in taken}
        return dict(latest.values())

    @cached_property
    def trash(self) -> list[Fate]:
        return self.fates(self.view.trashed())

    def fates(self, pages: Sequence[Page]) -> list[Fate]:
        """Of these files in the trash."""
        settings, cold = self.run.settings, [page.note for page in pages if went_for(page) == "cold"]
        paths = frozenset([page.note.path for page in pages])
        own = self._held(self.scored(pages), self._own_merits, thorough=True)
        wanted = self._wanted(own)
        gone = paths.difference(page.path for page, _ in wanted)
        verdicts = self._held(own, self._last_resorts, thorough=True, gone=gone)
        wanted += self._wanted(v for v in verdicts if v.holds and v.page.path in gone)
        returning, changed = self._returning(wanted), {page.path for page, why in wanted if why == "changed"}
        linkers = self.view.backlinks(cold, also=returning, but=paths.difference(returning))
        fates = []
        for verdict in verdicts:
            page, path = verdict.page, verdict.page.note.path
            spared = why_not_purged(verdict, linkers[path][0] if path in linkers else None)
            returns, stranded = returning.get(path), path in changed and path not in returning
            trashed_at = None if spared or not settings.sweep.purge else page.keys.trashed_at
            purge_at = None if trashed_at is None else window_end(trashed_at, settings)
            fates.append(Fate(page, returns, stranded, spared, purge_at))
        return fates
