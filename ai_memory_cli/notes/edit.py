"""Opening a page in an editor, and hearing from an editor that it has opened one."""

import os
from collections.abc import Callable
from contextlib import suppress
from math import floor
from pathlib import Path

from ..core.editors.look import Opening, path_in
from ..core.pages.read import read_page
from ..core.run import reads
from ..core.run.base import Base
from ..core.run.lookup import locate
from ..core.run.run import begin, writing
from ..core.run.view import View
from ..core.scores.age import needs_stamp
from ..core.values.errors import MemError
from ..core.values.page import Keys
from .append import keeping_appends
from .info import Changes
from .keys import describe_alone

Editor = Callable[[Path], object] | Callable[[Path, int], object]


def edit(vault: Base, page: str, editor: Editor, *, track: bool = True) -> Changes:
    """Call `editor` on the page's file, and for `PAGE:LINE` with that line too.

    With `track` it counts as a read, unless it only wrote to a page that has none of mem's keys.
    """
    with begin(vault) as run:
        path, line = locate(View(run), page)
    at = () if line is None else (line,)
    return edit_file(vault, path, lambda file: editor(file, *at), track=track)


def edit_file(vault: Base, path: str, editor: Callable[[Path], object], *, track: bool) -> Changes:
    before = read_page(vault.root, path)
    with keeping_appends(vault, path) as notices:
        editor(Path(vault.root, path))  # with no lock held: this can take hours
    with begin(vault) as run:
        after = run.read(path)
        is_edited = after.note.digest != before.note.digest
        # Only now, so that it and the editor's own record of the visit count as one read.
        if track and (after.note.keys != Keys() or not is_edited):  # writing alone gives a page no keys
            run.track(run.pages([after.note]), opened=True)
    after.readable()
    if is_edited:
        record_edit(vault, path)
    with begin(vault) as run:
        pages = (describe_alone(run, *run.pages([run.read(path).note])),)
    changed = (path,) if after.data != before.data else ()
    return Changes(dry_run=False, pages=pages, changed=changed, problems=(), notices=tuple(notices))


def record_edit(vault: Base, path: str) -> None:
    """Date the page's text now, if it has an `updated_at` to correct."""
    with begin(vault) as run:
        [page] = run.pages([note := run.read(path).note])
        if page.tier and needs_stamp(note) and not note.unwritable:
            with writing(run) as run:
                [page] = run.pages([(file := run.read(path)).note])
                run.save(file, page._replace(edited_at=floor(run.now)))


def opened(vault: Base, *files: str | os.PathLike[str]) -> tuple[str, ...]:
    """Count these files as opened, and give the paths of those that count. Any other file is no error."""
    with begin(vault) as run:
        paths = (path_in(run.root, os.path.join(run.cwd or run.root, file)) for file in files)
        openings = [Opening(path, run.now) for path in paths if path]
        counted, uses = reads.to_reads(vault, run.settings, openings)
        with suppress(OSError, MemError):  # a read-only vault is no reason to fail
            reads.record(vault, counted, uses)
            return tuple(read.path for read in counted)
    return ()
