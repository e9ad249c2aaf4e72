"""When a page was last edited.

Editors do not update `updated_at`, and git resets file times, so no single source can be trusted.
"""

from collections.abc import Iterable
from hashlib import sha256
from math import floor
from typing import NamedTuple
from zlib import crc32

from ..values.page import Note
from ..values.times import DAY

COMMIT, MTIME = "its last commit", "the file's modification time"
GUESS = "a guess, because git cannot show when it last changed"
CHANGE = "a change in git after `updated_at`"
APART = "the file's modification time, which stands apart from the others'"
REWRITTEN = "the file's modification time, since its text changed and `updated_at` did not"
_PAUSE = 60  # seconds. A copy may take hours, but does not rest this long between two files


class Span(NamedTuple):
    first: float
    last: float

    def holds(self, time: float) -> bool:
        return self.first <= time <= self.last


NO_COPY = Span(0, -1)


class FileTimes(NamedTuple):
    """What git, or the file system in its absence, says of a file."""

    touched: float
    source: str = MTIME
    changed: float | None = None  # when git last saw its content change; adding and renaming do not count
    changed_source: str = CHANGE


def copy_span(mtimes: Iterable[float]) -> Span:
    """When the vault was copied, cloned or generated: the burst in which most of its files were written."""
    times = sorted(mtimes)
    if not times:
        return NO_COPY
    first = last = len(times) // 2  # a burst with more than half of the files has the middle one
    while first and times[first] - times[first - 1] <= _PAUSE:
        first -= 1
    while last + 1 < len(times) and times[last + 1] - times[last] <= _PAUSE:
        last += 1
    if 2 * (last + 1 - first) <= len(times):
        return NO_COPY
    return Span(times[first], times[last])


def may_hide_edit(note: Note) -> bool:
    """Whether the file is newer than an `updated_at` that no hash vouches for.

    That key may be a bare date or a local time, so the same day is not newer.
    """
    keys = note.keys
    return keys.content_hash is None and keys.updated_at is not None and note.mtime > keys.updated_at + DAY


def text_and_date(note: Note) -> tuple[str, int]:
    """A digest of its path and `updated_at`, and one of its text. Editors change only the second."""
    key = sha256(f"{note.path} {note.keys.updated_at}".encode(errors="replace")).hexdigest()[:12]
    return key, crc32(note.digest.encode())


def last_edit(note: Note, file: FileTimes) -> tuple[float, str]:
    """The time, and its source in words. Other sources are cut to the second, as `updated_at` will be."""
    keys = note.keys
    if keys.updated_at is None:
        stated = max((t for t in (keys.created_at, note.dated) if t is not None), default=None)
        if stated is not None and stated > file.touched:
            return floor(stated), "a date in its front matter"
        return floor(file.touched), file.source
    if keys.content_hash is None:
        if file.changed is not None and floor(file.changed) > keys.updated_at:
            return floor(file.changed), GUESS if file.source == GUESS else file.changed_source
    elif keys.content_hash != note.digest and floor(file.touched) > keys.updated_at:
        return floor(file.touched), file.source
    return keys.updated_at, "`updated_at`"


def needs_stamp(note: Note) -> bool:
    """Whether the page has an `updated_at` or a hash that no longer vouches for its text."""
    keys = note.keys
    return not note.is_stamped and (keys.updated_at is not None or keys.content_hash is not None)
