"""What keeps a page's text out of git, and how that is carried along when the page moves.

Ignore rules and filters, such as git-crypt's, go by path. So mem names a private page in a `.gitignore` or a
`.gitattributes` of its own, in the folder that the page moves to.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ..disk import access
from ..disk.files import folders_above
from ..disk.locations import upwards
from ..disk.system import flush
from ..values.paths import TRASH, literal, matcher, nfc
from .repository import GitError, fields, git, ignored, in_repository, joined, tracked

# A guard is one of these, or `filter=NAME`.
IGNORED = "ignored"
NESTED = "nested"  # the page is in a submodule, or in another repository inside the vault
UNKNOWN = "unknown"  # git could not be asked, or a file of rules could not be read
UNSTATED = "private"  # listed by mem 0.2.0, which did not note why
FILTER = "filter="

IGNORES, ATTRIBUTES = ".gitignore", ".gitattributes"
MAX_RULES_BYTES = 2**20  # read from each such file, where git is not there to read it
_OPENINGS = {
    # It ignores itself, as a name can be a secret.
    IGNORES: b"# Written by mem: these pages were private before they were trashed.\n/.gitignore\n",
    ATTRIBUTES: b"# Written by mem: these pages keep the filter that they had before they moved.\n"
    b"/.gitattributes merge=union -text !filter !diff\n",
}
# A comment with the guard, then the page's name. A name that is commented out only records the guard.
_ENTRY = rb"(?m)^(?:# (\S+)\n)?#?/(.+?)(?: filter=\S+ diff=\S+)?\n"
_Test = Callable[[str], bool]


class Guards:
    """What git does with each path today. It is asked about a whole group of `expected` paths at a time."""

    def __init__(self, root: str, *expected: Iterable[str]) -> None:
        self.root, self._expected = root, list(expected)
        self._known: dict[str, str | None] = {}
        self._by_files = _RuleFiles(root)
        self._is_repository = cache(lambda folder: os.path.lexists(f"{root}/{folder}/.git"))

    def of(self, path: str) -> str | None:
        """None for a path whose plain text git would commit."""
        while path not in self._known:
            self._known |= self._ask(set(self._expected.pop(0)) if self._expected else {path})
        return self._known[path]

    @cached_property
    def in_index(self) -> Collection[str]:
        """In NFC. Git goes on adding these paths, whatever the ignore rules say."""
        with suppress(GitError):
            return tracked(self.root) if in_repository(self.root) else ()
        return ()

    def _ask(self, paths: set[str]) -> dict[str, str | None]:
        if not in_repository(self.root):  # it may be a synced copy of a folder that is in one
            return {path: self._by_files.guard(path) for path in paths}
        try:
            unseen, filters = ignored(self.root, paths), _filters(self.root, paths)
        except GitError:
            return {path: self._by_files.guard(path) or UNKNOWN for path in paths}
        nested = {path: NESTED for path in paths if any(map(self._is_repository, folders_above(path)))}
        return dict.fromkeys(paths) | nested | filters | dict.fromkeys(unseen, IGNORED)


def is_filter(guard: str | None) -> bool:
    return bool(guard and guard.startswith(FILTER))


def satisfies(there: str | None, guard: str) -> bool:
    """Whether a path whose guard is `there` is private enough for a page that had `guard`."""
    return there in (guard, IGNORED) or (guard == UNSTATED and there not in (None, UNKNOWN))


def in_words(guard: str, path: str) -> str:
    if is_filter(guard):
        return f"git passes {path} through the filter `{guard.removeprefix(FILTER)}`"
    return f"{path} belongs to another repository" if guard == NESTED else f"git ignores {path}"


def exposed(root: str, homes: Mapping[str, str]) -> dict[str, str]:
    """Given each page's place and the path that it had: the places that lose a guard, and which, in words."""
    guards = Guards(root, (*homes, *homes.values()))
    return {
        place: in_words(guard, home)
        for place, home in homes.items()
        if (guard := guards.of(home)) and not satisfies(guards.of(place), guard)
    }


def kept_out_of_git(root: str, paths: Collection[str]) -> set[str]:
    """The places of those pages that git would see deleted, and not moved, if they were trashed."""
    homes = {TRASH + path: path for path in paths}
    return ignored(root, homes) | exposed(root, homes).keys()


def _filters(root: str, paths: Collection[str]) -> dict[str, str]:
    parts = fields(git(root, "check-attr", "-z", "--stdin", "filter", stdin=joined(paths))) if paths else []
    rows = zip(parts[::3], parts[2::3], strict=True)
    return {path: FILTER + name for path, name in rows if name not in ("unspecified", "unset")}


