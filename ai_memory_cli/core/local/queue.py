"""Queued reads: one JSON object a line, in `.mem/local/reads-<machine>.jsonl`.

Readers take no lock. A read written twice counts once, so every race here is settled by writing again.
"""

import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from ..disk.access import Audience
from ..disk.files import LOCAL, appending, local_folder, own_name
from ..disk.system import flush, patiently
from ..values.page import Read, clean_actor
from ..values.times import iso, parse_time, to_datetime
from . import audiences
from .record import parse_lines

_in_turn = partial(patiently, tries=500)  # on Windows. Only mem opens these files, and soon lets go
_parsed: dict[str, tuple[bytes, list[Read]]] = {}  # each queue file's bytes as last seen, and their reads


def machine() -> str:
    """This machine's name, fit for a file's."""
    import platform

    return re.sub(r"[^\w.-]", "_", platform.node())


def append(root: str, reads: Iterable[Read], *, durable: bool = False) -> None:
    local_folder(root)
    for audience, some in audiences.split(root, reads, lambda read: read.path).items():
        _append(own_name(root, f"reads-{machine()}") + f"{audience.suffix}.jsonl", audience, some, durable)


def _append(path: str, audience: Audience, reads: list[Read], durable: bool) -> None:
    lines = (json.dumps(read._asdict() | {"at": iso(to_datetime(read.at))}) for read in reads)
    # The leading line end keeps a torn line from swallowing this one.
    data = "".join(f"\n{line}" for line in lines).encode() + b"\n"
    while True:
        with _in_turn(partial(appending, audience=audience), path) as file:
            file.write(data)
            file.flush()
            if durable:
                flush(file.fileno())
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    return
        # `retain` took the file away meanwhile, and may have read it before this write.


def load(root: str) -> list[Read]:
    while True:
        files = audiences.files_of(root, "reads")
        with suppress(FileNotFoundError):
            reads = list(dict.fromkeys(read for file in files for read in _in_turn(_parse, file)))
            if files == audiences.files_of(root, "reads"):
                return reads


def retain(root: str, wanted: Callable[[Read], bool]) -> None:
    """Drop the other reads. Needs the vault's lock."""
    for file in audiences.files_of(root, "reads"):
        held = f"{root}/{LOCAL}/reads-held-{os.urandom(4).hex()}{audiences.suffix_of(file)}.jsonl"
        _in_turn(os.rename, file, held)
        if kept := [read for read in dict.fromkeys(_parse(held)) if wanted(read)]:
            append(root, kept, durable=True)
        _in_turn(os.unlink, held)


def _parse(file: str) -> list[Read]:
    """A server asks at every call, and a queue mostly grows, so only the new lines are parsed again."""
    with open(file, "rb") as opened:
        data = opened.read()
    before, reads = _parsed.get(file, (b"", []))
    if not data.startswith(before):
        before, reads = b"", []
    reads = [*reads, *parse_lines(data[len(before) :], _as_read)]
    if data.endswith(b"\n") and "-held-" not in file:
        _parsed[file] = data, reads
    return reads


def _as_read(data: dict[str, Any]) -> Read:
    path, actor, identity = data["path"], data.get("actor"), data.get("identity")
    "".join((path, actor or "", identity or "")).encode()  # all must be text
    return Read(path, int(parse_time(data["at"])), clean_actor(actor), identity, data.get("opened") is True)
