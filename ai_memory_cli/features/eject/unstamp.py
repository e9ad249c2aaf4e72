"""A page without mem's keys. One that has a name of mem's may still be the user's, and then it stays."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from ...core.git.history import commits
from ...core.local.own_keys import ADDED, CHOSEN, HAD
from ...core.pages.document import Document
from ...core.pages.parser import format_value
from ...core.values.errors import UnreadableError
from ...core.values.json_values import set_fields
from ...core.values.page import Keys
from ...core.values.paths import nfc
from ...core.values.settings import ArchiveSettings
from ...review.versions import read_blobs, trails

_COMMON = (*CHOSEN, "created_at", "updated_at")  # people write these by hand too
# The first keys of a new page, and of an agent's session.
_MADE_BY_MEM = (("tier", "salience", "pinned", "created_at"), ("tier", "created_at", "updated_at", "session"))
_AT_ONCE = 2000  # versions read from git


class Seen(NamedTuple):
    """Of one page, by this machine's records."""

    had: list[str] | None = None  # its keys before mem's first write
    added: frozenset[str] = frozenset()

    @property
    def from_the_start(self) -> bool:
        """Whether `added` goes back to mem's first write."""
        return "content_hash" in self.added


def seen_here(root: str) -> defaultdict[str, Seen]:
    """By each page's `path_id`."""
    seen = defaultdict(Seen, {page: Seen(had=keys) for page, *keys in HAD.load(root)})
    for page, *keys in ADDED.load(root):
        earlier = () if "content_hash" in keys else seen[page].added  # paths are used again
        seen[page] = seen[page]._replace(added=frozenset((*earlier, *keys)))
    return seen


def without_mem(page: Document, original: Document | None, seen: Seen) -> Document:
    """`original` is the page from before mem's first write.

    Raises UnreadableError for a header that cannot be spliced.
    """
    now, then = set_fields(page.keys), set_fields(original.keys if original else Keys())
    for key in (*page.their_values(), "content_hash"):
        then.pop(key, None)
    by_hand = {key for key in _COMMON if key in now and not _in_mem_s_spelling(page, key)}
    knows_start = original is not None or seen.had is not None or seen.from_the_start
    theirs = {*then, *(seen.had or ()), *by_hand, *_not_added_by_mem(page, seen, knows_start)}
    kept = {key: value for key, value in now.items() if key in theirs}
    if original and (base := _under_old_header(page, original)):
        newer = {*CHOSEN, *by_hand, *(() if base.digest == original.digest else ("updated_at",))}
        kept |= {key: value for key, value in then.items() if key not in newer or key not in now}
        if kept.keys() <= then.keys() and all(kept[key] == then[key] for key in by_hand):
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


def _not_added_by_mem(page: Document, seen: Seen, knows_start: bool) -> set[str]:
    """By this machine's record, or else by the order of the keys.

    mem adds keys at the header's end and in a fixed order, and the hash is among those of its first write.
    """
    names = list(page.entries)
    first = last = names.index(page.hash_key)
    names[last] = "content_hash"
    while first and names[first - 1] in Keys._fields[: Keys._fields.index(names[first])]:
        first -= 1
    theirs = {"created_at", "session"}  # mem writes these only when it makes a page
    if not page.keys.outdated_at:  # which mem writes with a correction
        theirs.add("superseded_by")
    theirs.update(key for key in names[:first] if key in (CHOSEN if knows_start else _COMMON))
    if tuple(names[first : first + 4]) in _MADE_BY_MEM:
        return theirs - {*names[first:last], *seen.added}
    if seen.from_the_start:
        theirs.update(CHOSEN)
    elif "created_at" in names[first:last] and not knows_start:
        theirs.update(names[first : names.index("created_at")])
    return theirs - seen.added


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


def originals(root: str, paths: Collection[str], archive: ArchiveSettings) -> dict[str, Document | None]:
    """For each page that git has ever had, its latest version that mem had not written to, if any."""
    followed = trails(commits(root, "HEAD", archive=archive, similar=True))
    visits = sorted((step.commit, step.path, index) for index, trail in enumerate(followed) for step in trail)
    last_there = {path: followed[index] for _, path, index in visits}
    waiting = {  # the ids of each page's texts, newest first
        path: [step.new for step in reversed(trail) if step.new]
        for path in paths
        if (trail := last_there.get(nfc(path)))
    }
    found: dict[str, Document | None] = dict.fromkeys(waiting)
    while waiting := {path: ids for path, ids in waiting.items() if ids and not found[path]}:
        share = max(1, _AT_ONCE // len(waiting))
        batch = [(path, id) for path, ids in waiting.items() for id in ids[:share]]
        for (path, _), (_, data) in zip(batch, read_blobs(root, [id for _, id in batch]), strict=True):
            with suppress(UnreadableError, UnicodeDecodeError):
                if not found[path] and not (version := Document(data.decode())).is_written_by_mem:
                    found[path] = version
        waiting = {path: ids[share:] for path, ids in waiting.items()}
    return found
