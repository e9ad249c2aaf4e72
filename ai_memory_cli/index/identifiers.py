"""The words inside identifiers such as `getInvoiceDueDate`. The index has them beside the whole."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from .passages import Span

_LONGEST = 64  # characters. A longer run is a key or encoded data
# From the first capital that begins a word inside a token. Leading with it makes the scan quick.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z\d][A-Z])(?=[a-z]{2}))[A-Za-z\d]*+", re.ASCII)
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]{2,}|[A-Z][a-z]|\d++", re.ASCII)


def parts(text: str) -> Iterator[Span]:
    for hump in _HUMP.finditer(text):
        before = text[max(0, hump.start() - _LONGEST) : hump.start()]
        start = hump.start() - len(before) + len(before.rstrip(ascii_letters + digits))
        if hump.end() - start <= _LONGEST:
            spans = [part.span() for part in _PART.finditer(text, start, hump.end())]
            if sum(end - at for at, end in spans) > 0.8 * (hump.end() - start):  # else it is a random id
                yield from spans


def words_within(text: str) -> list[str]:
    return [text[start:end] for start, end in parts(text)]
