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
from .lives import Life, read_lives, replays
from .replay import Cost, Replay, Untouched, total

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


def backtest(vault: Base, *, all_pages: bool = False, half_life_days: float | None = None) -> Backtest:
    """Replay the git history. `all_pages` treats every page as episodic, with no pins or holds.

    `half_life_days` tries another half-life for the decay model, and changes no setting.
    """
    with begin(vault) as run:
        lives = read_lives(run, all_pages=all_pages)
        run = with_half_life(run, half_life_days)
        replayed = replays(run, lives)
        costs = {life: _cost(run, life, replay) for life, replay in replayed.items()}
        if_episodic = {life: Replay(replay.gaps).cost(run.model) for life, replay in replayed.items()}
        ours, other = total(costs.values()), next(name for name in MODELS if name != run.settings.model)
        theirs = _total_cost(run.preview(run.settings._replace(model=other)), lives)
        decaying = [life for life in lives if life.can_decay]
        gaps = [gap for life in decaying for gap in replayed[life].gaps]
        untouched = Untouched(gaps, ours)
        limit = untouched.limit_for(ours.time_in_trash)
        # With foresight each page goes right after its last use: the smallest vault that misses nothing.
        after_last_use = sum(gap.end - gap.start for gap in gaps if not gap.returned)
        return Backtest(
            pages=len(lives),
            returns=ours.returns,
            policies=(
                _policy(run.settings.model, ours),
                _policy(other, theirs),
                _policy("untouched", untouched.cost(limit), limit / DAY),
                _policy("foresight", ours._replace(time_in_trash=after_last_use, misses=0)),
            ),
            all_pages=all_pages,
            since=to_datetime(min(life.born for life in lives)),
            until=to_datetime(max(life.end for life in lives)),
            can_decay=len(decaying),
            decaying=Outcome.of(total(costs[life] for life in decaying)),
            folders=_folders(costs, if_episodic),
            curve=tuple(_policy("untouched", c, at / DAY) for at, c in untouched.curve(_CURVE_POINTS)),
        )


def cost_for(run: Run, matches: Callable[[Note], bool], loaded: Sequence[Page] = ()) -> Cost:
    """What the run's settings would have done to the pages that match."""
    return _total_cost(run, read_lives(run, loaded=loaded), matches)


def _total_cost(run: Run, lives: list[Life], matches: Callable[[Note], bool] = lambda note: True) -> Cost:
    replayed = replays(run, lives)
    return total(_cost(run, life, replayed[life]) for life in lives if matches(life.page.note))


def _cost(run: Run, life: Life, replay: Replay) -> Cost:
    if life.can_decay:
        return replay.cost(run.model)
    return Cost(time=life.end - life.born, returns=len(life.returns))


def _policy(name: str, spent: Cost, days: float | None = None) -> PolicyOutcome:
    return PolicyOutcome(name, spent.size, spent.miss_rate, spent.misses, days)


def _folders(costs: dict[Life, Cost], if_episodic: dict[Life, Cost]) -> tuple[Folder, ...]:
    groups: dict[str, list[Life]] = {}
    for life in costs:
        groups.setdefault(top_folder(life.page.path), []).append(life)
    folders = []
    for name, lives in sorted(groups.items()):
        now, episodic = total(costs[life] for life in lives), total(if_episodic[life] for life in lives)
        folders.append(Folder(name, len(lives), now.returns, now.size, now.miss_rate, Outcome.of(episodic)))
    return tuple(folders)
