"""Pages that another clone swept, while a read of them was queued here, and of which no copy arrived.

That clone may have purged the page too, or kept its copy out of git. So one is made from git's history.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.git import privacy as ignore_list
from ..core.git.privacy import kept_out_of_git
from ..core.git.removals import Removal, Removals
from ..core.run.run import Run
from ..core.run.write import render
from ..core.values.errors import MemError
from ..core.values.page import Page
from ..core.values.paths import TRASH
from .moves import as_trashed
from .places import free_place
from .policy import TRASHING
from .survey import Survey

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


def lost_copies(run: Run) -> Iterator["PageFile"]:
    """Each as the other clone's trash had it, not yet written to ours."""
    if not (run.reads.gone and run.ages.repository):
        return
    deleted = (path for path in run.reads.gone if run.ages.committed(path).deleted and run.reads.lost(path))
    paths = sorted(path for path in deleted if may_hold_page(run.root, path, run.settings.ignore))
    removals, unseen = Removals(run.root), cache(lambda: kept_out_of_git(run.root, paths))
    for path in paths:
        with suppress(MemError):
            removal = removals.of(path)
            if not removal or not (removal.purged or TRASH + path in unseen()):
                continue
            if copy := _as_swept(run, path, removal):
                yield copy


def put_back(run: Run, copy: "PageFile") -> None:
    """Git is not to see it, since it may be private and is only passing through the trash."""
    place = copy.note.path
    files.make_parents(run.root, place)
    if not ignore_list.is_foreign(run.root, ignore_list.list_for(place)):
        ignore_list.add(run.root, place)
    files.create(run.root, place, copy.data)


def _as_swept(run: Run, path: str, removal: Removal) -> "PageFile | None":
    from ..core.pages.read import parse_page  # a warm dry run needs no YAML

    file = parse_page(path, removal.data)
    note = file.note
    edited_at = note.keys.updated_at or removal.edited_at
    page = Page(note, note.keys, run.settings.defaults_for(note), edited_at, "git")
    reason = note.keys.trashed_reason
    if not removal.purged:  # a sweep took it if a sweep would have. Otherwise someone deleted it
        reason = Survey(Run(run.vault, removal.at, run.cache, run.saved)).scored([page])[0].reason
    if reason not in TRASHING:
        return None
    place = free_place(run.root, path)
    return parse_page(place, render(file, as_trashed(page, removal.at, reason, place)))
