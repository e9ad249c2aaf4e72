"""For showing a page as an editor would: its properties, where each link leads, and its pictures."""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.pages.read import PageFile
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View
from ...core.values.errors import NotFoundError
from ...core.values.links import is_attachment, make_links
from ...core.values.page import Link
from ...core.values.paths import TRASH
from ...notes.links import Attachments
from ...notes.show import find_anywhere
from ...review.choose import state


class Address(NamedTuple):
    """One link or picture, as markdown gives it."""

    url: str
    label: str = ""


class Target(NamedTuple):
    kind: str  # page, trash or file
    path: str


def properties(vault: Base, page: str) -> dict[str, tuple[str, ...]]:
    """The keys in a page's header that are not mem's, each with its values as text. It is no read."""
    with begin(vault) as run:
        return _properties(run.read(find_anywhere(View(run), page)))


def read_once(vault: Base, path: str, reason: str | None) -> tuple[str, dict[str, tuple[str, ...]], str]:
    """A page's text, its properties, and the state that a choice about it must give back to `choose`."""
    with begin(vault) as run:
        file = run.read(path)
        return file.body, _properties(file), state(run.pages([file.note])[0], reason)


def _properties(file: PageFile) -> dict[str, tuple[str, ...]]:
    values = file.document.their_values() if file.document else {}
    listed = {key: value if type(value) is list else [value] for key, value in values.items()}
    return {key: tuple(item for item in items if item and type(item) is str) for key, items in listed.items()}


def targets(vault: Base, page: str, addresses: Sequence[Address]) -> dict[Address, Target]:
    """What each of these links in a page leads to, for those that lead to anything in the vault."""
    with begin(vault) as run:
        view, files = View(run), Attachments(run.root)
        home = view.at([find_anywhere(view, page)])[0].note.home
        links = {address: make_links(home, address.url, address.label) for address in addresses}
        found: dict[Address, Target] = {}

        def follow(kind: str, destinations: Callable[[set[Link]], dict[Link, list[str]]]) -> None:
            left = {address: own for address, own in links.items() if address not in found}
            reached = destinations({link for own in left.values() for link in own})
            for address, own in left.items():
                if paths := [path for link in own for path in reached.get(link, ())]:
                    found[address] = Target(kind=kind, path=_nearest(home, paths))

        # First, since `plan.png` loosely names a page `plan png` too.
        follow("file", lambda wanted: files.destinations(filter(is_attachment, wanted)))
        follow("page", view.destinations)
        follow("trash", lambda wanted: view.destinations(wanted, trashed=True))
        follow("file", lambda wanted: files.destinations(link for link in wanted if "." in link.target))
        return found


def attachment(vault: Base, path: str) -> Path:
    """The file at a path from the root. None is given from outside, or from a dot folder but the trash."""
    with suppress(OSError, RuntimeError, ValueError):  # missing, a loop of symlinks, or outside the vault
        if _is_visible(path.replace("\\", "/")):
            file = Path(vault.root, path).resolve(strict=True)  # a symlink may lead to a hidden file
            if _is_visible(file.relative_to(vault.root).as_posix()) and file.is_file():
                return file
    raise NotFoundError(f"No file `{path}` in the vault.")


def _is_visible(path: str) -> bool:
    if os.name == "nt" and ":" in path:  # another drive, or a file's hidden stream
        return False
    return all(part and not part.startswith(".") for part in path.removeprefix(TRASH).split("/"))


def _nearest(home: str, paths: Sequence[str]) -> str:
    """Of several that a name may mean, the one beside the page, else the first."""
    return min(paths, key=lambda path: posixpath.dirname(path) != posixpath.dirname(home))
