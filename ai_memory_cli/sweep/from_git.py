"""Pages that only git's history still has: a purged one that is asked for, and one that a pull took away."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from ..core.disk.scan import may_hold_page
from ..core.git.history import Gone, Removal, gone, pulled_removal
from ..core.git.privacy import kept_out_of_git
from ..core.git.repository import Repository
from ..core.local import log
from ..core.pages.read import PageFile, parse_page
from ..core.run.lookup import ambiguous, from_root
from ..core.run.run import Run, Writer, render
from ..core.scores.events import fresh_start
from ..core.values.errors import MemError, PageError
from ..core.values.page import Page
from ..core.values.paths import TRASH, fold, unnumbered, without_suffix
from .moves import Mover, as_trashed, check_destination
from .places import free_path
from .policy import REASONS_TO_GO
from .survey import Survey


class PastPage(NamedTuple):
    file: PageFile  # with the path that it last had, in the trash or not
    page: Page
    left_at: float


class History:
    """The pages that only git still has. One look at its log serves every name."""

    def __init__(self, run: Writer, repository: Repository) -> None:
        self.run, self.repository = run, repository

    @cached_property
    def _by_stem(self) -> dict[str, list[Gone]]:
        found: dict[str, list[Gone]] = {}
        for file in gone(self.repository, self.run.now, self.run.settings.archive):
            for name in {home.rpartition("/")[2] for home in _homes(file)}:
                found.setdefault(name, []).append(file)
        return found

    @cached_property
    def _modes(self) -> dict[str, int | None]:
        return {fold(e.path): e.mode for e in log.load(self.run.root) if e.action == "purged"}

    def find(self, name: str) -> PastPage | None:
        """By its path or its file name. Of several pages that have had one path, the last to go."""
        spellings = (from_root(self.run, text) for text in (name, os.path.join(".", name)))
        paths = [fold(without_suffix(path.removeprefix(TRASH))) for path in spellings]
        named = self._by_stem.get(paths[0].rpartition("/")[2], [])
        exact = [file for file in named if not _homes(file).isdisjoint(paths)]
        copies = [self._read(file) for file in exact or ([] if "/" in name.replace(os.sep, "/") else named)]
        if len(homes := {past.page.note.home for past in copies}) > 1:
            raise ambiguous(name, sorted(homes))
        return max(reversed(copies), key=lambda past: past.left_at, default=None)

    def _read(self, gone: Gone) -> PastPage:
        file = parse_page(gone.path, self.repository.checked_out(gone.text, gone.path))
        note, keys = file.note, file.note.keys
        edited_at = keys.updated_at if note.is_stamped and keys.updated_at is not None else gone.at
        page = Page(note, keys, self.run.settings.defaults_for(note), edited_at, "git")
        return PastPage(file, page, left_at=keys.trashed_at or gone.at)

    def recreate(self, past: PastPage, path: str, mover: Mover) -> None:
        """It goes straight to `path`: git's ignore rules and filters would not cover it in the trash."""
        run, note = self.run, past.page.note
        if note.problem:
            raise PageError(note.home, f"git's copy cannot be read: {note.problem.message}")
        check_destination(run, path, run.settings.ignore)
        page = past.page._replace(defaults=run.settings.defaults_for(note._replace(path=path)))
        as_it_was = note.unwritable or not (page.tier or page.keys.trashed_at)
        data = past.file.data if as_it_was else render(past.file, fresh_start(page, run.now))
        mover.recreate(note.home, path, data, note.path, self._modes.get(fold(note.home)))
        run.emptied.pop(path, None)


def _homes(file: Gone) -> set[str]:
    """The paths that it may have had outside the trash, folded and with no suffix."""
    places = (file.path, unnumbered(file.path)) if file.path.startswith(TRASH) else (file.path,)
    return {fold(without_suffix(place.removeprefix(TRASH))) for place in places}


def lost_copies(run: Run) -> Iterator[PageFile]:
    """Pages that another clone swept while a read of them was queued here, and of which no copy arrived.

    That clone may have purged the page too, or kept its copy out of git. Each is given as its trash had it.
    """
    if not (run.reads.gone and (repository := run.ages.repository)):
        return
    deleted = (path for path in run.reads.gone if run.ages.committed(path).deleted and run.reads.lost(path))
    paths = sorted(path for path in deleted if may_hold_page(run.root, path, run.settings.ignore))
    unseen = cache(lambda: kept_out_of_git(run.root, paths))
    for path in paths:
        with suppress(MemError):
            removal = pulled_removal(repository, path, run.settings.archive)
            was_swept = removal and (removal.purged or TRASH + path in unseen())
            if removal and was_swept and (copy := _as_swept(run, path, removal)):
                yield copy


def _as_swept(run: Run, path: str, removal: Removal) -> PageFile | None:
    file = parse_page(path, removal.data)
    note = file.note
    edited_at = note.keys.updated_at or removal.edited_at
    page = Page(note, note.keys, run.settings.defaults_for(note), edited_at, "git")
    reason = note.keys.trashed_reason
    if not removal.purged:  # a sweep took it if a sweep would have. Otherwise someone deleted it
        reason = Survey(Run(run.vault, removal.at, run.cache, run.saved)).scored([page])[0].reason
    if reason not in REASONS_TO_GO:
        return None
    place = free_path(run.root, TRASH + path)
    return parse_page(place, render(file, as_trashed(page, removal.at, reason, place)))
