"""Which pages a Dataview, Bases or Tasks query reads, and would no longer find if they moved.

No query is run. A page feeds one that names its folder, if it also has a field that the query names, or a
task where the query lists tasks. A query that names no folder finds a page in the archive too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..core.values.page import Note, Page
from ..core.values.paths import fold

_QUOTED = r"""["']([^"'\n]{1,500}+)["']"""
# Each finds a folder and what negates it. The archive's path does not start with the folder, but includes it.
_SOURCE = re.compile(rf"([!-]?)\s*+{_QUOTED}")
_FROM = re.compile(
    r"(?is)\bfrom\b(.{1,2000}?)(?=\b(?:where|sort|group|flatten|limit)\s|\Z)|\bpages\(\s*+['`]([^\n]{1,2000}?)['`]\s*+\)"
)
_STARTS = re.compile(
    rf"(!?)(?:file\.inFolder\(|file\.(?:folder|path)\s*+(?:===?|=|\.startsWith\()"
    rf"|startswith\(file\.(?:folder|path),|\bpages\(\"\\)\s*+{_QUOTED}"
)
_INCLUDES = re.compile(
    rf"(!?)(?:i?contains\(file\.(?:folder|path),|file\.(?:folder|path)\.(?:contains|includes)\()\s*+{_QUOTED}"
    r"|\b(?:path|folder) includes ([^\n)]{1,500}+)"
)
_ROOT = re.compile(r"\broot includes ([^\n)]{1,500}+)")
_LISTS_TASKS = re.compile(r"(?i)\A\s*+task\b|\bfile\.tasks\b")


class _Query(NamedTuple):
    folders: tuple[str, ...]  # that a path must start with
    parts: tuple[str, ...]  # or that it must include
    words: str  # all of its text, in which fields are looked for
    lists_tasks: bool

    def selects(self, path: str) -> bool:
        path = fold(path)
        return path.startswith(self.folders) or any(part in path for part in self.parts)

    def reads(self, note: Note) -> bool:
        has_field = any(f" {_words(field)} " in self.words for field in note.fields)
        return has_field or (self.lists_tasks and bool(note.tasks))


def feeding(askers: Iterable[Note], pages: Sequence[Page]) -> Iterator[tuple[Page, str]]:
    """Each page that its move would drop from a query in one of `askers`, with that one's path."""
    queries: dict[_Query, list[str]] = {}  # a template gives many pages the same one
    for asker in askers:
        for text in asker.queries:
            queries.setdefault(_parsed(text), []).append(asker.path)
    for query, paths in queries.items():
        for page in pages if query.folders or query.parts else ():
            is_lost = page.when_cold == "trash" or not query.selects(page.archive_path)
            if is_lost and query.selects(page.note.home) and query.reads(page.note):
                yield from ((page, path) for path in paths[:2] if path != page.path)


def _parsed(query: str) -> _Query:
    language, _, text = query.partition("\n")
    text = _values_of(text) if language == "base" else text
    sources = " ".join(clause or script for clause, script in _FROM.findall(text))
    named = [*_SOURCE.findall(sources), *_STARTS.findall(text), *(("", r) for r in _ROOT.findall(text))]
    folders = [fold(name).strip("/\\ ") for negated, name in named if not negated]
    parts = [fold(quoted or bare).strip() for negated, quoted, bare in _INCLUDES.findall(text) if not negated]
    return _Query(
        folders=tuple(f"{folder}{end}" for folder in folders if folder for end in ("/", ".md")),
        parts=tuple(filter(None, parts)),
        words=f" {_words(re.sub(r'file[.][a-z]++', ' ', text))} ",
        lists_tasks=language == "tasks" or bool(_LISTS_TASKS.search(text)),
    )


def _values_of(base: str) -> str:
    """Without a base's own keys, such as `type`, and the folders that it leaves out under `not:`."""
    negated = r"(?m)^( *+)(?:- )?not:.*+\n(?:\1 .*+\n?)*+"
    base = re.sub(negated, lambda found: found[0].replace("file.", ""), base)
    return re.sub(r"(?m)^[ -]*+\w++:", "", base)


def _words(text: str) -> str:
    """Dataview knows `Hours Slept` as `hours-slept` too."""
    return " ".join(re.findall(r"\w+|[^\x00-\x7f\s]", fold(text)))
