"""Which pages a Dataview, Bases or Tasks query reads, and would no longer find if they moved.

No query is run. A page feeds one that names its folder, if it also has a field that the query names, or a
task where the query lists tasks. A query that names no folder finds a page in the archive too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..core.values.page import Note, Page
from ..core.values.paths import fold

MAX_QUERY = 20_000  # characters that are read of each
_TASKS = "[ ]"  # stands for a page's open tasks among its fields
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


class _Scope(NamedTuple):
    folders: tuple[str, ...]  # that a path must start with
    parts: tuple[str, ...]  # or that it must include

    def has(self, folded_path: str) -> bool:
        return folded_path.startswith(self.folders) or any(part in folded_path for part in self.parts)


def in_scope(askers: Iterable[Note], paths: Iterable[str]) -> list[str]:
    """Those of these paths that a query in one of `askers` looks at."""
    scopes = {_parsed(query)[0] for asker in askers for query in asker.queries}
    every = _Scope(tuple({f for s in scopes for f in s.folders}), tuple({p for s in scopes for p in s.parts}))
    return [path for path in paths if every.has(fold(path))] if any(every) else []


def feeding(askers: Iterable[Note], pages: Sequence[Page]) -> Iterator[tuple[Page, str]]:
    """Each page that its move would drop from a query in one of `askers`, with that one's path."""
    queries: dict[_Scope, list[tuple[str, str]]] = {}  # a template gives each day much the same one
    for asker in askers:
        for scope, words in map(_parsed, asker.queries):
            if scope.folders or scope.parts:
                queries.setdefault(scope, []).append((words, asker.path))

    @cache
    def naming(scope: _Scope, field: str) -> list[str]:
        return [path for words, path in queries[scope] if f" {field} " in words]

    for page in pages if queries else ():
        home, place, note = fold(page.note.home), fold(page.archive_path), page.note
        fields = [*filter(None, map(_words, note.fields)), *[_TASKS] * bool(note.tasks)]
        lost = (s for s in queries if s.has(home) and (page.when_cold == "trash" or not s.has(place)))
        paths = (path for s in lost for field in fields for path in naming(s, field) if path != page.path)
        if path := next(paths, None):
            yield page, path


def _parsed(query: str) -> tuple[_Scope, str]:
    """Where it looks, and its words with a space on either side of each."""
    language, _, text = query[:MAX_QUERY].partition("\n")
    text = _values_of(text) if language == "base" else text
    sources = " ".join(clause or script for clause, script in _FROM.findall(text))
    named = [*_SOURCE.findall(sources), *_STARTS.findall(text), *(("", r) for r in _ROOT.findall(text))]
    folders = [fold(name).strip("/\\ ") for negated, name in named if not negated]
    parts = [fold(quoted or bare).strip() for negated, quoted, bare in _INCLUDES.findall(text) if not negated]
    starts = tuple(f"{folder}{end}" for folder in folders if folder for end in ("/", ".md"))
    tasks = _TASKS if language == "tasks" or _LISTS_TASKS.search(text) else ""
    words = _words(re.sub(r"file\.[a-z]++", " ", text))
    return _Scope(starts, tuple(filter(None, parts))), f" {words} {tasks} "


def _values_of(base: str) -> str:
    """Without a base's own keys, such as `type`, and the folders that it leaves out under `not:`."""
    negated = r"(?m)^( *+)(?:- )?not:.*+\n(?:\1 .*+\n?)*+"
    base = re.sub(negated, lambda found: found[0].replace("file.", ""), base)
    return re.sub(r"(?m)^[ -]*+\w++:", "", base)


def _words(text: str) -> str:
    """Dataview knows `Hours Slept` as `hours-slept` too."""
    return " ".join(re.findall(r"\w+|[^\x00-\x7f\s]", fold(text)))
