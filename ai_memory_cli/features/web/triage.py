"""The pages at risk as the triage list shows them: filtered, and under their folders."""

from collections.abc import Sequence
from typing import NamedTuple

from ...api import PageInfo
from ...core.values.paths import fold
from .words import folder_of

MAX_ROWS = 600


class Filters(NamedTuple):
    within: int  # days
    q: str
    folder: str  # with those under it
    tag: str

    def accepts(self, page: PageInfo) -> bool:
        return (
            page.path.startswith(self.folder)
            and (not self.tag or self.tag in page.tags)
            and (not self.q or fold(self.q) in fold(f"{page.title} {page.path}"))
        )


class Folder(NamedTuple):
    name: str
    pages: list[PageInfo]
    more: list[str]  # the paths that have no row. A choice for the whole folder takes them too


class Queue(NamedTuple):
    folders: list[Folder]
    total: int
    due: int
    folder_names: list[str]  # what the filters offer
    tags: list[str]


def arrange(at_risk: Sequence[PageInfo], asked: Filters) -> Queue:
    pages = [page for page in at_risk if asked.accepts(page)]
    by_folder: dict[str, list[PageInfo]] = {}
    for page in pages:
        by_folder.setdefault(folder_of(page.path), []).append(page)
    rows = MAX_ROWS if len(pages) <= MAX_ROWS else max(1, MAX_ROWS // len(by_folder))
    return Queue(
        folders=[
            Folder(name, own[:rows], [page.path for page in own[rows:]])
            for name, own in sorted(by_folder.items())
        ],
        total=len(pages),
        due=sum(page.verdict == "trash" for page in pages),
        folder_names=sorted(({folder_of(page.path) for page in at_risk} | {asked.folder}) - {""}),
        tags=sorted(({tag for page in at_risk for tag in page.tags} | {asked.tag}) - {""}),
    )
