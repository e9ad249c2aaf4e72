"""Bringing a purged page back from git's history."""

import os
from functools import cached_property
from typing import NamedTuple

from ..core.git.history import Gone, gone
from ..core.git.repository import Repository
from ..core.local import log
from ..core.pages.read import PageFile, parse_page
from ..core.run.lookup import ambiguous, from_root
from ..core.run.write import Writer, render
from ..core.scores.events import bring_back
from ..core.values.errors import PageError
from ..core.values.page import Page
from ..core.values.paths import TRASH, fold, unnumbered, without_suffix
from . import places as purged
from .moves import check_destination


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
        spellings = (
            from_root(self.run, text).removeprefix(TRASH) for text in (name, os.path.join(".", name))
        )
        paths = [fold(without_suffix(path)) for path in spellings]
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

    def recreate(self, past: PastPage, path: str) -> None:
        """It goes straight to `path`: git's ignore rules and filters would not cover it in the trash."""
        run, note = self.run, past.page.note
        if note.problem:
            raise PageError(note.home, f"git's copy cannot be read: {note.problem.message}")
        check_destination(run, path, run.settings.ignore)
        page = past.page._replace(defaults=run.settings.defaults_for(note._replace(path=path)))
        as_it_was = note.unwritable or not (page.tier or page.keys.trashed_at)
        data = past.file.data if as_it_was else render(past.file, bring_back(page, run.now))
        if os.path.lexists(f"{run.root}/{path}"):
            raise PageError(path, "another page has this path now; use `mem restore PAGE --to PATH`")
        if not run.dry_run:
            purged.recreate(run.root, path, data, self._modes.get(fold(note.home)))
            run.emptied.pop(path, None)


def _homes(file: Gone) -> set[str]:
    """The paths that it may have had outside the trash, folded and with no suffix."""
    places = (file.path, unnumbered(file.path)) if file.path.startswith(TRASH) else (file.path,)
    return {fold(without_suffix(place.removeprefix(TRASH))) for place in places}
