"""Which relative paths are pages, and how paths and names compare."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, pairwise
from unicodedata import is_normalized, normalize

TRASH = ".trash/"
CONFIG = ".mem/config.toml"
ARCHIVED = ".mem/archived"  # has a folder for each archive, with lists of the pages that mem moved there
SUFFIXES = (".md", ".markdown")
BOARDS = (".canvas", ".base")  # Obsidian's. They are no pages, but they link to pages
_BACKUPS = ("/logseq/bak", "/logseq/version-files")


def nfc(text: str) -> str:
    """Sorting a run of combining marks takes quadratic time, so one longer than any word has is cut up."""
    if is_normalized("NFC", text):
        return text
    cuts = [0, *(run.end() for run in re.finditer(r"[^\w\0-\u02ff]{128}", text)), len(text)]
    return "".join(normalize("NFC", text[start:end]) for start, end in pairwise(cuts))


def fold(text: str) -> str:
    """The form in which names, tags and links are compared."""
    return nfc(text.casefold())


def well_formed(text: str) -> str:
    """With `?` for what UTF-8 cannot hold: a stray byte of a file's name, or half of a surrogate pair."""
    return text.encode("utf-8", "replace").decode()


def folded_tag(typed: str) -> str:
    return fold(well_formed(typed).removeprefix("#"))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_skipped_folder(path: str) -> bool:
    """`path` has no closing slash."""
    name = path.rpartition("/")[2]
    return not name or name[0] == "." or name == "node_modules" or f"/{path}".endswith(_BACKUPS)


def is_page_path(path: str) -> bool:
    """Whether a relative path stays inside the vault, in a place where pages live."""
    *folders, name = path.replace("\\", "/").split("/")
    return (
        is_markdown(name)
        and "\0" not in path
        and path[1:3] not in (":/", ":\\")
        and not name.startswith("._")  # where macOS keeps a file's attributes on other systems' disks
        and not any(map(is_skipped_folder, accumulate(folders, "{}/{}".format)))
    )


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_markdown(path) else path


def stem(path: str) -> str:
    return without_suffix(path).rpartition("/")[2]


def top_folder(path: str) -> str:
    """With its slash, or "." for a page at the vault's root."""
    top, slash, _ = path.partition("/")
    return top + slash if slash else "."


def numbered(place: str, number: int) -> str:
    """For a place in the trash that is taken."""
    base, _, suffix = place.rpartition(".")
    return f"{base}~{number}.{suffix}"


def unnumbered(place: str) -> str:
    """Without the number that a name gets where it is taken in the trash."""
    return re.sub(r"~\d+(?=\.\w+$)", "", place)


_STAR = r"\[\^/\]\*"  # as pathspec spells `*`
_BETWEEN_STARS = rf"{_STAR}((?:\\.|\[(?:\\.|[^]\\])++\](?!\*)|[^][/()\\$|])*+)(?={_STAR})"


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of relative paths. A folder's path ends in a slash. Raises ValueError for a bad pattern."""
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(map(nfc, patterns), backend="simple")
    except re.error as error:  # `[2024-01]` is a range that runs backwards
        raise ValueError(str(error)) from None
    for pattern in spec.patterns:
        if pattern.regex:  # the first fit of what lies between two stars will do; trying all is exponential
            pattern.regex = re.compile(re.sub(_BETWEEN_STARS, r"(?>[^/]*?\1)", pattern.regex.pattern))
    match = spec.match_file
    return lambda path: match(nfc(path))


def literal(path: str) -> str:
    """A pattern that takes no character of this path for a wildcard."""
    return re.sub(r"[][*?\\]|^[#!]", r"\\\g<0>", path)
