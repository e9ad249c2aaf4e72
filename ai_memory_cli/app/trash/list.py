"""Listing the trash."""

from typing import NamedTuple, Unpack

from ...domain.times import DAY
from ..core.base import Base
from ..core.run import begin
from ..core.selection import Filters, selection
from ..results import TrashEntry, trash_entry
from ..survey import Survey

SOON = 14 * DAY


class Trash(NamedTuple):
    pages: tuple[TrashEntry, ...]


def list_trash(vault: Base, **filters: Unpack[Filters]) -> Trash:
    """What is in the trash, latest first."""
    with begin(vault) as run:
        survey = Survey(run)
        pages = survey.view.trashed(selection(run, filters))
        pages.sort(key=lambda page: (-(page.keys.trashed_at or 0), page.path))
        return Trash(pages=tuple(map(trash_entry, survey.fates(pages))))


def purged_soon(survey: Survey) -> tuple[TrashEntry, ...]:
    """The pages whose time in the trash ends within two weeks, or has ended. Soonest first."""
    by = survey.run.now + SOON
    soon = [fate for fate in survey.trash if fate.purge_at is not None and fate.purge_at <= by]
    return tuple(map(trash_entry, sorted(soon, key=lambda fate: (fate.purge_at, fate.page.path))))
