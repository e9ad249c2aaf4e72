"""Finding the shortest half-life that should keep future misses within a rate.

A plain quantile of past gaps is too hopeful, in three ways. Each has its allowance here.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import ceil, log, sqrt

from ...core.scores.decay import DecayModel
from ...core.values.settings import DecaySettings
from ...core.values.times import DAY
from .replay import Gap, cold_gaps

LONGEST = 36500  # days
CONFIDENCE = 1.28  # standard errors: 90%, one-sided
AGEING = 1.25  # gaps lengthen as a vault ages, past any that its history has had room for
# Whole days, about 2% apart.
_HALF_LIVES = sorted({round(1.02**step) for step in range(ceil(log(LONGEST, 1.02)))})


def model_with(settings: DecaySettings, days: float) -> DecayModel:
    return DecayModel(settings._replace(rate=log(2) / days))


def fit_half_life(
    pages: Sequence[Sequence[Gap]], settings: DecaySettings, miss_rate: float, until: float
) -> int | None:
    """From each page's gaps, using nothing that happened after `until`. None if no half-life will do."""
    starts = sorted(gap.start for gaps in pages for gap in gaps if gap.start <= until)
    seen = [[gap for gap in gaps if gap.returned and gap.end <= until] for gaps in pages]
    seen = [gaps for gaps in seen if gaps]

    def weight(gap: Gap) -> float:
        # A wait of a year shows only in gaps that began a year ago, so it stands for the later ones too.
        return len(starts) / bisect_right(starts, until - (gap.end - gap.start))

    # Returns come in bursts, so the sample is only as large as the number of days that had any.
    days = len({gap.end // DAY for gaps in seen for gap in gaps})
    safe_rate = max(0, miss_rate - CONFIDENCE * sqrt(miss_rate * (1 - miss_rate) / days))
    allowed = safe_rate * sum(weight(gap) for gaps in seen for gap in gaps)

    def is_enough(half_life: int) -> bool:
        model = model_with(settings, half_life)
        cold = (found for gaps in seen for found in cold_gaps(gaps, model))
        return sum(weight(found.gap) for found in cold if found.missed) <= allowed

    index = bisect_left(_HALF_LIVES, True, key=is_enough)
    return ceil(_HALF_LIVES[index] * AGEING) if index < len(_HALF_LIVES) else None
