"""The trash's policy: what comes back, and what may be purged."""

from ..core.scores.seal import FORGOTTEN as FORGOTTEN
from ..core.scores.seal import has_changed as has_changed
from ..core.scores.seal import is_intact as is_intact
from ..core.scores.seal import is_ours as is_ours
from ..core.scores.seal import seal as seal
from ..core.scores.seal import went_for as went_for
