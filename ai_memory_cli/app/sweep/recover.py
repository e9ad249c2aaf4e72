"""Pages that another clone swept into a trash that git ignores, while a read of them was queued here.

The pull deletes such a page with no conflict and leaves no copy to revive. So one is made from git.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ...domain.errors import MemError
from ...domain.page import Page
from ...domain.paths import TRASH
from ...store.git.history import removed_elsewhere
from ...store.git.repository import ignored
from ...store.scan import may_hold_page
from ..core.run import Run
from ..core.write import render
from ..survey import Survey
from ..trash.moves import as_trashed

if TYPE_CHECKING:
    from ...store.pages import PageFile


def lost_copies(run: Run) -> Iterator["PageFile"]:
    """Each as the other clone's trash has it, not yet written to ours."""
    if not (run.reads.gone and run.ages.repository):
        return
    places = [TRASH + path for path in run.reads.gone if may_hold_page(run.root, path, run.settings.ignore)]
    with suppress(MemError):
        for place in sorted(ignored(run.root, (p for p in places if not os.path.lexists(f"{run.root}/{p}")))):
            if copy := _as_swept(run, place.removeprefix(TRASH)):
                yield copy


def _as_swept(run: Run, path: str) -> "PageFile | None":
    from ...store.pages import parse_page

    if not (removal := removed_elsewhere(run.root, path)):
        return None
    at, edited_at, data = removal
    file = parse_page(path, data)
    note = file.note
    page = Page(note, note.keys, run.settings.defaults_for(note), note.keys.updated_at or edited_at, "git")
    [verdict] = Survey(Run(run.vault, at, run.cache, run.saved)).scored([page])
    if not verdict.trash:  # no sweep would have taken it, so someone deleted it
        return None
    return parse_page(TRASH + path, render(file, as_trashed(page, at, verdict.reason, TRASH + path)))
