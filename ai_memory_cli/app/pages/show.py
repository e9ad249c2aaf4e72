"""Showing a page."""

from dataclasses import dataclass

from ...domain.errors import Problem
from ..core.base import Base
from ..core.run import begin
from ..core.view import View
from ..survey import Survey
from .examine import PageAnywhere, examine, find_anywhere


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
        shown = Shown(
            **vars(info),
            body=file.body,
            content_hash=note.digest,
            backlinks=tuple(sorted(set(backlinks) - survey.view.hidden(backlinks))),
            problems=(note.problem,) if note.problem else (),
        )
        if track:
            run.track([verdict.page], opened=True)
        return shown


def text(vault: Base, page: str) -> str:
    """A page's text without its front matter. A glance: it is no read, and needs no look at other pages."""
    with begin(vault) as run:
        return run.read(find_anywhere(View(run), page)).body
