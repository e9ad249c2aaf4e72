"""One score for each page from its words, its meaning and its date, and the passages that earn it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .floor import Floor
from .fulltext import PARTS, FullText, Passage, Section
from .keyword import Evidence, Keywords, Mark
from .passages import Span, passages
from .query import Query
from .snippets import snippet, title_end, without_title
from .spelling import restore

if TYPE_CHECKING:
    from .embedder import Embedder, Vector
    from .vectors import Vectors

_WORDS, _WORDS_UNREAD = 0.3, 0.8  # their share of a hybrid score, and where the model cannot read the text
_OF_THE_BEST_BY_MEANING = 0.5  # for a page with no word of the query; unrelated text has some cosine too


class Match(NamedTuple):
    """A page's best section."""

    section: Section
    score: float = 0  # relative to the other pages
    is_strong: bool = False  # see `floor`
    evidence: Evidence = Evidence()
    cosines: Sequence[float] = ()  # of its passages; none by keyword, or where the model cannot read them


class Excerpt(NamedTuple):
    line: int
    snippet: str
    highlights: tuple[Span, ...]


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
        """The pages that match, best first. `choose` takes ranked sections and returns those to score."""
        lists = self.keywords.shortlists()
        if self.vectors and self.meaning is not None:
            lists.append(self.vectors.nearest(self.meaning, self.floor.chance / 2))
        ids = {id for ranked in lists for id in choose(filter(self.keywords.allows, ranked))}
        if not (sections := self.index.sections(sorted(ids))):
            return []
        found = sorted(self._weighed(sections), key=lambda match: -match.score)
        best: dict[int, Match] = {}
        for match in found:
            if match.evidence.overlap.anywhere or match.score >= _OF_THE_BEST_BY_MEANING * found[0].score:
                first = best.setdefault(page := match.section.id // PARTS, match)
                best[page] = first._replace(is_strong=first.is_strong or match.is_strong)
        return list(best.values())

    def _weighed(self, sections: Sequence[Section]) -> Iterator[Match]:
        """Those that have a word of the query, or are closer to it than chance."""
        cosines = [self._cosines(section) for section in sections]
        closest, is_read = max(map(_closeness, cosines)), self._can_read(sections, cosines)
        words = _WORDS if is_read else _WORDS_UNREAD
        for section, evidence, own in zip(sections, self.keywords.weigh(sections), cosines, strict=True):
            score = evidence.score + self.keywords.timeliness(section)
            if self.vectors:
                meaning = max(_closeness(own), closest * _standing_in(evidence, embedded=bool(own)))
                score = words * score + (1 - words) * meaning
            cosine = max(own) if own and is_read else None
            if evidence.overlap.anywhere or (cosine or 0) >= self.floor.chance:
                is_strong = self.floor.is_cleared(evidence.overlap, cosine)
                yield Match(section, score, is_strong, evidence, own if is_read else [])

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

    def _scored(self, match: Match, skipped: int = 0) -> list[tuple[float, Span, list[Mark]]]:
        """The passages past the first `skipped` characters, best first, each with its matches."""
        spans = [(max(start, skipped), end) for start, end in passages(match.section.body)]
        marks = [[mark for mark in match.evidence.marks if start <= mark.start < end] for start, end in spans]
        scores = [self.keywords.best_window(own).score for own in marks]
        if match.cosines:
            top = max(scores, default=0) or 1
            scores = [
                _WORDS * s / top + (1 - _WORDS) * c for s, c in zip(scores, match.cosines, strict=False)
            ]
        scored = zip(scores, spans, marks, strict=True)
        return sorted((item for item in scored if item[1][0] < item[1][1]), key=lambda item: -item[0])

    def passages(self, match: Match) -> list[tuple[Passage, float]]:
        """Best first, each with its share of the best score. A page with no body has its properties."""
        section = match.section
        if not (scored := self._scored(match)):
            return [(Passage(1, restore(section.properties)), 1)] if section.properties else []
        best, focus = scored[0][0], self.keywords.best_window
        if best <= 0:  # only its title or its date matched
            return [(section.passage(scored[0][1]), 1)]
        return [(section.passage(span, focus(marks).focus), score / best) for score, span, marks in scored]

    def excerpt(self, match: Match, title: str) -> Excerpt:
        """It does not repeat the title."""
        section = match.section
        if not (scored := self._scored(match, title_end(section.body, title))):
            text = without_title(section.properties, title)
            marks = [mark for mark in match.evidence.property_marks if text[mark.start : mark.end].strip()]
            focus = self.keywords.best_window(marks).focus
            return Excerpt(1, *snippet(text, [(m.start, m.end) for m in marks], focus, between=" · "))
        _, (start, end), marks = scored[0]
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
