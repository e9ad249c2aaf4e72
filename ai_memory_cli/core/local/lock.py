"""One writer at a time. The system frees the lock when its holder dies, even by `kill -9`."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ..disk import access
from ..disk.files import LOCAL, clear_temporary, local_folder
from ..values.errors import LockedError, MemError
from . import audiences

if TYPE_CHECKING:
    from filelock import BaseFileLock

_CHECK_EVERY = 0.05  # seconds


@contextmanager
def vault_lock(root: str, timeout: float, check: Callable[[], object] | None = None) -> Iterator[None]:
    """`check` may raise to give up. It is called during the wait, and once more with the lock held."""
    check = check or (lambda: None)
    lock = _acquire(root, timeout, check)
    try:
        check()
        clear_temporary(root)
        yield
    finally:
        clear_temporary(root)
        _share_all(f"{root}/{LOCAL}")
        lock.release()


def _acquire(root: str, timeout: float, check: Callable[[], object]) -> "BaseFileLock":
    from filelock import FileLock, Timeout

    deadline = time.monotonic() + timeout
    try:
        folder = local_folder(root)
        lock = FileLock(f"{folder}/lock", mode=os.stat(folder).st_mode & 0o066 | 0o600)
        while True:
            with suppress(Timeout):
                lock.acquire(timeout=min(timeout, _CHECK_EVERY), poll_interval=0.005)
                return lock
            if time.monotonic() >= deadline:
                raise LockedError(f"Another mem has been writing to {root} for {timeout:g} s. Try again.")
            check()
    except OSError as error:
        raise MemError(f"Cannot write to the vault {root}: {error.strerror}.") from None


def _share_all(folder: str) -> None:
    """At every run, since a vault may be given to a group after these were made."""
    with suppress(OSError):
        access.share(folder)
        for name in os.listdir(folder):
            if not audiences.suffix_of(name):
                access.share(f"{folder}/{name}")
