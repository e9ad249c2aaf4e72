"""The archive: where a page goes in it, which of its pages mem put there, and their text while there.

An archived page has no key to say so, and the folder may hold the user's own pages too. So each clone lists
the pages that it archives in a file of its own under `.mem/archived`, which is committed and cannot conflict.
"""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from ..core.config import archives_used
from ..core.disk import files
from ..core.disk.scan import may_hold_page, scan
from ..core.run.run import Run, reporting
from ..core.run.view import View
from ..core.values.errors import PageError, Problem
from ..core.values.page import Link, Page
from ..core.values.paths import ARCHIVED, CONFIG, fold, is_markdown, is_skipped_folder, without_suffix
from .archive_links import Move
from .places import refusals

_RELINKED = "relinked"  # in the cache: the stamp of the archives when their links were last mended


class Archive:
    def __init__(self, run: Run) -> None:
        self.run, self.root = run, run.root

    @cached_property
    def folder(self) -> str:
        """As the disk spells it: `Archive` beside the user's `archive` could not be cloned to a Mac."""
        found = ""
        for name in self.run.settings.archive.folder.split("/"):
            there = os.listdir(folder) if os.path.isdir(folder := f"{self.root}/{found}") else []
            found += next((n for n in (name, *there) if n in there and fold(n) == fold(name)), name) + "/"
        return found[:-1]

    def place(self, page: Page) -> str:
        return page.path if page.archived else f"{self.folder}/{page.live_path}"

    def is_ours(self, page: Page) -> bool:
        """Whether mem, in any clone, moved this page to the archive."""
        return page.archived and _digest(page.live_path) in self._lists.get(fold(page.defaults.archive), ())

    def is_stray(self, page: Page) -> bool:
        """Whether a live page's path ends with that of an archived one, which has gone from its place."""
        parts, places = page.path.split("/"), (".", self.folder, *self.run.settings.archive.former)
        ends = ("/".join(parts[start:]) for start in range(1, len(parts)))
        listed = (end for end in ends if any(_digest(end) in each for each in self._lists.values()))
        return any(not any(os.path.lexists(f"{self.root}/{at}/{end}") for at in places) for end in listed)

    def prepare(self, pages: Iterable[Page]) -> None:
        """Record these pages before they move, and keep older versions of mem out. Needs the lock."""
        from platform import node

        free = [page.live_path for page in pages if not os.path.lexists(f"{self.root}/{self.place(page)}")]
        if not free:
            return
        listed = self._lists.setdefault(fold(self.folder), set())
        path = f"{ARCHIVED}/{quote(self.folder, safe=' ')}/{_digest(node() + self.root)}.txt"
        if new := sorted(set(map(_digest, free)) - listed):
            files.make_parents(self.root, path)
            old = file.read_bytes().split() if (file := Path(self.root, path)).exists() else []
            files.overwrite(self.root, path, b"\n".join([*old, *map(str.encode, new), b""]))
            listed.update(new)
        self._pin([self.folder])

    def text_in(self, page: Page, data: bytes) -> bytes:
        """A live page's bytes, as they must be in the archive."""
        move = Move.in_vault(self.root, self.folder, page.live_path)
        if move.text_out(respelled := move.text_in(data)) != data:
            raise PageError(page.path, "one of its relative links could not be given back as it is written")
        return respelled

    def relink(self) -> list[str]:
        """Mend archived pages' links to pages that have moved in or out. Gives the paths written.

        Another clone or a killed run may have moved some, so after any change it reads them all.
        """
        if not archives_used(self.root) or self.run.cache.recall(_RELINKED) == self._stamp():
            return []
        pages, failures = list(archived_by_mem(self.root, self.folder)), list[Problem]()
        written = [CONFIG] if self._pin({folder for folder, _ in pages}) else []  # the user may have cut it
        for folder, live_path in pages:
            with reporting(failures, path := f"{folder}/{live_path}"):
                old = Path(self.root, path).read_bytes()
                if (new := Move.in_vault(self.root, folder, live_path).mended(old)) != old:
                    files.replace(self.root, path, old, new, keys_only=True)
                    written.append(path)
        if not failures:  # a page that is being edited is left to the next sweep
            self.run.cache.remember(_RELINKED, self._stamp())
        return written

    def _stamp(self) -> str:
        """Changes whenever a page of an archive does, or the settings."""
        folders = sorted({self.folder, *archives_used(self.root)})
        scans = [scan(f"{self.root}/{folder}", ()) for folder in folders]
        settings = os.path.exists(file := f"{self.root}/{CONFIG}") and os.path.getmtime(file)
        return _digest(ascii([settings, *((found.paths, found.stamps) for found in scans)]))

    def with_linked(self, pages: Iterable[Page]) -> list[Page]:
        """These, and the archived pages that must come back with them if their links are to work."""
        found = list(pages)
        seen = {page.path for page in found}
        for page in found:  # which grows meanwhile
            if page.archived:
                move = Move.in_vault(self.root, page.defaults.archive, page.live_path)
                linked = set(filter(is_markdown, move.linked_in_archive(self.run.read(page.path).data)))
                notes = [self.run.read(path).note for path in sorted(linked - seen)]
                found += filter(self.is_ours, self.run.pages(notes) if notes else ())
                seen |= linked
        return found

    def _pin(self, folders: Iterable[str]) -> list[str]:
        """Gives those that had no pin for older versions yet."""
        return [
            name for pin in self.run.vault.offered("PIN_ARCHIVE") for name in folders if pin(self.root, name)
        ]

    @cached_property
    def _lists(self) -> dict[str, set[str]]:
        return _lists(self.root, self.folder)


