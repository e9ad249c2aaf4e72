"""Trying a half-life without saving it."""

from math import inf, log

from ..core.run.run import Run
from ..core.values.errors import UsageError, param

_SHORTEST = 1e-6  # days


def with_half_life(run: Run, days: float | None) -> Run:
    """The run as it would be with `decay.half_life_days` set to this, or as it is for None."""
    if days is None:
        return run
    if not _SHORTEST <= days < inf:
        raise UsageError(f"{param('half_life_days')}: `{days}` is not a number of days above 0.")
    return run.preview(run.settings._replace(decay=run.settings.decay._replace(rate=log(2) / days)))
