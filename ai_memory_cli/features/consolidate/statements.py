"""What the episodic pages say, a statement at a time, and which statements share their rarer words."""

from collections import Counter
from collections.abc import Mapping, Set
from heapq import nlargest
from itertools import chain
from math import log, sqrt
from typing import NamedTuple

from ...search.resemblance import words
from .grouping import LARGEST, NEIGHBOURS, SMALLEST
from .wording import stem, teaching, thoughts, without_label

BRIEF = 12  # statements. A page with no more is about one thing
_FEWEST_WORDS, _FEWEST_TERMS, _MOST_WORDS = 6, 3, 120
_TELLING = 7  # terms. A line with fewer that recurs word for word, and teaches nothing, is a template's
_UNSEEN = 1000  # statements. Among a mere handful, a lesson's own words would count as common
_COPIED = 2  # statements that a long page shares word for word with another
_RARE = 4 * LARGEST  # statements. Only a term in no more is followed to find neighbours


class Statement(NamedTuple):
    path: str
    start: int  # in the page's body, roughly
    text: str
    terms: frozenset[str]
    teaching: int
    brief: bool  # its page is


class Statements:
    def __init__(self, bodies: Mapping[str, str], stop_words: Set[str]) -> None:
        found = [item for path, body in bodies.items() for item in _of_page(path, body, stop_words)]
        self.all = _without_boilerplate(found)
        self.paths = [item.path for item in self.all]
        self._with: dict[str, list[int]] = {}
        self.of_page: dict[str, list[int]] = {}
        for number, item in enumerate(self.all):
            self.of_page.setdefault(item.path, []).append(number)
            for term in item.terms:
                self._with.setdefault(term, []).append(number)
        size = len(self.all) + _UNSEEN
        self._weight = {term: log(1 + size / len(users)) ** 2 for term, users in self._with.items()}
        self._length = [sqrt(sum(map(self._weight.__getitem__, item.terms))) for item in self.all]
        self._near: dict[int, dict[int, float]] = {}

    def likeness(self, one: int, other: int) -> float:
        """The cosine of their terms, each weighed by its rarity."""
        shared = sum(map(self._weight.__getitem__, self.all[one].terms & self.all[other].terms))
        return shared / self._length[one] / self._length[other]

    def near(self, one: int) -> dict[int, float]:
        """The statements of other pages that have two or more of its rarer terms."""
        if one not in self._near:
            lists = map(self._with.__getitem__, self.all[one].terms)
            shared = Counter(chain.from_iterable(users for users in lists if len(users) <= _RARE))
            scored = [
                (self.likeness(one, other), other)
                for other, count in shared.items()
                if count > 1 and self.paths[other] != self.paths[one]
            ]
            self._near[one] = {other: likeness for likeness, other in nlargest(NEIGHBOURS, scored)}
        return self._near[one]


def _of_page(path: str, body: str, stop_words: Set[str]) -> list[Statement]:
    """Of a long page, only what sounds like a lesson."""
    worded = ((start, thought, words(thought)) for start, thought in thoughts(body))
    whole = [item for item in worded if _FEWEST_WORDS <= len(item[2]) <= _MOST_WORDS]
    brief = len(whole) <= BRIEF
    found: dict[frozenset[str], Statement] = {}
    for start, thought, said in whole:
        if (teaches := teaching(said)) or brief:
            text = without_label(thought)
            own = set(said if text == thought else words(text)) - stop_words
            if len(terms := frozenset(map(stem, filter(str.isalpha, own)))) >= _FEWEST_TERMS:
                found.setdefault(terms, Statement(path, start, text, terms, teaches, brief))
    return list(found.values())


def _without_boilerplate(found: list[Statement]) -> list[Statement]:
    """A template's lines and copied sections recur too, and nobody learned them twice."""
    users: dict[frozenset[str], list[str]] = {}
    for item in found:
        users.setdefault(item.terms, []).append(item.path)
    shared: dict[str, Counter[str]] = {}  # for a long page, how much of it each other page has
    for item in found:
        if not item.brief and 1 < len(users[item.terms]) <= LARGEST:
            shared.setdefault(item.path, Counter()).update(users[item.terms])

    def is_boilerplate(item: Statement) -> bool:
        paths = users[item.terms]
        if len(paths) > LARGEST or (
            len(paths) >= SMALLEST and not item.teaching and len(item.terms) < _TELLING
        ):
            return True
        counts = shared.get(item.path, Counter())
        return len(paths) > 1 and any(counts[path] >= _COPIED for path in paths if path != item.path)

    return [item for item in found if not is_boilerplate(item)]
