"""What would have held each page on each day of its past."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.git.history import Step
from ...core.git.versions import read_blobs
from ...core.pages.read import parse_page
from ...core.run.run import Run
from ...core.run.view import View
from ...core.values.links import TITLE, names, resolve
from ...core.values.page import MAX_PAGE_BYTES, Keys, Link, Note, Page
from ...core.values.paths import TRASH
from ...sweep.holds import Case, own_holds
from .lives import Life, read_lives
from .replay import Period, Periods, Replay, union, without


class _Stage(NamedTuple):
    """A page as it stood for a part of its life."""

    life: Life
    page: Page
    period: Period


def lives_with_holds(run: Run, *, all_pages: bool = False, loaded: Sequence[Page] = ()) -> list[Life]:
    """As `read_lives`, with the holds that no model changes."""
    lives = read_lives(run, all_pages=all_pages, loaded=loaded)
    if not (all_pages or all(life.protected for life in lives)):
        stages = _stages(run, lives)
        for life, periods in _held(run, stages).items():
            life.own_holds = periods
        if run.settings.sweep.keep_linked:
            _add_linkers(stages)
    return lives


def replays(run: Run, lives: Sequence[Life]) -> dict[Life, Replay]:
    """Each page with every hold, those that depend on the run's model too."""
    gaps = {life: life.gaps(run.settings) for life in run.counting(f"Replaying {run.model.name}", lives)}
    opened = _held(run, [_opening(life, at) for life in lives for at in life.openings])
    own = {life: union(life.own_holds, opened.get(life, ())) for life in lives}

    @cache
    def away(life: Life) -> Periods:
        """A page keeps others only while it stays on its own merits."""
        return () if life.protected else union(Replay(gaps[life], own[life]).under(run.model)[0])

    def held(life: Life) -> Periods:
        links = ((source, period) for source, periods in life.linkers.items() for period in periods)
        return union(own[life], *(without(away(source), *period) for source, period in links))

    return {life: Replay(gaps[life], held(life)) for life in lives}


def _stages(run: Run, lives: Sequence[Life]) -> list[_Stage]:
    """Each committed text of these pages."""
    texts, notes = [text for life in lives for text in life.texts], []
    for done, batch in in_batches(partial(_read_notes, run.root), texts):
        run.progress("Reading past links", done, len(texts))
        notes += batch
    stages: list[_Stage] = []
    for life in lives:
        for start, end in pairwise([*(text.at for text in life.texts), life.end]):
            page = Page(notes[len(stages)], Keys(life.page.tier), life.page.defaults, start, "git")
            stages.append(_Stage(life, page, (start, end)))
    return stages


def _read_notes(root: str, texts: Sequence[Step]) -> list[Note]:
    blobs = read_blobs(root, [text.new or "" for text in texts])
    return [
        parse_page(text.path.removeprefix(TRASH), data if len(data) <= MAX_PAGE_BYTES else b"").note
        for text, (_, data) in zip(texts, blobs, strict=True)
    ]


def _opening(life: Life, at: float) -> _Stage:
    """It has no text, so that only the opening can hold it. For how long depends on the model."""
    note, keys = Note(life.page.path, Keys(), ""), Keys(life.page.tier, opened_at=at)
    return _Stage(life, life.page._replace(note=note, keys=keys), (at, inf))


def _held(run: Run, stages: Sequence[_Stage]) -> dict[Life, Periods]:
    """When each page was held, by the sweep's own list of holds."""

    class PastView(View):
        def task_counts(self) -> Counter[str]:
            """A template's line is known by the pages that have ever had it."""
            had = {(life, task) for life, page, _ in stages for task in page.note.tasks}
            return Counter(task for _, task in had)

    by_page, found = {id(stage.page): stage for stage in stages}, defaultdict(list)
    for page, hold in own_holds(Case(run, PastView(run), [s.page for s in stages])) if stages else ():
        life, _, (start, end) = by_page[id(page)]
        found[life].append((start, end if hold.until is None else min(end, hold.until)))
    return {life: union(periods) for life, periods in found.items()}


def _add_linkers(stages: Sequence[_Stage]) -> None:
    """A page answers to every name that it has ever had."""
    owners = defaultdict(set)
    notes = ((life, page.note) for life, page, _ in stages)
    # Most of a page's texts agree on all that its names are made from.
    for (life, *_), note in {(o, n.path, n.title, n.aliases, n.ids, n.due): n for o, n in notes}.items():
        for name in names(note):
            owners[name].add(life)
    # A title that pages share names none of them.
    named = {name: some for name, some in owners.items() if len(some) == 1 or name[:1] != TITLE}

    @cache
    def held_by(link: Link) -> set[Life]:
        """A link by name still finds its page in the archive, so it does not keep the page out of there."""
        reached = {life for name in resolve(link, named) for life in named[name]}
        return {life for life in reached if link.form != "wiki" or life.page.when_cold == "trash"}

    for source, page, period in stages:
        if page.defaults.keeps_links:
            for target in set().union(*map(held_by, page.note.links)) - {source}:
                target.linkers[source] = union(target.linkers.get(source, ()), [period])
