"""The words inside identifiers such as `getInvoiceDueDate`. The index has them beside the whole."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, digits

from .passages import Span

_LONGEST = 64  # characters. A longer run is a key or encoded data
_IN_TOKEN = ascii_letters + digits
# From the first capital that begins a word inside a token. Leading with it makes the scan quick.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z\d][A-Z])(?=[a-z]{2}))[A-Za-z\d]*+", re.ASCII)
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]{2,}|[A-Z][a-z]|\d++", re.ASCII)


def parts(text: str) -> Iterator[Span]:
    """Where each of `words_within` is."""
    for start, token in _identifiers(text):
        for word in _split(token):
            start = text.index(word, start) + len(word)
            yield start - len(word), start


def words_within(text: str) -> list[str]:
    return [word for _, token in _identifiers(text) for word in _split(token)]


def _identifiers(text: str) -> Iterator[tuple[int, str]]:
    for hump in _HUMP.finditer(text):
        at, end = hump.span()
        edge = max(0, at - _LONGEST)
        start = edge + len(text[edge:at].rstrip(_IN_TOKEN))
        if end - start <= _LONGEST:
            yield start, text[start:end]


@lru_cache(maxsize=50_000)
def _split(token: str) -> list[str]:
    """Nothing for a random id, whose capitals mostly stand alone."""
    words = _PART.findall(token)
    return words if sum(map(len, words)) > 0.8 * len(token) else []
