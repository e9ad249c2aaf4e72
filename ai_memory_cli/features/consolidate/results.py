"""What `consolidate` returns."""

from typing import NamedTuple

from ...core.values.errors import Problem
from ...sweep.results import PageInfo


class Cluster(NamedTuple):
    lesson: str  # its clearest telling
    pages: tuple[str, ...]
    similarity: float
    draft: str | None  # the page that has these as its `sources`, if there is one
    title: str  # with `tags` and `body`, what `write` makes of it
    tags: tuple[str, ...]
    body: str


class Duplicates(NamedTuple):
    pages: tuple[str, ...]
    similarity: float


class Consolidation(NamedTuple):
    dry_run: bool
    mode: str  # how clusters were found: "keyword" or "hybrid"
    clusters: tuple[Cluster, ...]
    duplicates: tuple[Duplicates, ...]
    promotions: tuple[PageInfo, ...]  # episodic pages that are read often
    written: tuple[str, ...]
    notice: str | None
    problems: tuple[Problem, ...]
