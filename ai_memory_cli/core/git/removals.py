"""Pages that a pull took away, as git's history has them."""

from .history import Removal as Removal
from .history import pulled_removal
from .repository import Repository


class Removals:
    def __init__(self, root: str) -> None:
        self.repository = Repository.at(root)

    def of(self, path: str) -> Removal | None:
        return pulled_removal(self.repository, path)
