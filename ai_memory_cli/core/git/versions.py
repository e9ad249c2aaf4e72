"""Past versions of pages. A `Version` is just enough to tell mem's writes from the owner's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from ..pages.document import Document
from ..pages.header import MAX_HEADER_BYTES
from ..values.errors import UnreadableError
from ..values.page import MAX_PAGE_BYTES, Keys
from .repository import GitError, git

_LACKING = "Git cannot read past versions of the pages. If this is a partial clone, use a full one."
_KEYS = (b"content_hash", b"tier", b"pinned", b"salience")


class Version(NamedTuple):
    digest: str  # of the text without mem's keys
    keys: Keys


def read_versions(root: str, ids: Sequence[str], keyed_only: bool) -> dict[str, Version]:
    """Those that can be read. `keyed_only` spares parsing the ones that cannot hold a tier or a hash."""
    versions = {}
    for name, data in read_blobs(root, ids):
        if len(data) <= MAX_PAGE_BYTES and (not keyed_only or _may_have_keys(data)):
            with suppress(UnreadableError, UnicodeDecodeError):
                document = Document(data.decode())
                versions[name] = Version(document.digest, document.keys)
    return versions


def _may_have_keys(data: bytes) -> bool:
    start = data[:MAX_HEADER_BYTES].lower()
    return any(key in start for key in _KEYS)


def read_blobs(root: str, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    request = "\n".join(ids).encode()
    try:
        stream = BytesIO(git(root, "cat-file", "--batch", "--buffer", stdin=request))
    except GitError as error:
        raise GitError(f"{_LACKING}\n{error}") from None
    for name in ids:
        if (size := stream.readline().split()[-1]) == b"missing":
            raise GitError(_LACKING)
        yield name, stream.read(int(size))
        stream.readline()
