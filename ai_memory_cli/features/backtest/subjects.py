"""The pages of a replay: each one's past, under today's tier and pin, and what held it on each day."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.git.versions import read_notes
from ...core.run.run import Run
from ...core.run.view import View
from ...core.values.links import TITLE, names, resolve
from ...core.values.page import Keys, Link, Note, Page
from ...core.values.paths import nfc
from ...core.values.settings import Settings
from ...sweep.holds import Case, own_holds
from ...sweep.policy import standing
from .lives import read_lives
from .replay import Gap, Life, Period, Periods, cold_gaps, live_through, union, without


class Subject(NamedTuple):
    life: Life
    page: Page  # made episodic where it is protected, to show what that would cost
    protected: bool  # by its tier or a pin
    own_holds: Periods | None = None  # when its own text held it. None where holds are left out
    links: dict[int, Periods] | None = None  # when it linked to each other page, by that page's index
    held: Periods = ()  # under any model: by its own text, or by a link from a protected page

    @property
    def can_decay(self) -> bool:
        always_held = self.held and not any(without(self.held, self.life.born, self.life.end))
        return not (self.protected or always_held)

    def gaps(self, settings: Settings) -> list[Gap]:
        return live_through(self.life, self.page, settings, self.held)


class _Version(NamedTuple):
    owner: int  # the index of its page
    page: Page
    period: Period


def subjects(run: Run, *, all_pages: bool = False, loaded: Sequence[Page] = ()) -> list[Subject]:
    """A page that is gone has the keys that it was last committed with. `loaded` is every live page."""
    lives = read_lives(run)
    today = {nfc(page.path): page.note for page in (() if all_pages else loaded or View(run).live())}
    found = []
    for life in lives:
        # An archived page is replayed under the rules of the path that it came from.
        note = (life.present and today.get(life.place)) or Note(life.path, life.keys, "")
        note = note._replace(path=life.path)
        page = Page(note, note.keys, run.settings.defaults_for(note), life.born, "git")
        reason = standing(page.tier, page.pinned, note.problem is not None, run.settings.sweep.tiers)
        as_it_is = not all_pages and reason == "warm"
        found.append(Subject(life, page if as_it_is else _episodic(page), not (as_it_is or all_pages)))
    if all_pages or all(subject.protected for subject in found):
        return found
    versions = _versions(run, found)
    held = _held(run, versions)
    links = _links(versions, found) if run.settings.sweep.keep_linked else {}
    found = [s._replace(own_holds=held.get(i, ()), links=links.get(i)) for i, s in enumerate(found)]
    linked = _linked(found, lambda index: () if found[index].protected else None)
    return [s._replace(held=union((*held.get(i, ()), *linked.get(i, ())))) for i, s in enumerate(found)]


def as_swept(run: Run, pages: Sequence[Subject]) -> list[list[Gap]]:
    """Each page's gaps with every hold, those that depend on the run's model too."""
    settings = run.settings
    plain = [page.gaps(settings) for page in run.counting(f"Replaying {run.model.name}", pages)]
    if all(page.own_holds is None for page in pages):
        return plain
    openings = _held(run, list(_openings(pages)))

    def away(index: int) -> Periods | None:
        """A page keeps others only while it stays on its own merits."""
        page = pages[index]
        if page.protected:
            return None
        own = _holding(plain[index], union((*(page.own_holds or ()), *openings.get(index, ()))))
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
        if page.links and (absences := away(index)) is not None:
            for target, periods in page.links.items():
                found[target] += [part for period in periods for part in without(absences, *period)]
    return found


def _episodic(page: Page) -> Page:
    """A salience that is only its tier's default goes with the tier."""
    usual = page.keys.salience == page.defaults.tier_salience(page.tier)
    keys = Keys("episodic", None if usual else page.keys.salience)
    return page._replace(keys=keys, defaults=page.defaults._replace(tier=None))


def _versions(run: Run, pages: Sequence[Subject]) -> list[_Version]:
    """Each committed text of these pages, with the time for which it stood."""
    texts, notes = [text for subject in pages for text in subject.life.texts], []
    for done, batch in in_batches(lambda some: read_notes(run.root, some), texts):
        run.progress("Reading past links", done, len(texts))
        notes += batch
    versions: list[_Version] = []
    for owner, (life, page, *_) in enumerate(pages):
        ends = [*(text.since for text in life.texts[1:]), life.end]
        for text, end in zip(life.texts, ends, strict=True):
            then = Page(notes[len(versions)], Keys(page.tier), page.defaults, text.since, "git")
            versions.append(_Version(owner, then, Period(text.since, end)))
    return versions


def _openings(pages: Sequence[Subject]) -> Iterable[_Version]:
    """A version with no text for each time that a page was opened. How long it holds depends on the model."""
    for owner, (life, page, *_) in enumerate(pages):
        for at in life.openings:
            opened = page._replace(note=Note(life.path, Keys(), ""), keys=Keys(page.tier, opened_at=at))
            yield _Version(owner, opened, Period(at, inf))


def _held(run: Run, versions: Sequence[_Version]) -> dict[int, Periods]:
    """When each page was held, by the sweep's own list of holds."""

    class PastView(View):
        def task_counts(self) -> Counter[str]:
            """A template's line is known by the pages that have ever had it."""
            had = {(version.owner, task) for version in versions for task in version.page.note.tasks}
            return Counter(task for _, task in had)

    by_page, found = {id(version.page): version for version in versions}, defaultdict(list)
    for page, hold in own_holds(Case(run, PastView(run), [v.page for v in versions])) if versions else ():
        owner, _, (start, end) = by_page[id(page)]
        found[owner].append(Period(start, end if hold.until is None else min(end, hold.until)))
    return {owner: union(periods) for owner, periods in found.items()}


def _links(versions: Sequence[_Version], pages: Sequence[Subject]) -> dict[int, dict[int, Periods]]:
    """For each page, when it linked to each other. A page answers to every name that it has ever had."""
    owners = defaultdict(set)
    notes = ((version.owner, version.page.note) for version in versions)
    # Most of a page's versions agree on all that its names are made from.
    for (owner, *_), note in {(o, n.path, n.title, n.aliases, n.ids, n.due): n for o, n in notes}.items():
        for name in names(note):
            owners[name].add(owner)
    # A title that pages share names none of them.
    named = {name: some for name, some in owners.items() if len(some) == 1 or name[:1] != TITLE}

    @cache
    def held_by(link: Link) -> set[int]:
        """A link by name still finds its page in the archive, so it does not keep the page out of there."""
        reached = {owner for name in resolve(link, named) for owner in named[name]}
        return {owner for owner in reached if link.form != "wiki" or pages[owner].page.when_cold == "trash"}

    found: dict[int, dict[int, list[Period]]] = defaultdict(lambda: defaultdict(list))
    for owner, page, period in versions:
        if page.note.links and page.defaults.keeps_links:
            for target in set().union(*map(held_by, page.note.links)) - {owner}:
                found[owner][target].append(period)
    return {owner: {target: union(each) for target, each in own.items()} for owner, own in found.items()}
