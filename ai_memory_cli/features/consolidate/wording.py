"""The words and statements of a page's prose, for telling which pages say the same."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

from pyromark import Markdown, Options

from ...core.values.page import MAX_PARSED

_PARSER = Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_TABLES | Options.ENABLE_TASKLISTS)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=[。！？])")
_LABEL = re.compile(r"[A-Z]\w*(?: \w+){0,2}: ")
_BEFORE_LABEL = re.compile(rf"(?<=[.!?]) (?={_LABEL.pattern})")
_ENDING = re.compile(r"(?<=\w\w\w)(?:ations?|ating|ated|ates?|ings?|ed|ly|ies|ied|es|(?<!s)s|e|y)$")
_PROSE, _INLINE, _LINKS = ("Paragraph", "Item"), ("Emphasis", "Strong"), ("Link", "Image")
_ONE_THOUGHT = 200  # characters. A longer paragraph is taken a sentence at a time

# Signs of a lesson, as words and pairs of words.
_ADVICE = """
always never must should avoid otherwise remember lesson lessons takeaway gotcha next_time now_on make_sure
be_sure to_self need_to needs_to have_to has_to the_fix the_trick do_not don_t or_else
"""
_EXPERIENCE = """
because caused causes turned_out turns_out learned learnt again forgot failed fails fail broke breaks
crashed fixed solved mistake unless until before after instead prevents prevent rather_than so need needs
or_it or_the or_you had_to did_not didn_t
"""
_IMPERATIVES = """
add apply ask back call change check clean clear close copy create delete disable enable keep lock make move
pass pin prefer put rebuild reload remove renew restart retry rotate run save send set start stop store test
turn update use validate verify wait watch wrap write
"""
_COMMANDS = frozenset(_IMPERATIVES.split())
_ARTICLES = ("the", "a", "an", "your", "every", "each")  # "Water the tomatoes"
_NO_VERB = re.compile(
    r".{,3}|.*(?:ed|ing|ly|[^s]s)|when|with|from|once|while|since|under|then|that|what|where"
)
_SIGNS = {sign: weight for signs, weight in ((_ADVICE, 2), (_EXPERIENCE, 1)) for sign in signs.split()}
_OPENERS = frozenset(sign.partition("_")[0] for sign in _SIGNS)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Rough, and English only: enough for `migrate`, `migrated` and `migrations` to meet."""
    return _ENDING.sub("", word)


def teaching(said: list[str]) -> int:
    """How much these English words read like a lesson: 2 for advice, plus 1 for a step, cause or mishap."""
    first, second, *_ = *said[:2], "", ""
    weights = {1} if first in _COMMANDS or (second in _ARTICLES and not _NO_VERB.fullmatch(first)) else set()
    if not _OPENERS.isdisjoint(said):
        weights.update(_SIGNS[sign] for sign in _SIGNS.keys() & chain(said, map("_".join, pairwise(said))))
    return sum(weights)


def thoughts(body: str) -> Iterator[tuple[int, str]]:
    """Short paragraphs and list items, and the sentences of long ones, each with about where it starts."""
    for start, paragraph in _paragraphs(body):
        for text in _BEFORE_LABEL.split(paragraph) if ": " in paragraph else [paragraph]:
            for thought in [text] if len(text) <= _ONE_THOUGHT else sentences(text):
                yield start, thought
                start += len(thought) + 1


def without_label(text: str) -> str:
    """`Lesson learned: ` says what kind of thing follows, and would make all lessons look alike."""
    if not (label := _LABEL.match(text)):
        return text
    rest = text[label.end() :]
    return rest[:1].upper() + rest[1:]


def has_prose(body: str) -> bool:
    """More than headings and embeds, which is all that a template may give its pages."""
    return bool(re.search(r"(?m)^(?!#+ |!\[).*\w", body))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def code_blocks(body: str) -> list[str]:
    """Fenced blocks of a few lines, with their fences."""
    return [found[0] for found in re.finditer(r"(?m)^```[^`\n]*\n(?:(?!```).*\n){1,30}```$", body)]


def _paragraphs(body: str) -> Iterator[tuple[int, str]]:
    """Headings, code blocks and tables are no prose, nor are Logseq's `key:: value` or rows of links."""
    text: list[str] = []
    in_prose, in_link, linked, start = False, False, 0, 0
    event: Any
    for event in _PARSER.events(body[:MAX_PARSED]):
        if type(event) is str:  # a line break
            text.append(" ")
            continue
        [(kind, data)] = event.items()
        if kind == "Text" or kind == "Code":
            if not text:
                start = max(start, body.find(data, start))
            text.append(data if kind == "Text" else f"`{data}`")
            linked += len(data) * in_link
        elif kind == "Start" or kind == "End":
            tag = data if type(data) is str else next(iter(data))
            if tag in _LINKS:
                in_link = kind == "Start"
            elif tag not in _INLINE:
                if in_prose and len(whole := "".join(text)) > 2 * linked and ":: " not in whole:
                    yield start, " ".join(whole.split())
                text, in_prose, linked = [], kind == "Start" and tag in _PROSE, 0
