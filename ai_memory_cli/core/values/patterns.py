"""Regular expressions that are compiled on first use. A command needs few of those that it imports."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self._source), name))  # so that it is asked only once
        return found


def pattern(source: str) -> re.Pattern[str]:
    """In place of `re.compile`. Give flags in the source, as `(?i)`, and call only its own methods."""
    return cast("re.Pattern[str]", _Uncompiled(source))
