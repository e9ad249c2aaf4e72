"""A page's links (out, back and broken), and the pictures and other files that links reach."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.run.base import Base
from ..core.run.lookup import find
from ..core.run.run import begin
from ..core.run.view import View
from ..core.values.errors import Problem
from ..core.values.links import is_attachment, resolve, tails
from ..core.values.page import Link
from ..core.values.paths import TRASH, fold, is_markdown, is_skipped_folder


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
        """The files that each link reaches."""
        return {link: self._reached_by(link) for link in links}

    def _reached_by(self, link: Link) -> list[str]:
        """Where no file has a link's whole path, any file of that name may be meant."""
        names = resolve(link, self._named) or [tails(fold(link.target))[-1]]
        return [path for name in names for path in self._named.get(name, ())]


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


def visible_file(root: str, path: str) -> Path | None:
    """A file that a browser may have: a regular one that is not hidden, nor a symlink to one that is."""
    try:
        if not _is_visible(path.replace("\\", "/")):
            return None
        file = Path(root, path).resolve(strict=True)
        return file if _is_visible(file.relative_to(root).as_posix()) and file.is_file() else None
    except (OSError, RuntimeError, ValueError):  # missing, a loop of symlinks, or outside the vault
        return None


def _is_visible(path: str) -> bool:
    if os.name == "nt" and ":" in path:  # another drive, or a file's hidden stream
        return False
    return all(part and not part.startswith(".") for part in path.removeprefix(TRASH).split("/"))
