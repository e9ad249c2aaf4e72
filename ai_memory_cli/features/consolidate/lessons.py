"""Finding the statements that several pages make, each in its own words.

Shared words and the passages' stored vectors propose groups. A passage also holds its title and whatever
stood next to the lesson, so the few statements proposed are embedded alone, and grouped again on that.
"""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from heapq import nlargest
from itertools import combinations, starmap
from statistics import fmean
from typing import Protocol

from .grouping import SMALLEST, Group, Near, groups
from .statements import Statements

_JOINS_BY_WORDS, _JOINS_BY_MEANING = 0.15, 0.42  # the likeness that it takes to join a group
_ALIKE_BY_WORDS, _ALIKE = 0.4, 0.46  # the mean likeness of a lesson's statements
_PROPOSED, _APART, _APART_BY_WORDS, _FURTHER = 0.05, 0.1, 0.25, 0.2  # see Group.apart
# A subject that other pages come this close to is one of the vault's topics: for brief pages, and for long.
_CROWDED = {True: 0.5, False: 0.4}
_TYPICAL = 0.6  # a lesson's likeness by meaning, until it has been measured
_COPIED = 0.6  # likeness by words, from which a statement was not told anew
_BELONGS = 0.57  # a statement this close to the rest never lags
_LAGS_IN_MEANING, _LAGS_IN_WORDS = 0.87, 0.5  # shares of the other members' likeness
_RIVALS = 3  # the nearest outsiders that a proposed group is compared with, of each kind

Members = tuple[int, ...]


class Meaning(Protocol):
    """The embedding model's view of the statements, which it knows by number."""

    def proposals(self, least: float) -> Iterable[Group]:
        """Groups by the stored vectors of their passages."""

    def prepare(self, samples: Iterable[Members]) -> None:
        """Get ready to be asked about each of these, which is far quicker than one by one."""

    def alike(self, members: Members) -> float:
        """How close the closest two of these are."""

    def outsiders(self, members: Members, paths: Set[str], count: int) -> tuple[float, list[int]]:
        """The mean closeness of other pages' nearest passages, and a statement from the first few."""

    def among(self, pool: Sequence[int]) -> Near:
        """Neighbours within a pool of statements."""


def find_lessons(said: Statements, meaning: Meaning | None) -> list[Group]:
    """Without `meaning`, only plain cases that are told in much the same words."""
    copies = Counter(item.terms for item in said.all)
    seeds = [
        number
        for number, item in enumerate(said.all)
        if item.teaching > 1 or (item.brief and (item.teaching or copies[item.terms] >= SMALLEST))
    ]
    found = groups(seeds, said.near, said.paths, _JOINS_BY_WORDS)
    if not meaning:
        return _distinct(said, (group for group in found if _holds_by_words(said, group)))
    pool = _pool(said, meaning, [*found, *meaning.proposals(_JOINS_BY_MEANING)])
    # A whole lesson says better than its first few statements who else may belong.
    for group in _by_meaning(said, meaning, pool):
        pool |= _rivals(said, meaning, group.members, 2 * _RIVALS)
    return _by_meaning(said, meaning, pool)


def _by_meaning(said: Statements, meaning: Meaning, pool: set[int]) -> list[Group]:
    near = meaning.among(sorted(pool))
    found = groups(sorted(pool), near, said.paths, _JOINS_BY_MEANING)
    found = [group for group in found if group.alike >= _ALIKE and _stands_apart(said, group, _APART)]
    meaning.prepare(group.members for group in found)
    lessons = (g for g in found if _is_no_topic(said, meaning, g.members, g.members, g.alike))
    return _distinct(said, (_pruned(said, near, group) for group in lessons))


