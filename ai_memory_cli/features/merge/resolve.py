"""Settling the conflicts that the trash causes and that git never shows to a merge driver."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...core.disk import files
from ...core.git.privacy import kept_out_of_git
from ...core.git.repository import Repository, blob, stage
from ...core.pages.document import Document
from ...core.pages.read import PageFile, parse_page
from ...core.run.write import Writer, reporting
from ...core.scores.events import bring_back
from ...core.values.errors import PageError, Problem, UnreadableError
from ...core.values.page import Note, Page
from ...core.values.paths import TRASH, is_page_path, unnumbered
from ...sweep import places as trash
from .ancestry import Lineage, mistaken_origin
from .conflicts import Journal, Sides, Stages, Steps, Version, unmerged
from .merging import Conflict, merge, read, to_bytes
from .namesakes import home_of
from .settle_namesakes import Rearrangement

_MARKER = re.compile(rb"([<|=>])\1{6}")
_YOURS = "settle it yourself, then `git add` it"


class Settlement(NamedTuple):
    file: PageFile  # the one that stays, as it was read
    data: bytes | None = None  # its new bytes
    copy: str | None = None  # the same page in the trash, all of which is in `data`
    old: str | None = None  # a path that both sides have left
    revived: tuple[str, bytes] | None = None  # another page, that git took this one for


class Resolver:
    def __init__(self, run: Writer, repository: Repository) -> None:
        self.run, self.root, self.repository = run, run.root, repository
        self.sides = Sides(repository)
        self.unmerged = unmerged(run.root)
        self.journal = Journal(run.root, self.unmerged)

    def settle_all(self, *, dry_run: bool) -> tuple[list[str], list[Problem]]:
        """The pages kept, and the conflicts that are left."""
        kept: list[str] = []
        done: set[str] = set()
        problems: list[Problem] = []
        live_first = sorted(self.unmerged, key=lambda path: path.startswith(TRASH))
        try:
            for path in self.run.counting("Resolving", live_first):
                if path in done:
                    continue
                with reporting(problems, path):
                    if several := self._namesakes(path):
                        done |= several.settle(dry_run=dry_run)
                        kept.append(several.home)
                        continue
                    created, written, deleted, old = self._written(path) or self._write(path, dry_run)
                    # Only now, so that a crash leaves two copies and never none.
                    if deleted and deleted.is_in(self.root) and not dry_run:
                        trash.delete(self.root, deleted.path)
                    staying = [version.path for version in (written, created) if version]
                    kept += staying
                    done.update(filter(None, (path, *staying, deleted and deleted.path, old)))
        finally:
            if done and not dry_run:
                stage(self.root, done)
        problems = [problem for problem in problems if problem.path not in done]
        if not (problems or dry_run):
            self.journal.clear()
        return sorted(kept), problems

    def _namesakes(self, path: str) -> Rearrangement | None:
        if not is_page_path(path.removeprefix(TRASH)):
            return None
        versions = map(self._document, self.unmerged[path] if path != unnumbered(path) else ())
        return Rearrangement(self.sides, home_of(path, *versions))

    def _written(self, path: str) -> Steps | None:
        """Those of an earlier run that got as far as writing the page."""
        steps = self.journal.begun.get(path)
        if steps and all(version.is_in(self.root) for version in (steps.created, steps.written) if version):
            return steps
        return None

    def _write(self, path: str, dry_run: bool) -> Steps:
        file, data, copy, old, revived = self._plan(path, self.unmerged[path])
        data = file.data if data is None else data
        steps = Steps(
            created=Version.of(*revived) if revived else None,
            written=Version.of(file.note.path, data),
            deleted=Version.of(copy, Path(self.root, copy).read_bytes()) if copy else None,
            old=old,
        )
        if not dry_run:
            if (begun := self.journal.begun.get(path)) and begun.created and begun.created.is_in(self.root):
                trash.delete(self.root, begun.created.path)  # it is made again, from git
            self.journal.add(path, steps)
            if revived:
                files.create(self.root, *revived)
            if data != file.data:
                files.replace(self.root, file.note.path, file.data, data)
        return steps

    def _plan(self, path: str, stages: Stages) -> Settlement:
        if not is_page_path(path.removeprefix(TRASH)):
            raise PageError(path, f"not a page; {_YOURS}")
        file = self.run.read(path)
        if stages.ours and stages.theirs:
            return self._mistaken(file, stages) or self._moved_by_both(file, stages)
        if not file.status:
            raise PageError(path, "it is gone from here; `git rm` it if that is right")
        if not stages.base:
            return self._moved_two_ways(file, stages)
        base = read(self.repository.checked_out(stages.base, path))
        if base and len(self.sides.bases) > 1:
            base = self._common_base(path, base) or base
        by_us = stages.ours is None
        if file.note.in_trash:
            return self._changed_in_trash(file, base, by_us)
        return self._trashed_and_changed(file, base, by_us)

    def _trashed_and_changed(self, file: PageFile, base: Document | None, by_us: bool) -> Settlement:
        """What the trashing side had read or edited joins the live page."""
        path = file.note.path
        places = self._new_in_trash[by_us].get(path, [])
        copies = [copy for copy in map(self.run.read, places) if copy.note.home == path and copy.document]
        # A base that git makes up from several can hold the page in both places, and then both conflict.
        if len(copies) == 1 and (copies[0].note.path not in self.unmerged or len(self.sides.bases) > 1):
            return self._joined(file, base, copies[0].document, copies[0].note.path)
        if base and base.keys.trashed_at is not None:  # restored here, purged there
            return Settlement(file)
        other = read(data) if (data := self.sides.last_version(path, ours=by_us)) else None
        local = self.run.read(TRASH + path)  # in a trash that git ignores
        if not local.status and os.path.lexists(f"{self.root}/{TRASH}{path}"):
            local.readable()  # it may have reads that git never saw, so say why it cannot be opened
        if other and local.note.digest == other.digest and local.note.keys.trashed_at is not None:
            return self._joined(file, base, local.document, local.note.path)
        swept = self._page(path, other or base).tier and TRASH + path in self._ignored_places
        if not (copies or swept or TRASH + path in self.sides.ever_trashed):
            raise PageError(path, f"one side changed it, and the other deleted it without mem; {_YOURS}")
        return self._joined(file, base, other, None)

    def _changed_in_trash(self, file: PageFile, base: Document | None, by_us: bool) -> Settlement:
        """The other side purged it, restored it, or has a trash that git ignores."""
        home = file.note.home
        remover, keeper = self._trees(by_us)
        if home in remover and home not in keeper and home not in self.unmerged:
            live = self.run.read(home)
            if live.note.keys.restored_at is not None or (base and live.note.digest == base.digest):
                return self._joined(live, base, file.document, file.note.path)
        return Settlement(file)

    def _moved_two_ways(self, file: PageFile, stages: Stages) -> Settlement:
        """Trashed by one side, renamed by the other. Git has merged them, and put that in both places."""
        own = self.sides.ours if stages.ours else self.sides.theirs
        merged = stages.ours or stages.theirs
        for place, other in self.unmerged.items():
            if merged != (other.theirs if stages.ours else other.ours) or not place.startswith(TRASH):
                continue
            copy, old = self.run.read(place), self._left(place.removeprefix(TRASH))
            if place in own:  # both trashed that page, and this is another that looks like it
                if merged and file.data == blob(self.root, merged):
                    return Settlement(file, blob(self.root, own[file.note.path]), old=old)
            elif not file.note.in_trash and copy.data == file.data:
                return self._joined(file, None, None, place)._replace(old=old)
        raise PageError(file.note.path, f"the two sides moved it to different places; {_YOURS}")

    def _left(self, path: str) -> str | None:
        return path if path in self.unmerged and not os.path.lexists(f"{self.root}/{path}") else None

    def _moved_by_both(self, file: PageFile, stages: Stages) -> Settlement:
        """Both trashed it, or both brought it back, and it is too small for git to see it as moved."""
        path = file.note.path
        names = (self.sides.ours.get(path), self.sides.theirs.get(path))
        ours, theirs = map(self._document, names)
        if ours and theirs and (base := self._common_base(path, ours, theirs)):
            merged = _merge(base, ours, theirs)
            by_git = (merged, _merge(*map(self._document, stages)))
            if isinstance(merged, Document) and any(_is_untouched(file, each) for each in by_git):
                old = self._left(path.removeprefix(TRASH))
                return Settlement(file, to_bytes(merged), old=old)
        raise PageError(path, f"both sides changed it; {_YOURS}")

    def _mistaken(self, file: PageFile, stages: Stages) -> Settlement | None:
        """One side trashed a page and wrote one like it, and git merged the other side's change into that."""
        for by_us, own, changed in ((True, stages.ours, stages.theirs), (False, stages.theirs, stages.ours)):
            mover, keeper = self._trees(by_us)
            if not (own and changed and file.note.path not in keeper):
                continue
            if origin := mistaken_origin(changed, keeper, mover):
                versions = Conflict(b"", blob(self.root, own), blob(self.root, changed))
                page = parse_page(origin, versions.theirs)
                if page.document and _is_untouched(file, versions):
                    back = self._trashed_and_changed(page, self._document(stages.base), by_us)
                    return Settlement(
                        file, versions.ours, back.copy, revived=(origin, back.data or page.data)
                    )
        return None

    def _document(self, name: str | None) -> Document | None:
        return read(blob(self.root, name)) if name else None

    def _common_base(self, path: str, *sides: Document) -> Document | None:
        return Lineage(self.root, path).base(self.sides.bases, *sides)

    def _joined(
        self, file: PageFile, base: Document | None, other: Document | None, copy: str | None
    ) -> Settlement:
        path, document = file.note.path, file.document
        if document is None:  # doubt means keep, both of them
            return Settlement(file)
        if other:
            merged = _merge(base, document, other)
            if not isinstance(merged, Document):
                where = copy or "the other side's history"
                raise PageError(path, f"its text conflicts with the version in {where}; {_YOURS}")
            document = merged
        page = self._page(path, document)
        if page.tier or page.keys.trashed_at is not None:
            try:
                document = document.with_keys(bring_back(page, self.run.now, lift=False).keys)
            except UnreadableError as error:
                raise PageError(path, str(error), error.line) from None
        return Settlement(file, to_bytes(document), copy)

    def _page(self, path: str, document: Document | None) -> Page:
        keys = document.keys if document else self.run.read(path).note.keys
        note = Note(path, keys, path)
        return Page(note, keys, self.run.settings.defaults_for(note), self.run.now, "")

    def _trees(self, by_us: bool) -> tuple[dict[str, str], dict[str, str]]:
        """The files of the side that removed a page, and of the side that kept it."""
        return (self.sides.ours, self.sides.theirs) if by_us else (self.sides.theirs, self.sides.ours)

    @cached_property
    def _new_in_trash(self) -> dict[bool, dict[str, list[str]]]:
        """For our side and for theirs: the places that only it has, by the path they may be for."""
        found: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
        for by_us, places in found.items():
            remover, keeper = self._trees(by_us)
            for place in remover.keys() - keeper.keys():
                if place.startswith(TRASH):
                    for path in {place, unnumbered(place)}:
                        places.setdefault(path.removeprefix(TRASH), []).append(place)
        return found

    @cached_property
    def _ignored_places(self) -> set[str]:
        return kept_out_of_git(self.root, list(self.unmerged))


def _merge(
    base: Document | None, ours: Document | None, theirs: Document | None
) -> Document | Conflict | None:
    try:
        return merge(base, ours, theirs) if ours and theirs else None
    except UnreadableError:
        return None


def _is_untouched(file: PageFile, conflict: Document | Conflict | None) -> bool:
    """Whether a file is as this merge left it, so that no work of the user's is written over."""
    if not isinstance(conflict, Conflict):
        return conflict is not None and file.data == to_bytes(conflict)
    lines = file.data.splitlines()
    text = {line for line in lines if not _MARKER.match(line)}
    given = {line for version in conflict for line in version.splitlines() if not _MARKER.match(line)}
    return text == given and any(map(_MARKER.match, lines))
