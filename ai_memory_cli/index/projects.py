"""The catalogue's pages by project."""

from collections.abc import Iterable, Iterator

from .catalogue import LIVE, Catalogue, Record, listed
from .database import IN_LIST


def of_projects(catalogue: Catalogue, projects: Iterable[str]) -> Iterator[Record]:
    """The live, readable ones."""
    return catalogue.records(f"project {IN_LIST} AND +kind = {LIVE} AND NOT unreadable", listed(projects))
