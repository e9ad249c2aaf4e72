"""Who owns what mem makes, and who may open it.

A vault may belong to a group, and root may sweep it. Whoever runs mem, the others must be able to go on.
Windows has no owners or modes of this kind: there a new file takes its folder's access list.
"""

import os
import stat
import sys
from contextlib import suppress
from typing import NamedTuple

from .system import copy_attributes

_LOOK = 0o055  # the group and others may list a folder, or enter it


class Audience(NamedTuple):
    """Who may read one of mem's own files."""

    suffix: str = ""  # of the file's name
    mode: int = 0o666
    owner: int = -1

    def admit(self, file: str, folder: str = "") -> None:
        """For a new file, as `share`."""
        share(file, folder)
        if self != EVERYONE:
            give(file, self.owner, -1)
            _set_mode(file, os.stat(file), self.mode)


EVERYONE = Audience()
OWNER = Audience(mode=0o600)


def user() -> int:
    return 0 if sys.platform == "win32" else os.geteuid()


def give(path: str, owner: int, group: int) -> None:
    """As far as this user may. Only root can give a file away; others can still set its group."""
    if sys.platform != "win32":
        for uid in (owner, -1):
            with suppress(OSError):  # some file systems have no owners
                os.chown(path, uid, group, follow_symlinks=False)
                return


def give_to_folder(path: str, folder: str) -> None:
    """A new file belongs to the folder's owner if root made it, and to the group that shares the folder."""
    above = os.stat(folder)
    if user() == 0 or above.st_mode & (stat.S_ISGID | stat.S_IWGRP):
        give(path, above.st_uid, above.st_gid)


def share(path: str, folder: str = "") -> None:
    """Let all who may write in a folder write to this new folder, or file of mem's own, in it."""
    folder = folder or os.path.dirname(path)
    give_to_folder(path, folder)
    above, status = os.stat(folder), os.lstat(path)
    if sys.platform == "win32" or above.st_mode & stat.S_ISVTX or stat.S_ISLNK(status.st_mode):
        return
    writers = above.st_mode & (0o022 if above.st_gid == status.st_gid else 0o002)
    _set_mode(path, status, status.st_mode | writers & _readers_may_write(status))


def _readers_may_write(status: os.stat_result) -> int:
    """Only those who can read a file are ever given more, so what is private stays so."""
    return status.st_mode | (status.st_mode & 0o044) >> 1


def copy(source: str, target: str) -> None:
    """Give a page's new file, or a new folder, the owner and attributes of another."""
    status = os.stat(source)
    give(target, status.st_uid, status.st_gid)
    copy_attributes(source, target)
    made, mode = os.stat(target), status.st_mode
    if made.st_gid != status.st_gid:  # another group gets no more than everyone has
        mode &= ~0o070 | mode << 3
    elif made.st_uid != status.st_uid and mode & 0o240 == 0o240:  # its owner can still edit it
        mode |= stat.S_IWGRP
    _set_mode(target, made, mode | stat.S_IRWXU * stat.S_ISDIR(mode))


def is_more_open(folder: os.stat_result, other: os.stat_result) -> bool:
    """Whether someone may look into `folder` who may not look into `other`."""
    anyone = other.st_mode & 0o005
    group = other.st_mode >> 3 & 0o005 if folder.st_gid == other.st_gid else 0
    owner_may = folder.st_uid in (other.st_uid, 0) or anyone | group == 0o005
    return not owner_may or bool(folder.st_mode & _LOOK & ~(anyone | (anyone | group) << 3))


def restrict(path: str, allowed: int) -> None:
    """Take from the group and others whatever the mode `allowed` does not give them."""
    status = os.stat(path)
    _set_mode(path, status, status.st_mode & (allowed | ~0o077))


def may_change(status: os.stat_result) -> bool:
    return user() in (0, status.st_uid)


def narrow(folder: str, like: str) -> None:
    """Let nobody look into a folder who may not look into `like`. Those who may write there, may here."""
    model = os.stat(like)
    give(folder, model.st_uid, model.st_gid)
    status = os.stat(folder)
    allowed = model.st_mode & 0o077
    if status.st_gid != model.st_gid:
        allowed &= 0o007 | allowed << 3
    _set_mode(folder, status, status.st_mode & ~0o077 | allowed & _readers_may_write(status))


def _set_mode(path: str, status: os.stat_result, mode: int) -> None:
    if mode != status.st_mode:
        with suppress(PermissionError):  # it is someone else's, or the file system has no modes
            os.chmod(path, stat.S_IMODE(mode))
