"""The files that commits added and deleted: what went through the trash in any clone, and what is gone."""

from collections.abc import Iterator
from typing import NamedTuple

from ..values.paths import TRASH, is_markdown, nfc, unnumbered
from ..values.times import iso, to_datetime
from .history import read_log
from .repository import Repository, fields, git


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


class Gone(NamedTuple):
    """A file that git has and the vault does not."""

    path: str
    text: str  # its id
    at: float  # when it went


def gone(repository: Repository, now: float) -> Iterator[Gone]:
    """Each deletion that was no move, those not yet committed too."""
    for commit in turnovers(repository):
        moved, arrived = set(commit.added.values()), set(map(unnumbered, commit.added))
        for path, text in commit.deleted.items():
            if text not in moved and unnumbered(TRASH + path) not in arrived:
                yield Gone(path, text, commit.at)
    if repository.head:
        options = ("--raw", "-z", "--relative", "--no-renames", "--diff-filter=D")
        parts = fields(git(repository.root, "diff-index", *options, repository.head, "--"))
        for row, path in zip(parts[::2], parts[1::2], strict=True):
            if is_markdown(path):
                yield Gone(nfc(path), row.split(" ")[2], now)
