"""All that one importer finds at a path."""

import os
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ...domain.errors import MemError, NotFoundError, Problem
from ...domain.secrets import redact
from .record import ForeignRecord


class Contents(NamedTuple):
    records: list[ForeignRecord]
    skipped: int
    problems: list[Problem]


def read_source(kind: str, path: str | os.PathLike[str]) -> Contents:
    if not os.path.exists(place := os.path.abspath(os.path.expanduser(path))):
        raise NotFoundError(f"No file or folder at {path}.")
    importer = import_module(f"{__package__}.{kind.replace('-', '_')}")
    try:
        found = list(importer.records(Path(place)))
    except ValueError as error:
        raise MemError(f"{path} cannot be imported as {kind}: {error}.") from None
    records = [each for each in found if isinstance(each, ForeignRecord)]
    problems = [each._replace(path=redact(each.path).text) for each in found if isinstance(each, Problem)]
    if not records and None not in found:
        first = f"\n{problems[0]}" if problems else ""
        raise MemError(f"{path} has no {kind} memories. It may be empty, or another tool's.{first}")
    return Contents(records, len(found) - len(records) - len(problems), problems)
