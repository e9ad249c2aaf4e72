"""What the git history says of each page: when it came and went, when it was used, and what held it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.disk.scan import may_hold_page
from ...core.git.history import commits, live_path
from ...core.git.repository import GitError, Repository, in_repository
from ...core.pages.read import parse_page
from ...core.run.run import Run
from ...core.run.view import View
from ...core.scores.events import count_read
from ...core.values.links import TITLE, names, resolve
from ...core.values.page import MAX_PAGE_BYTES, Keys, Link, Note, Page
from ...core.values.paths import TRASH, nfc
from ...core.values.settings import Settings
from ...core.values.times import DAY
from ...review.versions import Revision, Trail, Version, read_blobs, read_versions, trails
from ...sweep.holds import Case, own_holds
from ...sweep.policy import standing
from .replay import Gap, Period, Periods, Replay, union, without

BULK = 50  # a commit that edits more pages is a script's work, not a visit to each
_RETURNS = ("restored_at", "revived_at")


class NoHistoryError(GitError):
    code = "no-history"


@dataclass(eq=False)
class Life:
    """One page's past, under today's tier and pin."""

    page: Page  # made episodic where it is protected, to show what that would cost
    protected: bool  # by its tier or a pin
    born: float
    end: float  # its deletion, or the end of the history
    returns: dict[float, bool]  # the time of each, and whether it was an edit as well as a read
    texts: list[Revision]  # the last of each day. A write of mem's keys makes none
    openings: set[float]  # each `opened_at` that it has had
    own_holds: Periods = ()  # when its own text held it
    linkers: dict["Life", Periods] = field(default_factory=dict)  # when each other page linked to it

    @cached_property
    def held(self) -> Periods:
        """When it was held under any model: by its own text, or by a link from a protected page."""
        return union(self.own_holds, *(when for source, when in self.linkers.items() if source.protected))

    @cached_property
    def can_decay(self) -> bool:
        always_held = self.held and not any(without(self.held, self.born, self.end))
        return not (self.protected or always_held)

    def gaps(self, settings: Settings) -> list[Gap]:
        """The page keeps its tier and salience. Its age and its reads start again from its first day."""
        keys = Keys(self.page.keys.tier, self.page.keys.salience, created_at=self.born)
        page, start, gaps = self.page._replace(keys=keys), self.born, []
        for at, is_edit in self.returns.items():
            gaps.append(Gap(page, start, at, returned=True))
            page, start = count_read(page, at, settings), at
            if is_edit:
                page = page._replace(edited_at=at)
        return [*gaps, Gap(page, start, self.end, returned=False)]


class _Changes(NamedTuple):
    """One page's steps, and what its text shows each to be."""

    steps: list[Revision]
    edits: list[Revision]
    reads: list[float]


def read_lives(run: Run, *, all_pages: bool = False, loaded: Sequence[Page] = ()) -> list[Life]:
    """Every page that the history has held. `loaded` is every live page, if the caller has them."""
    root, settings = run.root, run.settings
    history = commits(root, _head(root), archive=settings.archive)
    followed = trails(history, cache(lambda path: may_hold_page(root, path, settings.ignore)))
    if not followed:
        raise NoHistoryError("No commit holds a page of this vault. Commit your notes, and try again later.")
    versions = _versions(run, followed)
    pages = [changes for trail in followed for changes in _interpret(trail, versions)]
    edited = Counter(step.commit for changes in pages for step in changes.edits)
    latest = max(step.at for trail in followed for step in trail)
    # A sweep into a trash that git ignores looks like a deletion, but for the file that lies there.
    trashed = {nfc(file.relative_to(root).as_posix()) for file in Path(root, TRASH).rglob("*")}
    swept = {steps[-1].path: steps for steps, _, _ in pages if TRASH + steps[-1].path in trashed}
    today = {nfc(page.path): page.note for page in (() if all_pages else loaded or View(run).live())}
    lives = []
    for steps, edits, reads in pages:
        born, last = steps[0].at, steps[-1]
        returns = _once_a_day(born, [step.at for step in edits if edited[step.commit] <= BULK], reads)
        present = bool(last.new) or swept.get(last.path) is steps
        end = max(latest if present else last.at, max(returns, default=born))
        place = next(step.path for step in reversed(steps) if not step.path.startswith(TRASH))
        # A page that is gone has the keys that it was last committed with.
        version = versions.get(last.new or last.old or "")
        note = (present and today.get(place)) or Note(place, version.keys if version else Keys(), "")
        # An archived page is replayed under the rules of the path that it came from.
        home = live_path(place, settings.archive) if any(step.archiving for step in steps) else place
        page = Page(note := note._replace(path=home), note.keys, settings.defaults_for(note), born, "git")
        is_swept = standing(page.tier, page.pinned, note.problem is not None, settings.sweep.tiers) == "warm"
        opened = (versions[step.new].keys.opened_at for step in steps if step.new in versions)
        life = Life(
            page=page if is_swept and not all_pages else _episodic(page),
            protected=not (is_swept or all_pages),
            born=born,
            end=end,
            returns=returns,
            texts=_daily_texts(steps, edits),
            openings=set() if all_pages else {at for at in opened if at is not None},
        )
        lives.append(life)
    if not (all_pages or all(life.protected for life in lives)):
        _add_holds(run, lives)
    return lives


