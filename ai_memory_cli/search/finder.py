"""An older name for `search.find_hits`."""

from ..core.run.run import Run
from ..core.run.view import View
from ..core.values.selection import Selection
from .search import Found, find_hits


class Finder:
    def __init__(self, run: Run, query: str, wanted: Selection, mode: str | None = None) -> None:
        self.query, self.wanted, self.mode = query, wanted, mode

    def find(self, view: View, limit: int) -> Found:
        return find_hits(view, self.query, self.wanted, limit, self.mode)