class _RuleFiles:
    """The `.gitignore` and `.gitattributes` files in and above a vault, read without git."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._rules = cache(self._read)

    def guard(self, path: str) -> str | None:
        folder = path.rpartition("/")[0]
        try:
            is_ignored, filters = self._rules(folder)
        except OSError:
            return UNKNOWN
        if not (is_ignored or filters):
            return None
        whole = _from_top(self._root, path)
        # Git does not look into an ignored folder, so no `!` rule takes a page in there back.
        paths = (*(f"{_from_top(self._root, above)}/" for above in folders_above(path)), whole)
        if is_ignored and any(map(is_ignored, paths)):
            return IGNORED
        return next((guard for matches, guard in reversed(filters) if matches(whole)), None)

    def _read(self, inside: str) -> tuple[_Test | None, list[tuple[_Test, str | None]]]:
        """For a folder of the vault: whether a path is ignored, and the rules that set or clear filters."""
        patterns: list[str] = []
        macros: dict[str, str] = {}
        filters = []
        for folder in reversed(list(upwards(os.path.normpath(f"{self._root}/{inside}")))):
            own = [pattern for line in _lines(folder, IGNORES) if (pattern := _anchored(folder, line))]
            # A file above that ignores the whole vault is some other repository's, such as one of dotfiles.
            is_above = len(folder) < len(self._root)
            if own and not (is_above and matcher((*own,))(_from_top(self._root, "a.md"))):
                patterns += own
            for paths, guard in _filter_rules(_lines(folder, ATTRIBUTES), macros):
                if pattern := _anchored(folder, paths):
                    filters.append((matcher((pattern,)), guard))
        return matcher((*patterns,)) if patterns else None, filters


def _filter_rules(lines: list[str], macros: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each pattern that sets or clears a filter. A line such as `[attr]crypt filter=x` adds to `macros`."""
    for line in sorted(lines, key=lambda line: not line.startswith("[attr]")):
        if found := re.match(r'\s*+(?:"([^"]++)"|(\S++))(.*)', line):
            words = (macros.get(word, word) for word in reversed(found[3].split()))
            setting = next((word for word in words if re.match(r"filter=.|[-!]filter$", word)), None)
            if setting and line.startswith("[attr]"):
                macros[found[2].removeprefix("[attr]")] = setting
            elif setting:
                yield found[1] or found[2], setting if is_filter(setting) else None


def _lines(folder: str, name: str) -> list[str]:
    if not os.path.isfile(file := os.path.join(folder, name)):
        return []
    with open(file, "rb") as opened:
        return re.split(r"\r?\n", opened.read(MAX_RULES_BYTES).decode("utf-8-sig", "replace"))


def _from_top(folder: str, path: str) -> str:
    return Path(folder, path).as_posix().lstrip("/")


def _anchored(folder: str, line: str) -> str | None:
    """A line of a file in `folder`, as a pattern for whole paths. None for a comment or a bad pattern."""
    sign, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    if not pattern.strip() or line.startswith("#"):
        return None
    pattern = pattern.removeprefix("/") if "/" in pattern.rstrip().rstrip("/") else f"**/{pattern}"
    pattern += "/*" * pattern.endswith("/**")  # what is in the folder, and not the folder itself
    start = literal("/" + _from_top(folder, "")).rstrip("/")
    pattern = f"{sign}{start}/{pattern.replace('[[:space:]]', '?')}"
    with suppress(ValueError):
        matcher((pattern,))
        return pattern
    return None


class PrivateList:
    """mem's own `.gitignore` or `.gitattributes` in one folder. Changing it needs the vault's lock."""

    def __init__(self, root: str, folder: str, kind: str) -> None:
        self.path = f"{folder}/{kind}".lstrip("/")
        self._file, self._kind, self._opening = f"{root}/{self.path}", kind, _OPENINGS[kind]
        self._entries: dict[bytes, list[tuple[str, int, int]]] = {}  # by name: the guard, its start and end
        data = Path(self._file).read_bytes() if os.path.isfile(self._file) else b""
        # A file of the user's own is never written to: git may well publish it.
        self.is_users = os.path.islink(self._file) or not self._opening.startswith(data[: len(self._opening)])
        for entry in () if self.is_users else re.compile(_ENTRY).finditer(data, len(self._opening)):
            guard = os.fsdecode(entry[1]) if entry[1] else UNSTATED
            self._entries.setdefault(entry[2], []).append((guard, *entry.span()))

    def guard(self, path: str) -> str | None:
        """The guard that the page at this path was listed with."""
        entries = self._entries.get(self._names(path)[0]) if self._entries else None
        return entries[-1][0] if entries else None

    def add(self, path: str, guard: str, *, in_force: bool = True) -> None:
        """Before the page arrives. An entry that is not `in_force` only records the guard."""
        rule = f" {guard} diff={guard.removeprefix(FILTER)}" if self._kind == ATTRIBUTES else ""
        with open(self._file, "ab") as file:
            file.write(self._opening[file.tell() :] or b"\n")  # the line end closes a line that a crash tore
            for name in self._names(path):
                start = file.tell()
                file.write(os.fsencode(f"# {guard}\n{'' if in_force else '#'}/{os.fsdecode(name)}{rule}\n"))
                self._entries.setdefault(name, []).append((guard, start, file.tell()))
            if in_force:
                file.flush()
                flush(file.fileno())
        access.share(self._file)

    def remove(self, path: str) -> None:
        """After the page has left. Its name is blanked in place, so that the others are never unlisted."""
        if not self.guard(path):
            return
        entries = [entry for name in self._names(path) for entry in self._entries.pop(name, ())]
        if not self._entries:
            os.unlink(self._file)
            return
        with open(self._file, "r+b") as file:
            for _, start, end in entries:
                file.seek(start)
                file.write(b"\n" * (end - start))

    def _names(self, path: str) -> list[bytes]:
        """As patterns. On macOS git sees the composed spelling."""
        name = re.sub(r"[][*?\\]", r"\\\g<0>", path.rpartition("/")[2])
        name = re.sub(r"[\r\n]", "?", name)
        name = name.replace(" ", "\\ ") if self._kind == IGNORES else re.sub(r"[ \t]", "[[:space:]]", name)
        return [os.fsencode(spelling) for spelling in dict.fromkeys((name, nfc(name)))]