def _episodic(page: Page) -> Page:
    """A salience that is only its tier's default goes with the tier."""
    usual = page.keys.salience == page.defaults.tier_salience(page.tier)
    keys = Keys("episodic", None if usual else page.keys.salience)
    return page._replace(keys=keys, defaults=page.defaults._replace(tier=None))


def _daily_texts(steps: list[Revision], edits: list[Revision]) -> list[Revision]:
    """A sweep runs once a day, so it would have seen no more than these."""
    moves = (step for before, step in pairwise(steps) if step.new and step.path != before.path)
    in_order = sorted({steps[0], *edits, *moves}, key=lambda step: (step.at, step.commit))
    return list({step.at // DAY: step for step in in_order}.values())


def _head(root: str) -> str:
    if not in_repository(root):
        raise NoHistoryError("This vault is not in a git repository, so it has no history to replay.")
    repository = Repository.at(root)
    if not (head := repository.head):
        raise NoHistoryError("The git repository has no commits yet, so it has no history to replay.")
    if repository.is_shallow:
        raise NoHistoryError(
            "This is a shallow clone, so its history is cut short. Run `git fetch --unshallow`."
        )
    return head


def _versions(run: Run, followed: list[Trail]) -> dict[str, Version]:
    """mem never takes its hash off a page, so a page's last version says whether to read the others."""

    def read(ids: list[str]) -> dict[str, Version]:
        found: dict[str, Version] = {}
        for done, batch in in_batches(partial(read_versions, run.root), ids):
            run.progress("Reading past versions", done, len(ids))
            found |= batch
        return found

    ends = ([trail[-1], *(step for step in trail if not step.new)] for trail in followed)
    lasts = [{step.new or step.old or "" for step in steps} for steps in ends]
    versions = read(list(set().union(*lasts)))
    stamped = {name for name, version in versions.items() if version.keys.content_hash}
    steps = [step for trail, last in zip(followed, lasts, strict=True) if last & stamped for step in trail]
    wanted = dict.fromkeys(name for step in steps for name in (step.old, step.new) if name)
    return versions | read([name for name in wanted if name not in versions])


def _interpret(trail: Trail, versions: dict[str, Version]) -> list[_Changes]:
    """A trail holds a second page where a new one has taken the path of one that left."""
    pages = [page := _Changes([trail[0]], [], [])]
    for step in trail[1:]:
        old = step.old or page.steps[-1].old or ""
        before, after = versions.get(old), versions.get(step.new or "")
        if step.old is None and not _is_restored(before, after):
            pages.append(page := _Changes([step], [], []))
            continue
        page.steps.append(step)
        # The archive respells a page's links, and gives back the text that it took.
        is_back = step.path != page.steps[-2].path and any(s.archiving and s.old == step.new for s in trail)
        if step.new in (None, old) or is_back:
            continue
        if not (step.archiving or _only_keys_changed(before, after)):
            page.edits.append(step)
        if before and after and (after.keys.access_count or 0) > (before.keys.access_count or 0):
            # Reads wait in a queue, so the page knows their time better than the commit does.
            read_at = after.keys.last_accessed_at
            fresh = read_at is not None and read_at != before.keys.last_accessed_at
            page.reads.append(min(read_at, step.at) if read_at and fresh else step.at)
    return pages


def _only_keys_changed(before: Version | None, after: Version | None) -> bool:
    if before is None or after is None:
        return False
    return before.digest == after.digest and bool(before.keys.content_hash or after.keys.content_hash)


def _is_restored(before: Version | None, after: Version | None) -> bool:
    """Whether a page that left came back from the trash, by `git revert`, by hand or by `mem restore`."""
    if before is None or after is None:
        return False
    keys = after.keys
    reverted = after == before and keys.content_hash is not None
    returned = any(getattr(keys, key) not in (None, getattr(before.keys, key)) for key in _RETURNS)
    return reverted or returned or keys.trashed_at is not None


def _once_a_day(born: float, edits: list[int], reads: list[float]) -> dict[float, bool]:
    """The first use of each UTC day after the page's first. It is an edit if any that day was."""
    days: dict[float, float] = {}
    for at in sorted([*edits, *reads]):
        days.setdefault(at // DAY, at)
    edited = {at // DAY for at in edits}
    return {at: day in edited for day, at in days.items() if day > born // DAY}


# What would have held each page on each day.


class _Stage(NamedTuple):
    """A page as it stood for a part of its life."""

    life: Life
    page: Page
    period: Period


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


def _add_holds(run: Run, lives: Sequence[Life]) -> None:
    """Those that no model changes, from each committed text of these pages."""
    texts, notes = [text for life in lives for text in life.texts], []
    for done, batch in in_batches(partial(_read_notes, run.root), texts):
        run.progress("Reading past links", done, len(texts))
        notes += batch
    stages: list[_Stage] = []
    for life in lives:
        for start, end in pairwise([*(text.at for text in life.texts), life.end]):
            page = Page(notes[len(stages)], Keys(life.page.tier), life.page.defaults, start, "git")
            stages.append(_Stage(life, page, (start, end)))
    for life, periods in _held(run, stages).items():
        life.own_holds = periods
    if run.settings.sweep.keep_linked:
        _add_linkers(stages)


def _read_notes(root: str, texts: Sequence[Revision]) -> list[Note]:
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
