"""Ranking by keyword. FTS5 shortlists sections, and those few are scored by where their matches fall."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import log
from typing import NamedTuple

from ...core.values.times import DAY
from .fulltext import PARTS, WEIGHTS, FullText, Section
from .query import Query, Term, either, with_completions, without_contractions
from .stems import unaccented

_MAX_TERMS = 32  # of a long query, the rarest
_COSTLY = 1000  # sections. A term in more, and in most of them, would slow the shortlist and not change it
_FEW = 200  # sections. A word in more leaves no room among the hits for the words that it begins
_K1, _B = 1.2, 0.75  # BM25's usual constants
# A short query names a subject, so a page that keeps coming back to it gains more: k1 is this over its words.
_SUBJECT, _MOST_K1 = 8, 3
_WINDOW, _BESIDE = 170, 16  # characters: about thirty words, and about three
_WHOLE, _PASSAGE, _NAME = 0.8, 0.2, 0.5  # shares of the score
_OTHER_ACCENTS = 0.2  # of a match: `côté` for `côte` may be a slip, but is more often another word
_GUESSED = 0.5  # of a word: what a syllable counts for, or a pair of characters in unspaced text
_SYLLABLES = 0.6  # their share of an overlap, beside that of their pairs
_KEYWORDS = 3  # pairs. A query with no more may be a row of keywords, in any order
_PART = 0.5  # of a word: what `mail` counts for in `set up the mail-server`


def _saturated(count: float, k1: float = _K1) -> float:
    return count * (k1 + 1) / (count + k1)


# What one more match adds to a window that has this many. A term can match a word, and a word inside it.
_GAINS = [_saturated(count + 1) - _saturated(count) for count in range(2 * _WINDOW + 3)]
_ONCE = [float(count == 0) for count in range(len(_GAINS))]


class Mark(NamedTuple):
    """Where a match starts and ends."""

    start: int
    end: int
    term: int  # its number among `Keywords.terms`


class Window(NamedTuple):
    """The stretch of text that has most of the query."""

    score: float
    focus: int  # where its rarest match starts


class Overlap(NamedTuple):
    """How much of a query a section has. Words weigh by their rarity. Those that no page has count too."""

    anywhere: float = 0  # the share of the query
    together: float = 0  # the share within some thirty words
    rare_words: float = 0  # what it has, counted in words that no other page has

    @property
    def is_whole(self) -> bool:
        return self.anywhere >= 1 - 1e-9

    def with_pairs(self, pairs: "Overlap", count: int) -> "Overlap":
        """For a query in syllables, given how much the section has of their `count` pairs."""
        if self.together >= 1 - 1e-9 or (self.is_whole and count <= _KEYWORDS):
            return self
        own = self._replace(rare_words=_GUESSED * self.rare_words)
        return Overlap(*(_SYLLABLES * a + (1 - _SYLLABLES) * b for a, b in zip(own, pairs, strict=True)))


class Match(NamedTuple):
    """What one section has of the query. `Ranking` adds its meaning and its date."""

    section: Section
    score: float = 0  # about 1 for the best section
    overlap: Overlap = Overlap()
    naming: float = 0  # 1 where the query is its title or an alias
    marks: Sequence[Mark] = ()  # in its body
    property_marks: Sequence[Mark] = ()
    cosines: Sequence[float] = ()  # of its passages; none by keyword, or where the model cannot read them
    is_strong: bool = False  # whether it answers the query. Only then can it count as a read


class Keywords:
    def __init__(self, index: FullText, query: Query) -> None:
        self.index, self._completions = index, cache(index.completions)
        self.period = period = query.period
        self.size = size = index.size()
        counts = dict(self._counted(query.terms))
        counts |= self._counted(_parts(counts))
        if query.half_typed and sum(counts.values()) < _FEW:
            counts |= self._counted([query.half_typed])
        present = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
        self.terms = present[:_MAX_TERMS]
        self.counts = [counts[term] for term in self.terms]
        self.rarity = [_rarity(counts[term], size) * term.weight for term in self.terms]
        date_term = query.terms[-1] if query.period else None
        self._only_date = len(query.terms) == 1
        self._date_suffices = period and (self._only_date or period.end - period.start <= DAY)
        absent = [term for term in counts if not counts[term] and term != date_term]
        self._absent = sum(map(_words_in, absent))
        self.length = self._absent + sum(map(_words_in, self.terms))  # of the query, in words
        self.unknown = list(dict.fromkeys(term.typed for term in absent if term.typed))  # in no page
        phrases = [index.pages_with(term.match) for term in query.terms if term.required]
        self._allowed = set.intersection(*phrases) if phrases else None
        self._everywhere = {term.typed for term in counts if counts[term] >= max(5, 0.9 * size)}

    def _counted(self, terms: Sequence[Term]) -> Iterator[tuple[Term, int]]:
        for term in terms:
            if term.beginning:
                term = with_completions(term, self._completions(term.beginning), self.index.stems)
            count = self.index.count(term.match)
            yield from [(term, count)] if count or not term.fallbacks else self._counted(term.fallbacks)

    def is_everywhere(self, word: str) -> bool:
        """Whether nearly every page has this word of the query."""
        return without_contractions(word) in self._everywhere - {""}

    def allows(self, section: int) -> bool:
        """Whether its page has every quoted phrase."""
        return self._allowed is None or section // PARTS in self._allowed

    def shortlists(self) -> list[Iterator[int]]:
        """Sections worth scoring: several lists, each best first."""
        limit = max(_COSTLY, self.size / 2)
        telling = [term for term, count in zip(self.terms, self.counts, strict=True) if count <= limit]
        match = either(telling or self.terms)
        lists = [self.index.ranked(match)] if match else []
        if self.period and match:
            lists.append(self.index.ranked(match, self.period.reach))
        if self.period and self._date_suffices:
            lists.append(self.index.dated(self.period))
        return lists

    def weigh(self, sections: Sequence[Section]) -> list[Match]:
        ids = [section.id for section in sections]
        found = [self.index.matches(term.match, ids) for term in self.terms]
        usual = self.index.catalogue.recall("usual length") + 1
        k1 = min(_MOST_K1, max(_K1, _SUBJECT / (self.length or 1)))
        unscaled, weighed = [], []
        for section in sections:
            own = {n: matches[section.id] for n, matches in enumerate(found) if section.id in matches}
            names, labels, properties, body = (
                sorted(Mark(*span, n) for n, columns in own.items() for span in columns[column])
                for column in range(len(WEIGHTS))
            )
            exact = [mark for mark in body if not self._has_other_accents(section, mark)]
            length = 1 - _B + _B * len(section.body) / usual
            whole, exactly = 0.0, Counter(mark.term for mark in exact)
            for n, (*head, in_body) in own.items():
                above = sum(weight * len(spans) for weight, spans in zip(WEIGHTS, head, strict=False))
                below = exactly[n] + _OTHER_ACCENTS * (len(in_body) - exactly[n])
                whole += self.rarity[n] * _saturated(above + below / length, k1)
            everywhere = {mark.term for mark in names + labels}
            passage = max(self.best_window(marks, everywhere).score for marks in (exact, properties))
            # A long section has more windows to be lucky in.
            unscaled.append((whole, (passage + self._adjacency(exact)) / length**0.2))
            overlap = self._overlap(section, own, everywhere | {mark.term for mark in properties}, exact)
            weighed.append(Match(section, 0, overlap, self._naming(section.names, names), body, properties))
        top_whole, top_part = (max(column) or 1 for column in zip(*unscaled, strict=True))
        return [
            own._replace(score=_WHOLE * whole / top_whole + _PASSAGE * part / top_part + _NAME * own.naming)
            for own, (whole, part) in zip(weighed, unscaled, strict=True)
        ]

    def _has_other_accents(self, section: Section, mark: Mark) -> bool:
        if not (typed := self.terms[mark.term].accented):
            return False
        written = section.body[mark.start : mark.end].lower()
        return written != typed and unaccented(written) == unaccented(typed)

    def best_window(
        self, marks: Sequence[Mark], everywhere: Collection[int] = (), gains: Sequence[float] = _GAINS
    ) -> Window:
        rarity = self.rarity
        inside = [int(n in everywhere) for n in range(len(rarity))]
        best = score = sum([rarity[n] for n in everywhere])
        window, first = marks[:0], 0
        for last, (start, _, n) in enumerate(marks):
            score += rarity[n] * gains[inside[n]]
            inside[n] += 1
            while marks[first].start < start - _WINDOW:
                gone = marks[first].term
                inside[gone] -= 1
                score -= rarity[gone] * gains[inside[gone]]
                first += 1
            if score > best + 1e-9:
                best, window = score, marks[first : last + 1]
        return Window(best, max(window, key=lambda mark: rarity[mark.term]).start if window else 0)

    def _adjacency(self, marks: Sequence[Mark]) -> float:
        """The bonus for terms that stand side by side."""
        pairs = {frozenset((a.term, b.term)) for a, b in pairwise(marks) if b.start - a.end <= _BESIDE}
        return sum(min(self.rarity[n] for n in pair) for pair in pairs if len(pair) == 2) / 2

    def _naming(self, names: str, marks: Sequence[Mark]) -> float:
        """For the best of its names, the share of the name that matched times the share of the query."""
        best, start = 0.0, 0
        for name in names.split("\n") if marks else ():
            end = start + len(name)
            if own := [mark for mark in marks if start <= mark.start < end]:
                of_name = min(1, len({at for a, b, _ in own for at in range(a, b + 1)}) / (len(name) + 1))
                of_query = sum(self.rarity[n] for n in {mark.term for mark in own}) / sum(self.rarity)
                best = max(best, of_name * of_query)
            start = end + 1
        return best

    def _overlap(
        self, section: Section, matched: Collection[int], above: set[int], marks: list[Mark]
    ) -> Overlap:
        """`above` are the terms in its names, labels and properties, which stand beside every line."""
        if (self._date_suffices and self.timeliness(section) >= 1) or (matched and self._allowed is not None):
            return Overlap(1, 1, 1)
        if not matched:
            return Overlap()
        rarity, unique = self.rarity, _rarity(1, self.size)
        whole = sum(rarity) + self._absent * unique
        return Overlap(
            anywhere=sum(rarity[n] for n in matched) / whole,
            together=self.best_window(marks, above, _ONCE).score / whole,
            rare_words=sum(rarity[n] * _words_in(self.terms[n]) for n in matched) / unique,
        )

    def timeliness(self, section: Section) -> float:
        """A query that is only a date asks for that day's pages, more than for those that mention it."""
        if not self.period or section.day is None:
            return 0
        moment = section.day + self.period.offset if section.is_zoned else section.day
        if self.period.start <= moment < self.period.end:
            return 2 if self._only_date else 1
        return self.period.closeness(moment)


def _parts(terms: Collection[Term]) -> list[Term]:
    """A page may write a compound's words apart. But a query that is one compound asks for just that."""
    asked = {term.match for term in terms}
    return [
        Term(either([part, term]), accented=part.accented, weight=_PART)  # `precommit` has `commit` too
        for term in terms
        if term.is_compound and len(terms) > 1
        for part in term.fallbacks
        if part.match not in asked
    ]


def _words_in(term: Term) -> float:
    return 0 if term.weight < 1 else _GUESSED if term.guessed else 1


def _rarity(count: int, size: int) -> float:
    """BM25's idf, in the form that stays above 0. FTS5's own is 0 for most words of a small vault."""
    return log(1 + (size - count + 0.5) / (count + 0.5))
