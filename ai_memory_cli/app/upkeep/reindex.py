"""Building the cache anew."""

from typing import NamedTuple

from ...domain.errors import Problem
from ...index.database import cache_file, discard
from ..core.base import Base
from ..core.run import begin
from ..core.view import View


class Indexed(NamedTuple):
    vault: str
    pages: int
    with_tier: int
    problems: tuple[Problem, ...]


def reindex(vault: Base) -> Indexed:
    """Throw the cache away and read every page again. It is never needed for a fresh result."""
    discard(cache_file(vault.root))
    return index_vault(vault)


def index_vault(vault: Base) -> Indexed:
    with begin(vault) as run:
        view = View(run)
        census = view.census()
        with_tier = sum(count for group, count in census.items() if group.tier and not group.unreadable)
        return Indexed(
            vault=run.root, pages=census.total(), with_tier=with_tier, problems=tuple(view.problems())
        )
