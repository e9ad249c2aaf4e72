"""The relevance floor: whether a section answers a query, whatever the other sections are.

It hides nothing. It decides which hits are strong, and only those can count as reads or enter a pack.
"""

from math import log
from typing import NamedTuple


class Overlap(NamedTuple):
    """How much of a query a section has. Words weigh by their rarity. Those that no page has count too."""

    anywhere: float = 0  # the share of the query
    together: float = 0  # the share within some thirty words
    rare_words: float = 0  # what it has, counted in words that no other page has

    @property
    def is_whole(self) -> bool:
        return self.anywhere >= 1 - 1e-9


WHOLE = Overlap(1, 1, 1)


class Floor:
    def __init__(self, sections: int, words: float) -> None:
        """The more sections there are, the more of a query one of them has by chance."""
        size = log(sections or 1)
        self._bar = min(1.03, max(0.8, 0.45 + 0.12 * size))
        self.chance = min(0.45, 0.2 + 0.028 * size)  # the cosine that some passage reaches anyway
        # A cosine shows that the subject is the same, which is all that a short query asks.
        self._by_meaning_alone = min(0.75, self.chance + 0.07 * words)

    def is_cleared(self, overlap: Overlap, cosine: float | None = None) -> bool:
        """`cosine` is that of the closest passage, where the model can read it."""
        by_words = 0.5 * overlap.anywhere + 0.8 * overlap.together + 0.19 * overlap.rare_words
        if cosine is None:
            return overlap.is_whole or by_words >= self._bar
        return (
            overlap.is_whole or 0.6 * by_words + 0.8 * cosine >= self._bar or cosine >= self._by_meaning_alone
        )
