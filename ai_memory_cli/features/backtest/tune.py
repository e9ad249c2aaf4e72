"""Choosing a half-life from the earlier history, and checking it on the later."""

from bisect import bisect_left, bisect_right
from datetime import datetime
from math import ceil, inf, log, nan, sqrt
from typing import NamedTuple

from ...core.run.base import Base
from ...core.run.run import begin, writing
from ...core.scores.model import DecayModel
from ...core.values.errors import MemError, UsageError, param
from ...core.values.settings import DecaySettings
from ...core.values.times import DAY, to_datetime
from .backtest import Outcome
from .lives import read_lives
from .replay import Gap, Replay, total

MIN_DAYS = 90  # of history to fit on. Less says nothing of a page that is wanted once a season
MIN_RETURNS = 45
LONGEST = 36500  # days
CONFIDENCE = 1.28  # standard errors: 90%, one-sided
AGEING = 1.25  # gaps lengthen as a vault ages, past any that its history has had room for
# Whole days, about 2% apart.
_HALF_LIVES = sorted({round(1.02**step) for step in range(ceil(log(LONGEST, 1.02)))})


class TooLittleHistoryError(MemError):
    code = "too-little-history"


class Tuned(NamedTuple):
    target: float
    half_life_days: int
    applied: bool
    all_pages: bool  # every page was taken as episodic: on request, or because none can decay yet
    pages: int
    returns: int
    split_at: datetime  # the fit saw nothing later
    held_out: Outcome  # of the half-life, after the split
    old_half_life_days: float
    old_held_out: Outcome
    refit_half_life_days: int | None  # from the whole history, where `held_out` is over the target
    model: str  # the vault's. The half-life is decay's alone


def tune(
    vault: Base, miss_rate: float | str = 0.05, *, apply: bool = False, all_pages: bool = False
) -> Tuned:
    """Find the half-life that gives the smallest vault within a miss rate: 0.05, or "5%".

    Only pages that the half-life governs count. Returns to protected pages would hide its misses.
    """
    target = _share(miss_rate)
    with begin(vault) as run:
        model, decay = run.settings.model, run.settings.decay
        if apply and model != "decay":
            raise UsageError(f"The {model} model has no half-life. Run `mem config model decay` first.")
        lives = read_lives(run, all_pages=all_pages)
        all_pages |= not any(life.can_decay for life in lives)
        decaying = [life for life in lives if all_pages or life.can_decay]
        governed = [life for life in decaying if not life.page.defaults.half_life_days]
        if not governed:
            raise MemError(
                "A rule sets the half-life of every page that can decay, so there is none to tune."
            )
        settings = run.settings._replace(model="decay")
        pages = [
            Replay(life.gaps(settings), () if all_pages else life.held)
            for life in run.counting("Replaying", governed)
        ]
        returns = sorted(at for life in governed for at in life.returns)
        split = _split(min(life.born for life in governed), returns, target)
        if (half_life := _fit(pages, decay, target, split)) is None:
            raise MemError("No half-life is long enough. Check `cold_threshold` against the pages' salience.")

        def held_out(model: DecayModel) -> Outcome:
            return Outcome.of(total(page.cost(model, split) for page in pages))

        later = held_out(_model_with(decay, half_life))
        end = max(life.end for life in governed)
        refit = _fit(pages, decay, target, end) if later.miss_rate > target else None
        tuned = Tuned(
            target=target,
            half_life_days=half_life,
            applied=apply,
            all_pages=all_pages,
            pages=len(pages),
            returns=len(returns),
            split_at=to_datetime(split),
            held_out=later,
            old_half_life_days=log(2) / decay.rate,
            old_held_out=held_out(DecayModel(decay)),
            refit_half_life_days=refit,
            model=model,
        )
        if apply:
            from ...setup.config_edit import edit_config, set_key  # only this needs tomlkit

            with writing(run) as run:
                edit_config(run.root, set_key("decay.half_life_days", half_life))
        return tuned


def _share(given: float | str) -> float:
    text = str(given).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = nan
    if not 1e-6 <= share < 1:
        raise UsageError(
            f"{param('miss_rate')}: `{text}` is not above 0% and below 100%. Write it as 5% or 0.05."
        )
    return share


def _split(start: float, returns: list[float], target: float) -> float:
    """The time of the last return in the first two thirds."""
    # The earlier part must be long enough to expect three misses, or none at all would prove nothing.
    needed = max(MIN_RETURNS, ceil(4.5 / target))
    split = returns[len(returns) * 2 // 3 - 1] if returns else -inf
    days = (split - start) / DAY
    if len(returns) < needed:
        lack = f"{100 * target:g}% needs {needed:,} returns, and pages that decay have {len(returns):,}"
    elif days < MIN_DAYS:
        lack = f"the part to fit on must span {MIN_DAYS} days, and it spans {int(days)}"
    elif split == returns[-1]:
        lack = "no later returns are left to check the result on"
    else:
        return split
    raise TooLittleHistoryError(f"Too little history: {lack}.\nNothing was changed.")


def _model_with(settings: DecaySettings, days: float) -> DecayModel:
    return DecayModel(settings._replace(rate=log(2) / days))


def _fit(pages: list[Replay], settings: DecaySettings, miss_rate: float, until: float) -> int | None:
    """The shortest half-life that should keep later misses within the rate, or None if none will.

    It uses nothing after `until`. A plain quantile of past gaps would be too hopeful, so long gaps get more
    weight, the rate gets a safety margin, and the result is raised by `AGEING`.
    """
    starts = sorted(gap.start for page in pages for gap in page.gaps if gap.start <= until)
    seen = [Replay([gap for gap in gaps if gap.returned and gap.end <= until], held) for gaps, held in pages]
    waits = [gap for page in seen for gap in page.gaps]

    def weight(gap: Gap) -> float:
        # A wait of a year shows only in gaps that began a year ago, so it stands for the later ones too.
        return len(starts) / bisect_right(starts, until - (gap.end - gap.start))

    # Returns come in bursts, so the sample is only as large as the number of days that had any.
    days = len({gap.end // DAY for gap in waits})
    safe_rate = max(0, miss_rate - CONFIDENCE * sqrt(miss_rate * (1 - miss_rate) / days))
    allowed = safe_rate * sum(map(weight, waits))

    def is_enough(half_life: int) -> bool:
        model = _model_with(settings, half_life)
        return sum(weight(gap) for page in seen for gap in page.under(model)[1]) <= allowed

    index = bisect_left(_HALF_LIVES, True, key=is_enough)
    return ceil(_HALF_LIVES[index] * AGEING) if index < len(_HALF_LIVES) else None
