"""Reading a query. Any text is one: it has no operators, and only this module writes FTS5 syntax."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..domain.errors import UsageError
from ..domain.paths import well_formed
from .english import STOP_WORDS, forms
from .identifiers import words_within
from .periods import Period, find_period
from .spelling import GAP, UNSPACED, prepare
from .stems import Stems, is_in_word, stems_for, unaccented

MAX_QUERY = 4096
_QUOTED = re.compile(r'["“„]([^"“”„]*)["”“]')
_CONTRACTION = re.compile(r"(?<=\w)(?:['’](?:s|d|m|ll|re|ve))\b|\b\w+n['’]t\b", re.IGNORECASE)
_JOINED = re.compile(r"\w[-‐–./_:@\\&+#=]+\w|\d\W+\d")  # what makes one thing of several words


class Term(NamedTuple):
    match: str  # an FTS5 expression
    typed: str = ""  # the query's word for it, where it is one word
    fallbacks: tuple["Term", ...] = ()  # what to look for if no page has it
    required: bool = False
    guessed: bool = False  # two characters of unspaced text, which may well not be a word
    accented: str = ""  # the word in lower case, if it was typed with accents
    is_compound: bool = False  # its fallbacks are the words in it
    is_part: bool = False  # one of those, where some page has the whole compound


class Query(NamedTuple):
    text: str
    terms: tuple[Term, ...]
    period: Period | None  # if there is one, the last term is for its spellings


def parse_query(text: str, now: float, languages: tuple[str, ...]) -> Query:
    if len(text) > MAX_QUERY:
        raise UsageError(f"The query has {len(text):,} characters; the limit is {MAX_QUERY:,}.")
    text = " ".join(well_formed(text).split())
    reader = _Reader(stems_for(languages))
    phrases = (reader.any_of([phrase]) for phrase in _QUOTED.findall(text))
    terms = [Term(match, required=True) for match in phrases if match]
    rest = _QUOTED.sub(" ", text)
    if period := find_period(rest.lower(), now):
        rest = re.sub(re.escape(period.spellings[0]), " ", rest, count=1, flags=re.IGNORECASE)
    words = [word for word in without_contractions(rest).split() if not _is_stop_word(word)]
    terms += [term for word in words for term in reader.terms(word)]
    if period:
        terms.append(Term(reader.any_of(period.spellings)))
    elif not terms:  # `to be or not to be`
        terms = [term for word in rest.split() for term in reader.terms(word)]
    return Query(text, tuple({term.match: term for term in terms}.values()), period)


def either(terms: Iterable[Term]) -> str:
    return " OR ".join(term.match for term in terms)


def without_contractions(text: str) -> str:
    return _CONTRACTION.sub("", text)


def _is_stop_word(word: str) -> bool:
    bare = " ".join(_tokens(word)).lower()
    return bare in STOP_WORDS and (len(bare) == 1 or not word.isupper() or bare in ("and", "or"))  # WHO, IT


def _tokens(text: str) -> list[str]:
    """As the index's tokenizer cuts them. No quote or operator is left."""
    return "".join(c if is_in_word(c) else GAP for c in prepare(text)).split()


class _Reader:
    """Turns typed words into terms over the index's stems."""

    def __init__(self, stems: Stems) -> None:
        self.stems = stems

    def terms(self, word: str) -> Iterator[Term]:
        """Unspaced text gives each pair of characters, since its words' ends are unknown."""
        for index, piece in enumerate([word] if word.isascii() else re.split(f"([{UNSPACED}]+)", word)):
            tokens = _tokens(piece)
            if index % 2 and len(tokens) > 2:
                yield from (Term(self._phrase(pair), guessed=True) for pair in pairwise(tokens))
            elif index % 2 and tokens:
                yield Term(self._phrase(tokens))
            elif len(tokens) > 1 and not _JOINED.search(piece):  # l'eau, Ankara'da, one,two
                yield from self._each(tokens)
            elif len(tokens) > 1:  # pre-commit, a/b, v1.2
                joined = ["".join(tokens)] if all(map(str.isalpha, tokens)) and "-" in piece else []
                yield Term(self.any_of([piece, *joined]), word, self._each(tokens), is_compound=True)
            elif tokens and piece.endswith("*") and not piece.startswith("*"):
                yield Term(f"{self._phrase(tokens)}*", word)
            elif tokens:
                yield self._single(tokens[0], word)

    def _each(self, tokens: Iterable[str]) -> tuple[Term, ...]:
        return tuple(
            term for token in tokens if token.lower() not in STOP_WORDS for term in self.terms(token)
        )

    def _single(self, token: str, typed: str) -> Term:
        if len(inner := words_within(token)) > 1:  # dueDate, which a page may write as due_date
            parts = self._each(inner) * (len(inner) > 2)
            return Term(self.any_of([token, " ".join(inner)]), typed, parts, is_compound=True)
        # A stemmer goes by accents, which the page's writer may have left out.
        match = self.any_of([token, unaccented(token), *forms(token.lower())])
        accented = token.lower() if unaccented(token) != token.lower() else ""
        if len(token) < 4:
            return Term(match, typed, accented=accented)
        guesses = [f"{self._phrase([token])}*"] * token.isalpha()
        if not self.stems.is_english:  # typed without accents, it keeps an ending that the page's stem lost
            guesses += [self._phrase([token[:cut]]) for cut in range(max(5, len(token) - 4), len(token))]
        cuts = range(1, min(len(token), 16))
        guesses += [self._phrase((token[:cut], token[cut:])) for cut in cuts]  # e-mail, 1,200
        return Term(match, typed, (Term(" OR ".join(guesses), typed),), accented=accented)

    def _phrase(self, tokens: Iterable[str]) -> str:
        return f'"{self.stems.of(" ".join(tokens)).lower()}"'

    def any_of(self, phrases: Iterable[str]) -> str:
        return " OR ".join(dict.fromkeys(self._phrase(tokens) for tokens in map(_tokens, phrases) if tokens))
