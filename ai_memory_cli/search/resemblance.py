"""How alike two texts are, word for word. A sketch stands for a text of any length."""

import re
from itertools import pairwise
from zlib import crc32

Sketch = tuple[int, ...]  # the smallest hashes of a text's pairs of words, in order

_SKETCH = 96
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"  # Japanese, Chinese and Thai put no space between words
_SPACED_OUT = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")


def words(text: str) -> list[str]:
    if text.isascii():  # five times as fast
        return text.encode().lower().translate(_SPACED_OUT).decode().split()
    return _WORD.findall(text.lower())


def sketch(text: str) -> Sketch:
    # Python's hash of a text differs from run to run, and that of a pair of numbers does not.
    numbers = [0, *map(crc32, " ".join(words(text)).encode().split())]
    return tuple(sorted(set(map(hash, pairwise(numbers))))[:_SKETCH])


def resemblance(one: Sketch, other: Sketch) -> float:
    """The share of their word pairs that two texts have in common: exact for short ones, else estimated."""
    if not one or not other:
        return 0.0
    # Below the lower end of a full sketch, both are complete.
    if full := [own[-1] for own in (one, other) if len(own) == _SKETCH]:
        end = min(full)
        one, other = (tuple([value for value in own if value <= end]) for own in (one, other))
    return 2 * len(set(one).intersection(other)) / (len(one) + len(other))
