"""Queued reads: one JSON object a line, in `.mem/local/reads-<machine>.jsonl`.

Readers take no lock. A read written twice counts once, so every race here is settled by writing again.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..disk.files import LOCAL
from ..values.page import Read, clean_actor
from ..values.times import iso, parse_time, to_datetime
from . import audiences
from .record import Record, in_turn, parse_lines


def machine() -> str:
    """This machine's name, fit for a file's."""
    import platform

    return re.sub(r"[^\w.-]", "_", platform.node())


def append(root: str, reads: Iterable[Read], *, durable: bool = False) -> None:
    queue = Record(f"reads-{machine()}.jsonl", _as_read, page=lambda read: read.path, dump=_as_json)
    queue.add(root, reads, durable=durable)


def load(root: str) -> list[Read]:
    while True:
        files = audiences.files_of(root, "reads")
        with suppress(FileNotFoundError):
            reads = list(dict.fromkeys(read for file in files for read in in_turn(_parse, file)))
            if files == audiences.files_of(root, "reads"):
                return reads


def retain(root: str, wanted: Callable[[Read], bool]) -> None:
    """Drop the other reads. Needs the vault's lock."""
    for file in audiences.files_of(root, "reads"):
        held = f"{root}/{LOCAL}/reads-held-{os.urandom(4).hex()}{audiences.suffix_of(file)}.jsonl"
        in_turn(os.rename, file, held)
        if kept := [read for read in dict.fromkeys(_parse(held)) if wanted(read)]:
            append(root, kept, durable=True)
        in_turn(os.unlink, held)


def _parse(file: str) -> list[Read]:
    with open(file, "rb") as opened:
        return [read for line in opened for read in _parse_line(line.strip())]


@lru_cache(maxsize=2**16)  # a server loads the whole queue at every call
def _parse_line(line: bytes) -> list[Read]:
    return list(parse_lines(line, _as_read))


def _as_json(read: Read) -> dict[str, Any]:
    return read._asdict() | {"at": iso(to_datetime(read.at))}


def _as_read(data: dict[str, Any]) -> Read:
    path, actor, identity = data["path"], data.get("actor"), data.get("identity")
    "".join((path, actor or "", identity or "")).encode()  # all must be text
    return Read(path, int(parse_time(data["at"])), clean_actor(actor), identity, data.get("opened") is True)
