"""A page's links: out, back and broken."""

from typing import NamedTuple

from ..core.run.base import Base
from ..core.run.lookup import find
from ..core.run.run import begin
from ..core.run.view import View
from ..core.values.errors import Problem
from ..core.values.links import is_attachment
from .attachments import Attachments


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
