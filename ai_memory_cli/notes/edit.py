"""Opening a page in an editor."""

from collections.abc import Callable
from math import floor
from pathlib import Path

from ..core.run.base import Base
from ..core.run.lookup import locate
from ..core.run.run import begin
from ..core.run.view import View
from ..core.run.write import writing
from ..core.scores.age import needs_stamp
from ..sweep.results import Changes
from . import editing
from .append import add_text
from .keys import describe_alone

Editor = Callable[[Path], object] | Callable[[Path, int], object]


def edit(vault: Base, page: str, editor: Editor, *, track: bool = True) -> Changes:
    """Call `editor` on the page's file, and for `PAGE:LINE` with that line too.

    If it changes a page that has a tier, the edit is recorded.
    """
    with begin(vault) as run:
        path, line = locate(View(run), page)
    at = () if line is None else (line,)
    return edit_file(vault, path, lambda file: editor(file, *at), track=track)


def edit_file(vault: Base, path: str, editor: Callable[[Path], object], *, track: bool) -> Changes:
    with begin(vault) as run:
        before = run.read(path)
    appended: list[str] = []
    try:
        with editing.collecting(vault.root, path) as appended:
            editor(Path(vault.root, path))  # with no lock held: this can take hours
    finally:
        notices = _put_back(vault, path, appended)
    with begin(vault) as run:
        after = run.read(path)
        if track:  # only now, so that it and the editor's own record of the visit count as one read
            run.track(run.pages([after.note]), opened=True)
    after.readable()
    if after.note.digest != before.note.digest:
        record_edit(vault, path)
    with begin(vault) as run:
        [page] = run.pages([run.read(path).note])
        changed = (path,) if after.data != before.data else ()
        pages = (describe_alone(run, page),)
        return Changes(dry_run=False, pages=pages, changed=changed, problems=(), notices=notices)


def record_edit(vault: Base, path: str) -> None:
    """Date the page's text now, if it has an `updated_at` to correct. Writing alone gives a page no keys."""
    with begin(vault) as run:
        [page] = run.pages([note := run.read(path).note])
        if page.tier and needs_stamp(note) and not note.unwritable:
            with writing(run) as run:
                file = run.read(path)
                [page] = run.pages([file.note])
                run.save(file, page._replace(edited_at=floor(run.now)))


def _put_back(vault: Base, path: str, appended: list[str]) -> tuple[str, ...]:
    """An editor that did not load the page again has saved over what was appended meanwhile."""
    if not appended:
        return ()
    with begin(vault) as run:
        text = run.read(path).text
    lines = f"\n{text}\n".replace("\r\n", "\n")
    return tuple(
        f"{path}:{add_text(vault, path, entry, start='').line}: the editor's save left out "
        "what was appended while it was open, so that was added again."
        for entry in appended
        if entry and f"\n{entry}\n" not in lines
    )
