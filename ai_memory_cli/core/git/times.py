"""These are in `history` now."""

from .history import NEVER, AllTimes, Times, committed
from .repository import WorkTree, work_tree

__all__ = ["NEVER", "AllTimes", "Times", "WorkTree", "committed", "work_tree"]
