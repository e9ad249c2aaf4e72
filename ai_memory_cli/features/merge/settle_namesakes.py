"""Settling a conflict among several pages that have had one path."""

import re

from ...core.disk import files
from ...core.pages.read import read_page
from ...core.values.errors import PageError, UnreadableError
from ...core.values.page import Keys
from ...sweep import places as trash
from .conflicts import Sides
from .namesakes import Copy, Namesakes

# What a merge writes that no version has: git's markers, and mem's keys.
_FROM_MERGE = re.compile(rb"([<|=>])\1{6}|(%s):" % "|".join(Keys._fields).encode())


class Rearrangement:
    """Gives each page its own reads and edits, and its own place. False where the path has one page."""

    def __init__(self, sides: Sides, home: str) -> None:
        self.root, self.home = sides.root, home
        self._namesakes = Namesakes(self.root, home, as_checked_out=True)
        try:
            self._threads = self._namesakes.threads(sides.bases, *sides.commits) if sides.incoming else []
        except UnreadableError:
            self._threads = []

    def __bool__(self) -> bool:
        return bool(self._threads)

    def settle(self, *, dry_run: bool) -> set[str]:
        """Returns the places that are now as they should be. Needs the vault's lock."""
        try:
            copies = self._namesakes.merged(self._threads)
        except UnreadableError as error:
            raise PageError(self.home, f"{error}; settle it yourself, then `git add` it") from None
        versions = [*copies, *(copy for thread in self._threads for copy in thread if copy)]
        on_disk = {place: read_page(self.root, place) for place in {copy.place for copy in versions}}
        known = {line for copy in versions for line in copy.document.data.splitlines()}
        for place, file in on_disk.items():
            if not all(line in known or _FROM_MERGE.match(line) for line in file.data.splitlines()):
                raise PageError(
                    place, "it has been edited since the merge stopped; finish, then `git add` it"
                )
        if not dry_run:
            self._write(copies, {place: file.data for place, file in on_disk.items() if file.status})
        return set(on_disk)

    def _write(self, copies: list[Copy], found: dict[str, bytes]) -> None:
        for place, document in copies:
            if place not in found:
                files.create(self.root, place, document.data)
            elif found[place] != document.data:
                files.replace(self.root, place, found[place], document.data)
        for place in found.keys() - {copy.place for copy in copies}:
            trash.delete(self.root, place)
