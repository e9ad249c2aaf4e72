"""Verdicts for pages: the evidence is gathered here, and `policy.decide` weighs it.

A page is scored, and then held on its own merits, if any speak for it. Only after that are the last resorts
asked, such as links, since they rest on which other pages stay on their own merits.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from ..core.run.returns import CHANGED, Stays, renewed_by_git, why_it_returns
from ..core.run.run import Run
from ..core.run.view import View, once_each
from ..core.scores.events import fresh_start, went_for
from ..core.values.page import Page
from .gate import Fate as Fate
from .gate import why_spared, window_end
from .holds import SOURCES, Case, Source, held_paths, in_force
from .policy import UNTOUCHABLE, Hold, Score, Terms, Verdict, decide

# Every reason in words, in the order that reports give them.
BECAUSE = {
    "warm": "score at or above the threshold",
    **{source.reason: source.because for source in SOURCES},
    "unmovable": "it cannot be moved to the archive",
    "private": "it would be less private where it would go",
    "waiting": "it goes at a later sweep",
    "protected-tier": "its tier is not swept",
    "pinned": "pinned, or in the working tier",
    "archived": "it lies in the archive",
    "no-tier": "no tier, so mem leaves it alone",
    "unreadable": "cannot be read with certainty",
    "expired": "its `expires_at` has passed",
    "cold": "score below the threshold",
}


class Survey:
    def __init__(self, run: Run, tiers: tuple[str, ...] = ()) -> None:
        """`tiers` replaces `sweep.tiers`."""
        self.run, self.view = run, View(run)
        self.terms = Terms(tiers or run.settings.sweep.tiers, run.model.threshold, run.now)
        self._fates: dict[frozenset[str], list[Fate]] = {}  # `status` and `doctor` ask more than once
        self._sources = in_force(run.settings)
        self._own_merits = [source for source in self._sources if not source.last_resort]

    def scored(self, pages: Iterable[Page]) -> list[Verdict]:
        """By the formula, before any hold. That is enough to rank pages, or to tell what has expired."""
        model, terms, now = self.run.model, self.terms, self.terms.now
        return [
            decide(page, Score(model.score(curve := model.curve(page), now), model.cold_at(curve)), (), terms)
            for page in pages
        ]

    def verdicts(self, pages: Iterable[Page], *, thorough: bool = False) -> list[Verdict]:
        """What a sweep would do with each page. `thorough` finds every hold, on pages that need none too."""
        verdicts = self._add_holds(self._renewed(pages), self._sources, thorough=thorough)
        return [self._unless_blocked(verdict) if verdict.archive else verdict for verdict in verdicts]

    def alone(self, page: Page) -> Verdict:
        """Without a look at the other pages, any of which might keep it."""
        return self._add_holds(self._renewed([page]), [s for s in self._sources if not s.needs_view])[0]

    def tonight(self) -> list[Verdict]:
        """For each live page that a sweep may move or write to. All the others stay for their standing."""
        return [self._unless_blocked(verdict) if verdict.goes else verdict for verdict in self._due]

    @cached_property
    def _due(self) -> list[Verdict]:
        pages = once_each(self.view.due(self.terms.swept, self.run.now) + self.view.unsaved())
        return self._add_holds(self._renewed(sorted(pages, key=lambda page: page.path)), self._sources)

    def _renewed(self, pages: Iterable[Page]) -> list[Verdict]:
        """As `scored`, but a page that would go is renewed if git shows that someone put it back."""
        return [
            self.scored([page])[0] if v.goes and (page := renewed_by_git(self.run, v.page)) else v
            for v in self.scored(pages)
        ]

    def _add_holds(
        self,
        verdicts: list[Verdict],
        sources: list[Source],
        *,
        thorough: bool = False,
        gone: frozenset[str] = frozenset(),
    ) -> list[Verdict]:
        """Decide again, with what these sources find. `gone` are trashed pages that keep no other."""
        could_go = [v.page for v in verdicts if thorough or v.reason not in UNTOUCHABLE]
        going = [v.page for v in verdicts if thorough or v.goes]
        staying = partial(self._staying, verdicts)
        holds: dict[str, list[Hold]] = {}
        for source in sources:
            if pages := going if source.last_resort else could_go:
                for page, hold in source.find(Case(self.run, self.view, pages, staying, gone)):
                    holds.setdefault(page.path, []).append(hold)
        return [self._with(v, own) if (own := holds.get(v.page.note.path)) else v for v in verdicts]

    def _with(self, verdict: Verdict, holds: list[Hold]) -> Verdict:
        return decide(verdict.page, verdict.score, [*verdict.holds, *holds], self.terms)

    def _staying(self, at_hand: list[Verdict], paths: set[str]) -> dict[str, Verdict]:
        """The verdicts of those `paths` that, on their own merits, stay out of the trash or come back."""
        known = [v for v in at_hand if v.page.note.path in paths and not v.holds]  # need not be loaded again
        others = self.view.at(paths.difference(verdict.page.note.path for verdict in known))
        verdicts = self._add_holds(known + self._renewed(others), self._own_merits)
        returning = self._returning([v for v in verdicts if v.page.note.in_trash])
        staying = {}
        for verdict in verdicts:
            page = verdict.page
            if returning.get(page.path) == CHANGED:  # which renews it
                staying[page.path] = self.scored([fresh_start(page, self.run.now)])[0]
            elif page.path in returning or not (page.note.in_trash or verdict.trash):
                staying[page.path] = verdict
        return staying

    def _unless_blocked(self, verdict: Verdict) -> Verdict:
        return self._with(verdict, [hold]) if (hold := self._blocked.get(verdict.page.path)) else verdict

    @cached_property
    def _blocked(self) -> dict[str, Hold]:
        """Which of tonight's moves cannot be made. It comes last, as a link may survive only if both move."""
        holds: dict[str, Hold] = {}
        if pages := [verdict.page for verdict in self._due if verdict.archive]:
            from .archive import blocked  # on most nights no page goes

            holds |= {path: Hold(*why) for path, why in blocked(self.view, pages).items()}
        if paths := [verdict.page.path for verdict in self._due if verdict.trash]:
            from .places import refusals

            holds |= {p: Hold("private", why, firm=True) for p, why in refusals(self.run.root, paths).items()}
        return holds

    # The trash.

    @cached_property
    def stays(self) -> Stays:
        return Stays(self.run)

    @cached_property
    def trash(self) -> list[Fate]:
        """Of every file there."""
        return self.fates(self.view.trashed())

    def trash_until(self, time: float) -> list[Fate]:
        """Of the files that may come back, or whose window may end by then. It loads few of the others."""
        due = self.view.trashed_between(end=time - window_end(0, self.run.settings))
        places = frozenset(self._may_return.union(p for p, _ in due if self.run.settings.sweep.purge))
        if places not in self._fates:
            self._fates[places] = self.fates(self.view.at(sorted(places)))
        return self._fates[places]

    def due_by(self, time: float) -> list[Fate]:
        """Of the files whose window ends by then."""
        return [
            fate for fate in self.trash_until(time) if fate.purge_at is not None and fate.purge_at <= time
        ]

    @cached_property
    def _may_return(self) -> set[str]:
        return self.view.may_return(held_paths(Case(self.run, self.view, ())))

    def fates(self, pages: Sequence[Page]) -> list[Fate]:
        """Of these files in the trash. Each is judged as if it were live."""
        verdicts = self._add_holds(self.scored(pages), self._own_merits, thorough=True)
        unwanted = frozenset(v.page.path for v in verdicts if not self._why_wanted(v))
        last_resorts = [source for source in self._sources if source.last_resort]
        verdicts = self._add_holds(verdicts, last_resorts, thorough=True, gone=unwanted)

        returning = self._returning(verdicts)
        # A page that is wanted keeps those that it links to, even while another has its path.
        wanted = {verdict.page.path: why for verdict in verdicts if (why := self._why_wanted(verdict))}
        others = frozenset(page.path for page in pages).difference(wanted)
        cold = [page.note for page in pages if went_for(page) == "cold"]
        linkers = self.view.backlinks(cold, also=wanted, but=others)
        fates, settings = [], self.run.settings
        for verdict in verdicts:
            page, path = verdict.page, verdict.page.path
            spared = why_spared(verdict, linkers[path][0] if path in linkers else None)
            purge_at = None
            if not spared and settings.sweep.purge and page.keys.trashed_at is not None:
                purge_at = window_end(self.stays.start(path, page.keys.trashed_at), settings)
            stranded = wanted.get(path) == CHANGED and path not in returning
            fates.append(Fate(page, returning.get(path), stranded, spared, purge_at))
        return fates

    def _why_wanted(self, trashed: Verdict) -> str | None:
        hold = trashed.holds[0].reason if trashed.holds else None
        return why_it_returns(trashed.page, self.run.now, None if trashed.trash else trashed.reason, hold)

    def _returning(self, trashed: list[Verdict]) -> dict[str, str]:
        """Why each comes back, of those that do: the latest wanted copy of a page, if its path is free."""
        wanted = [(verdict.page, why) for verdict in trashed if (why := self._why_wanted(verdict))]
        wanted.sort(key=lambda pair: (pair[1] == CHANGED, pair[0].keys.trashed_at or 0))
        taken = {page.path for page in self.view.at([page.note.home for page, _ in wanted])}
        latest = {page.note.home: (page.path, why) for page, why in wanted if page.note.home not in taken}
        return dict(latest.values())
