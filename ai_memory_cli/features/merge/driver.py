"""The program that git runs for each page that both sides changed: `driver BASE OURS THEIRS PATH`.

Exit 0 leaves the result in OURS. After any other exit, the command in git's settings runs `git merge-file`.
It reads no settings and loads no command line, because it starts once a page.
Clones have this module's name in their git settings, so it must not move.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.git.repository import git
from ...core.pages.document import Document
from ...core.values.errors import MemError, UnreadableError
from ...core.values.paths import TRASH
from .ancestry import Lineage, merge_bases, mistaken_origin, tree
from .merging import Conflict, merge, read, to_bytes
from .namesakes import Namesakes, home_of


class _Incoming(NamedTuple):
    commit: str
    bases: list[str]


class _TwoPagesError(Exception):
    """Git has paired a page with another."""


def main(names: list[str], path: str) -> int:
    files = [Path(name) for name in names]
    data = [file.read_bytes() for file in files]
    base, ours, theirs = map(read, data)
    if not (base and ours and theirs):
        return 1
    known = base if data[0] else None
    try:
        if incoming := _incoming():
            known = _true_base(path, incoming, known, ours, theirs)
        merged = merge(known, ours, theirs, in_trash=f"/{TRASH}" in f"/{path}")
    except _TwoPagesError:
        _write(files[0], b"")  # so that git finds a conflict, which `mem git resolve` will settle
        return 1
    except (UnreadableError, MemError):
        return 1
    if isinstance(merged, Conflict):
        for file, version in zip(files, merged, strict=True):
            _write(file, version)
        return 1
    _write(files[1], to_bytes(merged))
    return 0


def _true_base(
    path: str, incoming: _Incoming, given: Document | None, ours: Document, theirs: Document
) -> Document | None:
    """Git may give no base, or a wrong one. While it merges the bases themselves, its word is taken."""
    commit, bases = incoming
    data = [ours.data, theirs.data]
    threads = []
    with suppress(UnreadableError):
        threads = Namesakes(".", home_of(path, ours, theirs)).threads(bases, "HEAD", commit)
    if threads:
        mine = [thread for thread in threads if thread.ours and thread.ours.document.data == ours.data]
        other = [thread for thread in threads if thread.theirs and thread.theirs.document.data == theirs.data]
        if same := [thread for thread in mine if thread in other]:
            return same[0].base and same[0].base.document
        if mine and other:
            raise _TwoPagesError
        return given
    lineage = Lineage(".", path)
    versions = [lineage.at("HEAD"), lineage.at(commit)]
    if versions == data:
        return given if given and len(bases) < 2 else lineage.base(bases, ours, theirs) or given
    if given and _are_two_pages(["HEAD", commit], versions, data):
        raise _TwoPagesError
    return given


def _incoming() -> _Incoming | None:
    """The commit being merged and the bases. A merge names it in the environment, a rebase in its log."""
    merged = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    if merged:
        return _Incoming(merged[0], merge_bases(".", "HEAD", merged[0])) if len(merged) == 1 else None
    log = Path(os.fsdecode(git(".", "rev-parse", "--git-path", "rebase-merge/done"))[:-1])
    picked = re.search(rb"(?m)^pick ([0-9a-f]+).*\n\Z", log.read_bytes()) if log.exists() else None
    if not picked:
        return None
    commit = picked[1].decode()
    return _Incoming(commit, git(".", "rev-parse", f"{commit}^@").decode().split())


def _are_two_pages(commits: list[str], versions: list[bytes | None], given: list[bytes]) -> bool:
    for mover, keeper in ((0, 1), (1, 0)):
        if versions[mover] == given[mover] and versions[keeper] != given[keeper]:
            blob = git(".", "hash-object", "--stdin", stdin=given[keeper]).decode().strip()
            return bool(mistaken_origin(blob, tree(".", commits[keeper]), tree(".", commits[mover])))
    return False


def _write(file: Path, data: bytes) -> None:
    """Whole or not at all: on a full disk, git must not go on to merge half a page."""
    partial = file.with_name(f"{file.name}.part")
    try:
        partial.touch(0o600)  # it lies at the top of the repository, outside the page's folder
        partial.write_bytes(data)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
