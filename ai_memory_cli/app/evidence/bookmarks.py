"""A page that its owner has bookmarked, starred or left open."""

import os
from collections.abc import Iterator

from ...domain.addresses import make_links
from ...domain.paths import nfc
from ...retention.policy import Hold
from .source import Case, Holds, Source

_FLAGS = ("favorite", "favourite", "starred")


def _find(case: Case) -> Holds:
    marked = {nfc(path): Hold("bookmarked", file) for path, file in _marked(case)}
    for page in case.pages:
        note = page.note
        if marked and (hold := marked.get(nfc(note.home))):
            yield page, hold
        for key in note.flags:
            if key in _FLAGS:
                yield page, Hold("bookmarked", f"`{key}`")


def _marked(case: Case) -> Iterator[tuple[str, str]]:
    """Each page's path, and the editor's file that has it."""
    view = case.view
    for source, record in view.editors.records:
        paths = list(record.bookmarks)
        if links := {link for name in record.favourites for link in make_links("", name)}:
            for trashed in (False, True):
                reached = {
                    path for found in view.destinations(links, trashed=trashed).values() for path in found
                }
                paths += [page.note.home for page in view.at(reached)]
        if paths:
            file = os.path.relpath(source.file, case.run.root).replace(os.sep, "/")
            yield from ((path, file) for path in paths)


SOURCE = Source("bookmarked", "a bookmark, a favourite or an open tab", _find, needs_view=True)
