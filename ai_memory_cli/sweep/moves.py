"""The one mover: every command that trashes, archives or brings back a page does it here.

The order of steps is what makes a crash safe. Trash keys are written before a page moves in and dropped
after it moves out, so the only state in between is a live page with trash keys. That reads as
"brought back by hand", and the page is kept. An archived page gets no keys.
"""

from collections.abc import Callable, Iterable, Iterator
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
from .absence import CLOCK_SLACK
from .places import Places, close_again, finish_move, free_place
from .trash_policy import seal

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


class Mover:
    """`pages` are all that may be moved, in either direction. In a dry run each move is only checked."""

    def __init__(self, run: Run, pages: Iterable[Page] = ()) -> None:
        self._run = run
        self.places = Places(run.root, _paths_of(list(pages)))
        self.notices = self.places.notices

    @property
    def run(self) -> Writer:
        """Any run can ask for a `refusal`, but only a writer moves."""
        assert isinstance(self._run, Writer)
        return self._run

    def refusal(self, page: Page, to: str = "trash") -> str | None:
        """Why this page must stay: it could not be as private in the trash, or in the archive."""
        return self.places.refusal(page.path, TRASH if to == "trash" else f"{page.defaults.archive}/")

    def trash(self, file: "PageFile", page: Page, reason: str) -> str:
        """Returns the page's place in the trash."""
        from ..core.pages.values import with_fraction  # a warm dry run needs no YAML

        run, page = self.run, adopt_tier(page)
        if run.dry_run:
            render(file, page)
            if cause := self.refusal(page):
                raise PageError(page.path, cause)
            return free_place(run.root, page.path)
        place = self.places.prepare(page.path)
        ahead = floor(run.latest_known) if run.latest_known > run.now + CLOCK_SLACK else None
        data = render(file, as_trashed(page, run.now, reason, place).with_keys(vault_used_at=ahead))
        data = with_fraction(data, run.now) if run.ages.in_git else data
        files.replace(run.root, page.path, file.data, data, keys_only=True)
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

    def bring_back(self, page: Page, path: str, rekey: Callable[[Page], Page]) -> None:
        """Move a trashed file to `path`. A page gets new keys from `rekey`; any other file only moves."""
        run = self.run
        files.refuse_symlinks(run.root, page.path)
        file = run.read(page.path)
        moved = file._replace(note=file.note._replace(path=path))
        if file.document:
            check_destination(run, path)
            page = run.pages([file.note])[0]._replace(defaults=run.settings.defaults_for(moved.note))
        try:
            self.places.check_way_out(page.path, path, page.note.home)
            if run.dry_run:
                return
            self.places.take_out(page.path, path, page.note.home)
        except FileExistsError:
            raise _occupied(path) from None
        run.emptied.pop(path, None)
        if file.document and not file.note.unwritable:
            run.save(moved, rekey(page))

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


def tidy(run: Writer) -> None:
    """Finish a move that a crash cut short, and close the folders that git has made again."""
    finish_move(run.root)
    with suppress(OSError):
        close_again(run.root, TRASH)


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


def _paths_of(pages: list[Page]) -> Iterator[str]:
    """Where each page is, and where it may go."""
    for page in pages:
        yield page.path
        if page.note.in_trash:
            yield page.note.home
        else:
            yield from (TRASH + page.path, page.live_path if page.archived else page.archive_path)


# Until their callers have moved to `Mover`.


def put_in_trash(run: Writer, file: "PageFile", page: Page, reason: str, places: Places) -> str:
    mover = Mover(run)
    mover.places = places
    return mover.trash(file, page, reason)


def take_from_trash(run: Writer, page: Page, path: str, rekey: Callable[[Page], Page]) -> None:
    Mover(run, [page]).bring_back(page, path, rekey)
