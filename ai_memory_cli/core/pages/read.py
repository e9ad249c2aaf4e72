"""Reading one page from disk into a `Note`."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from ..disk.system import patiently
from ..values.errors import CANNOT_OPEN, PageError, Problem, UnreadableError
from ..values.links import guesses, make_links
from ..values.page import MAX_PAGE_BYTES, Keys, Link, Note, home_of, is_report
from ..values.paths import BOARDS, is_markdown, stem
from ..values.patterns import pattern
from ..values.times import last_day_in
from .document import BOM, ROOM_FOR_KEYS, Document
from .foreign import LOGSEQ, logseq_properties
from .markdown import Prose, canvas_links, links_in, opens_with_title, read_prose, tag_links, title_heading
from .parser import scalars
from .properties import Properties, field_names, one_line, read_properties

_LOGSEQ_FOLDER = pattern(r"(?:^|/)(?:pages|journals)/")
_ESCAPED = pattern(r"''|\\|\[\[[^\[\]\n]*+\n")  # a link that reads otherwise than it is written
_GROUP_BYTES = 128 * 1024
_Item = TypeVar("_Item")
_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_open = partial(os.open, flags=_FLAGS)


class PageFile(NamedTuple):
    """A page as it was on disk at one moment. `document` is None where the note has a problem."""

    note: Note
    document: Document | None = None
    data: bytes = b""
    status: os.stat_result | None = None

    @property
    def text(self) -> str:
        return self.data.decode("utf-8-sig", "replace")

    @property
    def body(self) -> str:
        """The text after the front matter; all of it where that cannot be read."""
        return self.document.body if self.document else self.text

    def readable(self) -> Document:
        if self.document is None:
            problem = self.note.problem or Problem(self.note.path, None, "not a markdown page")
            raise PageError(problem.path, problem.message, problem.line)
        return self.document


class _File(NamedTuple):
    path: str
    data: bytes
    status: os.stat_result | None


def read_page(root: str, path: str) -> PageFile:
    """Never raises: whatever goes wrong becomes the note's `problem`."""
    return _parsed([_load(root, path)])[0]


def read_pages(root: str, paths: Iterable[str]) -> Iterator[PageFile]:
    group, size = [], 0
    for path in paths:
        group.append(file := _load(root, path))
        if (size := size + len(file.data)) > _GROUP_BYTES:
            yield from _parsed(group)
            group, size = [], 0
    yield from _parsed(group)


def reread(root: str, note: Note) -> PageFile:
    """The text of a page whose note is known. That spares parsing its markdown, which is most of the work."""
    if isinstance(file := _load(root, note.path), PageFile):
        return file
    document = _document(file.data)
    return PageFile(note, document if isinstance(document, Document) else None, file.data, file.status)


def parse_page(path: str, data: bytes, status: os.stat_result | None = None) -> PageFile:
    return _parsed([_File(path, data, status)])[0]


def from_text(path: str, text: str) -> PageFile:
    """Raises PageError for text that could not be read back once written."""
    data = text.encode("utf-8", "surrogatepass")
    if len(data) > MAX_PAGE_BYTES - ROOM_FOR_KEYS:
        raise PageError(path, "the page would be over the limit of 16 MiB")
    file = parse_page(path, data)
    file.readable()
    return file


def _load(root: str, path: str) -> _File | PageFile:
    """A page's bytes, or else all that there is to say of a file that will not be parsed as a page."""
    if not is_markdown(path) and not path.endswith(BOARDS):  # a picture that Obsidian put in the trash
        return PageFile(Note(path, Keys(), stem(path)))
    try:
        descriptor = patiently(_open, f"{root}/{path}")  # Windows refuses while a page is being replaced
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                return PageFile(_unreadable(path, "not a regular file"), status=status)
            if status.st_size > MAX_PAGE_BYTES:
                return PageFile(_unreadable(path, "the page is over the limit of 16 MiB"), status=status)
            data = os.read(descriptor, status.st_size + 1)
        finally:
            os.close(descriptor)
    except OSError as error:  # with no status, the cache will try it again
        return PageFile(_unreadable(path, f"{CANNOT_OPEN}: {error.strerror}"))
    if len(data) != status.st_size:
        return PageFile(_unreadable(path, "it changed while it was being read; try again"))
    if path.endswith(BOARDS):
        return PageFile(_board(path, data.decode("utf-8-sig", "replace"), status.st_mtime), status=status)
    return _File(path, data, status)


