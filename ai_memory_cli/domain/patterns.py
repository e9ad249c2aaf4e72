"""Gitignore patterns."""

import re
from collections.abc import Callable
from functools import lru_cache

from .paths import nfc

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
