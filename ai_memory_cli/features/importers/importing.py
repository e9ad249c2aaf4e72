"""Importing another memory tool's records as pages."""

import os
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ...core.disk.scan import may_hold_page
from ...core.run.arguments import choice
from ...core.run.base import Base
from ...core.run.lookup import as_on_disk, from_root
from ...core.run.run import begin
from ...core.run.write import writing
from ...core.values.errors import MemError, NotFoundError, Problem, UsageError, param
from ...notes.secrets import redact
from ...notes.supersede import project_key
from . import KINDS
from .batch import Batch
from .record import ForeignRecord


class Imported(NamedTuple):
    dry_run: bool
    kind: str
    into: str
    imported: tuple[str, ...]  # the new pages' paths
    existing: int  # records that an earlier import brought
    skipped: int  # records that were deleted or replaced in the source
    cold: int  # new pages that are cold or expired already
    redacted: tuple[str, ...]  # the kinds of secret that were taken out
    problems: tuple[Problem, ...]


def import_from(
    vault: Base,
    kind: str,
    path: str | os.PathLike[str],
    *,
    into: str | None = None,
    project: str | None = None,
    again: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Write a page for each of another tool's memories that has not come before, with secrets redacted."""
    kind = choice("kind", kind, KINDS)
    with begin(vault) as run:
        folder = from_root(run, into or f"imported/{kind}").rstrip("/")
        prefix = "" if folder == "." else as_on_disk(run.root, f"{folder}/")
        if not may_hold_page(run.root, f"{prefix}page.md", run.settings.ignore):
            raise UsageError(f"{param('into')}: {folder} is outside the vault, or in a place that mem skips.")
        source = read_source(kind, path)
        records = source.records
        if project := project_key(run, project):
            records = [record._replace(project=project) for record in records]
        with writing(run, dry_run=dry_run) as writer:
            batch = Batch(writer, kind, prefix, records, again=again)
            attempts = batch.write()
    new = [attempt for attempt in attempts if attempt.is_new]
    failed = [attempt.problem for attempt in attempts if attempt.problem]
    return Imported(
        dry_run=dry_run,
        kind=kind,
        into=folder,
        imported=tuple(attempt.path for attempt in new),
        existing=len(source.records) - len(new) - len(failed),
        skipped=source.skipped,
        cold=sum(attempt.is_cold for attempt in new),
        redacted=tuple(sorted({kind for attempt in new for kind in attempt.redacted})),
        problems=(*source.problems, *failed),
    )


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
