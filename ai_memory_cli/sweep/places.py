"""Places in `.trash`. A page there is as private as it was: to git, and to the machine's other users."""

import os
import sys
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cache, cached_property, partial

from ..core.disk import access, files
from ..core.disk.system import patiently
from ..core.git import privacy as ignore_list
from ..core.git.privacy import exposed
from ..core.git.repository import GitError, in_repository, tracked
from ..core.values.errors import PageError
from ..core.values.paths import TRASH, nfc, numbered


class Places:
    """Where some pages will go. Git is asked once for them all, and each folder is looked at once."""

    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self.root, self._paths = root, list(paths)
        self._too_open = cache(partial(_cannot_close, root))
        self._is_foreign = cache(partial(ignore_list.is_foreign, root))
        self._ready: set[str] = set()

    def refusal(self, path: str) -> str | None:
        """Why this page must stay: the trash could not be made as private as its own place."""
        if cause := self._too_open(path.rpartition("/")[0]):
            return cause
        listing = ignore_list.list_for(TRASH + path)
        if self._is_foreign(listing) and path in self._private:
            return f"it stays, because git would publish it from the trash; have {listing} ignore it"
        return None

    def prepare(self, path: str) -> str:
        """Make a place ready for this page, and return it. Needs the vault's lock."""
        if cause := self.refusal(path):
            raise PageError(path, cause)
        private = path in self._private
        # Git goes on adding a path that is in its index, whatever the ignore rules say.
        place = free_place(self.root, path, self._in_index if private else ())
        self._make_folders(path)
        if private:
            ignore_list.add(self.root, place)
        return place

    def _make_folders(self, path: str) -> None:
        root, parent = self.root, os.path.dirname(f"{self.root}/{TRASH}{path}")
        if parent in self._ready and os.path.isdir(parent):
            return
        if not files.make_folder(top := f"{root}/{TRASH[:-1]}"):
            access.share(top)
        for folder in files.folders_above(path):
            if not files.make_folder(f"{top}/{folder}", like=f"{root}/{folder}"):
                access.narrow(f"{top}/{folder}", like=f"{root}/{folder}")
        if still_open := more_open_folders(root, path):
            raise PageError(path, _too_open_message(still_open[0]))
        self._ready.add(parent)

    @cached_property
    def _private(self) -> Container[str]:
        """The pages whose copies must be kept out of git. All of them, if git will not say."""
        if not in_repository(self.root):
            return ()
        homes = {_first_free(self.root, path, ()): path for path in self._paths}
        try:
            return {homes[place] for place in exposed(self.root, homes)}
        except GitError:
            return set(self._paths)

    @cached_property
    def _in_index(self) -> Container[str]:
        with suppress(GitError):
            return tracked(self.root, TRASH)
        return ()


def _cannot_close(root: str, folder: str) -> str | None:
    for above in more_open_folders(root, f"{folder}/") if folder else ():
        if not access.may_change(os.stat(f"{root}/{TRASH}{above}")):
            return _too_open_message(above)
    return None


def _too_open_message(folder: str) -> str:
    return f"it stays, because {TRASH}{folder} is open to more users than {folder}; give both the same mode"


def more_open_folders(root: str, path: str) -> list[str]:
    """The folders above a page whose counterparts in the trash let more users in."""
    found = []
    with suppress(OSError):  # a counterpart that does not exist has none below it either
        for folder in files.folders_above(path):
            if access.is_more_open(os.stat(f"{root}/{TRASH}{folder}"), os.stat(f"{root}/{folder}")):
                found.append(folder)
    return found


def free_place(root: str, path: str, taken: Container[str] = ()) -> str:
    """The page's own path under the trash, so that two clones choose alike; else a numbered one."""
    files.refuse_symlinks(root, TRASH + path)
    return _first_free(root, path, taken)


def _first_free(root: str, path: str, taken: Container[str]) -> str:
    place, number = TRASH + path, 1
    while os.path.lexists(f"{root}/{place}") or nfc(place) in taken:
        number += 1
        place = numbered(TRASH + path, number)
    return place


def take_out(root: str, place: str, path: str) -> None:
    """Move a file out of the trash. A folder that has gone since is made as the trash remembers it."""
    if not os.path.isdir(os.path.dirname(f"{root}/{path}")):
        files.refuse_symlinks(root, path)
        for folder in files.folders_above(path):
            if place.startswith(f"{TRASH}{folder}/"):
                files.make_folder(f"{root}/{folder}", like=f"{root}/{TRASH}{folder}")
    files.move(root, place, path)
    prune(root, place)


def delete(root: str, place: str) -> None:
    files.refuse_symlinks(root, place)
    patiently(os.unlink, f"{root}/{place}")
    prune(root, place)


def prune(root: str, place: str) -> None:
    """After a file has left: remove its name, and the folders that are now empty, short of the trash."""
    ignore_list.remove(root, place)
    with suppress(OSError):
        while "/" in (place := place.rpartition("/")[0]):
            os.rmdir(f"{root}/{place}")


# A purged page that comes back from git is as private as it was. Git keeps no modes, so the log does.


def mode_of(root: str, place: str) -> int | None:
    """A file's mode, less what its folders deny. Windows has none."""
    if sys.platform == "win32":
        return None
    mode = os.stat(f"{root}/{place}").st_mode & 0o777
    for folder in files.folders_above(place):
        above = os.stat(f"{root}/{folder}").st_mode
        mode &= 0o700 | (above & 0o011) * 0o007  # those who may enter keep what they have
    return mode


def recreate(root: str, path: str, data: bytes, mode: int | None) -> None:
    """Raises FileExistsError rather than overwrite."""
    files.refuse_symlinks(root, path)
    if mode is not None and not mode & 0o077:
        for folder in files.folders_above(path):
            if files.make_folder(f"{root}/{folder}"):
                os.chmod(f"{root}/{folder}", 0o700)
    files.create(root, path, data, mode=mode and mode & 0o777)
