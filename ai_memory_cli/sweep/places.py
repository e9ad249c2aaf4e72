"""Moving a page's file to the trash or the archive, and back. It stays as private as it was.

That goes for git, and for the machine's other users. A page that cannot be kept so stays where it is.
Nothing here needs the vault's settings, so `eject` can use it when they are broken.
"""

import json
import os
import sys
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import sha256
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
    Listing,
    is_filter,
    satisfies,
)
from ..core.local.own_keys import path_id
from ..core.local.record import Record
from ..core.values.errors import PageError
from ..core.values.paths import TRASH, is_page_path, nfc, numbered

_STAGED = "moving"  # in the local folder: the new text of the page that is on its way
# Who may look into a folder of the trash or the archive, for when the folder that it stands for has gone.
_MODES = Record("modes.jsonl", lambda row: (str(row[0]), int(row[1])))


class Places:
    """`expected` are the paths that pages will move from and to. Git is asked once for them all.

    A page's `home` is its path outside the trash and the archive. Every change needs the vault's lock.
    """

    def __init__(self, root: str, *expected: Iterable[str]) -> None:
        self.root = root
        self.notices: list[str] = []
        self._guards = Guards(root, *expected)
        self._listings = cache(partial(Listing, root))
        self._cannot_close = cache(partial(_cannot_close, root))
        self._ready: set[str] = set()  # folders that have been made, and closed

    def refusal(self, home: str, top: str = TRASH) -> str | None:
        """Why this page cannot go into the folder `top`: the trash, or the archive with its slash."""
        if cause := self._cannot_close(home.rpartition("/")[0], top):
            return cause
        try:
            if top != TRASH or self._beside(top + home)[0].is_users:  # else git cannot stop the move
                self._protection(home, home, top + home)
        except PageError as error:
            return error.problem.message
        except OSError as error:
            return f"it stays, because {error.filename} cannot be read: {error.strerror}"
        return None

    def prepare(self, home: str, top: str = TRASH) -> str:
        """Make a place ready for this page in the folder `top`, and return it."""
        if cause := self._cannot_close(home.rpartition("/")[0], top):
            raise PageError(home, cause)
        place = top + home
        if top == TRASH:
            place = free_place(self.root, home, self._guards.in_index if self._guards.of(home) else ())
        self._protection(home, home, place)  # it may refuse, and then no folder is to be made
        self._mirror_folders(home, top)
        self._protect(home, home, place)
        return place

    def take_out(self, place: str, path: str, home: str, change: tuple[bytes, bytes] | None = None) -> None:
        """Move a page from the trash or the archive to `path`. Raises FileExistsError if that is taken."""
        self.check_way_out(place, path, home)
        top = TRASH if place.startswith(TRASH) else place.removesuffix(home)
        if not os.path.isdir(os.path.dirname(f"{self.root}/{path}")):
            for folder in files.folders_above(path):  # one that has gone is made as it is remembered
                if place.startswith(f"{top}{folder}/"):
                    files.make_folder(f"{self.root}/{folder}", like=f"{self.root}/{top}{folder}")
        files.make_parents(self.root, path)
        self._protect(place, home, path)
        allowed = _let_in(f"{self.root}/{top}", place.removeprefix(top))
        if _let_in(f"{self.root}/", path) & ~allowed:  # its folder is more open now, so the file is closed
            access.restrict(f"{self.root}/{place}", allowed)
        self.move(place, path, change)
        _remove_empty_folders(self.root, place)

    def check_way_out(self, place: str, path: str, home: str) -> None:
        """Raises what `take_out` would, and changes nothing."""
        files.refuse_symlinks(self.root, place)
        files.refuse_symlinks(self.root, path)
        if os.path.lexists(f"{self.root}/{path}"):
            raise FileExistsError(path)
        self._protection(place, home, path)

    def move(self, source: str, target: str, change: tuple[bytes, bytes] | None = None) -> None:
        """One rename, to a place that is ready. `change` is the page's bytes, and those that it is to have.

        The new bytes are put aside first. After a crash between the two steps, `tidy` gives them to the page.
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
        """Write a page from git's history, where it had the path `was_at`. Raises FileExistsError."""
        files.refuse_symlinks(self.root, place)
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

    def _beside(self, path: str) -> tuple[Listing, Listing]:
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

    def _protection(self, source: str, home: str, target: str) -> tuple[Listing, str, bool] | None:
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
        if still_open := more_open_folders(root, home, top):
            raise PageError(home, _too_open(still_open[0], top))
        for folder in files.folders_above(home):
            _remember_mode(root, top, folder, self._modes)
        self._ready.add(parent)

    @cached_property
    def _modes(self) -> dict[str, int]:
        return dict(_MODES.load(self.root))


def _would_publish(target: str, remedy: str) -> str:
    return f"it stays, because git would publish it as {target}; {remedy}"


def free_place(root: str, path: str, taken: Container[str] = ()) -> str:
    """The page's own path under the trash, so that two clones choose alike; else a numbered one."""
    files.refuse_symlinks(root, TRASH + path)
    place, number = TRASH + path, 1
    while os.path.lexists(f"{root}/{place}") or nfc(place) in taken:
        number += 1
        place = numbered(TRASH + path, number)
    return place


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


# Folders that are closed to other users. Git keeps no modes, and makes a folder again when it likes.


def close_again(root: str, top: str) -> None:
    """Close each folder under `top` as the one that it stands for is, or was if that has gone."""
    modes = dict(_MODES.load(root))
    for above, names, _ in os.walk(f"{root}/{top}"):
        for mirror in (os.path.join(above, name) for name in names):
            folder = Path(mirror).relative_to(Path(root, top)).as_posix()
            if os.path.islink(mirror):
                continue
            if not os.path.isdir(f"{root}/{folder}"):
                access.restrict(mirror, modes.get(path_id(top + folder), 0o777))
                continue
            if access.is_more_open(os.stat(mirror), os.stat(f"{root}/{folder}")):
                access.narrow(mirror, like=f"{root}/{folder}")
            _remember_mode(root, top, folder, modes)


def _remember_mode(root: str, top: str, folder: str, modes: dict[str, int]) -> None:
    key, allowed = path_id(top + folder), os.stat(f"{root}/{folder}").st_mode & 0o777 | 0o722
    if allowed != modes.get(key, 0o777):
        _MODES.add(root, [(key, allowed)])
        modes[key] = allowed


def more_open_folders(root: str, path: str, top: str = TRASH) -> list[str]:
    """The folders above a page whose counterparts under `top` let more users in."""
    found = []
    with suppress(OSError):  # a counterpart that does not exist has none below it either
        for folder in files.folders_above(path):
            if access.is_more_open(os.stat(f"{root}/{top}{folder}"), os.stat(f"{root}/{folder}")):
                found.append(folder)
    return found


def _cannot_close(root: str, folder: str, top: str) -> str | None:
    for above in more_open_folders(root, f"{folder}/", top) if folder else ():
        if not access.may_change(os.stat(f"{root}/{top}{above}")):
            return _too_open(above, top)
    return None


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
