"""A page's links, the pictures and other files that they reach, and what a sweep does to both."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..core.run.base import Base
from ..core.run.lookup import find
from ..core.run.run import begin
from ..core.run.view import View, query
from ..core.values.errors import Problem
from ..core.values.links import index_keys, is_attachment, resolve, tails
from ..core.values.page import Link, Page
from ..core.values.paths import TRASH, fold, is_markdown, is_skipped_folder
from ..sweep.results import LeftBehind, LostLink, SideEffects

MAX_NAMED = 1000  # of the links that a sweep breaks


class BrokenLink(NamedTuple):
    target: str
    in_trash: str | None  # its path in the trash, if the page that it names is there


class Links(NamedTuple):
    path: str
    out: tuple[str, ...]
    back: tuple[str, ...]
    broken: tuple[BrokenLink, ...]
    problems: tuple[Problem, ...]
    attachments: tuple[str, ...] = ()


class Attachments:
    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """This walks the vault, so it waits for a link that needs it."""
        named: dict[str, list[str]] = {}
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if not is_skipped_folder(name)]
            prefix = os.path.join(folder, "").removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")
            for path in (prefix + name for name in files if not is_markdown(name)):
                for name in ("/" + fold(path), *tails(fold(path))):
                    named.setdefault(name, []).append(path)
        return named

    def destinations(self, links: Iterable[Link]) -> dict[Link, list[str]]:
        """The files that each link reaches. Where none has its whole path, any of that name may be meant."""
        names = {link: resolve(link, self._named) or tails(fold(link.target))[-1:] for link in links}
        return {link: [path for name in names[link] for path in self._named.get(name, ())] for link in names}


def links(vault: Base, page: str) -> Links:
    """The pages that this one links to, those that link to it, and its broken links. It is no read."""
    with begin(vault) as run:
        view = View(run)
        note = run.read(find(view, page, reading=True)).note
        live = view.destinations(set(note.links))
        others = [link for link in note.links if not live[link]]
        files = Attachments(run.root).destinations(others)
        lost = [link for link in others if not (link.guess or files[link] or is_attachment(link))]
        trashed = view.destinations(set(lost), trashed=True)
        broken = (BrokenLink(target=link.target, in_trash=min(trashed[link], default=None)) for link in lost)
        return Links(
            path=note.path,
            out=tuple(sorted({path for paths in live.values() for path in paths} - {note.path})),
            back=tuple(view.backlinks([note]).get(note.path, ())),
            broken=tuple(dict.fromkeys(broken)),
            problems=(note.problem,) if note.problem else (),
            attachments=tuple(sorted({path for paths in files.values() for path in paths})),
        )


def side_effects(view: View, trashed: Sequence[Page], archived: Sequence[Page]) -> SideEffects:
    """The links that moving these pages breaks, and the attachments that it leaves. Ask before they move."""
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
