"""How large the vault would have been, and how often its owner would have found a page in the trash."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from ...domain.page import Note
from ...domain.paths import top_folder
from ...domain.settings import MODELS, Settings
from ...domain.times import DAY, to_datetime
from ...retention.backtest.baselines import Untouched, foresight
from ...retention.backtest.replay import Cost, cost, total
from ...retention.model import model_for
from ..core.base import Base
from ..core.run import Run, begin
from .subjects import Subject, subjects

_CURVE_POINTS = 61


class Outcome(NamedTuple):
    size: float  # page-days outside the trash, over all page-days
    miss_rate: float  # returns that found their page in the trash, over all returns
    returns: int
    misses: int

    @classmethod
    def of(cls, cost: Cost) -> "Outcome":
        return cls(cost.size, cost.miss_rate, cost.returns, cost.misses)


class Policy(NamedTuple):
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
    if_episodic: Outcome  # with no pins or links


class Backtest(NamedTuple):
    pages: int  # deleted ones too
    returns: int
    policies: tuple[Policy, ...]  # the vault's own settings come first
    all_pages: bool
    since: datetime
    until: datetime
    can_decay: int
    decaying: Outcome  # the vault's settings, over those pages alone
    folders: tuple[Folder, ...]
    curve: tuple[Policy, ...]  # `untouched` at every size


def backtest(vault: Base, *, all_pages: bool = False) -> Backtest:
    """Replay the git history. `all_pages` treats every page as episodic, with no pins or links."""
    with begin(vault) as run:
        pages, settings = subjects(run, all_pages=all_pages), run.settings
        rows, gaps = [], []
        for page in run.counting("Replaying", pages):
            own = page.gaps(settings)
            rows.append((page, cost(own, run.model)))
            gaps += own if page.can_decay else []
        ours = _as_set(rows)
        whole = ours.if_kept()
        other = next(name for name in MODELS if name != settings.model)
        theirs = _replay(run, [page for page in pages if page.can_decay], settings._replace(model=other))
        untouched = Untouched(gaps, whole)
        limit = untouched.limit_for(ours.time_in_trash)
        return Backtest(
            len(pages),
            whole.returns,
            (
                _policy(settings.model, ours),
                _policy(other, theirs._replace(time=whole.time, returns=whole.returns)),
                _policy("untouched", untouched.cost(limit), limit / DAY),
                _policy("foresight", foresight(gaps, whole)),
            ),
            all_pages,
            to_datetime(min(page.life.born for page in pages)),
            to_datetime(max(page.life.end for page in pages)),
            sum(page.can_decay for page in pages),
            Outcome.of(total(spent for page, spent in rows if page.can_decay)),
            _folders(rows),
            tuple(_policy("untouched", spent, at / DAY) for at, spent in untouched.curve(_CURVE_POINTS)),
        )


def cost_for(run: Run, matches: Callable[[Note], bool]) -> Cost:
    """What the run's settings would have done to the pages that match."""
    pages = [page for page in subjects(run) if matches(page.page.note)]
    return _as_set((page, cost(page.gaps(run.settings), run.model)) for page in pages)


def _replay(run: Run, pages: list[Subject], settings: Settings) -> Cost:
    model = model_for(settings)
    return total(cost(page.gaps(settings), model) for page in run.counting(f"Trying {model.name}", pages))


def _as_set(rows: Iterable[tuple[Subject, Cost]]) -> Cost:
    """The total as tiers, pins and links have it."""
    return total(spent if page.can_decay else spent.if_kept() for page, spent in rows)


def _policy(name: str, spent: Cost, days: float | None = None) -> Policy:
    return Policy(name, spent.size, spent.miss_rate, spent.misses, days)


def _folders(rows: list[tuple[Subject, Cost]]) -> tuple[Folder, ...]:
    groups: dict[str, list[tuple[Subject, Cost]]] = {}
    for page, spent in rows:
        groups.setdefault(top_folder(page.life.path), []).append((page, spent))
    folders = []
    for name, group in sorted(groups.items()):
        now, episodic = _as_set(group), Outcome.of(total(spent for _, spent in group))
        folders.append(Folder(name, len(group), now.returns, now.size, now.miss_rate, episodic))
    return tuple(folders)
