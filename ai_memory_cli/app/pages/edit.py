"""Opening a page in an editor."""

from collections.abc import Callable
from math import floor
from pathlib import Path

from ..core.base import Base
from ..core.lookup import find
from ..core.run import begin
from ..core.view import View
from ..core.write import writing
from ..results import Changes
from .change import describe_alone


def edit(vault: Base, page: str, editor: Callable[[Path], object], *, track: bool = True) -> Changes:
    """Call `editor` on the page's file. If it changes a page that has a tier, the edit is recorded."""
    with begin(vault) as run:
        before = run.read(find(View(run), page))
        if track:
            run.track(run.pages([before.note]), opened=True)
    path = before.note.path
    editor(Path(vault.root, path))  # with no lock held: this can take hours
    with begin(vault) as run:
        (after := run.read(path)).readable()
        [found] = run.pages([after.note])
        if after.note.digest != before.note.digest and found.tier and not after.note.unwritable:
            with writing(run) as run:
                (after := run.read(path)).readable()
                found = run.pages([after.note])[0]._replace(edited_at=floor(run.now))
                run.save(after, found)
        changed = (path,) if after.data != before.data else ()
        return Changes(dry_run=False, pages=(describe_alone(run, found),), changed=changed, problems=())
