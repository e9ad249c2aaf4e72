"""A page's own relative links, respelled for its place in the archive and back again.

Each such link has two spellings. As it was written, it reaches a page that is in the archive too. Spelled
outward, it climbs out of the archive to a file that stayed. Only the start of its address differs.
"""

import os
import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ..core.values.page import MAX_PARSED
from ..core.values.patterns import pattern

_ADDRESS = rb"""(?mx)
    \]\([ \t]*+<(?P<angled>[^<>\n]++)>
    | \]\([ \t]*+(?P<inline>(?:[^()\n\[]|\[(?!\[)|\([^()\n]{0,500}+\)){1,4500}+)(?=\))
    | ^[ \t>]*+\[(?!\^)[^\[\]\n]++\]:[ \t]*+(?:\r?\n[ \t]*+)?(?:<(?P<defined>[^<>\n]++)>|(?P<bare>\S++))
    | \b(?i:href|src|poster)[ ]?=[ ]?(?:"(?P<double>[^"\n]++)"|'(?P<single>[^'\n]++)'|(?P<open>[^\s"'<>]++))
    | \[\[(?:file:)?(?P<wiki>\.\.?/[^\[\]|\n]++)
    """
_START = pattern(r"(?s)(\./)?((?:\.\./)*+)(.*)")
_NOT_RELATIVE = pattern(r"[/#?{<$]|[a-zA-Z][a-zA-Z0-9+.-]*+:")
_AFTER_PATH = pattern(r"""[#?].*|\s["'].*""")  # a heading, a query or a title
_ESCAPED = pattern(r"""[ ()<>#?%&'"]""")


class Move(NamedTuple):
    """Of one page. `exists` tells whether the vault has a file or folder with a given path."""

    live_path: str
    archive: str
    exists: Callable[[str], bool]
    in_logseq: bool = False

    @classmethod
    def in_vault(cls, root: str, archive: str, live_path: str) -> "Move":
        in_logseq = os.path.isfile(f"{root}/logseq/config.edn")
        return cls(live_path, archive, lambda path: os.path.exists(f"{root}/{path}"), in_logseq)

    def text_in(self, data: bytes) -> bytes:
        """The page as it must be in the archive."""

        def respelled(address: str, is_wiki: bool) -> str:
            if self._reaches(address, self._folder):
                return self._outward(address, is_wiki)
            if self.in_logseq and address.startswith("../assets/") and self.live_path.count("/") != 1:
                return address  # only Logseq follows it, and does so from any folder
            # A bare name that is not beside the page is found by name, wherever the page is.
            leave = not address.startswith(("./", "../")) or self._reaches(address, self._archive_folder)
            return address if leave else self._outward(address, is_wiki)

        return _with_addresses(data, respelled)

    def text_out(self, data: bytes) -> bytes:
        """The inverse of `text_in`."""
        return _with_addresses(data, lambda address, _: self._as_written(address), rooted=self.in_logseq)

    def mended(self, data: bytes) -> bytes:
        """An archived page, after pages that it links to have gone to the archive or come back."""

        def respelled(address: str, is_wiki: bool) -> str:
            if self._reaches(address, self._archive_folder):
                return address
            written = self._as_written(address)
            other = self._outward(address, is_wiki) if written == address else written
            return other if self._reaches(other, self._archive_folder) else address

        return _with_addresses(data, respelled)

    def linked_in_archive(self, data: bytes) -> list[str]:
        """The paths in the archive that an archived page's relative links reach."""
        addresses = [_address(found) for found in re.finditer(_ADDRESS, data)]
        paths = [self._reaches(a, self._archive_folder) for a in addresses if not _NOT_RELATIVE.match(a)]
        return [path for path in paths if path and path.startswith(f"{self.archive}/")]

    @property
    def _folder(self) -> str:
        return posixpath.dirname(self.live_path)

    @property
    def _archive_folder(self) -> str:
        return posixpath.dirname(f"{self.archive}/{self.live_path}")

    def _reaches(self, address: str, folder: str) -> str | None:
        written = re.sub(r"\\(?=\W|$)", "", _AFTER_PATH.sub("", address)).strip().replace("&amp;", "&")
        paths = (posixpath.normpath(posixpath.join(folder, path)) for path in (unquote(written), written))
        return next((p + end for p in paths for end in ("", ".md") if self.exists(p + end)), None)

    def _outward(self, address: str, is_wiki: bool) -> str:
        folders = self.live_path.split("/")[:-1]
        dot, ups, rest = _parts(address)
        if self.in_logseq and address.startswith("../" * len(folders) + "assets/"):
            return f"/{rest}"  # Logseq takes `../../assets` for a folder outside the graph
        kept, climbed = folders[: max(0, len(folders) - ups)], folders[max(0, len(folders) - ups) :]
        if climbed and unquote(rest).startswith(f"{climbed[0]}/") and not is_wiki:
            # `../daily/x` must not come back as `x`. An encoded letter marks a folder that the user wrote.
            rest = "".join(f"%{byte:02X}" for byte in rest[0].encode()) + rest[1:]
        way_down = "".join(f"{name if is_wiki else _escaped(name)}/" for name in kept)
        return dot + "../" * (max(ups, len(folders)) + self.archive.count("/") + 1) + way_down + rest

    def _as_written(self, address: str) -> str:
        folders = self.live_path.split("/")[:-1]
        if address.startswith("/assets/"):
            return "../" * len(folders) + address[1:]
        dot, ups, rest = _parts(address)
        if (ups := ups - self.archive.count("/") - 1) < len(folders):
            return address
        for name in folders if ups == len(folders) else ():
            first, slash, after = rest.partition("/")
            if slash and first in (name, _escaped(name)):
                ups, rest = ups - 1, after
                continue
            if first.startswith(encoded := "".join(f"%{byte:02X}" for byte in name[0].encode())):
                rest = name[0] + rest.removeprefix(encoded) if unquote(first) == name else rest
            break
        return dot + "../" * ups + rest


