"""For a process that stays up: walk the vault only when something in it has changed.

Linux queues an inotify event before the write that caused it returns, so a queue that is empty now proves
that the last walk still holds. watchdog hands events over later, from a thread, and cannot say that.
"""

import ctypes
import os
import sys
import threading
import time
from contextlib import suppress

from .core.disk.scan import Scan, scan

# inotify(7): modify, attrib, close_write, moved_from, moved_to, create, delete, delete_self, move_self.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
# On any other file system (NFS, SMB, FUSE, a shared folder of a virtual machine) writes can come unannounced.
_LOCAL = ("ext2", "ext3", "ext4", "btrfs", "xfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay")
_TRUSTED_SECONDS = 30  # a write through a hard link from outside the vault is not announced either


class WatchingScanner:
    """As `scan`. Wherever the system cannot vouch for the last walk, it walks again."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.libc = ctypes.CDLL(None) if sys.platform == "linux" else None
        self.events = self.libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if self.libc else -1
        self.found = Scan([], [], [], [], [], [])
        self.holds_for: tuple[object, ...] | None = None
        self.walked_at = 0.0

    def __call__(self, root: str, ignore: tuple[str, ...]) -> Scan:
        if self.events < 0:
            return scan(root, ignore)
        with self.lock:
            asked, now = (root, ignore, os.stat(root).st_ino), time.monotonic()
            if self._drain() or asked != self.holds_for or now - self.walked_at > _TRUSTED_SECONDS:
                self.holds_for, mounts, watched = None, _mounts(), []
                self.found = scan(root, ignore, lambda folder: watched.append(self._watch(folder, mounts)))
                self.holds_for, self.walked_at = asked if all(watched) else None, now
            return self.found

    def _watch(self, folder: str, mounts: dict[str, str]) -> bool:
        kind = mounts.get(max(filter(folder.startswith, mounts), key=len, default=""))
        assert self.libc
        return kind in _LOCAL and self.libc.inotify_add_watch(self.events, os.fsencode(folder), _CHANGES) >= 0

    def _drain(self) -> bool:
        """Whether anything has happened. A queue that overflowed holds an event that says so."""
        happened = False
        with suppress(BlockingIOError):
            while os.read(self.events, 1 << 16):
                happened = True
        return happened


def _mounts() -> dict[str, str]:
    """Each mount point, with a closing slash, and its file system."""
    with suppress(OSError), open("/proc/self/mounts", "rb") as table:
        rows = (line.split() for line in table)
        # The table spells a space as \040.
        places = ((row[1].decode("unicode_escape").encode("latin-1"), row[2]) for row in rows)
        return {os.path.join(os.fsdecode(place), ""): kind.decode() for place, kind in places}
    return {}