def _pruned(said: Statements, near: Near, group: Group) -> Group:
    """Without a member that has only the subject in common: it lags the others in meaning, and in words."""

    def lags(one: int) -> bool:
        rest = [other for other in group.members if other != one]
        pairs = list(combinations(rest, 2))
        meaning = fmean(near(one).get(other, 0) for other in rest)
        words = fmean(said.likeness(one, other) for other in rest)
        return meaning < min(_BELONGS, _LAGS_IN_MEANING * fmean(near(a).get(b, 0) for a, b in pairs)) and (
            words < _LAGS_IN_WORDS * fmean(starmap(said.likeness, pairs))
        )

    kept = [member for member in group.members if not lags(member)]
    return group._replace(members=tuple(kept)) if len(kept) >= SMALLEST else group


def _distinct(said: Statements, found: Iterable[Group]) -> list[Group]:
    """Pages that share a lesson often share more than one statement of it."""
    lessons: list[Group] = []
    taken: set[str] = set()
    for group in found:
        paths = _paths(said, group.members)
        if 2 * len(paths & taken) < len(paths):
            lessons.append(group)
            taken |= paths
    return lessons


def _pool(said: Statements, meaning: Meaning, found: list[Group]) -> set[int]:
    """The statements worth embedding: those of the groups that pass the cheap tests, and their rivals."""
    proposed = [group.members for group in found if _stands_apart(said, group, _PROPOSED)]
    meaning.prepare(members[:1] for members in proposed)
    proposed = [
        members for members in proposed if _is_no_topic(said, meaning, members, members[:1], _TYPICAL)
    ]
    meaning.prepare(members[:SMALLEST] for members in proposed)
    pool: set[int] = set()
    for members in proposed:
        alike = meaning.alike(sample := members[:SMALLEST])
        if alike >= _ALIKE and _is_no_topic(said, meaning, members, sample, alike):
            pool.update(members, _rivals(said, meaning, sample, _RIVALS))
    return pool


def _paths(said: Statements, members: Members) -> set[str]:
    return {said.paths[member] for member in members}


def _stands_apart(said: Statements, group: Group, apart: float) -> bool:
    """A group needs brief pages or the sound of a lesson. With only one, it must stand further apart."""
    brief = _are_brief(said, group.members)
    teaches = 3 * sum(said.all[member].teaching > 0 for member in group.members) >= len(group.members)
    return (brief or teaches) and group.apart >= (apart if brief and teaches else apart + _FURTHER)


def _are_brief(said: Statements, members: Members) -> bool:
    return 4 * sum(said.all[member].brief for member in members) > 3 * len(members)


def _is_plain(said: Statements, members: Members) -> bool:
    """Brief pages that all give the advice, or that tell of one mishap each in their own words."""
    told_anew = fmean(starmap(said.likeness, combinations(members, 2))) < _COPIED
    teaching = [said.all[member].teaching for member in members]
    return _are_brief(said, members) and (min(teaching) > 1 or (told_anew and fmean(teaching) >= 1))


def _holds_by_words(said: Statements, group: Group) -> bool:
    """With no model to tell a lesson from a topic, every other sign must be there."""
    return (
        group.alike >= _ALIKE_BY_WORDS
        and group.apart >= _APART_BY_WORDS
        and all(said.all[member].brief for member in group.members)
        and fmean(said.all[member].teaching for member in group.members) >= 1
    )


def _is_no_topic(said: Statements, meaning: Meaning, members: Members, sample: Members, alike: float) -> bool:
    """Reference pages repeat each other too, but on a subject that many others touch."""
    crowd, _ = meaning.outsiders(sample, _paths(said, members), 0)
    return crowd < (alike if _is_plain(said, members) else _CROWDED[_are_brief(said, members)])


def _rivals(said: Statements, meaning: Meaning, members: Members, count: int) -> set[int]:
    """The nearest other statements, by meaning and by words."""
    totals: dict[int, float] = {}
    for member in members:
        for other, likeness in said.near(member).items():
            if other not in members:
                totals[other] = totals.get(other, 0) + likeness
    _, close = meaning.outsiders(members, _paths(said, members), count)
    return {*close, *nlargest(count, totals, key=totals.__getitem__)}