def _board(path: str, text: str, mtime: float) -> Note:
    note = Note(path, Keys(), stem(path), mtime=mtime)
    if path.endswith(".canvas"):
        return note._replace(links=_unique(canvas_links(path, text)))
    return note._replace(links=_unique(links_in(path, text)), queries=(f"base\n{text}",))


def _parsed(group: list[_File | PageFile]) -> list[PageFile]:
    """Each step is taken for all the pages in turn, so that its code stays in the CPU's cache."""
    files = [file for file in group if isinstance(file, _File)]
    documents = [_document(file.data) for file in files]
    prose = list(map(_prose, files, documents))
    pages = map(_page, files, documents, prose)
    return [next(pages) if isinstance(file, _File) else file for file in group]


def _document(data: bytes) -> Document | UnreadableError:
    if b"\0" in data:  # UTF-16 without a BOM would pass for UTF-8
        return UnreadableError("the file holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    try:
        return Document(data.decode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return UnreadableError("the file is not UTF-8; save it as UTF-8", line)
    except UnreadableError as error:
        return error


def _prose(file: _File, document: Document | UnreadableError) -> Prose:
    if isinstance(document, Document):  # a trashed page's links go by the place that it came from
        return read_prose(home_of(file.path, document.keys), document.body)
    # Doubt means keep, and that goes for the pages that an unreadable one links to.
    encoding = "utf-16" if file.data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    text = file.data.decode(encoding, "replace").replace("\0", "").lstrip(BOM)
    prose = read_prose(file.path, text)
    return prose._replace(links=prose.links + links_in(file.path, text))


def _page(file: _File, document: Document | UnreadableError, prose: Prose) -> PageFile:
    path, data, status = file
    if isinstance(document, Document):
        return PageFile(
            _note(path, document, prose, status.st_mtime if status else 0.0), document, data, status
        )
    note = _unreadable(path, str(document), document.line)
    return PageFile(
        note._replace(links=_unique(prose.links), queries=_unique(prose.queries)), None, data, status
    )


def _note(path: str, document: Document, prose: Prose, mtime: float) -> Note:
    values, body = document.their_values(), document.body
    if is_report(body):  # its links must hold nothing
        return Note(path, document.keys, stem(path), digest=document.digest, mtime=mtime, is_report=True)
    # Logseq's properties may lie under a header.
    if logseq := values if document.foreign and document.foreign.kind == LOGSEQ else logseq_properties(body):
        named = {key: re.sub(r"\[\[|\]\]", "", text) for key, text in logseq.items()}
        values = named if logseq is values else named | values
    home, said = home_of(path, document.keys), read_properties(values)
    heading = "" if said.title else one_line(title_heading(prose.html, stem(home)))
    days = [*said.days, *prose.days]
    for name in (home, said.title):
        if "20" in name and (day := last_day_in(name)):
            days.append(day)
    return Note(
        path=path,
        keys=document.keys,
        title=said.title or heading or stem(path),
        title_is_guess=bool(heading) and not opens_with_title(prose.html),
        tags=_unique([*said.tags, *prose.tags]),
        aliases=said.aliases,
        links=_unique(prose.links + _header_links(home, document, said)),
        digest=document.digest,
        mtime=mtime,
        created=said.created,
        dated=said.dated,
        unwritable=document.why_unwritable(),
        project=said.project,
        ids=_unique([*said.ids, *prose.ids, said.title if "title" in logseq else ""]),
        flags=said.flags,
        tasks=_unique(prose.tasks),
        due=max(days) if days else None,
        queries=_unique(prose.queries),
        fields=_unique(field_names(values, body)),
    )


def _header_links(path: str, document: Document, said: Properties) -> list[Link]:
    block = document.their_block()
    links = links_in(path, block) if "[[" in block or "(" in block or "/" in block or "<" in block else []
    if ("\\" in block or "[[" in block or "](" in block) and _ESCAPED.search(block):
        texts = document.values.values() if document.foreign else scalars(document.block)
        decoded = (item for text in texts for item in (text if type(text) is list else [str(text)]))
        links = links_in(path, "\n".join(decoded)) + guesses(links)
    if said.files:
        links += guesses([link for file in said.files for link in make_links(path, file, form="relative")])
    if said.tags and _LOGSEQ_FOLDER.search(path):  # there, each tag is a page
        links += tag_links(list(said.tags))
    return links


def _unique(items: list[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(filter(None, items))) if items else ()


def _unreadable(path: str, message: str, line: int | None = None) -> Note:
    return Note(path, Keys(), stem(path), problem=Problem(path, line, message))
