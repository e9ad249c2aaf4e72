"""Claude Code's auto memory: `~/.claude/projects/<project>/memory/`, with a memory in each markdown file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.values.paths import stem
from . import reading
from .reading import ForeignRecord, SourceItem, attempt, keys_from

_INDEX_LINE = re.compile(r"\s*(?:#.*|[-*] \[[^]]*\]\([^)]*\.md\).*)?")


def records(path: Path) -> Iterator[SourceItem]:
    """`path` is one memory folder, or any folder above it up to `~/.claude`."""
    if not path.is_dir():
        raise ValueError("it is not a folder")
    below = (sorted(path.glob(f"{above}memory")) for above in ("projects/*/", "*/", ""))
    for folder in next(filter(None, below), [path]):
        name = folder.parent.name if folder.name == "memory" else folder.name
        project = None
        if folder.name == "memory":
            project = reading.project_at(_folder_called(name, Path(path.anchor)), name.strip("-"))
        for file in reading.markdown_in(folder):
            if file != "MEMORY.md" or _says_more_than_links(folder / file):
                yield attempt(f"{name}/{file}", _record, folder / file, f"{name.strip('-')}/{file}", project)


def _record(place: str, file: Path, path: str, project: str | None) -> ForeignRecord:
    fields, text = reading.front_matter(reading.read_text(file))
    theirs = dict(fields)
    if isinstance(fields.get("metadata"), dict):
        theirs = theirs.pop("metadata") | theirs
    title, modified = str(theirs.pop("name", None) or ""), theirs.pop("modified", None)
    keys = keys_from(tier="semantic", updated_at=modified or int(file.stat().st_mtime))
    return ForeignRecord(place, place, text, keys, title or stem(path), path, project, theirs)


def _says_more_than_links(index: Path) -> bool:
    """`MEMORY.md` is meant as an index, but early versions kept the memories themselves in it."""
    with suppress(OSError, ValueError):
        return not all(map(_INDEX_LINE.fullmatch, reading.read_text(index).split("\n")))
    return True


def _folder_called(name: str, start: Path) -> str | None:
    """A project is named by its path, with a dash for all but letters and digits. So search the disk."""
    spelled = re.sub(r"[^A-Za-z0-9]", "-", str(start))
    if spelled == name:
        return str(start)
    if name.startswith(spelled):
        with suppress(OSError):
            below = (_folder_called(name, each) for each in start.iterdir())
            return next(filter(None, below), None)
    return None
