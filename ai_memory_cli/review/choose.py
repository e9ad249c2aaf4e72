"""Settling pages that are about to go, in a way that can be taken back."""

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from ..core.disk import files
from ..core.local import queue
from ..core.run import arguments
from ..core.run.base import Base
from ..core.run.lookup import named_pages
from ..core.run.run import begin
from ..core.run.write import Writer, reporting, writing
from ..core.scores.events import bring_back
from ..core.values.errors import ChangedError, Problem
from ..core.values.page import Page, Read
from ..notes.keys import promoted
from ..sweep.moves import check_destination
from ..sweep.places import take_out
from ..sweep.trash import forgetting

_EDITS: dict[str, Callable[[Page, float], Page]] = {
    "keep": bring_back,
    "pin": lambda page, now: page.with_keys(pinned=True),
    "promote": promoted,
}
CHOICES = (*_EDITS, "trash")


class Step(NamedTuple):
    """One page as it was before a choice."""

    path: str
    place: str  # where the choice left it
    before: str  # the whole file
    after: str | None  # a hash of the file as the choice left it. None if an editor saved it at once
    reads: tuple[Read, ...]  # queued until the choice wrote them
    emptied_at: float | None  # when mem had last trashed this path


class Chosen(NamedTuple):
    choice: str
    paths: tuple[str, ...]
    problems: tuple[Problem, ...]
    steps: tuple[Step, ...]  # for `undo`. They hold the pages' text


class Undone(NamedTuple):
    paths: tuple[str, ...]
    problems: tuple[Problem, ...]


def choose(vault: Base, choice: str, *pages: str) -> Chosen:
    """Keep, pin, promote or trash these pages. `undo` takes the result back."""
    choice = arguments.choice("choice", choice, CHOICES)
    steps = []
    with begin(vault) as run, named_pages(run, pages) as (run, opened, problems):
        forget = forgetting(run, [page.path for _, page in opened]) if choice == "trash" else None
        for file, page in run.counting("Writing pages", opened):
            with reporting(problems, page.path, alone=len(pages) == 1):
                place, reads, emptied_at = page.path, run.reads.of(page.note), run.emptied.get(page.path)
                if forget:
                    place = forget(file, page)
                else:
                    run.save(file, _EDITS[choice](page, run.now))
                after = run.read(place)
                step = Step(
                    path=page.path,
                    place=place,
                    before=file.data.decode(),
                    after=_hash(after.data) if after.note.digest == page.note.digest else None,
                    reads=tuple(reads),
                    emptied_at=emptied_at,
                )
                steps.append(step)
    paths = tuple(step.path for step in steps)
    return Chosen(choice=choice, paths=paths, problems=tuple(problems), steps=tuple(steps))


def undo(vault: Base, chosen: Chosen) -> Undone:
    """Put back, byte for byte, the pages of a `choose`. One that has changed since is left, as a problem."""
    done: list[Step] = []
    problems: list[Problem] = []
    with begin(vault) as run, writing(run) as run:
        for step in run.counting("Undoing", chosen.steps):
            with reporting(problems, step.path):
                _put_back(run, step)
                done.append(step)
        if reads := [read for step in done for read in step.reads]:
            queue.append(run.root, reads)
    return Undone(paths=tuple(step.path for step in done), problems=tuple(problems))


def _put_back(run: Writer, step: Step) -> None:
    """In the order of a restore, so that a crash in between leaves a page that is kept."""
    check_destination(run, step.path)
    files.refuse_symlinks(run.root, step.place)
    data = run.read(step.place).data
    if _hash(data) != step.after:
        raise ChangedError(step.path, "it has changed or moved since, so it was left alone")
    if step.place != step.path:
        try:
            take_out(run.root, step.place, step.path)
        except FileExistsError:
            raise ChangedError(
                step.path, "another page has this path now, so it stays in the trash"
            ) from None
        run.record("restored", step.path, "undone")
        run.emptied.pop(step.path, None)
        if step.emptied_at is not None:
            run.emptied[step.path] = step.emptied_at
    files.replace(run.root, step.path, data, step.before.encode(), keys_only=True)


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()
