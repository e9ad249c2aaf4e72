"""A page without mem's keys. One that has a name of mem's may still be the user's, and then it stays."""

import re
from collections.abc import Collection
from contextlib import suppress

from ...core.git.repository import PLAIN_LOG, fields, git
from ...core.git.versions import read_blobs
from ...core.pages.document import Document
from ...core.pages.values import format_value
from ...core.values.errors import UnreadableError
from ...core.values.json_values import set_fields
from ...core.values.page import Keys
from ...core.values.paths import TRASH, nfc

# People write these by hand too. The first five change only when someone asks for it.
_CHOSEN = ("tier", "salience", "pinned", "expires_at", "session")
_COMMON = (*_CHOSEN, "created_at", "updated_at")
# The first keys of a new page, and of an agent's session.
_MADE_BY_MEM = (("tier", "salience", "pinned", "created_at"), ("tier", "created_at", "updated_at", "session"))


def without_mem(page: Document, original: Document | None, recorded: Collection[str] | None) -> Document:
    """`original` is the page from before mem's first write, and `recorded` the keys that it had then.

    Raises UnreadableError for a header that cannot be spliced.
    """
    now = set_fields(page.keys)
    then = set_fields(original.keys) if original else {}
    by_hand = {key for key in _COMMON if key in now and not _in_mem_s_spelling(page, key)}
    theirs = {*then, *(recorded or ()), *by_hand}
    if original is None and recorded is None:
        theirs |= _before_first_write(page)
    kept = {key: value for key, value in now.items() if key in theirs}
    if original and (base := _under_old_header(page, original)):
        newer = {*_CHOSEN, *by_hand, *(() if base.digest == original.digest else ("updated_at",))}
        kept |= {key: value for key, value in then.items() if key not in newer or key not in now}
        if by_hand <= then.keys() and all(kept[key] == then[key] for key in by_hand):
            page = base
    bare = page.with_keys(Keys(**kept))
    if not bare.block and not (original and original.header.body):
        with suppress(UnreadableError):  # the text may itself open with something like a header
            if (headless := Document(bare.bom + bare.body)).body == bare.body or headless.foreign:
                return headless
    return bare


def _in_mem_s_spelling(page: Document, key: str) -> bool:
    line = page.block[page.entries[key].key_start :].partition("\n")[0].removesuffix("\r")
    return line == f"{key}: {format_value(key, getattr(page.keys, key))}"


def _before_first_write(page: Document) -> set[str]:
    """mem adds its keys at the header's end and in a fixed order, and the hash is among the first."""
    names = list(page.entries)
    first = names.index("content_hash" if "content_hash" in names else "trashed_at")
    while first and names[first - 1] in Keys._fields[: Keys._fields.index(names[first])]:
        first -= 1
    if tuple(names[first : first + 4]) in _MADE_BY_MEM:
        return set()
    if "created_at" in names[first:]:  # which mem adds to no page of the user's
        first = names.index("created_at") + 1
    return set(names[:first]).intersection(_COMMON)


def _under_old_header(page: Document, original: Document) -> Document | None:
    """Today's text under the header as the user spelled it, if they have changed nothing else in that."""
    if not original.header.body or original.foreign:
        return None
    header = original.text[: original.header.body]
    if original.newline != page.newline:  # git may convert line ends
        header = re.sub(r"\r?\n", page.newline, header)
    with suppress(UnreadableError):
        if (joined := Document(page.bom + header + page.body)).digest == page.digest:
            return joined
    return None


# Each page as it was last committed before mem wrote to it.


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
