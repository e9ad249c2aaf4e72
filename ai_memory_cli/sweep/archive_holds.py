"""Which pages cannot go to the archive, above all because a link would break.

A plain viewer follows exact paths only. Obsidian tries the exact path, and then any path that ends with the
link. Logseq finds a page by its name in any folder.
"""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..core.disk.files import folders_above
from ..core.disk.scan import may_hold_page
from ..core.run.view import View
from ..core.values.errors import PageError
from ..core.values.page import Link, Page
from ..core.values.paths import fold, without_suffix
from .archive import Archive, files_under


def blocked(view: View, going: Sequence[Page]) -> dict[str, tuple[str, str]]:
    """Of the pages that would all move tonight, those that must stay.

    Each has the reason `linked` and the file whose link would break, or `unmovable` and the cause in words.
    """
    if not going:
        return {}
    night = _Night(view, going)
    staying = {page.path: ("unmovable", cause) for page in going if (cause := night.obstacle(page))}
    followers: dict[str, list[str]] = {}  # the pages that can move only if this one does
    for source, target, is_relative in night.links_at_risk():
        if is_relative and source.path in night.going:
            followers.setdefault(source.path, []).append(target)
        elif not (is_relative and night.can_mend(source)):
            staying.setdefault(target, ("linked", source.path))
    queue = list(staying)
    for path in queue:  # which grows meanwhile
        for target in followers.pop(path, ()):
            if target not in staying:
                staying[target] = "linked", path
                queue.append(target)
    return staying


class _Night:
    def __init__(self, view: View, going: Sequence[Page]) -> None:
        self.view, self.run, self.archive = view, view.run, Archive(view.run)
        self.going = {page.path: page for page in going}
        self._by_key = {_key(path): path for path in self.going}

    def obstacle(self, page: Page) -> str | None:
        root, place = self.run.root, self.archive.place(page)
        if os.path.lexists(f"{root}/{place}"):
            return f"{place} is taken"
        if not may_hold_page(root, place, self.run.settings.ignore):
            return f"mem would not see {place}; set `archive.folder` to another folder"
        for folder in set(folders_above(page.path)).difference(folders_above(place)):
            if any(os.path.exists(f"{root}/{folder}/{sign}") for sign in (".obsidian", "logseq/config.edn")):
                return f"its editor sees only {folder}/; set `archive.folder` to a folder in there"
        for name, rivals in (pair for link in page.note.links for pair in self._shared_names(link)):
            if _obsidians_choice(name, page.path, rivals) != _obsidians_choice(name, place, rivals):
                return f"its link to `{name}` would lead to another file of that name"
        if any(link.form == "relative" or link.target.startswith("assets/") for link in page.note.links):
            try:
                with open(f"{root}/{page.path}", encoding="utf-8", newline="") as file:
                    self.archive.text_in(page, file.read())
            except (OSError, ValueError, PageError) as error:
                return error.problem.message if isinstance(error, PageError) else "it cannot be read"
        return None

    def can_mend(self, source: Page) -> bool:
        """Whether its relative links follow a page into the archive."""
        return self.archive.is_ours(source) and source.defaults.archive == self.archive.folder

    def links_at_risk(self) -> Iterator[tuple[Page, str, bool]]:
        """Each link that a move alone would break: its page, its target, and whether it is relative."""
        linkers = set().union(*set(self.view.linkers([page.note for page in self.going.values()]).values()))
        linkers.discard(self.run.settings.sweep.report)
        sources = [page for page in self.view.at(sorted(linkers)) if not page.note.in_trash]
        fixed = {link for page in sources for link in page.note.links if link.form in ("rooted", "canvas")}
        reached = self.view.destinations(fixed) if fixed else {}
        for source in sources:
            for link in source.note.links:
                if link in reached:
                    yield from ((source, path, False) for path in reached[link] if path in self.going)
                elif link.form == "relative" and (path := self._beside(source, link)):
                    yield source, path, True
                else:
                    yield from ((source, path, False) for path in self._lost_to_rivals(source, link))

    def _beside(self, source: Page, link: Link) -> str | None:
        """The page that would go, if a relative link gives its exact path."""
        folder = posixpath.dirname(f"/{source.path}")
        paths = (posixpath.normpath(posixpath.join(folder, s)) for s in link.spellings or (link.target,))
        return next(filter(None, (self._by_key.get(fold(path)) for path in paths)), None)

    def _lost_to_rivals(self, source: Page, link: Link) -> Iterator[str]:
        for name, rivals in self._shared_names(link):
            if page := self.going.get(_obsidians_choice(name, source.path, rivals)):
                place = self.archive.place(page)
                after = [place if path == page.path else path for path in rivals]
                if _obsidians_choice(name, source.path, after) != place:
                    yield page.path

    def _shared_names(self, link: Link) -> Iterator[tuple[str, list[str]]]:
        """The link's name with the files that answer to it, if there are several."""
        for name in () if link.guess else link.spellings or (link.target,):
            same = self._namesakes.get(fold(name).rpartition("/")[2], ())
            if len(rivals := [path for path in same if _key(path).endswith(f"/{fold(name)}")]) > 1:
                yield name, rivals

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for path in files_under(self.run.root):
            named.setdefault(_key(path).rpartition("/")[2], []).append(path)
        return {name: paths for name, paths in named.items() if len(paths) > 1}


def _key(path: str) -> str:
    return f"/{fold(without_suffix(path))}"


def _obsidians_choice(name: str, source: str, rivals: list[str]) -> str:
    """The exact path, or else the shortest under the source's folder, or else the shortest."""
    exact, folder = f"/{fold(name)}", posixpath.dirname(source)
    return min(rivals, key=lambda path: (_key(path) != exact, not path.startswith(folder), len(path), path))
