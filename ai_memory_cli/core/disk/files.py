"""Changing files so that a crash or a racing editor loses nothing.

New bytes are written and flushed under `.mem/local/tmp`, then take their place in one rename.
Every function here expects the vault's lock to be held.
"""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from ..values.errors import ChangedError, PageError
from . import access
from .system import EXCHANGE, NO_REPLACE, appender, flush, is_link, patiently, start_flush
from .system import rename_with as _rename_with

LOCAL = ".mem/local"
_NUDGE = 2 * 10**9  # nanoseconds: the least that shows on every file system, FAT included


def local_folder(root: str) -> str:
    """This machine's state. It ignores itself, so git never shows it."""
    folder = f"{root}/{LOCAL}"
    marker = f"{folder}/.gitignore"
    if not os.path.isfile(marker) or not os.path.getsize(marker):
        make_parents(root, f"{LOCAL}/.gitignore")
        with open(marker, "wb") as file:
            file.write(b"*\n")
        access.share(marker)
    return folder


def own_name(root: str, name: str) -> str:
    """A path in the local folder that no other user of the vault writes to."""
    folder, user = f"{root}/{LOCAL}", access.user()
    return f"{folder}/{name}" if os.stat(folder).st_uid == user else f"{folder}/{name}-{user}"


def clear_temporary(root: str) -> None:
    """Remove what a killed run left behind."""
    with suppress(OSError):
        for name in os.listdir(f"{root}/{LOCAL}"):
            if name.partition("-")[0] == "tmp":
                shutil.rmtree(f"{root}/{LOCAL}/{name}", ignore_errors=True)


def create(root: str, path: str, data: bytes, *, mode: int | None = None) -> None:
    """Write a new file. Raises FileExistsError rather than overwrite."""
    make_parents(root, path)
    target = f"{root}/{path}"
    with _temporary(root, data) as flushed:
        temporary = flushed()
        if mode is not None:
            os.chmod(temporary, mode)
        access.give_to_folder(temporary, os.path.dirname(target))
        _rename_new(temporary, target)


def overwrite(root: str, path: str, data: bytes, audience: access.Audience = access.EVERYONE) -> None:
    """Write one of mem's own state files."""
    target = f"{root}/{path}"
    with _temporary(root, data) as flushed:
        audience.admit(temporary := flushed(), os.path.dirname(target))
        patiently(os.replace, temporary, target)


def appending(file: str, audience: access.Audience) -> BinaryIO:
    """Open a record that names pages. A new one is never open to more than its audience."""
    opened = open(file, "ab", opener=partial(appender, mode=audience.mode))  # noqa: SIM115
    if not opened.tell():
        with suppress(FileNotFoundError):  # it may have been taken away already
            audience.admit(file)
    return opened


def replace(root: str, path: str, old: bytes, new: bytes, *, keys_only: bool = False) -> None:
    """Replace a file's bytes, only if they are still `old`. Its mode, owner and attributes stay.

    A write of `keys_only` is no edit. The file keeps its place in a list by modified time, and that time
    moves on just enough for git, an editor or a sync tool to notice.
    """
    with replacing(root, path, old, new, keys_only=keys_only) as swap:
        swap()


@contextmanager
def replacing(
    root: str, path: str, old: bytes, new: bytes, *, keys_only: bool = False
) -> Iterator[Callable[[], None]]:
    """As `replace`, in two steps. Files written before any is swapped share the wait for the disk."""
    target = f"{root}/{path}"

    def swap() -> None:
        temporary = flushed()
        if keys_only:
            status = os.stat(target)
            os.utime(temporary, ns=(status.st_atime_ns, status.st_mtime_ns + _NUDGE))
        if holds(target, old):
            if not _rename_with(EXCHANGE, temporary, target):
                patiently(lambda: _replace_if_same(temporary, target, old, path))
                return
            # The swap left the old file in our hands, so a save in the last instant shows, and goes back.
            if holds(temporary, old):
                return
            _rename_with(EXCHANGE, temporary, target)
            if not holds(temporary, new):  # saved yet again: that one is the latest
                os.replace(temporary, target)
        raise changed_meanwhile(path)

    with _temporary(root, new, like=target) as flushed:
        yield swap


def _replace_if_same(temporary: str, target: str, old: bytes, path: str) -> None:
    """The program that we waited for may have been saving the page."""
    if not holds(target, old):
        raise changed_meanwhile(path)
    os.replace(temporary, target)


def changed_meanwhile(path: str) -> ChangedError:
    return ChangedError(path, "it changed while mem was working on it, so it was left alone")


def move(root: str, source: str, target: str) -> None:
    """Rename within the vault. Raises FileExistsError rather than overwrite."""
    make_parents(root, target)
    _rename_new(f"{root}/{source}", f"{root}/{target}")


def folders_above(path: str) -> list[str]:
    """Outermost first: `a` and `a/b` for `a/b/c.md`."""
    return [path[:index] for index, char in enumerate(path) if char == "/"]


def refuse_symlinks(root: str, path: str) -> None:
    """A symlinked folder could lead out of the vault."""
    for folder in folders_above(path):
        if is_link(f"{root}/{folder}"):
            raise PageError(folder, "is a symlink, and mem writes nothing through one; make it a folder")


def make_parents(root: str, path: str) -> None:
    refuse_symlinks(root, path)
    if not os.path.isdir(os.path.dirname(f"{root}/{path}")):
        os.makedirs(root, exist_ok=True)
        for folder in folders_above(path):
            make_folder(f"{root}/{folder}")


def make_folder(folder: str, like: str | None = None) -> bool:
    """Whether it had to be made. It takes the owner and mode of the folder `like`, if that is given."""
    try:
        os.mkdir(folder)
    except OSError as error:
        if os.path.isdir(folder):
            return False
        if isinstance(error, FileExistsError):  # callers take that error to mean the page itself
            raise NotADirectoryError(
                errno.ENOTDIR, "a file stands where a folder is needed", folder
            ) from None
        raise
    access.copy(like, folder) if like else access.share(folder)
    return True


def holds(file: str, data: bytes) -> bool:
    with open(file, "rb", buffering=0) as opened:
        return opened.read(len(data) + 1) == data


@contextmanager
def _temporary(root: str, data: bytes, like: str | None = None) -> Iterator[Callable[[], str]]:
    """Gives a function that waits until the new file is on the disk, and returns its path."""
    if not os.path.isdir(folder := own_name(root, "tmp")):  # a forked worker may make it meanwhile
        # Private, as the page's own folder may be. On Windows a page would keep that owner-only access list.
        os.makedirs(folder, 0o777 if sys.platform == "win32" else 0o700, exist_ok=True)
    path = f"{folder}/{os.urandom(8).hex()}"

    def flushed() -> str:
        flush(file.fileno())
        file.close()
        return path

    try:
        with open(path, "xb") as file:
            if like:  # before the bytes are written, so that the times move on
                access.copy(like, path)
            file.write(data)
            file.flush()
            start_flush(file.fileno())
            yield flushed
    finally:
        with suppress(OSError):  # it has been renamed, or the next writer clears it away
            if sys.platform == "win32":  # it deletes no read-only file
                os.chmod(path, 0o600)
            os.unlink(path)


def _rename_new(source: str, target: str) -> None:
    if not _rename_with(NO_REPLACE, source, target):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        patiently(os.rename, source, target)
