"""The pages of a replay: each one's past, under the tier and the pin that it has today."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.git.versions import Version, read_versions
from ...core.run.run import Run
from ...core.run.view import View
from ...core.values.page import Keys, Note, Page
from ...core.values.paths import nfc
from ...core.values.settings import Settings
from ...sweep.policy import standing
from .holds import Past, opened, pasts
from .lives import read_lives
from .periods import Period, Periods, union, without
from .replay import Gap, Life, cold_gaps, live_through


class Subject(NamedTuple):
    life: Life
    page: Page  # made episodic where it is protected, to show what that would cost
    protected: bool  # by its tier or a pin
    past: Past | None = None  # None where holds are left out
    held: Periods = ()  # under any model: by its own text, or by a link from a protected page

    @property
    def can_decay(self) -> bool:
        always_held = self.held and not any(without(self.held, self.life.born, self.life.end))
        return not (self.protected or always_held)

    def gaps(self, settings: Settings) -> list[Gap]:
        return live_through(self.life, self.page, settings, self.held)


def subjects(run: Run, *, all_pages: bool = False, loaded: Sequence[Page] = ()) -> list[Subject]:
    """A page that is gone has the keys that it was last committed with. `loaded` is every live page."""
    lives = _lives(run)
    current = () if all_pages else loaded or View(run).live()
    today = {nfc(page.path): page._replace(keys=page.note.keys) for page in current}
    found = []
    for life in lives:
        live = today.get(life.path) if life.present else None
        note = Note(life.path, Keys(), "")
        page = live or Page(note, life.keys, run.settings.defaults_for(note), life.born, "git")
        as_it_is = not all_pages and _can_decay(run, page)
        found.append(Subject(life, page if as_it_is else _episodic(page), not (as_it_is or all_pages)))
    if all_pages or all(subject.protected for subject in found):
        return found
    known = pasts(run, lives, [subject.page for subject in found])
    found = [subject._replace(past=past) for subject, past in zip(found, known, strict=True)]
    linked = _linked(found, lambda index: () if found[index].protected else None)
    return [s._replace(held=union((*known[i].held, *linked.get(i, ())))) for i, s in enumerate(found)]


def as_swept(run: Run, pages: Sequence[Subject]) -> list[list[Gap]]:
    """Each page's gaps with every hold, those that depend on the run's model too."""
    settings = run.settings
    plain = [page.gaps(settings) for page in run.counting(f"Replaying {run.model.name}", pages)]
    if not any(page.past for page in pages):
        return plain
    openings = opened(run, [page.life for page in pages], [page.page for page in pages])

    def away(index: int) -> Periods | None:
        """A page keeps others only while it stays on its own merits."""
        page = pages[index]
        if page.protected or not page.past:
            return None
        own = _holding(plain[index], union((*page.past.held, *openings.get(index, ()))))
        return union(period for cold in cold_gaps(own, run.model) for period in cold.in_trash())

    linked = _linked(pages, away)
    return [
        _holding(gaps, union((*page.held, *openings.get(index, ()), *linked.get(index, ()))))
        for index, (page, gaps) in enumerate(zip(pages, plain, strict=True))
    ]


def _holding(gaps: list[Gap], held: Periods) -> list[Gap]:
    return gaps if held == gaps[0].held else [gap._replace(held=held) for gap in gaps]


def _linked(pages: Sequence[Subject], away: Callable[[int], Periods | None]) -> dict[int, list[Period]]:
    """When each page had a link from one that was not `away`. None leaves a page's links out."""
    found: dict[int, list[Period]] = defaultdict(list)
    for index, page in enumerate(pages):
        if page.past and page.past.links and (absences := away(index)) is not None:
            for target, periods in page.past.links.items():
                found[target] += [part for period in periods for part in without(absences, *period)]
    return found


def _lives(run: Run) -> list[Life]:

    def read(ids: list[str], keyed_only: bool) -> dict[str, Version]:
        versions: dict[str, Version] = {}
        for done, batch in in_batches(lambda some: read_versions(run.root, some, keyed_only), ids):
            run.progress("Reading past versions", done, len(ids))
            versions |= batch
        return versions

    return read_lives(run.root, run.settings, read)


def _can_decay(run: Run, page: Page) -> bool:
    return standing(page.tier, page.pinned, page.note.problem is not None, run.settings.sweep.tiers) == "warm"


def _episodic(page: Page) -> Page:
    """A salience that is only its tier's default goes with the tier."""
    usual = page.keys.salience == page.defaults.tier_salience(page.tier)
    keys = Keys("episodic", None if usual else page.keys.salience)
    return page._replace(keys=keys, defaults=page.defaults._replace(tier=None))
