"""The files that commits added and deleted: what went through the trash in any clone, and what is gone."""

from collections.abc import Iterator
from typing import NamedTuple

from ...domain.times import iso, to_datetime
from .history import read_log
from .repository import Repository


class Turnover(NamedTuple):
    """One commit's added and deleted paths, each with the id of its text."""

    at: int
    subject: str
    added: dict[str, str]
    deleted: dict[str, str]


def turnovers(repository: Repository, since: float = 0) -> Iterator[Turnover]:
    """Oldest first. A move is a deletion and an addition."""
    if not repository.head:
        return
    options = ["--no-merges", "--no-renames", "--diff-filter=AD"]
    options += [f"--since={iso(to_datetime(since))}"] if since > 0 else []
    for header, changes in read_log(repository.root, *options, repository.head, stamp="%at %s"):
        at, _, subject = header.partition(" ")
        yield Turnover(
            at=int(at),
            subject=subject,
            added={change.path: change.new for change in changes if change.status == "A"},
            deleted={change.path: change.old for change in changes if change.status == "D"},
        )
