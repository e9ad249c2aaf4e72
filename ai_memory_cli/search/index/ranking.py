"""One score for each section from its words, its meaning and its date, and the passages that earn it."""

from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from math import log
from typing import TYPE_CHECKING

from .fulltext import FullText, Section
from .keyword import Keywords, Mark, Match, Overlap
from .passages import Passage, snippet, title_end, without_title
from .query import Query, is_in_syllables, syllable_pairs
from .spelling import Span

if TYPE_CHECKING:
    from .vectors import Embedder, Vector, Vectors

_WORDS, _WORDS_UNREAD = 0.3, 0.8  # their share of a hybrid score, and where the model cannot read the text
_OF_THE_BEST_BY_MEANING = 0.5  # for a page with no word of the query; unrelated text has some cosine too


class Ranking:
    """One query against the index. With `vectors` it is hybrid."""

    def __init__(self, index: FullText, query: Query, vectors: "Vectors | None") -> None:
        self.index, self.query, self.vectors = index, query, vectors
        self.keywords = Keywords(index, query)
        # The more sections there are, the more of a query one of them has by chance.
        size = log(self.keywords.size or 1)
        self._floor = min(1.03, max(0.8, 0.45 + 0.12 * size))
        self._chance = min(0.45, 0.2 + 0.028 * size)  # the cosine that some passage reaches anyway
        self.meaning = self._meaning(query.text, vectors.embedder) if vectors and query.terms else None

    def _meaning(self, text: str, embedder: "Embedder") -> "Vector | None":
        unknown = self.keywords.unknown
        words = [word for word in text.split() if word not in unknown or not embedder.is_gibberish(word)]
        # A word that nearly every page has tells none apart, yet it would pull the vector its way.
        telling = [word for word in words if not self.keywords.is_everywhere(word)]
        return embedder.embed(" ".join(telling or words)) if words else None

    def matches(self, choose: Callable[[Iterator[int]], Sequence[int]]) -> list[Match]:
        """The sections that match, best first. `choose` takes ranked sections and returns those to score."""
        lists = self.keywords.shortlists()
        if self.vectors and self.meaning is not None:
            lists.append(self.vectors.nearest(self.meaning, self._chance / 2))
        ids = {id for ranked in lists for id in choose(filter(self.keywords.allows, ranked))}
        if not (sections := self.index.sections(sorted(ids))):
            return []
        found = sorted(self._weighed(sections), key=lambda match: -match.score)
        least = _OF_THE_BEST_BY_MEANING * found[0].score if found else 0
        return [match for match in found if match.overlap.anywhere or match.score >= least]

    def _weighed(self, sections: Sequence[Section]) -> Iterator[Match]:
        """Those that have a word of the query, or are closer to it than chance."""
        weighed = [own._replace(cosines=self._cosines(own.section)) for own in self.keywords.weigh(sections)]
        closest, is_read = max(_closeness(match.cosines) for match in weighed), self._can_read(weighed)
        words = _WORDS if is_read else _WORDS_UNREAD
        for match, overlap in zip(weighed, self._overlaps(weighed), strict=True):
            score = match.score + self.keywords.timeliness(match.section)
            if self.vectors:
                meaning = max(_closeness(match.cosines), closest * _standing_in(match))
                score = words * score + (1 - words) * meaning
            cosines = match.cosines if is_read else ()
            if match.overlap.anywhere or max(cosines, default=0) >= self._chance:
                yield match._replace(score=score, cosines=cosines, is_strong=self._answers(overlap, cosines))

    def _answers(self, overlap: Overlap, cosines: Sequence[float]) -> bool:
        """The relevance floor, which tells strong from weak whatever the other sections are."""
        by_words = 0.5 * overlap.anywhere + 0.8 * overlap.together + 0.19 * overlap.rare_words
        if overlap.is_whole or not cosines:
            return overlap.is_whole or by_words >= self._floor
        # A cosine shows that the subject is the same, which is all that a short query asks.
        by_meaning_alone = min(0.75, self._chance + 0.07 * self.keywords.length)
        return 0.6 * by_words + 0.8 * max(cosines) >= self._floor or max(cosines) >= by_meaning_alone

    def _overlaps(self, matches: Sequence[Match]) -> list[Overlap]:
        """A language has so few syllables that any page has many of a query's. So their pairs count too."""
        sample = " ".join(best.section.body[:300] for best in nlargest(5, matches, key=lambda own: own.score))
        if not (is_in_syllables(sample) and (terms := syllable_pairs(self.query.text, self.index.stems))):
            return [match.overlap for match in matches]
        paired = Keywords(self.index, Query(self.query.text, terms)).weigh([own.section for own in matches])
        return [a.overlap.with_pairs(b.overlap, len(terms)) for a, b in zip(matches, paired, strict=True)]

    def _can_read(self, matches: Sequence[Match]) -> bool:
        """A query is too short to tell its language by, so the passage closest to it speaks too."""
        best = max(matches, key=lambda match: max(match.cosines, default=-1))
        if not self.vectors or not best.cosines:
            return True
        return self.vectors.can_read(self.query.text, best.section, best.cosines.index(max(best.cosines)))

    def _cosines(self, section: Section) -> list[float]:
        if self.vectors is None or self.meaning is None:
            return []
        return self.vectors.cosines(section, self.meaning)

    def passages(self, match: Match, skipped: int = 0) -> list[tuple[Passage, float, list[Mark]]]:
        """Those past the first `skipped` characters, in order, each with its score and its matches."""
        passages = [own._replace(start=max(own.start, skipped)) for own in match.section.passages()]
        marks = [[mark for mark in match.marks if p.start <= mark.start < p.end] for p in passages]
        scores = [self.keywords.best_window(own).score for own in marks]
        if match.cosines:
            top = max(scores, default=0) or 1
            scores = [
                _WORDS * s / top + (1 - _WORDS) * c for s, c in zip(scores, match.cosines, strict=False)
            ]
        return [item for item in zip(passages, scores, marks, strict=True) if item[0].start < item[0].end]

    def excerpt(self, match: Match, title: str) -> tuple[int, str, tuple[Span, ...]]:
        """The line of its best passage, a snippet that does not repeat the title, and the matches in that."""
        section = match.section
        if not (scored := self.passages(match, title_end(section.body, title))):
            text = without_title(section.properties, title)
            marks = [mark for mark in match.property_marks if text[mark.start : mark.end].strip()]
            focus = self.keywords.best_window(marks).focus
            return 1, *snippet(text, [(m.start, m.end) for m in marks], focus, between=" · ")
        (start, end, *_), _, marks = max(scored, key=lambda item: item[1])
        focus = self.keywords.best_window(marks).focus if marks else start
        spans = [(a - start, b - start) for a, b, _ in marks]
        text = section.body[start : max([end, *(mark.end for mark in marks)])]
        return section.line_at(focus), *snippet(text, spans, focus - start)


def _standing_in(match: Match) -> float:
    """How close a page's words alone make it, as a share of the closest page.

    They stand in for what the model has not seen: a new page, a file's name, or an error code.
    """
    if not match.cosines:
        return min(1, match.score)
    return max(match.naming, 0.6 if match.overlap.is_whole else 0)


def _closeness(cosines: Sequence[float]) -> float:
    """Mostly that of the best passage. A page that comes back to the subject is more about it."""
    best = sorted(cosines)[-2:] or [0]
    return max(0, 0.7 * best[-1] + 0.3 * best[0])
