"""The archive: where a page goes in it, which of its pages mem put there, and their text while there.

An archived page has no key to say so, and the folder may hold the user's own pages too. So each clone lists
the pages that it archives in a file of its own under `.mem/archived`, which is committed and cannot conflict.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from ..core.config import archives_used
from ..core.disk import files
from ..core.run.run import Run
from ..core.values.errors import PageError
from ..core.values.page import Page
from ..core.values.paths import ARCHIVED, CONFIG, fold, is_markdown, is_skipped_folder
from .archive_links import Move


class Archive:
    def __init__(self, run: Run) -> None:
        self.run, self.root = run, run.root
        self.records: list[str] = []  # files that must be committed with the moves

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
        self.records += [CONFIG, *([path] if os.path.exists(f"{self.root}/{path}") else [])]

    def text_in(self, page: Page, text: str) -> str:
        """A live page's whole text, as it must be in the archive."""
        move = move_for(self.root, self.folder, page.live_path)
        if move.text_out(data := move.text_in(text.encode())) != text.encode():
            raise PageError(page.path, "one of its relative links could not be given back as it is written")
        return data.decode()

    def text_out(self, page: Page, text: str) -> str:
        """An archived page's whole text, as it was before."""
        return move_for(self.root, page.defaults.archive, page.live_path).text_out(text.encode()).decode()

    def relink(self) -> list[str]:
        """Mend archived pages' links to pages that have moved in or out. Gives the paths written.

        It looks at every archived page, as another clone or a killed run may have moved some. Needs the lock.
        """
        pages = list(archived_by_mem(self.root, self.folder))
        written = [CONFIG] if self._pin({folder for folder, _ in pages}) else []  # the user may have cut it
        for folder, live_path in pages:
            with suppress(OSError, PageError):  # it is being edited, so the next sweep mends it
                old = Path(self.root, path := f"{folder}/{live_path}").read_bytes()
                if (new := move_for(self.root, folder, live_path).mended(old)) != old:
                    files.replace(self.root, path, old, new, keys_only=True)
                    written.append(path)
        return written

    def with_linked(self, pages: Iterable[Page]) -> list[Page]:
        """These, and the archived pages that must come back with them if their links are to work."""
        found = list(pages)
        seen = {page.path for page in found}
        for page in found:  # which grows meanwhile
            if page.archived:
                move = move_for(self.root, page.defaults.archive, page.live_path)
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


def move_for(root: str, folder: str, live_path: str) -> Move:
    in_logseq = os.path.isfile(f"{root}/logseq/config.edn")
    return Move(live_path, folder, lambda path: os.path.exists(f"{root}/{path}"), in_logseq)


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
        for file in Path(root, ARCHIVED, quote(folder, safe=" ")).glob("*.txt"):
            lists.setdefault(fold(now), set()).update(file.read_text("ascii", "replace").split())
    return lists


def files_under(folder: str) -> Iterator[str]:
    """Every visible file, attachments too, by its path from that folder."""
    for parent, folders, names in os.walk(folder):
        prefix = f"{parent[len(folder) :]}/".replace(os.sep, "/").lstrip("/")
        folders[:] = [name for name in folders if not is_skipped_folder(prefix + name)]
        yield from (prefix + name for name in names)


def _digest(text: str) -> str:
    return sha256(fold(text).encode(errors="surrogateescape")).hexdigest()[:16]
