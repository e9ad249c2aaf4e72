"""Pages that are nearly the same, word for word."""

from collections import Counter
from collections.abc import Mapping

from ...search.resemblance import Sketch, resemblance

NEARLY_THE_SAME = 0.75
_KEYS, _KEYS_SHARED, _COMPARED = 12, 3, 20


def near_duplicates(sketches: Mapping[str, Sketch]) -> list[tuple[list[str], float]]:
    """Groups of paths, each with the least that one of them resembles its first."""
    firsts: dict[int, list[str]] = {}  # texts that are alike share some of their very smallest hashes
    groups: dict[str, dict[str, float]] = {}
    for path, own in sorted(sketches.items()):
        shared = Counter(first for key in own[:_KEYS] for first in firsts.get(key, ())[-_COMPARED:])
        candidates = [first for first, keys in shared.items() if keys >= _KEYS_SHARED]
        alike, first = max(((resemblance(own, sketches[c]), c) for c in candidates), default=(0, ""))
        if alike >= NEARLY_THE_SAME:
            groups.setdefault(first, {first: 1.0})[path] = alike
        else:
            for key in own[:_KEYS]:
                firsts.setdefault(key, []).append(path)
    return [(list(group), min(group.values())) for group in groups.values()]
