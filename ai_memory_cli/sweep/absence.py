"""Until its importers have moved."""

from ..core.run.clocks import CLOCK_SLACK as CLOCK_SLACK
