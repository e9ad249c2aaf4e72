"""For showing a page as an editor would: its properties, where each link leads, and its pictures."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...core.pages.read import PageFile
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View
from ...core.values.errors import NotFoundError
from ...core.values.links import is_attachment, make_links
from ...core.values.paths import TRASH
from ...notes.links import follow
from ...notes.show import find_anywhere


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
        return properties_in(run.read(find_anywhere(View(run), page)))


def properties_in(file: PageFile) -> dict[str, tuple[str, ...]]:
    values = file.document.their_values() if file.document else {}
    listed = {key: value if type(value) is list else [value] for key, value in values.items()}
    return {key: tuple(item for item in items if item and type(item) is str) for key, items in listed.items()}


def targets(vault: Base, page: str, addresses: Sequence[Address]) -> dict[Address, Target]:
    """What each of these links in a page leads to, for those that lead to anything in the vault."""
    with begin(vault) as run:
        view = View(run)
        place = find_anywhere(view, page)
        home = run.read(place).note.home if place.startswith(TRASH) else place
        meanings = {address: make_links(home, address.url, address.label) for address in addresses}
        reached = follow(view, chain(*meanings.values()))
    found = {}
    for address, links in meanings.items():
        # A picture comes first, since `plan.png` loosely names a page `plan png` too.
        options = [("file", reached[link].files) for link in links if is_attachment(link)]
        options += [("page", reached[link].live) for link in links]
        options += [("trash", reached[link].trashed) for link in links]
        options += [("file", reached[link].files) for link in links]
        if best := next((Target(kind, _nearest(home, paths)) for kind, paths in options if paths), None):
            found[address] = best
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
