"""A page's past in git: its trail through renames, the trash and the archive, and its former texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from ..core.git.history import PastCommit
from ..core.git.repository import GitError, git
from ..core.pages.document import Document
from ..core.values.errors import UnreadableError
from ..core.values.page import MAX_PAGE_BYTES, Keys
from ..core.values.paths import TRASH, is_markdown

_LACKING = "Git cannot read past versions of the pages. If this is a partial clone, use a full one."


class Revision(NamedTuple):
    """A change to one page. `path` is where the page is afterwards, or where it was if it left."""

    commit: int  # counted from the oldest
    at: int  # the author's date
    path: str
    old: str | None
    new: str | None
    archiving: bool = False


Trail = list[Revision]


def trails(history: Iterable[PastCommit], is_page: Callable[[str], bool] = is_markdown) -> list[Trail]:
    """A page that arrives where one had left goes on that trail: only its text can tell if it is the same."""
    found: list[Trail] = []
    # A trail stays under its old paths too, because another branch may still edit the page there.
    by_path: dict[str, Trail] = {}
    for number, commit in enumerate(history):
        at, moved = commit.authored_at, {}
        for path, old, new, source, archiving in commit.changes:
            trail = by_path.get(source or path)
            if not is_page(path.removeprefix(TRASH)):
                if trail and source:
                    trail.append(Revision(number, at, source, old, None))
            elif not new:
                if trail and trail[-1].path == path:
                    trail.append(Revision(number, at, path, old, None))
            elif trail and (old or not trail[-1].new):
                place = path if source or not old else trail[-1].path
                trail.append(Revision(number, at, place, old, new, archiving))
                moved[path] = trail
            elif not path.startswith(TRASH):
                found.append(trail := [Revision(number, at, path, None, new)])
                moved[path] = trail
        by_path.update(moved)
    return found


class Version(NamedTuple):
    """Just enough of a text to tell mem's writes from the owner's."""

    digest: str  # of the text without mem's keys
    keys: Keys


def read_versions(root: str, ids: Sequence[str]) -> dict[str, Version]:
    """Those that can be read."""
    versions = {}
    for name, data in read_blobs(root, ids):
        if len(data) <= MAX_PAGE_BYTES:
            with suppress(UnreadableError, UnicodeDecodeError):
                document = Document(data.decode())
                versions[name] = Version(document.digest, document.keys)
    return versions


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