def _parts(address: str) -> tuple[str, int, str]:
    """Its leading `./`, how many folders it climbs, and the rest."""
    dot, ups, rest = _START.findall(address)[0]
    return dot, len(ups) // 3, rest


def _escaped(name: str) -> str:
    return _ESCAPED.sub(lambda found: quote(found[0]), name)


def _address(found: re.Match[bytes]) -> str:
    return found[found.lastindex or 0].decode(errors="surrogateescape")


def _with_addresses(data: bytes, respell: Callable[[str, bool], str], *, rooted: bool = False) -> bytes:
    """With each relative address outside code respelled. `rooted` adds those that start with `/assets/`."""
    changes = []
    for found in re.finditer(_ADDRESS, data):
        old = _address(found)
        is_ours = not _NOT_RELATIVE.match(old) or (rooted and old.startswith("/assets/"))
        if is_ours and (new := respell(old, found.lastgroup == "wiki")) != old:
            changes.append((*found.span(found.lastindex or 0), new.encode(errors="surrogateescape")))
    code, done = _code(data) if changes else [], 0
    pieces: list[bytes] = []
    for start, end, address in changes:
        while code and code[-1][1] <= start:
            code.pop()
        if not (code and code[-1][0] <= start):
            pieces += data[done:start], address
            done = end
    return b"".join([*pieces, data[done:]])


def _code(data: bytes) -> list[tuple[int, int]]:
    """Where code starts and ends, last first. A callout's fence and an indented list are no code."""
    if len(data) > MAX_PARSED or not re.search(rb"`|~~~|\t|    ", data):
        return []
    import pyromark  # a warm dry run seldom needs it

    spans = []
    event: Any
    for event, span in pyromark.events_with_range(data.decode(errors="replace")):
        start, end = span["start"], span["end"]
        tag = event.get("Start") if isinstance(event, dict) else None
        if isinstance(tag, dict) and (block := tag.get("CodeBlock")):
            prose = rb"(?m)^[ \t]*+(?:[-*+]|\d++[.)]) " if block == "Indented" else rb"\A[`~ ]++ad-"
            if not re.search(prose, data[start:end]):
                spans.append((start, end))
        elif isinstance(event, dict) and "Code" in event:
            spans.append((start, end))
    return spans[::-1]
