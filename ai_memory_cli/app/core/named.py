"""The pages that a command names. One name that fails is an error; one of several is a problem."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ...domain.errors import MemError, Problem, UsageError
from ...domain.page import Page
from .lookup import ambiguous, find_all, find_in_trash
from .run import Run
from .view import View, once_each
from .write import Writer, reporting, writing

if TYPE_CHECKING:
    from ...store.pages import PageFile


class Named(NamedTuple):
    run: Writer
    pages: list[tuple["PageFile", Page]]
    problems: list[Problem]


@contextmanager
def named_pages(run: Run, names: Sequence[str], *, dry_run: bool = False) -> Iterator[Named]:
    """Live pages, each once, read afresh under the lock."""
    if not names:
        raise UsageError("Name at least one page.")
    problems: list[Problem] = []
    alone = len(names) == 1
    paths: dict[str, None] = {}
    for name, found in zip(names, find_all(View(run), names), strict=True):
        with reporting(problems, name, alone=alone):
            if isinstance(found, MemError):
                raise found
            paths[found] = None
    with writing(run, dry_run=dry_run or not paths) as run:
        files = []
        for path in paths:
            with reporting(problems, path, alone=alone):
                (file := run.read(path)).readable()
                files.append(file)
        yield Named(run, list(zip(files, run.pages([file.note for file in files]), strict=True)), problems)


def named_in_trash(
    view: View, names: Sequence[str], problems: list[Problem], *, exactly: bool = False
) -> list[Page]:
    """Of a path that was trashed twice, the latest copy. With `exactly`, that is ambiguous."""
    pages: list[Page] = []
    for name, copies in zip(names, find_in_trash(view, names), strict=True):
        with reporting(problems, name, alone=len(names) == 1):
            if isinstance(copies, MemError):
                raise copies
            if exactly and len(copies) > 1:
                raise ambiguous(name, [page.path for page in copies])
            pages.append(copies[0])
    return once_each(pages)