def archived_by_mem(root: str, current: str = "") -> Iterator[tuple[str, str]]:
    """The archive and the live path of each page that mem put in one. `current` is `archive.folder`."""
    lists = _lists(root, current)
    for folder in {fold(name): name for name in (current, *archives_used(root)) if name}.values():
        for path in files_under(f"{root}/{folder}") if (listed := lists.get(fold(folder), set())) else ():
            if _digest(path) in listed and not os.path.islink(f"{root}/{folder}/{path}"):
                yield folder, path


def _lists(root: str, current: str) -> dict[str, set[str]]:
    """For each archive, its pages' live paths. They are digests, since a name could be private."""
    lists: dict[str, set[str]] = {}
    for folder in archives_used(root):
        now = folder if os.path.isdir(f"{root}/{folder}") else current  # one that is gone was renamed
        own = Path(root, ARCHIVED, quote(folder, safe=" "))
        for file in own.iterdir() if own.is_dir() else ():  # `glob` would hide a failure to list them
            if file.suffix == ".txt":
                lists.setdefault(fold(now), set()).update(file.read_text("ascii", "replace").split())
    return lists


def files_under(folder: str) -> Iterator[str]:
    """Every visible file, attachments too, by its path from that folder."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | PermissionError):  # the scan reports a closed folder
            raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        prefix = f"{parent[len(folder) :]}/".replace(os.sep, "/").lstrip("/")
        folders[:] = [name for name in folders if not is_skipped_folder(prefix + name)]
        yield from (prefix + name for name in names)


def _digest(text: str) -> str:
    return sha256(fold(text).encode(errors="surrogateescape")).hexdigest()[:16]


# Which pages cannot go to the archive, above all because a link would break.
#
# A plain viewer follows exact paths only. Obsidian tries the exact path, and then any path that ends with the
# link. Logseq finds a page by its name in any folder.


def blocked(view: View, going: Sequence[Page]) -> dict[str, tuple[str, str]]:
    """Of the pages that would all move tonight, those that must stay.

    Each has the reason `linked` and the file whose link would break; or `private` or `unmovable`, and the
    cause in words.
    """
    if not going:
        return {}
    night = _Night(view, going)
    staying = {page.path: ("unmovable", cause) for page in going if (cause := night.obstacle(page))}
    too_private = refusals(view.run.root, night.going, f"{night.archive.folder}/")
    staying |= {path: ("private", cause) for path, cause in too_private.items()}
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
        for folder in set(files.folders_above(page.path)).difference(files.folders_above(place)):
            if any(os.path.exists(f"{root}/{folder}/{sign}") for sign in (".obsidian", "logseq/config.edn")):
                return f"its editor sees only {folder}/; set `archive.folder` to a folder in there"
        for link in page.note.links:
            for name, rivals in self._shared_names(link):
                meant, beside = _obsidians_choice(name, page.path, rivals), posixpath.dirname(page.path)
                is_respelled = link.form == "relative" and _key(meant) == _key(f"{beside}/{name}")
                if not is_respelled and meant != _obsidians_choice(name, place, rivals):
                    return f"its link to `{name}` would lead to another file of that name"
        if any(link.form == "relative" or link.target.startswith("assets/") for link in page.note.links):
            try:
                self.archive.text_in(page, Path(root, page.path).read_bytes())
            except (OSError, PageError) as error:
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
        reached = self.view.reached(fixed) if fixed else {}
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
