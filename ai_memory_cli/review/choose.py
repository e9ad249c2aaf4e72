"""Settling pages that are about to go, in a way that can be taken back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from ..core.disk import files
from ..core.local import queue
from ..core.run import base
from ..core.run.base import Base
from ..core.run.lookup import Named, named_pages
from ..core.run.run import Run, begin, reporting, writing
from ..core.run.view import View
from ..core.scores.events import fresh_start
from ..core.values.errors import ChangedError, PageError, Problem
from ..core.values.page import Page, Read
from ..core.values.paths import TRASH
from ..notes.keys import promoted
from ..sweep.archive import blocked
from ..sweep.moves import Mover
from ..sweep.policy import Verdict
from ..sweep.survey import Survey
from ..sweep.trash import forgetting

_EDITS: dict[str, Callable[[Page, float], Page]] = {
    "keep": fresh_start,
    "pin": lambda page, now: page.with_keys(pinned=True),
    "promote": promoted,
}
CHOICES = (*_EDITS, "trash", "archive")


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
    notices: tuple[str, ...] = ()  # where an expiry had to go for the page to stay


class Undone(NamedTuple):
    paths: tuple[str, ...]
    problems: tuple[Problem, ...]


def choose(vault: Base, choice: str, *pages: str, seen: Mapping[str, str] | None = None) -> Chosen:
    """Keep, pin, promote, trash or archive these pages. `undo` takes the result back.

    With `seen`, the pages are exact paths, and one that no longer has the state given there is refused.
    """
    choice = base.choice("choice", choice, CHOICES)
    steps, notices = [], []
    with (
        begin(vault) as run,
        named_pages(run, pages) if seen is None else _as_seen(run, pages, seen) as (run, opened, problems),
    ):
        survey, mover = Survey(run), Mover(run, [page for _, page in opened])
        forget = forgetting(mover) if choice == "trash" else None
        staying = _not_to_archive(survey, [page for _, page in opened]) if choice == "archive" else {}
        for file, page in run.counting("Writing pages", opened):
            with reporting(problems, page.path, alone=len(pages) == 1):
                place, reads, emptied_at = page.path, run.reads.of(page.note), run.emptied.get(page.path)
                if page.path in staying:
                    raise PageError(page.path, staying[page.path])
                if forget:
                    place = forget(file, page)
                elif choice == "archive":
                    place = mover.archive(file, page, "chosen")
                else:
                    run.save(file, edited := _made_to_stay(survey, _EDITS[choice](page, run.now)))
                    if edited.keys.expires_at != page.keys.expires_at:
                        notices.append(f"{page.path} no longer expires.")
                after = run.read(place)
                left_as = _hash(after.data) if after.note.digest == page.note.digest else None
                steps.append(Step(page.path, place, file.data.decode(), left_as, tuple(reads), emptied_at))
        mover.finish()
    paths = tuple(step.path for step in steps)
    return Chosen(choice, paths, tuple(problems), tuple(steps), tuple(notices))


def state(verdict: Verdict) -> str:
    """A short name for a page's text and standing. A read that leaves its reason alone does not change it."""
    page = verdict.page
    facts = (page.note.digest, page.tier, page.pinned, page.keys.restored_at, page.expiry, verdict.reason)
    return _hash(repr(facts).encode())[:16]


@contextmanager
def _as_seen(run: Run, paths: Sequence[str], seen: Mapping[str, str]) -> Iterator[Named]:
    """The live pages at exactly these paths, but for those that have changed since they were shown."""
    problems: list[Problem] = []
    with writing(run) as run:
        survey, read, opened = Survey(run), [], []
        known = {page.path for page in survey.view.at([*paths, *(TRASH + path for path in paths)])}
        for path in dict.fromkeys(paths):
            with reporting(problems, path, alone=len(paths) == 1):
                if path.startswith(TRASH) or (path not in known and TRASH + path in known):
                    raise ChangedError(path, "it is already in the trash")
                if path not in known:
                    raise ChangedError(path, "it has been moved or deleted")
                (file := run.read(path)).readable()
                read.append(file)
        verdicts = survey.verdicts(run.pages([file.note for file in read]), thorough=True)
        for file, verdict in zip(read, verdicts, strict=True):
            with reporting(problems, path := file.note.path, alone=len(paths) == 1):
                if path in seen and seen[path] != state(verdict):
                    raise ChangedError(path, "it has changed since it was shown, so it was left alone")
                opened.append((file, verdict.page))
        yield Named(run, opened, problems)


def _not_to_archive(survey: Survey, pages: list[Page]) -> dict[str, str]:
    """Why each must stay, of those that must. As in a sweep, no link may break."""
    causes = {page.path: f"it is pinned by {page.pinned_by}" for page in pages if page.pinned}
    free = [page for page in pages if not (page.pinned or page.archived)]
    for path, (reason, source) in blocked(survey.view, free).items():
        causes[path] = f"a link to it in {source} would break" if reason == "linked" else source
    return causes


def _made_to_stay(survey: Survey, page: Page) -> Page:
    """Without an expiry that would take the page before it goes cold again, and so undo the choice."""
    [verdict] = survey.scored([page])
    if verdict.reason == "cold":
        raise PageError(page.path, "it is cold even when new, under these settings; pin it to keep it")
    return page.with_keys(expires_at=None) if verdict.goes_at == page.expiry else page


def undo(vault: Base, chosen: Chosen) -> Undone:
    """Put back, byte for byte, the pages of a `choose`. One that has changed since is left, as a problem."""
    done: list[Step] = []
    problems: list[Problem] = []
    with begin(vault) as run, writing(run) as run:
        moved = [step.place for step in chosen.steps if step.place != step.path]
        mover = Mover(run, View(run).at(moved) if moved else ())
        for step in run.counting("Undoing", chosen.steps):
            with reporting(problems, step.path):
                _put_back(mover, step, archived=chosen.choice == "archive")
                done.append(step)
        mover.finish()
        if reads := [read for step in done for read in step.reads]:
            queue.append(run.root, reads)
    return Undone(paths=tuple(step.path for step in done), problems=tuple(problems))


def _put_back(mover: Mover, step: Step, *, archived: bool) -> None:
    """In the order of a restore, so that a crash in between leaves a page that is kept.

    An archived page has no keys to take back, and the mover gives its links back as they were written.
    """
    run = mover.run
    files.refuse_symlinks(run.root, step.place)
    file = run.read(step.place)
    if not file.document or not (archived or _hash(file.data) == step.after):
        raise ChangedError(step.path, "it has changed or moved since, so it was left alone")
    if step.place != step.path:
        mover.bring_back(run.pages([file.note])[0], step.path)
        run.record("restored", step.path, "undone")
        run.unarchived.pop(step.path, None)  # or its age would start again
        if step.emptied_at is not None:
            run.emptied[step.path] = step.emptied_at
    if not archived:
        files.replace(run.root, step.path, file.data, step.before.encode(), keys_only=True)


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()
