"""Each page as it was last committed before mem wrote to it."""

import re
from collections.abc import Collection
from contextlib import suppress

from ...domain.errors import UnreadableError
from ...domain.paths import TRASH, nfc
from ..document import Document
from .repository import PLAIN_LOG, fields, git
from .versions import read_blobs

_AT_ONCE = 2000  # versions


def originals(root: str, paths: Collection[str]) -> dict[str, Document]:
    """The latest version without mem's hash, of each page that has such a version."""
    waiting, found = _versions(root, paths), {}
    while waiting := {path: ids for path, ids in waiting.items() if ids and path not in found}:
        share = max(1, _AT_ONCE // len(waiting))
        batch = [(path, id) for path, ids in waiting.items() for id in ids[:share]]
        for (path, _), (_, data) in zip(batch, read_blobs(root, [id for _, id in batch]), strict=True):
            with suppress(UnreadableError, UnicodeDecodeError):
                if path not in found and not _is_mem_s(version := Document(data.decode())):
                    found[path] = version
        waiting = {path: ids[share:] for path, ids in waiting.items()}
    return found


def _is_mem_s(version: Document) -> bool:
    return bool(re.fullmatch("[0-9a-f]{16}", version.keys.content_hash or ""))


def _versions(root: str, paths: Collection[str]) -> dict[str, list[str]]:
    """Each page's blobs, newest first, through the trash and through renames."""
    versions: dict[str, list[str]] = {path: [] for path in paths}
    named = {nfc(prefix + path): ids for path, ids in versions.items() for prefix in ("", TRASH)}
    options = ("--format=", "--raw", "-z", "--no-abbrev", "-M", "--relative", "--root", "--topo-order")
    parts = iter(fields(git(root, *PLAIN_LOG, *options, "HEAD", "--", ".")))
    for part in parts:
        if part.lstrip().startswith(":"):
            _, mode, _, blob, status = part.split()
            source = nfc(next(parts))
            target = nfc(next(parts)) if status[0] == "R" else source
            if mode.startswith("100") and target in named:
                named[target].append(blob)
                named.setdefault(source, named[target])
    return versions
