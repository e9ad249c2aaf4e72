"""The one mover: every command that trashes, archives or brings back a page does it here.

The order of steps is what makes a crash safe. Trash keys are written before a page moves in and dropped
after it moves out, so the only state in between is a live page with trash keys. That reads as
"brought back by hand", and the page is kept. An archived page gets no keys.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from math import floor

from ..core.config import archives_used
from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.pages.parser import with_fraction
from ..core.pages.read import PageFile
from ..core.run.clocks import mark_if_slow
from ..core.run.run import Run, Writer, render
from ..core.scores.events import adopt_tier, seal
from ..core.values.errors import PageError
from ..core.values.page import Page
from ..core.values.paths import TRASH
from .archive import Archive
from .archive_links import Move
from .places import Places, finish_move


class Mover:
    """`pages` are all that may be moved, in either direction. In a dry run each move is only checked.

    Whoever moves a page to or from the archive calls `finish` afterwards.
    """

    def __init__(self, run: Writer, pages: Iterable[Page] = ()) -> None:
        self.run, self._archive, pages = run, Archive(run), list(pages)
        self._live = [page for page in pages if not page.note.in_trash]
        self._archived: dict[str, Page] = {}  # the pages that this mover took there, by their places
        self.places = Places(
            run.root,
            (path for page in pages for path in (page.path, page.note.home, page.live_path)),
            (TRASH + page.path for page in self._live),
            (self._archive.place(page) for page in self._live),
            dry_run=run.dry_run,
        )
        self.notices, self.recreate = self.places.notices, self.places.create

    def trash(self, file: PageFile, page: Page, reason: str) -> str:
        """Returns the page's place in the trash."""
        if self.run.dry_run:
            render(file, adopt_tier(page))
            return self.places.prepare(page.path)
        with self.trashing(file, page, reason) as move:
            return move()

    @contextmanager
    def trashing(self, file: PageFile, page: Page, reason: str) -> Iterator[Callable[[], str]]:
        """As `trash`, in the two steps of `files.replacing`. The page is untouched until the second."""
        run, page, place = self.run, adopt_tier(page), self.places.prepare(page.path)
        data = render(file, mark_if_slow(as_trashed(page, run.now, reason, place), run.now, run.latest_known))
        data = with_fraction(data, run.now) if run.ages.in_git else data

        def move() -> str:
            write_keys()
            try:
                self.places.move(page.path, place, (data, data))
            except OSError:
                with suppress(OSError, PageError):
                    files.replace(run.root, page.path, data, file.data, keys_only=True)
                raise
            run.wrote(page)
            run.record("trashed", page.path, reason)
            run.emptied[page.path] = floor(run.now)
            return place

        with files.replacing(run.root, page.path, file.data, data, keys_only=True) as write_keys:
            yield move

    def archive(self, file: PageFile, page: Page, reason: str) -> str:
        """Returns the page's place in the archive."""
        run, place = self.run, self._archive.place(page)
        if os.path.lexists(f"{run.root}/{place}"):
            cause = "it is in the archive already" if page.archived else f"it stays, because {place} exists"
            raise PageError(page.path, cause)
        data = self._archive.text_in(page, file.readable().data)
        self.places.prepare(page.path, f"{self._archive.folder}/")
        if not run.dry_run:
            if not self._archived:  # all that are going are recorded in one write
                self._archive.prepare([page, *self._live])
            self.places.move(page.path, place, (file.data, data))
            self._archived[place] = page
            run.record("archived", page.path, reason)
            run.emptied[page.path] = floor(run.now)
        return place

    def take_back(self) -> list[str]:
        """Undo each archiving that breaks a relative link of a page that failed to move. Gives the paths."""
        run, returned = self.run, []
        stayed = [page for page in self._live if self._archive.place(page) not in self._archived]
        for source in stayed if self._archived else ():  # which grows meanwhile
            move = Move.in_vault(run.root, self._archive.folder, source.path)
            for place in move.linked_in_archive(run.read(source.path).data):
                if page := self._archived.pop(place, None):
                    with suppress(OSError, PageError):  # then the link works once its own page has moved
                        self.places.take_out(place, page.path, page.path)
                        self.notices.append(f"{page.path} stays too, because {source.path} links to it.")
                        run.emptied.pop(page.path, None)
                        returned.append(page.path)
                        stayed.append(page)
        undone = {("archived", path) for path in returned}
        run.events[:] = [event for event in run.events if (event.action, event.path) not in undone]
        return returned

    def bring_back(self, page: Page, path: str, rekey: Callable[[Page], Page] | None = None) -> None:
        """Move a file from the trash or the archive to `path`. A trashed page gets new keys from `rekey`."""
        run = self.run
        files.refuse_symlinks(run.root, page.path)
        if (file := run.read(page.path)).document:
            check_destination(run, path)
        self.places.take_out(page.path, path, came_from(page))
        run.emptied.pop(path, None)
        if page.archived:
            run.unarchived[path] = floor(run.now)
        elif rekey and file.document and not file.note.unwritable:
            [page], moved = run.pages([file.note]), file._replace(note=file.note._replace(path=path))
            run.save(moved, rekey(page._replace(defaults=run.settings.defaults_for(moved.note))))

    def finish(self) -> list[str]:
        """Mend the links of archived pages to those that have moved. Gives the paths written."""
        return [] if self.run.dry_run else self._archive.relink()


def tidy(run: Writer) -> None:
    """Close the folders that git has made again, and finish a move that a crash cut short."""
    with suppress(OSError, PageError):  # the next sweep tries again
        for top in (TRASH, *(f"{folder}/" for folder in archives_used(run.root))):
            Places(run.root).close_again(top)
    with suppress(OSError, PageError):
        finish_move(run.root)


def came_from(page: Page) -> str:
    """The path that a page in the trash or the archive comes back to."""
    return page.live_path if page.archived else page.note.home


def as_trashed(page: Page, now: float, reason: str, place: str) -> Page:
    return page.with_keys(
        trashed_at=floor(now),
        trashed_reason=reason,
        trashed_from=None if place == TRASH + page.path else page.path,
        trashed_state=seal(page.keys, page.note.digest),
    )


def check_destination(run: Run, path: str, ignore: tuple[str, ...] = ()) -> None:
    if not may_hold_page(run.root, path, ignore):
        raise PageError(
            path, "is outside the vault, or in a place that mem skips; use `mem restore PAGE --to PATH`"
        )
