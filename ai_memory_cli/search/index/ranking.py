"""One score for each section from its words, its meaning and its date, and the passages that earn it."""

from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from math import log
from typing import TYPE_CHECKING, NamedTuple

from .fulltext import FullText, Section
from .keyword import Evidence, Keywords, Mark, Overlap
from .passages import Passage, snippet, title_end, without_title
from .query import Query, is_in_syllables, syllable_pairs
from .spelling import Span

if TYPE_CHECKING:
    from .vectors import Embedder, Vector, Vectors

_WORDS, _WORDS_UNREAD = 0.3, 0.8  # their share of a hybrid score, and where the model cannot read the text
_OF_THE_BEST_BY_MEANING = 0.5  # for a page with no word of the query; unrelated text has some cosine too


class Match(NamedTuple):
    """A section that matches."""

    section: Section
    score: float = 0  # relative to the others
    is_strong: bool = False  # see `Floor`
    evidence: Evidence = Evidence()
    cosines: Sequence[float] = ()  # of its passages; none by keyword, or where the model cannot read them


class Excerpt(NamedTuple):
    line: int
    snippet: str
    highlights: tuple[Span, ...]


class Floor:
    """Whether a section answers a query, whatever the other sections are.

    It hides nothing. It decides which hits are strong, and only those can count as reads.
    """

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


class Ranking:
    """One query against the index. With `vectors` it is hybrid."""

    def __init__(self, index: FullText, query: Query, vectors: "Vectors | None") -> None:
        self.index, self.query, self.vectors = index, query, vectors
        self.keywords = Keywords(index, query)
        self.floor = Floor(self.keywords.size, self.keywords.length)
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
            lists.append(self.vectors.nearest(self.meaning, self.floor.chance / 2))
        ids = {id for ranked in lists for id in choose(filter(self.keywords.allows, ranked))}
        if not (sections := self.index.sections(sorted(ids))):
            return []
        found = sorted(self._weighed(sections), key=lambda match: -match.score)
        least = _OF_THE_BEST_BY_MEANING * found[0].score if found else 0
        return [match for match in found if match.evidence.overlap.anywhere or match.score >= least]

    def _weighed(self, sections: Sequence[Section]) -> Iterator[Match]:
        """Those that have a word of the query, or are closer to it than chance."""
        cosines = [self._cosines(section) for section in sections]
        closest, is_read = max(map(_closeness, cosines)), self._can_read(sections, cosines)
        words = _WORDS if is_read else _WORDS_UNREAD
        weighed = self.keywords.weigh(sections)
        overlaps = self._overlaps(sections, weighed)
        for section, evidence, overlap, own in zip(sections, weighed, overlaps, cosines, strict=True):
            score = evidence.score + self.keywords.timeliness(section)
            if self.vectors:
                meaning = max(_closeness(own), closest * _standing_in(evidence, embedded=bool(own)))
                score = words * score + (1 - words) * meaning
            cosine = max(own) if own and is_read else None
            if evidence.overlap.anywhere or (cosine or 0) >= self.floor.chance:
                is_strong = self.floor.is_cleared(overlap, cosine)
                yield Match(section, score, is_strong, evidence, own if is_read else [])

    def _overlaps(self, sections: Sequence[Section], weighed: Sequence[Evidence]) -> list[Overlap]:
        """A language has so few syllables that any page has many of a query's. So their pairs count too."""
        overlaps = [evidence.overlap for evidence in weighed]
        best = nlargest(5, zip(sections, weighed, strict=True), key=lambda pair: pair[1].score)
        sample = " ".join(section.body[:300] for section, _ in best)
        if not (is_in_syllables(sample) and (terms := syllable_pairs(self.query.text, self.index.stems))):
            return overlaps
        paired = Keywords(self.index, Query(self.query.text, terms)).weigh(sections)
        return [
            own.with_pairs(pairs.overlap, len(terms)) for own, pairs in zip(overlaps, paired, strict=True)
        ]

    def _can_read(self, sections: Sequence[Section], cosines: list[list[float]]) -> bool:
        """A query is too short to tell its language by, so the passage closest to it speaks too."""
        section, own = max(zip(sections, cosines, strict=True), key=lambda pair: max(pair[1], default=-1))
        if not self.vectors or not own:
            return True
        return self.vectors.can_read(self.query.text, section, own.index(max(own)))

    def _cosines(self, section: Section) -> list[float]:
        if self.vectors is None or self.meaning is None or (own := self.vectors.of(section)) is None:
            return []
        cosines: list[float] = (own @ self.meaning).tolist()
        return cosines

    def passages(self, match: Match, skipped: int = 0) -> list[tuple[Passage, float, list[Mark]]]:
        """Those past the first `skipped` characters, in order, each with its score and its matches."""
        passages = [own._replace(start=max(own.start, skipped)) for own in match.section.passages()]
        marks = [[mark for mark in match.evidence.marks if p.start <= mark.start < p.end] for p in passages]
        scores = [self.keywords.best_window(own).score for own in marks]
        if match.cosines:
            top = max(scores, default=0) or 1
            scores = [
                _WORDS * s / top + (1 - _WORDS) * c for s, c in zip(scores, match.cosines, strict=False)
            ]
        return [item for item in zip(passages, scores, marks, strict=True) if item[0].start < item[0].end]

    def excerpt(self, match: Match, title: str) -> Excerpt:
        """It does not repeat the title."""
        section = match.section
        if not (scored := self.passages(match, title_end(section.body, title))):
            text = without_title(section.properties, title)
            marks = [mark for mark in match.evidence.property_marks if text[mark.start : mark.end].strip()]
            focus = self.keywords.best_window(marks).focus
            return Excerpt(1, *snippet(text, [(m.start, m.end) for m in marks], focus, between=" · "))
        (start, end, *_), _, marks = max(scored, key=lambda item: item[1])
        focus = self.keywords.best_window(marks).focus if marks else start
        spans = [(a - start, b - start) for a, b, _ in marks]
        text = section.body[start : max([end, *(mark.end for mark in marks)])]
        return Excerpt(section.line_at(focus), *snippet(text, spans, focus - start))


def _standing_in(evidence: Evidence, *, embedded: bool) -> float:
    """How close a page's words alone make it, as a share of the closest page.

    They stand in for what the model has not seen: a new page, a file's name, or an error code.
    """
    if not embedded:
        return min(1, evidence.score)
    return max(evidence.naming, 0.6 * evidence.overlap.is_whole)


def _closeness(cosines: list[float]) -> float:
    """Mostly that of the best passage. A page that comes back to the subject is more about it."""
    best = sorted(cosines)[-2:] or [0]
    return max(0, 0.7 * best[-1] + 0.3 * best[0])
