"""What is said more than once in nearly the same words: a whole page, or one statement."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import unescape
from typing import NamedTuple, TypeVar

from pyromark import Markdown, Options

from ...core.values.page import MAX_PARSED
from ...search.index.query import STOP_WORDS
from ...search.index.stems import Stems
from ...search.resemblance import resemblance, sketch, words

T = TypeVar("T")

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
# In a page's HTML, a paragraph or a list item, as far as it has only text and inline tags.
_PROSE = re.compile(r"<(?:p|li)>((?:[^<]++|</?(?:a|br|code|em|img|input|strong)\b[^<>]*+>)++)")


class Statement(NamedTuple):
    path: str
    text: str
    stems: frozenset[str]

    def likeness(self, other: "Statement") -> float:
        return 2 * len(self.stems & other.stems) / (len(self.stems) + len(other.stems))


Repeat = list[Statement]  # one statement, as each of several pages words it


def near_duplicates(bodies: Mapping[str, str]) -> list[dict[str, float]]:
    """Groups of paths, each path with how much it resembles the group's first."""
    # Headings and embeds alone are what a template gives each of its pages.
    written = (path for path, body in bodies.items() if re.search(r"(?m)^(?!#+ |!\[).*\w", body))
    sketches = {path: own for path in written if len(own := sketch(bodies[path])) >= _FEWEST_PAIRS}
    return _groups(sketches, lambda one, other: resemblance(sketches[one], sketches[other]), _SAME_PAGE)


def lessons(bodies: Mapping[str, str], stems: Stems) -> list[list[Repeat]]:
    """Pages that share a lesson often repeat several statements of it. The most repeated comes first."""
    found: list[list[Repeat]] = []
    lesson_of: dict[str, int] = {}  # by page
    for repeat in sorted(_repeats(bodies, stems), key=len, reverse=True):
        known = Counter(lesson_of[item.path] for item in repeat if item.path in lesson_of)
        number, shared = known.most_common(1)[0] if known else (0, 0)
        if 2 * shared > len(repeat):
            found[number].append(repeat)
        else:
            lesson_of |= {item.path: len(found) for item in repeat}
            found.append([repeat])
    return found


def _repeats(bodies: Mapping[str, str], stems: Stems) -> Iterator[Repeat]:
    """Templates and reference pages repeat themselves too. A lesson advises, or brief pages retell it."""
    said = [item for path, body in bodies.items() for item in _statements(path, body, stems)]
    uses, lengths = Counter(stem for item in said for stem in item.stems), Counter(item.path for item in said)
    rarest = {item: sorted((uses[stem], stem) for stem in item.stems if uses[stem] > 1) for item in said}
    for group in _groups(rarest, Statement.likeness, _SAME_STATEMENT):
        repeat = list({item.path: item for item in reversed(group)}.values())
        brief = [item for item in repeat if lengths[item.path] <= _BRIEF]
        if any(ADVICE.search(item.text) for item in repeat):  # in long pages, the very same words were pasted
            tellings = len(brief) + len({item.stems for item in repeat if item not in brief})
        else:
            tellings = len({item.stems for item in brief})
        if tellings >= _FEWEST_PAGES and len(repeat) <= _MOST_PAGES:
            yield repeat


def _groups(
    keys: Mapping[T, Sequence[object]], likeness: Callable[[T, T], float], least: float
) -> list[dict[T, float]]:
    """Groups of the items that have these `keys`. Each item has its likeness to the first of its group.

    Items that are alike share some of their first keys. So each is compared with only a few others, and
    the time grows no faster than their number.
    """
    firsts: dict[object, list[T]] = {}  # by key, the items that have begun a group
    groups: dict[T, dict[T, float]] = {}
    for item, own in keys.items():
        shared = Counter(first for key in own[:_KEYS] for first in firsts.get(key, ())[-_COMPARED:])
        alike = {first: likeness(item, first) for first, count in shared.items() if count >= _KEYS_SHARED}
        if alike and alike[best := max(alike, key=alike.__getitem__)] >= least:
            groups.setdefault(best, {best: 1.0})[item] = alike[best]
        else:
            for key in own[:_KEYS]:
                firsts.setdefault(key, []).append(item)
    return list(groups.values())


def _statements(path: str, body: str, stems: Stems) -> Iterator[Statement]:
    """Short paragraphs and list items, and the sentences of long ones."""
    for html in _PROSE.findall(_PARSER.html(body[:MAX_PARSED])):
        prose = " ".join(unescape(re.sub("<[^>]*>", "", re.sub("</?code>", "`", html))).split())
        linked = sum(map(len, re.findall("<a [^>]*>([^<]*)", html)))
        if 2 * linked >= len(prose) or ":: " in prose:  # a row of links, or Logseq's `key:: value`
            continue
        for text in [prose] if len(prose) <= _ONE_STATEMENT else SENTENCE_END.split(prose):
            telling = [word for word in words(text) if word.isalpha() and word not in STOP_WORDS]
            if _FEWEST_WORDS <= len(own := frozenset(stems.each(telling))) <= _MOST_WORDS:
                yield Statement(path, text, own)
