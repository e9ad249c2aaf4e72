"""The one mover: every command that trashes, archives or brings back a page does it here.

The order of steps is what makes a crash safe. Trash keys are written before a page moves in and dropped
after it moves out, so the only state in between is a live page with trash keys. That reads as
"brought back by hand", and the page is kept. An archived page gets no keys.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from math import floor
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.config import archives_used
from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.run.clocks import mark_if_slow
from ..core.run.run import Run, Writer, render
from ..core.scores.events import adopt_tier, seal
from ..core.values.errors import PageError
from ..core.values.page import Page
from ..core.values.paths import TRASH
from .archive import Archive, move_for
from .places import Places, close_again, finish_move, free_place

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

_RELINK = "relink"  # in the local folder, while links in the archive may still need mending


class Mover:
    """`pages` are all that may be moved, in either direction. In a dry run each move is only checked.

    Whoever moves a page to or from the archive calls `finish` afterwards.
    """

    def __init__(self, run: Run, pages: Iterable[Page] = ()) -> None:
        self._run, self._pages = run, list(pages)
        live = [page for page in self._pages if not page.note.in_trash]
        self.places = Places(
            run.root,
            (path for page in self._pages for path in (page.path, page.note.home, page.live_path)),
            (TRASH + page.path for page in live),
            (self.archives.place(page) for page in live),
        )
        self.notices = self.places.notices
        self.relinked: list[str] = []  # archived pages whose links `finish` mended
        self._recorded: set[str] = set()

    @cached_property
    def archives(self) -> Archive:
        return Archive(self._run)

    @property
    def run(self) -> Writer:
        """Any run can ask for a `refusal`, but only a writer moves."""
        assert isinstance(self._run, Writer)
        return self._run

    def refusal(self, page: Page, to: str = "trash") -> str | None:
        """Why this page must stay: it could not be as private in the trash, or in the archive."""
        return self.places.refusal(page.path, TRASH if to == "trash" else f"{self.archives.folder}/")

    def trash(self, file: "PageFile", page: Page, reason: str) -> str:
        """Returns the page's place in the trash."""
        if self.run.dry_run:
            render(file, adopt_tier(page))
            if cause := self.refusal(page):
                raise PageError(page.path, cause)
            return free_place(self.run.root, page.path)
        with self.trashing(file, page, reason) as move:
            return move()

    @contextmanager
    def trashing(self, file: "PageFile", page: Page, reason: str) -> Iterator[Callable[[], str]]:
        """As `trash`, in the two steps of `files.replacing`. The page is untouched until the second."""
        from ..core.pages.parser import with_fraction  # a warm dry run needs no YAML

        run, page, place = self.run, adopt_tier(page), self.places.prepare(page.path)
        data = render(file, mark_if_slow(run, as_trashed(page, run.now, reason, place)))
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

    def archive(self, file: "PageFile", page: Page, reason: str) -> str:
        """Returns the page's place in the archive."""
        run, place = self.run, self.archives.place(page)
        if os.path.lexists(f"{run.root}/{place}"):
            cause = "it is in the archive already" if page.archived else f"it stays, because {place} exists"
            raise PageError(page.path, cause)
        data = self.archives.text_in(page, file.readable().data.decode()).encode()
        if refusal := self.refusal(page, "archive"):
            raise PageError(page.path, refusal)
        if run.dry_run:
            return place
        if page.path not in self._recorded:  # with all that are going the same way, in one write
            alike = [p for p in self._pages if p.when_cold == page.when_cold and not p.note.in_trash]
            self.archives.prepare([page, *alike])
            self._recorded.update(other.path for other in alike)
        self.places.prepare(page.path, f"{self.archives.folder}/")
        self._owe_relink()
        self.places.move(page.path, place, (file.data, data))
        run.record("archived", page.path, reason)
        run.emptied[page.path] = floor(run.now)
        return place

    def bring_back(self, page: Page, path: str, rekey: Callable[[Page], Page] | None = None) -> None:
        """Move a file from the trash or the archive to `path`. A trashed page gets new keys from `rekey`."""
        run, home = self.run, page.live_path if page.archived else page.note.home
        files.refuse_symlinks(run.root, page.path)
        file, change = run.read(page.path), None
        if file.document:
            check_destination(run, path)
        if page.archived:
            data = Path(run.root, page.path).read_bytes()  # its header may have been broken since
            change = data, move_for(run.root, page.defaults.archive, home).text_out(data)
        try:
            self.places.check_way_out(page.path, path, home)
            if run.dry_run:
                return
            if page.archived:
                self._owe_relink()
                run.unarchived[path] = floor(run.now)
            elif file.document:  # git is asked for its age while it is still in the trash
                page = run.pages([file.note])[0]
            self.places.take_out(page.path, path, home, change)
        except FileExistsError:
            raise _occupied(path) from None
        run.emptied.pop(path, None)
        if rekey and not change and file.document and not file.note.unwritable:
            moved = file._replace(note=file.note._replace(path=path))
            run.save(moved, rekey(page._replace(defaults=run.settings.defaults_for(moved.note))))

    def recreate(
        self, home: str, place: str, data: bytes, was_at: str | None = None, mode: int | None = None
    ) -> None:
        """Write a page from git's history at `place`, as private as it was at `home` and at `was_at`."""
        try:
            if not self.run.dry_run:
                self.places.create(home, place, data, was_at, mode)
            else:
                self.places.check_way_out(was_at or home, place, home)
        except FileExistsError:
            raise _occupied(place) from None

    def finish(self) -> None:
        """Mend the links of archived pages to those that have moved. After a crash, the next sweep does."""
        if not self.run.dry_run and (owed := Path(self.run.root, files.LOCAL, _RELINK)).exists():
            self.relinked += self.archives.relink()
            owed.unlink()

    def _owe_relink(self) -> None:
        files.append(self.run.root, _RELINK, b"")


def tidy(run: Writer) -> None:
    """Finish a move that a crash cut short, and close the folders that git has made again."""
    with suppress(OSError, PageError):  # the next sweep tries again
        for top in (TRASH, *(f"{folder}/" for folder in archives_used(run.root))):
            close_again(run.root, top)
    with suppress(OSError, PageError):
        finish_move(run.root)
        Mover(run).finish()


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


def _occupied(path: str) -> PageError:
    return PageError(path, "another page has this path now; use `mem restore PAGE --to PATH`")
