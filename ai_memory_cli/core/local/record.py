"""The one kind of file that this machine keeps in `.mem/local`: a JSON value on each line."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from ..disk import files
from ..disk.access import EVERYONE, Audience
from ..disk.system import flush, patiently
from . import audiences

T = TypeVar("T")

in_turn = partial(patiently, tries=500)  # on Windows. Only mem opens these files, and soon lets go


class Record(Generic[T]):
    """A list of items. One that names pages is split into a file for each audience."""

    def __init__(
        self,
        file: str,
        parse: Callable[[Any], T],
        page: Callable[[T], str] | None = None,
        dump: Callable[[T], object] = lambda item: item,
    ) -> None:
        """`parse` raises for a value that is no item, and `page` gives the path that an item names."""
        self.name, self.ending = os.path.splitext(file)
        self.parse, self.page, self.dump = parse, page, dump

    def files(self, root: str) -> list[str]:
        with suppress(OSError):
            return audiences.files_of(root, self.name, self.ending)
        return []

    def load(self, root: str) -> list[T]:
        return [item for file in self.files(root) for item in parse_lines(_content(file), self.parse)]

    def add(self, root: str, items: Iterable[T], *, durable: bool = False) -> None:
        """It only appends, so it needs no lock."""
        folder = files.local_folder(root)
        for audience, some in self._split(root, items).items():
            name = files.own_name(root, self.name) if self.page else f"{folder}/{self.name}"
            _append(name + audience.suffix + self.ending, audience, self.encode(some), durable)

    def replace(self, root: str, items: Iterable[T]) -> None:
        """Needs the vault's lock. A file that would not change is not written."""
        stale = set(self.files(root))
        for audience, some in self._split(root, items).items():
            file, data = f"{files.LOCAL}/{self.name}{audience.suffix}{self.ending}", self.encode(some)
            stale.discard(f"{root}/{file}")
            if data != _content(f"{root}/{file}"):
                files.overwrite(root, file, data, audience)
        for file in stale:
            os.unlink(file)

    def encode(self, items: list[T]) -> bytes:
        """The leading line end keeps a line that a crash cut short from swallowing the next."""
        return "".join(f"\n{json.dumps(self.dump(item))}" for item in items).encode() + b"\n"

    def _split(self, root: str, items: Iterable[T]) -> dict[Audience, list[T]]:
        if self.page:
            return audiences.split(root, items, self.page)
        return {EVERYONE: some} if (some := list(items)) else {}


class Table(Record[Any]):
    """A number, usually a time, for each key. Keys that are written together share a line, for speed."""

    def __init__(self, file: str, *, of_pages: bool = True) -> None:
        super().__init__(file, dict, (lambda pair: pair[0]) if of_pages else None)

    def read(self, root: str) -> dict[str, float]:
        return {key: at for line in self.load(root) for key, at in line.items() if type(at) in (int, float)}

    def encode(self, items: list[Any]) -> bytes:
        return f"\n{json.dumps(dict(items))}".encode()


def parse_lines(data: bytes, parse: Callable[[Any], T]) -> Iterator[T]:
    """A line that is torn, or is another program's, is passed over."""
    for line in filter(None, data.split(b"\n")):
        with suppress(ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            yield parse(json.loads(line))


def _append(path: str, audience: Audience, data: bytes, durable: bool) -> None:
    """It writes again if the file was taken away meanwhile: whoever took it may have read it already."""
    while True:
        with in_turn(partial(files.appending, audience=audience), path) as file:
            file.write(data)
            file.flush()
            if durable:
                flush(file.fileno())
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    return


def _content(file: str) -> bytes:
    with suppress(OSError), open(file, "rb") as opened:
        return opened.read()
    return b""
