"""Listing the trash."""

from typing import NamedTuple, Unpack

from ..core.base import Base
from ..core.run import begin
from ..core.selection import Filters, selection
from ..results import TrashEntry, trash_entry
from ..survey import Survey


class Trash(NamedTuple):
    pages: tuple[TrashEntry, ...]


def list_trash(vault: Base, **filters: Unpack[Filters]) -> Trash:
    """What is in the trash, latest first."""
    with begin(vault) as run:
        survey = Survey(run)
        pages = survey.view.trashed(selection(run, filters))
        pages.sort(key=lambda page: (-(page.keys.trashed_at or 0), page.path))
        return Trash(pages=tuple(map(trash_entry, survey.fates(pages))))
