"""A page's links, the pictures and other files that they reach, and what a sweep does to both."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..core.cache.catalogue import BOARD, LIVE, TRASHED
from ..core.run.base import Base
from ..core.run.links import linking
from ..core.run.lookup import find
from ..core.run.run import begin
from ..core.run.view import View, query
from ..core.values.errors import Problem
from ..core.values.links import is_attachment, loose, resolve, tails
from ..core.values.page import Link, Note, Page
from ..core.values.paths import BOARDS, TRASH, fold, is_markdown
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


class Reach(NamedTuple):
    """All that one link leads to."""

    live: list[str]
    trashed: list[str]
    files: list[str]  # that are no pages


def follow(view: View, wanted: Iterable[Link]) -> dict[Link, Reach]:
    attachments, found = Attachments(view.run.root), {}
    for link, pages in view.reached(set(wanted)).items():
        may_be_file = "." in link.target or not (link.form == "wiki" or link.guess)
        found[link] = Reach(
            live=[path for path in pages if not path.startswith(TRASH)],
            trashed=[path for path in pages if path.startswith(TRASH)],
            files=attachments.reached_by(link) if is_attachment(link) or (may_be_file and not pages) else [],
        )
    return found


def is_broken(link: Link, reach: Reach) -> bool:
    """Whether a link that is surely meant for a page reaches nothing outside the trash."""
    return not (reach.live or reach.files or link.guess or is_attachment(link))


class Attachments:
    """The files that are no pages. The vault is walked only once a link needs it."""

    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        from ..sweep.archive import files_under  # few dry runs need it

        named: dict[str, list[str]] = {}
        for path in files_under(self.root):
            if not is_markdown(path):
                for name in ("/" + fold(path), *tails(fold(path))):
                    named.setdefault(name, []).append(path)
        return named

    def reached_by(self, link: Link) -> list[str]:
        """Where no file has the link's whole path, any of that name may be meant."""
        names = resolve(link, self._named) or tails(fold(link.target))[-1:]
        return [path for name in names for path in self._named.get(name, ())]


def links(vault: Base, page: str) -> Links:
    """The pages that this one links to, those that link to it, and its broken links. It is no read."""
    with begin(vault) as run:
        view = View(run)
        note = run.read(find(view, page, reading=True)).note
        reached = follow(view, note.links)
        lost = (link for link in note.links if is_broken(link, reached[link]))
        broken = (BrokenLink(link.target, min(reached[link].trashed, default=None)) for link in lost)
        return Links(
            path=note.path,
            out=tuple(sorted({path for reach in reached.values() for path in reach.live} - {note.path})),
            back=tuple(view.backlinks([note]).get(note.path, ())),
            broken=tuple(dict.fromkeys(broken)),
            problems=(note.problem,) if note.problem else (),
            attachments=tuple(sorted({path for reach in reached.values() for path in reach.files})),
        )


def side_effects(view: View, trashed: Sequence[Page], archived: Sequence[Page]) -> SideEffects:
    """The links that moving these pages breaks, and the attachments that it leaves. Ask before they move."""
    left = used_only_by(view, [page.note for page in (*trashed, *archived)])
    return SideEffects(
        links=tuple(islice(_lost_links(view, trashed), MAX_NAMED)),
        attachments=tuple(sorted(left, key=lambda file: (-file.bytes, file.path))),
    )


def _lost_links(view: View, trashed: Sequence[Page]) -> Iterator[LostLink]:
    going = {page.path for page in trashed}
    for target, sources in view.linkers([page.note for page in trashed]).items():
        yield from (LostLink(path, target) for path in sorted(sources - going) if not path.startswith(TRASH))


def used_only_by(view: View, notes: Sequence[Note]) -> dict[LeftBehind, str]:
    """The attachments that these pages use and no other live one does, each with one page that uses it."""
    attachments, paths = Attachments(view.run.root), {note.path for note in notes}
    named = {link: note.path for note in notes for link in note.links if "." in link.target}
    users = {file: user for link, user in named.items() for file in attachments.reached_by(link)}
    rivals = linking_to(view, {loose(file.rpartition("/")[2]) for file in users})
    others = {link for note in rivals if not (note.in_trash or note.path in paths) for link in note.links}
    found = {}
    for file in set(users).difference(*map(attachments.reached_by, others)):
        if not file.endswith(BOARDS):
            with suppress(OSError):
                found[LeftBehind(file, os.path.getsize(f"{view.run.root}/{file}"))] = users[file]
    return found


@query
def linking_to(view: View, endings: set[str]) -> list[Note]:
    """Every file, trashed or not, that has a link with one of these loosely spelled endings."""
    keys = set(view.catalogue.lines("links", LIVE, BOARD, TRASHED)) if endings else ()
    lengths = set(map(len, endings))
    return linking(view.catalogue, {key for key in keys for n in lengths if key[-n:] in endings})
