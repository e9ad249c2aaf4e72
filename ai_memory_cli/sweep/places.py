"""Moving a page's file to the trash or the archive, and back. It stays as private as it was.

That goes for git, and for the machine's other users. A page that cannot be kept so stays where it is.
Nothing here needs the vault's settings, so `eject` can use it when they are broken.
"""

import json
import os
import sys
from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import sha256
from itertools import islice
from pathlib import Path

from ..core.disk import access, files
from ..core.disk.system import patiently
from ..core.git.privacy import (
    ATTRIBUTES,
    IGNORED,
    IGNORES,
    NESTED,
    UNKNOWN,
    Guards,
    PrivateList,
    is_filter,
    satisfies,
)
from ..core.local.own_keys import path_id
from ..core.local.record import Record
from ..core.values.errors import PageError
from ..core.values.paths import TRASH, is_page_path, nfc, numbered
from .archive_links import Move

_STAGED = "moving"  # in the local folder: the new text of the page that is on its way
# Who may look into a folder of the trash or the archive, for when the folder that it stands for has gone.
_MODES = Record("modes.jsonl", lambda row: (str(row[0]), int(row[1])))


class Places:
    """`expected` are the paths that pages will move from and to. Git is asked once for them all.

    A page's `home` is its path outside the trash and the archive. `top` is the trash, or the archive with
    its slash. Every change needs the vault's lock. A dry run raises the same errors, and changes nothing.
    """

    def __init__(self, root: str, *expected: Iterable[str], dry_run: bool = False) -> None:
        self.root, self.dry_run = root, dry_run
        self.notices: list[str] = []
        self._guards = Guards(root, *expected)
        self._listings = cache(partial(PrivateList, root))
        self._more_open = cache(partial(more_open_folders, root))
        self._ready: set[str] = set()  # folders that have been made, and closed

    def refusal(self, home: str, top: str = TRASH) -> str | None:
        """Why this page must stay: it could not be as private under `top`."""
        try:
            for folder in self._more_open(home[: home.rfind("/") + 1], top):
                if not access.may_change(os.stat(f"{self.root}/{top}{folder}")):
                    return _too_open(folder, top)
            if top != TRASH or self._beside(top + home)[0].is_users:  # else git cannot stop the move
                self._protection(home, home, top + home)
        except PageError as error:
            return error.problem.message
        except OSError as error:
            return f"it stays, because {error.filename} cannot be read: {error.strerror}"
        return None

    def prepare(self, home: str, top: str = TRASH) -> str:
        """Make a place ready for this page under `top`, and return it."""
        if cause := self.refusal(home, top):
            raise PageError(home, cause)
        place = top + home
        if top == TRASH:
            place = free_path(self.root, place, self._guards.in_index if self._guards.of(home) else ())
        if not self.dry_run:
            self._mirror_folders(home, top)
            self._protect(home, home, place)
        return place

    def take_out(self, place: str, path: str, home: str) -> None:
        """Move a page from the trash or the archive to `path`, with its links as they were written."""
        files.refuse_symlinks(self.root, place)
        self._check_way_out(place, path, home)
        if self.dry_run:
            return
        top, change = TRASH, None
        if not place.startswith(TRASH):
            top, data = place.removesuffix(home), Path(self.root, place).read_bytes()
            change = data, Move.in_vault(self.root, top[:-1], home).text_out(data)
        for folder in files.folders_above(path):  # one that has gone is made like its counterpart
            if place.startswith(f"{top}{folder}/"):
                files.make_folder(f"{self.root}/{folder}", like=f"{self.root}/{top}{folder}")
        files.make_parents(self.root, path)
        self._protect(place, home, path)
        allowed = _let_in(f"{self.root}/{top}", place.removeprefix(top))
        if _let_in(f"{self.root}/", path) & ~allowed:  # its folder is more open now, so the file is closed
            access.restrict(f"{self.root}/{place}", allowed)
        self.move(place, path, change)
        _remove_empty_folders(self.root, place)

    def _check_way_out(self, place: str, path: str, home: str) -> None:
        files.refuse_symlinks(self.root, path)
        if os.path.lexists(f"{self.root}/{path}"):
            raise PageError(path, "another page has this path now; use `mem restore PAGE --to PATH`")
        self._protection(place, home, path)

    def move(self, source: str, target: str, change: tuple[bytes, bytes] | None = None) -> None:
        """One rename, to a place that is ready. `change` is the page's bytes, and those that it is to have.

        The new bytes are put aside first. After a crash between the two steps, `finish_move` does the second.
        """
        root, (old, new) = self.root, change or (b"", b"")
        if old == new:
            files.move(root, source, target)
            if change and not files.holds(f"{root}/{target}", old):  # an editor saved it at the last moment
                files.move(root, target, source)
                raise files.changed_meanwhile(source)
        else:
            finish_move(root)
            staged = files.own_name(root, _STAGED)
            label = json.dumps([target, sha256(old).hexdigest()]).encode()
            files.overwrite(root, staged.removeprefix(f"{root}/"), label + b"\n" + new, access.OWNER)
            files.move(root, source, target)
            try:
                files.replace(root, target, old, new, keys_only=True)
            except (OSError, PageError):
                if not files.holds(f"{root}/{target}", new):
                    files.move(root, target, source)
                    raise
            with suppress(OSError):
                os.unlink(staged)
        self._unlist(source)

    def create(
        self, home: str, place: str, data: bytes, was_at: str | None = None, mode: int | None = None
    ) -> None:
        """Write a page from git's history at `place`, as private as it was at `home` and at `was_at`."""
        self._check_way_out(was_at or home, place, home)
        if self.dry_run:
            return
        if place.startswith(TRASH) and os.path.isdir(os.path.dirname(f"{self.root}/{home}")):
            self._mirror_folders(home, TRASH)
        elif mode is not None and not mode & 0o077:
            for folder in files.folders_above(place):
                if files.make_folder(f"{self.root}/{folder}"):
                    os.chmod(f"{self.root}/{folder}", 0o700)
        files.make_parents(self.root, place)
        self._protect(was_at or home, home, place)
        files.create(self.root, place, data, mode=mode and mode & 0o777)

    def delete(self, place: str) -> None:
        files.refuse_symlinks(self.root, place)
        patiently(os.unlink, f"{self.root}/{place}")
        self._unlist(place)
        _remove_empty_folders(self.root, place)

    # Keeping a page out of git.

    def _beside(self, path: str) -> tuple[PrivateList, PrivateList]:
        folder = path.rpartition("/")[0]
        return self._listings(folder, IGNORES), self._listings(folder, ATTRIBUTES)

    def _unlist(self, path: str) -> None:
        with suppress(OSError):  # a name too many does no harm
            for listing in self._beside(path):
                listing.remove(path)

    def _guard(self, source: str, home: str) -> str | None:
        """What kept the page out of git when it left home, or does so today."""
        if (listed := self._beside(source)[0].guard(source)) not in (None, UNKNOWN):
            return listed
        # A trash that git ignores does not make its pages private, but a filter there does.
        here = self._guards.of(source)
        return here if is_filter(here) else self._guards.of(home)

    def _protection(self, source: str, home: str, target: str) -> tuple[PrivateList, str, bool] | None:
        """The listing that is to name the page at `target`, its guard, and whether that must be in force."""
        guard, going_away = self._guard(source, home), source == home != target
        if going_away and not target.startswith(TRASH):
            self._check_archive(home, target, guard)
        if guard is None or (guard == UNKNOWN and not going_away):
            return None
        (ignores, attributes), there = self._beside(target), self._guards.of(target)
        if guard != UNKNOWN and satisfies(there, guard):
            # The rule that covers its new place may change, so the page is listed all the same.
            return (ignores, guard, not is_filter(there)) if going_away and not ignores.is_users else None
        keeps_filter = is_filter(guard) and self._guards.of(source) == guard and not target.startswith(TRASH)
        if keeps_filter and not attributes.is_users:
            return attributes, guard, True
        if nfc(target) in self._guards.in_index:
            raise PageError(home, _would_publish(target, "commit that path's removal first"))
        if ignores.is_users:
            raise PageError(home, _would_publish(target, f"have {ignores.path} ignore it"))
        return ignores, guard, True

    def _check_archive(self, home: str, target: str, guard: str | None) -> None:
        """The archive is for keeping, so a page that is in git must be in git there too."""
        there, attributes = self._guards.of(target), self._beside(target)[1]
        if guard == UNKNOWN:
            raise PageError(home, "it stays, because git's rules for it cannot be read")
        if guard == NESTED and there != NESTED:
            raise PageError(home, "it stays, because it belongs to another repository")
        if there == IGNORED and nfc(home) in self._guards.in_index:
            raise PageError(home, f"it stays, because git ignores {target}, so other clones would lose it")
        if is_filter(guard) and there != guard and attributes.is_users:
            raise PageError(home, _would_publish(target, f"have {attributes.path} give it `{guard}`"))

    def _protect(self, source: str, home: str, target: str) -> None:
        """Before the page arrives."""
        protection = self._protection(source, home, target)
        if not protection:
            self._unlist(target)  # a crash may have left the name of another page there
            return
        listing, guard, in_force = protection
        listing.add(target, guard, in_force=in_force)
        if source != home and not target.startswith(TRASH):
            notice = f"{target} was private, but no rule covers its path now. {listing.path} keeps it so."
            self.notices.append(notice)

    # Folders that are closed to other users. Git keeps no modes, and makes a folder again when it likes.

    def _mirror_folders(self, home: str, top: str) -> None:
        """Each folder under `top` gets the owner and the mode of the folder that it stands for."""
        root, parent = self.root, os.path.dirname(f"{self.root}/{top}{home}")
        if parent in self._ready and os.path.isdir(parent):
            return
        files.refuse_symlinks(root, top + home)
        if top == TRASH and not files.make_folder(f"{root}/{top[:-1]}"):
            access.share(f"{root}/{top[:-1]}")
        files.make_parents(root, top)
        for folder in files.folders_above(home):
            if not files.make_folder(f"{root}/{top}{folder}", like=f"{root}/{folder}"):
                access.narrow(f"{root}/{top}{folder}", like=f"{root}/{folder}")
            self._remember_mode(top, folder)
        if still_open := more_open_folders(root, home, top):
            raise PageError(home, _too_open(still_open[0], top))
        self._ready.add(parent)

    def close_again(self, top: str) -> None:
        """Close each folder under `top` as the one that it stands for is, or was if that has gone."""
        for mirror, _, _ in islice(os.walk(f"{self.root}/{top}"), 1, None):
            folder = Path(mirror).relative_to(Path(self.root, top)).as_posix()
            if os.path.isdir(original := f"{self.root}/{folder}"):
                if access.is_more_open(os.stat(mirror), os.stat(original)):
                    access.narrow(mirror, like=original)
                self._remember_mode(top, folder)
            else:
                access.restrict(mirror, self._modes.get(path_id(top + folder), 0o777))

    def _remember_mode(self, top: str, folder: str) -> None:
        key, allowed = path_id(top + folder), os.stat(f"{self.root}/{folder}").st_mode & 0o777 | 0o722
        if allowed != self._modes.get(key, 0o777):
            _MODES.add(self.root, [(key, allowed)])
            self._modes[key] = allowed

    @cached_property
    def _modes(self) -> dict[str, int]:
        return dict(_MODES.load(self.root))


