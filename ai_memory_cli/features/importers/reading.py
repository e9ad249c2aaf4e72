"""What the importers share: another tool's memory, and reading its files while leaving them as they were."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from math import floor
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import yaml

from ...core.pages.header import locate
from ...core.pages.parser import parse_value
from ...core.values.errors import MemError, Problem
from ...core.values.page import MAX_PAGE_BYTES, Keys
from ...core.values.paths import is_markdown, is_skipped_folder
from ...notes.projects import project_of
from ...notes.secrets import redact

MAX_SOURCE_BYTES = 256 * 2**20
MAX_RECORDS = 1_000_000  # in a file or a table. However short it is, each takes about a kilobyte of memory

T = TypeVar("T")
Fields = Mapping[str, Any]


class ForeignRecord(NamedTuple):
    place: str  # where it is in the source, for a message
    id: str  # the same at every import, and no other record's
    text: str
    keys: Keys
    title: str = ""  # else the start of its text
    path: str = ""  # where its links expect it. Else a name is made from its title
    project: str | None = None
    theirs: Fields = MappingProxyType({})  # other keys, kept as they are
    relations: Sequence[tuple[str, str]] = ()  # each a label, and the other record's id


SourceItem = ForeignRecord | Problem | None  # None for a memory that was deleted there


def attempt(place: str, convert: Callable[..., T], *arguments: Any) -> T | Problem:
    """A bad record is a problem, and the others go on."""
    try:
        return convert(place, *arguments)
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}"
    except RecursionError:
        cause = "is nested too deeply"
    except (ValueError, MemError) as error:
        cause = str(error)
    return Problem(redact(place).text, None, redact(cause).text)


def keys_from(**values: object) -> Keys:
    """Read as a page's own keys are, so the same values are refused."""
    keys = {}
    for key, value in values.items():
        if value is not None:
            try:
                parsed = parse_value(key, value if type(value) is list else str(value))
            except ValueError as error:
                raise ValueError(f"its `{key}` {error}") from None
            keys[key] = floor(parsed) if parsed and key.endswith("_at") else parsed
    return Keys(**keys)


def project_at(folder: object, name: str | None) -> str | None:
    """An agent's project in that folder. Only its name, where the folder is not on this machine."""
    return project_of(folder).ids[0] if type(folder) is str and os.path.isdir(folder) else name


# Files.


def check_count(records: int) -> None:
    if records > MAX_RECORDS:
        raise ValueError(f"it is over the limit of {MAX_RECORDS:,} records")


def decode(data: bytes) -> str:
    """PowerShell saves an export as UTF-16. A stray byte is kept, so that only its own record is refused."""
    text = data.decode(json.detect_encoding(data), "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(file: Path, most: int = MAX_PAGE_BYTES) -> str:
    if not file.is_file():
        raise ValueError(f"{file.name} is not a file")
    if file.stat().st_size > most:
        raise ValueError(f"{file.name} is over the limit of {most // 2**20} MiB")
    return decode(file.read_bytes())


def markdown_in(folder: Path) -> Iterator[str]:
    """Relative paths, in order."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not is_skipped_folder(name))
        for name in sorted(names):
            if is_markdown(name) and not name.startswith("."):
                yield Path(parent, name).relative_to(folder).as_posix()


def front_matter(text: str) -> tuple[Fields, str]:
    """The keys and the body. Models write these files, so one that is not YAML is read line by line."""
    start, end, body = locate(text)
    block = text[start:end]
    with suppress(yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        # An alias can make a few lines stand for gigabytes.
        if yaml.AliasEvent not in map(type, yaml.parse(block, yaml.CSafeLoader)):
            fields = yaml.load(_with_hashes_quoted(block), yaml.CSafeLoader) or {}
            return (fields, text[body:]) if isinstance(fields, dict) else ({}, text)
    return key_lines(block), text[body:]


def _with_hashes_quoted(block: str) -> str:
    """YAML would end `Merged in PR #43` at the `#`. Only ` # ` after one word is taken for a comment."""
    plain = r"""(?m)^( *[\w-]+: +| *- +(?![\w-]+: ))([^\s"'\[{|>].*)"""

    def quoted(line: re.Match[str]) -> str:
        is_cut = re.search(r"(?:^| )#\S", line[2]) or re.match(r"\S+ +[^\s#].* #", line[2])
        return line[1] + json.dumps(line[2].strip(), ensure_ascii=False) if is_cut else line[0]

    # The lines of a block of text are no keys, and are not cut.
    blocks = r"|^( *)[\w-]+: +[|>].*(?:\n\3 +.*|\n(?=\n))*"
    return re.sub(plain + blocks, lambda found: quoted(found) if found[1] else found[0], block)


def key_lines(block: str) -> dict[str, str]:
    pairs = re.findall(r"(?m)^ *+(\w++):(.*)", block)
    return {key: re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()) for key, value in pairs}


@contextmanager
def database(file: Path) -> Iterator[sqlite3.Connection]:
    """SQLite makes or changes the files beside a database even to read it, unless it is told not to."""
    file = file.resolve()
    has_log, has_index = (os.path.exists(f"{file}-{suffix}") for suffix in ("wal", "shm"))
    unlocked = "vfs=win32-none" if os.name == "nt" else "vfs=unix-none"
    how = "immutable=1" if not has_log else "readonly_shm=1" if has_index else unlocked
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro&{how}", uri=True)) as connection:
            connection.text_factory = lambda data: data.decode("utf-8", "surrogateescape")
            if how == unlocked:
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
            connection.execute("BEGIN")  # one moment's rows, though its program may be running
            yield connection
    except sqlite3.Error as error:
        raise MemError(f"{file} cannot be read: {error}.") from None


def rows(connection: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """Whatever columns this version has, but for its vectors. Nothing where it has no such table."""
    columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
    if names := [name for name in columns if name.isidentifier() and "embedding" not in name]:
        check_count(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
        for row in connection.execute(f"SELECT [{'], ['.join(names)}] FROM {table}"):
            yield dict(zip(names, row, strict=True))
