"""A page that its owner has bookmarked, starred or left open."""

import os
from collections.abc import Iterator

from ...domain.addresses import make_links
from ...domain.days import day_of
from ...domain.page import Note
from ...domain.paths import nfc
from ...domain.settings import Settings
from ...retention.policy import Hold
from .source import Case, Holds, Source

_FLAGS = ("favorite", "favourite", "starred")


def _find(case: Case) -> Holds:
    marked = {nfc(path): Hold("bookmarked", file) for path, file in _marked(case)}
    folders = tuple(path for path in marked if path.endswith("/"))
    for page in case.pages:
        note = page.note
        if marked and (hold := marked.get(nfc(note.home))):
            yield page, hold
        elif folders and nfc(note.home).startswith(folders):
            folder = max((folder for folder in folders if nfc(note.home).startswith(folder)), key=len)
            if not _is_meant_to_fade(note, folder, case.run.settings):
                yield page, marked[folder]
        for key in note.flags:
            if key in _FLAGS:
                yield page, Hold("bookmarked", f"`{key}`")


def _is_meant_to_fade(note: Note, folder: str, settings: Settings) -> bool:
    """People also bookmark their inbox or their daily notes, only as a way to get there."""
    names = set(nfc(note.home).split("/")[folder.count("/") - 1 :])
    return day_of(note.home) is not None or any(
        rule.tier in settings.sweep.tiers
        and not names.isdisjoint(nfc(rule.match or "").split("/"))
        and rule.matches(note)
        for rule in settings.rules
    )


def _marked(case: Case) -> Iterator[tuple[str, str]]:
    """Each page's or folder's path, and the editor's file that has it."""
    view = case.view
    for source, record in view.editors.records:
        paths = [*record.bookmarks, *record.folders]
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
