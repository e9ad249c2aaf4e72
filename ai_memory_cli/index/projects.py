"""The catalogue's pages by project."""

from collections.abc import Iterable, Iterator

from ..domain.projects import SESSIONS
from .catalogue import LIVE, Catalogue, Record, listed
from .database import IN_LIST

_MOST = 1000  # of each kind: several times what a session's pack can hold


def shortlist(catalogue: Catalogue, projects: Iterable[str]) -> Iterator[Record]:
    """Of these projects' live pages: the latest records of sessions, and the pinned and longest lasting."""
    own = f"SELECT id FROM pages WHERE project {IN_LIST} AND +kind = {LIVE} AND NOT unreadable"
    sessions = f"{own} AND instr(path, ?) = 1 ORDER BY used DESC LIMIT {_MOST}"
    others = f"{own} AND instr(path, ?) != 1 ORDER BY pinned DESC, due DESC NULLS FIRST LIMIT {_MOST}"
    return catalogue.records(f"id IN ({sessions}) OR id IN ({others})", *(listed(projects), SESSIONS) * 2)
