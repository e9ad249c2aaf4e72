"""Moving one page into the trash or out of it.

The order of steps is what makes a crash safe. Trash keys are written before a page moves in and dropped
after it moves out, so the only state in between is a live page with trash keys. That reads as
"brought back by hand", and the page is kept.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from math import floor
from typing import TYPE_CHECKING

from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.run.run import Run
from ..core.run.write import Writer, render
from ..core.scores.events import adopt_tier
from ..core.values.errors import PageError
from ..core.values.page import Page
from ..core.values.paths import TRASH
from . import places as trash
from .absence import CLOCK_SLACK
from .trash_policy import seal

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


def as_trashed(page: Page, now: float, reason: str, place: str) -> Page:
    return page.with_keys(
        trashed_at=floor(now),
        trashed_reason=reason,
        trashed_from=None if place == TRASH + page.path else page.path,
        trashed_state=seal(page.keys, page.note.digest),
    )


def put_in_trash(run: Writer, file: "PageFile", page: Page, reason: str, places: trash.Places) -> str:
    """Returns the page's place in the trash."""
    from ..core.pages.values import with_fraction  # a warm dry run needs no YAML

    page = adopt_tier(page)
    if run.dry_run:
        render(file, page)
        if cause := places.refusal(page.path):
            raise PageError(page.path, cause)
        return trash.free_place(run.root, page.path)
    place = places.prepare(page.path)
    ahead = floor(run.latest_known) if run.latest_known > run.now + CLOCK_SLACK else None
    data = render(file, as_trashed(page, run.now, reason, place).with_keys(vault_used_at=ahead))
    data = with_fraction(data, run.now) if run.ages.in_git else data
    files.replace(run.root, page.path, file.data, data, keys_only=True)
    try:
        files.move(run.root, page.path, place)
    except OSError:
        with suppress(OSError, PageError):
            files.replace(run.root, page.path, data, file.data, keys_only=True)
        raise
    if not files.holds(f"{run.root}/{place}", data):  # an editor saved between the two steps
        files.move(run.root, place, page.path)
        raise files.changed_meanwhile(page.path)
    run.wrote(page)
    run.record("trashed", page.path, reason)
    run.emptied[page.path] = floor(run.now)
    return place


def check_destination(run: Run, path: str, ignore: tuple[str, ...] = ()) -> None:
    if not may_hold_page(run.root, path, ignore):
        raise PageError(
            path, "is outside the vault, or in a place that mem skips; use `mem restore PAGE --to PATH`"
        )


def take_from_trash(run: Writer, page: Page, path: str, rekey: Callable[[Page], Page]) -> None:
    """Move a trashed file to `path`. A page gets new keys from `rekey`; any other file only moves."""
    occupied = PageError(path, "another page has this path now; use `mem restore PAGE --to PATH`")
    files.refuse_symlinks(run.root, page.path)
    file = run.read(page.path)
    moved = file._replace(note=file.note._replace(path=path))
    if file.document:
        check_destination(run, path)
        page = run.pages([file.note])[0]._replace(defaults=run.settings.defaults_for(moved.note))
    if run.dry_run:
        if os.path.lexists(f"{run.root}/{path}"):
            raise occupied
        return
    try:
        trash.take_out(run.root, page.path, path)
    except FileExistsError:
        raise occupied from None
    run.emptied.pop(path, None)
    if file.document and not file.note.unwritable:
        run.save(moved, rekey(page))
