"""The program that git runs for each page that both sides changed: `driver BASE OURS THEIRS PATH`.

Exit 0 leaves the result in OURS. After any other exit, the command in git's settings runs `git merge-file`.
It starts once a page, so it loads no command line. It must work even when the settings are in conflict.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...core.config import load_settings
from ...core.disk.locations import nearest_vault
from ...core.git.repository import git
from ...core.pages.document import Document
from ...core.values.errors import MemError, UnreadableError
from ...core.values.paths import TRASH
from ...core.values.settings import ArchiveSettings
from .merging import Conflict, merge, read
from .threads import Merge, bases_of


class _TwoPagesError(Exception):
    """Git has paired a page with another."""


def main(names: list[str], path: str) -> int:
    files = [Path(name) for name in names]
    base, ours, theirs = (read(file.read_bytes()) for file in files)
    if not (base and ours and theirs):
        return 1
    try:
        # Git's own base is the second choice: it has none for a tiny page that moved, and may mistake one.
        merged = _by_commits(path, ours, theirs) or merge(
            base if base.data else None, ours, theirs, in_trash=f"/{TRASH}" in f"/{path}"
        )
    except _TwoPagesError:
        _write(files[0], b"")  # so that git finds a conflict, which `mem git resolve` will settle
        return 1
    except (UnreadableError, MemError):
        return 1
    if isinstance(merged, Conflict):
        for file, version in zip(files, merged, strict=True):
            _write(file, version)
        return 1
    _write(files[1], merged.data)
    return 0


def _by_commits(path: str, ours: Document, theirs: Document) -> Document | Conflict | None:
    """None where the commits do not have these versions, as while git merges several bases into one."""
    if not (commits := _commits()):
        return None
    root, place, archive = _vault(path)
    with suppress(UnreadableError):
        for near in (place, None):  # only a rename needs a look at the whole vault
            sides = Merge(root, archive, *commits, near=near)
            families = {sides.family(place)}
            for side in () if near else (ours, theirs):
                families |= sides.moved[git(root, "hash-object", "--stdin", stdin=side.data).decode().strip()]
            threads = sides.threads(families)
            mine = [each for each in threads if each.ours and each.ours.document.data == ours.data]
            other = [each for each in threads if each.theirs and each.theirs.document.data == theirs.data]
            if same := [each for each in mine if each in other]:
                return sides.merged(same[0], place) if same[0].base or len(threads) > 1 else None
            if mine and other:
                raise _TwoPagesError
    return None


def _vault(path: str) -> tuple[str, str, ArchiveSettings]:
    """The vault's folder, the page's place in it, and its archive."""
    top, archive = os.getcwd(), ArchiveSettings()
    root = nearest_vault(os.path.dirname(os.path.abspath(path))) or top
    if len(root) <= len(top):  # it has no settings, so only the trash can show where it starts
        root = os.path.join(top, path.partition(TRASH)[0] if f"/{TRASH}" in path else "")
    with suppress(MemError, OSError):
        archive = load_settings(root).archive
    return root, os.path.relpath(path, root).replace(os.sep, "/"), archive


def _commits() -> tuple[list[str], str] | None:
    """The bases and the commit being merged. A merge names it in the environment, a rebase in its log."""
    merged = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    if merged:
        return (bases_of(".", *merged), merged[0]) if len(merged) == 1 else None
    log = Path(os.fsdecode(git(".", "rev-parse", "--git-path", "rebase-merge/done"))[:-1])
    picked = re.search(rb"(?m)^pick ([0-9a-f]+).*\n\Z", log.read_bytes()) if log.exists() else None
    return picked and (bases_of(".", picked[1].decode(), is_merge=False), picked[1].decode())


def _write(file: Path, data: bytes) -> None:
    """Whole or not at all: on a full disk, git must not go on to merge half a page."""
    partial = file.with_name(f"{file.name}.part")
    try:
        partial.touch(0o600)  # it lies at the top of the repository, outside the page's folder
        partial.write_bytes(data)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