def refusals(root: str, homes: Collection[str], top: str = TRASH) -> dict[str, str]:
    """Those of these pages that could not be as private under `top`, each with the cause."""
    places = Places(root, homes, (top + home for home in homes))
    return {home: cause for home in homes if (cause := places.refusal(home, top))}


def _would_publish(target: str, remedy: str) -> str:
    return f"it stays, because git would publish it as {target}; {remedy}"


def free_path(root: str, wanted: str, taken: Container[str] = ()) -> str:
    """That path if it is free, so that two clones choose alike. Otherwise it gets a number."""
    files.refuse_symlinks(root, wanted)
    path, number = wanted, 1
    while os.path.lexists(f"{root}/{path}") or path in taken or nfc(path) in taken:
        number += 1
        path = numbered(wanted, number)
    return path


def _remove_empty_folders(root: str, place: str) -> None:
    """Those above a file that has left, short of the outermost."""
    with suppress(OSError):
        while "/" in (place := place.rpartition("/")[0]):
            os.rmdir(f"{root}/{place}")


def finish_move(root: str) -> None:
    """Give a page that had moved when mem was killed the bytes that it was to have."""
    staged = Path(files.own_name(root, _STAGED))
    if not staged.exists():
        return
    label, _, new = staged.read_bytes().partition(b"\n")
    with suppress(ValueError, TypeError, FileNotFoundError):
        target, digest = json.loads(label)
        if is_page_path(target) and sha256(old := Path(root, target).read_bytes()).hexdigest() == digest:
            files.replace(root, target, old, new, keys_only=True)
    staged.unlink()


def more_open_folders(root: str, path: str, top: str = TRASH) -> list[str]:
    """The folders above a page whose counterparts under `top` let more users in."""
    found = []
    with suppress(OSError):  # a counterpart that does not exist has none below it either
        for folder in files.folders_above(path):
            if access.is_more_open(os.stat(f"{root}/{top}{folder}"), os.stat(f"{root}/{folder}")):
                found.append(folder)
    return found


def _too_open(folder: str, top: str) -> str:
    return f"it stays, because {top}{folder} is open to more users than {folder}; give both the same mode"


def _let_in(start: str, path: str) -> int:
    """The bits of a file's mode that count, as the folders from `start` down to it let those users in."""
    allowed = 0o777
    for folder in files.folders_above(path):
        allowed &= 0o700 | (os.stat(start + folder).st_mode & 0o011) * 0o007
    return allowed


def mode_of(root: str, place: str) -> int | None:
    """A file's mode, less what its folders deny. The log keeps it for a purged page. Windows has none."""
    if sys.platform == "win32":
        return None
    return os.stat(f"{root}/{place}").st_mode & _let_in(f"{root}/", place)
