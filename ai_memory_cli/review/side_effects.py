"""What a sweep does to the files that stay: the links that break, and the attachments left behind."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ..core.run.view import View, query
from ..core.values.links import index_keys, is_attachment, tails
from ..core.values.page import Link, Page
from ..core.values.paths import TRASH
from ..sweep.results import LeftBehind, LostLink, SideEffects

MAX_NAMED = 1000  # links


def side_effects(view: View, trashed: Sequence[Page], archived: Sequence[Page]) -> SideEffects:
    """Of moving these pages. Ask before they move."""
    return SideEffects(
        links=tuple(islice(_lost_links(view, trashed), MAX_NAMED)),
        attachments=tuple(_left_behind(view, [*trashed, *archived])),
    )


def _lost_links(view: View, trashed: Sequence[Page]) -> Iterator[LostLink]:
    going = {page.path for page in trashed}
    for target, sources in view.linkers([page.note for page in trashed]).items():
        yield from (LostLink(path, target) for path in sorted(sources - going) if not path.startswith(TRASH))


def _left_behind(view: View, going: list[Page]) -> Iterator[LeftBehind]:
    """The largest first, of the files that only these pages use."""
    if not (links := {link for page in going for link in page.note.links if is_attachment(link)}):
        return
    from ..notes.links import Attachments  # few dry runs get this far

    attachments, paths = Attachments(view.run.root), {page.path for page in going}
    files = {path for reached in attachments.destinations(links).values() for path in reached}
    others = [page.note for page in view.at(_may_use(view, files) - paths) if not page.note.in_trash]
    used = attachments.destinations({link for note in others for link in note.links if is_attachment(link)})
    found = []
    for path in files.difference(*used.values()):
        with suppress(OSError):
            found.append(LeftBehind(path, os.path.getsize(f"{view.run.root}/{path}")))
    yield from sorted(found, key=lambda file: (-file.bytes, file.path))


@query
def _may_use(view: View, files: set[str]) -> set[str]:
    """The pages with a link that is spelled like one of these files."""
    keys = index_keys(Link(name) for path in files for name in (f"/{path}", *tails(path)))
    return {path for path, _ in view.catalogue.mentioning("links", set(keys))}
