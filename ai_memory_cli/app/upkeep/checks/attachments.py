"""Attachments that only trashed pages use. mem never moves one."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ....domain.paths import BOARDS
from ....store.attachments import Attachments
from ...survey import Survey
from .finding import Finding

_REMEDY = "mem never moves or deletes an attachment. Delete it by hand once you are sure of the page."


def check(survey: Survey) -> Iterator[Finding]:
    root, attachments = survey.run.root, Attachments(survey.run.root)
    users = {link: page.path for page in survey.view.trashed() for link in page.note.links}
    unused = {path: users[link] for link, paths in attachments.destinations(users).items() for path in paths}
    notes = [page.note for page in survey.view.live()] + survey.view.boards() if unused else []
    in_use = attachments.destinations({link for note in notes for link in note.links})
    for path in sorted(unused.keys() - {path for paths in in_use.values() for path in paths}):
        if not path.endswith(BOARDS):
            with suppress(OSError):
                size = _size(os.path.getsize(f"{root}/{path}"))
                message = f"{size}, used only by trashed pages, such as {unused[path]}"
                yield Finding("attachment-of-trashed", path, None, message, _REMEDY)


def _size(count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} bytes"
