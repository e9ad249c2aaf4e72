"""What is appended to a page while mem has it open in an editor, whose next save may drop it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zlib import crc32

from ..core.disk.files import LOCAL, local_folder, make_folder
from ..core.values.errors import MemError
from ..core.values.times import DAY

_FOLDER = f"{LOCAL}/editing"
_ABANDONED = 7 * DAY


def _prefix(path: str) -> str:
    return f"{crc32(os.fsencode(path)):08x}-"


@contextmanager
def collecting(root: str, path: str) -> Iterator[list[str]]:
    """The list is filled as the block ends."""
    record = f"{root}/{_FOLDER}/{_prefix(path)}{os.urandom(4).hex()}"
    entries: list[str] = []
    with suppress(OSError, MemError):  # nothing can be appended in a read-only vault
        if os.path.isdir(f"{root}/.mem"):
            make_folder(f"{local_folder(root)}/editing")
            os.close(os.open(record, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        yield entries
    finally:
        with suppress(OSError, ValueError), open(record, "rb") as file:
            entries.extend(entry for to, entry in map(json.loads, file) if to == path)
        with suppress(OSError):
            os.unlink(record)


def tell(root: str, path: str, entry: str) -> None:
    """Note an entry for each editor that has this page open."""
    with suppress(OSError), os.scandir(f"{root}/{_FOLDER}") as records:
        for record in records:
            with suppress(OSError):
                if record.stat().st_mtime < time.time() - _ABANDONED:
                    os.unlink(record)
                elif record.name.startswith(_prefix(path)):
                    with open(os.open(record, os.O_WRONLY | os.O_APPEND), "wb") as file:
                        file.write(json.dumps([path, entry]).encode() + b"\n")
