"""How large the vault would have been, and how often its owner would have found a page in the trash."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from ...core.run.base import Base
from ...core.run.run import Run, begin
from ...core.values.page import Note, Page
from ...core.values.paths import top_folder
from ...core.values.settings import MODELS
from ...core.values.times import DAY, to_datetime
from ...setup.init import with_half_life
from .replay import Cost, Untouched, cost, foresight, kept, total
from .subjects import Subject, as_swept, subjects

_CURVE_POINTS = 61


class Outcome(NamedTuple):
    size: float  # page-days outside the trash, over all page-days
    miss_rate: float  # returns that found their page in the trash, over all returns
    returns: int
    misses: int

    @classmethod
    def of(cls, cost: Cost) -> "Outcome":
        return cls(size=cost.size, miss_rate=cost.miss_rate, returns=cost.returns, misses=cost.misses)


class PolicyOutcome(NamedTuple):
    name: str  # decay, fsrs, untouched or foresight
    size: float
    miss_rate: float
    misses: int
    days: float | None = None  # of `untouched`


class Folder(NamedTuple):
    name: str  # "." for the pages at the vault's root
    pages: int
    returns: int
    size: float
    miss_rate: float
    if_episodic: Outcome  # with no pins or holds


class Backtest(NamedTuple):
    pages: int  # deleted ones too
    returns: int
    policies: tuple[PolicyOutcome, ...]  # the vault's own settings come first
    all_pages: bool
    since: datetime
    until: datetime
    can_decay: int
    decaying: Outcome  # the vault's settings, over those pages alone
    folders: tuple[Folder, ...]
    curve: tuple[PolicyOutcome, ...]  # `untouched` at every size


class _Row(NamedTuple):
    page: Subject
    as_set: Cost  # under its tier, its pin and its holds
    if_episodic: Cost


def backtest(vault: Base, *, all_pages: bool = False, half_life_days: float | None = None) -> Backtest:
    """Replay the git history. `all_pages` treats every page as episodic, with no pins or holds.

    `half_life_days` tries another half-life for the decay model, and changes no setting.
    """
    with begin(vault) as run:
        pages = subjects(run, all_pages=all_pages)
        run = with_half_life(run, half_life_days)
        settings = run.settings
        rows, gaps = [], []
        for page, own in zip(pages, as_swept(run, pages), strict=True):
            spent = cost(own, run.model)
            bare = cost([gap._replace(held=()) for gap in own], run.model) if own[0].held else spent
            rows.append(_Row(page, spent if page.can_decay else spent.if_kept(), bare))
            gaps += own if page.can_decay else []
        ours = total(row.as_set for row in rows)
        whole = ours.if_kept()
        other = next(name for name in MODELS if name != settings.model)
        theirs = _cost(run.preview(settings._replace(model=other)), pages)
        untouched = Untouched(gaps, whole)
        limit = untouched.limit_for(ours.time_in_trash)
        return Backtest(
            pages=len(pages),
            returns=whole.returns,
            policies=(
                _policy(settings.model, ours),
                _policy(other, theirs),
                _policy("untouched", untouched.cost(limit), limit / DAY),
                _policy("foresight", foresight(gaps, whole)),
            ),
            all_pages=all_pages,
            since=to_datetime(min(page.life.born for page in pages)),
            until=to_datetime(max(page.life.end for page in pages)),
            can_decay=sum(page.can_decay for page in pages),
            decaying=Outcome.of(total(row.as_set for row in rows if row.page.can_decay)),
            folders=_folders(rows),
            curve=tuple(_policy("untouched", c, at / DAY) for at, c in untouched.curve(_CURVE_POINTS)),
        )


def cost_for(run: Run, matches: Callable[[Note], bool], loaded: Sequence[Page] = ()) -> Cost:
    """What the run's settings would have done to the pages that match."""
    return _cost(run, subjects(run, loaded=loaded), matches)


def _cost(run: Run, pages: list[Subject], matches: Callable[[Note], bool] = lambda note: True) -> Cost:
    replayed = (pair for pair in zip(pages, as_swept(run, pages), strict=True) if matches(pair[0].page.note))
    return total(cost(gaps, run.model) if page.can_decay else kept(gaps) for page, gaps in replayed)


def _policy(name: str, spent: Cost, days: float | None = None) -> PolicyOutcome:
    return PolicyOutcome(name, spent.size, spent.miss_rate, spent.misses, days)


def _folders(rows: list[_Row]) -> tuple[Folder, ...]:
    groups: dict[str, list[_Row]] = {}
    for row in rows:
        groups.setdefault(top_folder(row.page.life.path), []).append(row)
    folders = []
    for name, group in sorted(groups.items()):
        now, episodic = total(row.as_set for row in group), total(row.if_episodic for row in group)
        folders.append(Folder(name, len(group), now.returns, now.size, now.miss_rate, Outcome.of(episodic)))
    return tuple(folders)
