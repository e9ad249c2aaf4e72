"""What is said more than once in nearly the same words: a whole page, or one statement."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pyromark import Markdown, Options

from ...core.values.page import MAX_PARSED
from ...search.index.query import STOP_WORDS
from ...search.index.stems import Stems
from ...search.resemblance import Sketch, resemblance, sketch, words

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=[。！？])")
ADVICE = re.compile(r"(?i)\b(?:always|never|must|should|avoid|remember|make sure|do not|don['’]t)\b")

_SAME_PAGE, _SAME_STATEMENT = 0.75, 0.7  # the share of word pairs, and of stems, that two have in common
_FEWEST_PAGES, _MOST_PAGES = 3, 40  # that repeat one lesson. What more pages say is a template's
_FEWEST_WORDS, _MOST_WORDS = 5, 120  # in a statement, without the commonest English ones
_FEWEST_PAIRS = 6  # of words. Stubs that say next to nothing are no duplicates
_BRIEF = 12  # statements. A page with no more is about one thing
_ONE_STATEMENT = 200  # characters. A longer paragraph is taken a sentence at a time
_KEYS, _KEYS_SHARED, _COMPARED = 12, 3, 20  # see `_groups`

_PARSER = Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_TABLES | Options.ENABLE_TASKLISTS)
_PROSE, _INLINE, _LINKS = ("Paragraph", "Item"), ("Emphasis", "Strong"), ("Link", "Image")


class Statement(NamedTuple):
    path: str
    text: str
    stems: frozenset[str]

    def likeness(self, other: "Statement") -> float:
        return 2 * len(self.stems & other.stems) / (len(self.stems) + len(other.stems))


def near_duplicates(bodies: Mapping[str, str]) -> list[tuple[list[str], float]]:
    """Groups of paths, each with the least that one of them resembles its first."""
    paths: list[str] = []
    sketches: list[Sketch] = []
    for path, body in sorted(bodies.items()):
        # Headings and embeds alone are what a template gives each of its pages.
        if len(own := sketch(body)) >= _FEWEST_PAIRS and re.search(r"(?m)^(?!#+ |!\[).*\w", body):
            paths.append(path)
            sketches.append(own)
    groups = _groups(sketches, lambda one, other: resemblance(sketches[one], sketches[other]), _SAME_PAGE)
    return [([paths[number] for number in group], min(group.values())) for group in groups]


def repeated_statements(bodies: Mapping[str, str], stems: Stems) -> list[list[Statement]]:
    """Groups of statements that several pages make, one from each page. The largest come first."""
    said = [item for path, body in sorted(bodies.items()) for item in _statements(path, body, stems)]
    uses = Counter(stem for item in said for stem in item.stems)
    keys = [sorted((s for s in item.stems if uses[s] > 1), key=lambda s: (uses[s], s)) for item in said]
    groups = _groups(keys, lambda one, other: said[one].likeness(said[other]), _SAME_STATEMENT)
    lessons = [list({said[n].path: said[n] for n in reversed(group)}.values()) for group in groups]
    lengths = Counter(item.path for item in said)
    lessons = [group for group in lessons if len(group) <= _MOST_PAGES and _is_lesson(group, lengths)]
    return sorted(lessons, key=lambda group: -len(group))


def _is_lesson(group: Sequence[Statement], lengths: Mapping[str, int]) -> bool:
    """Templates and reference pages repeat themselves too. A lesson advises, or brief pages retell it."""
    brief = [item for item in group if lengths[item.path] <= _BRIEF]
    if any(ADVICE.search(item.text) for item in group):  # on a long page, the very same words were pasted
        tellings = len(brief) + len({item.stems for item in group if item not in brief})
    else:
        tellings = len({item.stems for item in brief})
    return tellings >= _FEWEST_PAGES


def _groups(
    keys: Sequence[Sequence[object]], likeness: Callable[[int, int], float], least: float
) -> list[dict[int, float]]:
    """Items by their numbers, each with its likeness to the first of its group.

    Items that are alike share some of their first keys. So each is compared with only a few others, and
    the time grows no faster than their number.
    """
    firsts: dict[object, list[int]] = {}  # by key, the items that have begun a group
    groups: dict[int, dict[int, float]] = {}
    for item, own in enumerate(keys):
        shared = Counter(first for key in own[:_KEYS] for first in firsts.get(key, ())[-_COMPARED:])
        candidates = [first for first, count in shared.items() if count >= _KEYS_SHARED]
        alike, first = max(((likeness(item, first), first) for first in candidates), default=(0, 0))
        if alike >= least:
            groups.setdefault(first, {first: 1.0})[item] = alike
        else:
            for key in own[:_KEYS]:
                firsts.setdefault(key, []).append(item)
    return list(groups.values())


def _statements(path: str, body: str, stems: Stems) -> Iterator[Statement]:
    """Short paragraphs and list items, and the sentences of long ones."""
    for paragraph in _paragraphs(body):
        for text in [paragraph] if len(paragraph) <= _ONE_STATEMENT else SENTENCE_END.split(paragraph):
            telling = [word for word in words(text) if word.isalpha() and word not in STOP_WORDS]
            if _FEWEST_WORDS <= len(own := frozenset(stems.each(telling))) <= _MOST_WORDS:
                yield Statement(path, text, own)


def _paragraphs(body: str) -> Iterator[str]:
    """Headings, code blocks and tables are no prose, nor are Logseq's `key:: value` or rows of links."""
    text: list[str] = []
    in_prose, in_link, linked = False, False, 0
    event: Any
    for event in _PARSER.events(body[:MAX_PARSED]):
        if type(event) is str:  # a line break
            text.append(" ")
            continue
        [(kind, data)] = event.items()
        if kind == "Text" or kind == "Code":
            text.append(data if kind == "Text" else f"`{data}`")
            linked += len(data) * in_link
        elif kind == "Start" or kind == "End":
            tag = data if type(data) is str else next(iter(data))
            if tag in _LINKS:
                in_link = kind == "Start"
            elif tag not in _INLINE:
                if in_prose and len(whole := "".join(text)) > 2 * linked and ":: " not in whole:
                    yield " ".join(whole.split())
                text, in_prose, linked = [], kind == "Start" and tag in _PROSE, 0
