"""Showing one named page, live or trashed, with everything that speaks for it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from ..core.run.base import Base
from ..core.run.lookup import find, find_in_trash
from ..core.run.run import begin
from ..core.run.view import View
from ..core.values.errors import MemError, NotFoundError, Problem
from ..sweep.policy import Verdict
from ..sweep.results import PageInfo, describe, trash_entry
from ..sweep.survey import Survey

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


@dataclass(frozen=True, kw_only=True)
class PageAnywhere(PageInfo):
    """These fields are None for a live page. For a trashed one they are as in a `TrashEntry`."""

    trash_path: str | None = None
    trashed_at: datetime | None = None
    trashed_reason: str | None = None
    purge_at: datetime | None = None
    returns: str | None = None
    spared: str | None = None


def find_anywhere(view: View, name: str) -> str:
    """A live page if the name fits one, and else the latest copy in the trash."""
    try:
        return find(view, name, reading=True)
    except NotFoundError as error:
        [copies] = find_in_trash(view, [name], reading=True)
        if isinstance(copies, MemError):
            raise (error if isinstance(copies, NotFoundError) else copies) from None
        return copies[0].path


def examine(survey: Survey, name: str) -> tuple["PageFile", Verdict, PageAnywhere]:
    """A trashed page's verdict is as if it were live."""
    run = survey.run
    file = run.read(find_anywhere(survey.view, name))
    [page] = run.pages([file.note])
    [verdict] = survey.verdicts([page], thorough=True)
    info = PageAnywhere(**vars(describe(verdict, run.now)))
    if file.note.in_trash:
        entry = trash_entry(*survey.fates([page]))
        info = replace(info, **entry._asdict(), trashed_reason=entry.reason)
        info = replace(info, verdict="trash", goes_at=None, held=False)
    return file, verdict, info


@dataclass(frozen=True, kw_only=True)
class Shown(PageAnywhere):
    body: str
    content_hash: str  # of the text as it was read
    backlinks: tuple[str, ...]
    problems: tuple[Problem, ...]


def show(vault: Base, page: str, *, track: bool = True) -> Shown:
    """A page's text and standing, as they were before this read. A trashed page gets no read."""
    with begin(vault) as run:
        survey = Survey(run)
        file, verdict, info = examine(survey, page)
        note = file.note
        if not file.data and note.problem:
            file.readable()
        backlinks = survey.view.backlinks([note]).get(note.path, [])
        if track:
            run.track([verdict.page], opened=True)
        return Shown(
            **vars(info),
            body=file.body,
            content_hash=note.digest,
            backlinks=tuple(sorted(set(backlinks) - survey.view.hidden(backlinks))),
            problems=(note.problem,) if note.problem else (),
        )


def text(vault: Base, page: str) -> str:
    """A page's text without its front matter. A glance: it is no read, and needs no look at other pages."""
    with begin(vault) as run:
        return run.read(find_anywhere(View(run), page)).body
