"""One writer at a time. The system frees the lock when its holder dies, even by `kill -9`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..disk import access
from ..disk.files import clear_temporary, local_folder
from ..values.errors import LockedError, MemError
from . import audiences


@contextmanager
def vault_lock(root: str, timeout: float, check: Callable[[], object] | None = None) -> Iterator[None]:
    """`check` may raise to give up. It is called during the wait, and once more with the lock held."""
    from filelock import FileLock, Timeout

    try:
        folder = local_folder(root)
        lock = FileLock(f"{folder}/lock", mode=os.stat(folder).st_mode & 0o066 | 0o600)
        lock.acquire(timeout, poll_interval=0.005, cancel_check=lambda: bool(check and check()))
    except Timeout:
        raise LockedError(f"Another mem has been writing to {root} for {timeout:g} s. Try again.") from None
    except OSError as error:
        raise MemError(f"Cannot write to the vault {root}: {error.strerror}.") from None
    try:
        if check:
            check()
        clear_temporary(root)
        yield
    finally:
        clear_temporary(root)
        _share_all(folder)
        lock.release()


def _share_all(folder: str) -> None:
    """At every run, since a vault may be given to a group after these were made."""
    with suppress(OSError):
        access.share(folder)
        for name in os.listdir(folder):
            if not audiences.suffix_of(name):
                access.share(f"{folder}/{name}")
