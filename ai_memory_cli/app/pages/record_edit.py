"""Recording an edit that was made to a page's file."""

from math import floor

from ...store.daily_notes import is_logseq_page
from ..core.base import Base
from ..core.run import Run, begin
from ..core.write import writing


def record_edit(vault: Base, path: str) -> None:
    """Date the page's text now, if it is one that gets mem's keys."""
    with begin(vault) as run:
        if _to_stamp(run, path):
            with writing(run) as run:
                file = run.read(path)
                [page] = run.pages([file.note])
                run.save(file, page._replace(edited_at=floor(run.now)))


def _to_stamp(run: Run, path: str) -> bool:
    file = run.read(path)
    [page] = run.pages([file.note])
    if not file.readable().header.body and is_logseq_page(run.root, path):
        return False
    return bool(page.tier and not file.note.unwritable)
