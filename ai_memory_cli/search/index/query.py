"""Reading a query. Any text is one: it has no operators, and only this module writes FTS5 syntax."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...core.values.errors import UsageError
from ...core.values.paths import well_formed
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


# What search knows of English, beyond the Porter stemmer.


_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being between both but by can
could did do does doing during each for from had has have having he her here hers herself him himself his
how i if in into is it its itself just me might more most my of on once only or other our ours out over own
same she should so some such than that the their theirs them themselves then there these they this those
through to too until up us very was we were what when where which while who whom whose why will with would
you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Forms that no stemmer joins. Those that are also common words of their own (left, rose, bit) are left out.
_IRREGULAR = """
become/became begin/began/begun bend/bent blow/blew/blown break/broke/broken bring/brought build/built
buy/bought catch/caught choose/chose/chosen come/came deal/dealt dig/dug draw/drew/drawn drink/drank/drunk
drive/drove/driven eat/ate/eaten feed/fed feel/felt fight/fought find/found fly/flew/flown
forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/goes/went/gone grow/grew/grown
hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known learn/learnt lend/lent lose/lost
make/made mean/meant meet/met pay/paid ride/rode/ridden run/ran say/said see/saw/seen seek/sought sell/sold
send/sent shake/shook/shaken show/shown sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent
stand/stood steal/stole/stolen swim/swam/swum take/took/taken teach/taught tell/told think/thought
throw/threw/thrown understand/understood wake/woke/woken wear/wore/worn win/won write/wrote/written
child/children foot/feet knife/knives man/men mouse/mice person/people shelf/shelves tooth/teeth wife/wives
woman/women
"""
_FORMS = {
    form: forms for group in _IRREGULAR.split() for forms in [tuple(group.split("/"))] for form in forms
}


def forms(word: str) -> tuple[str, ...]:
    """A lower-case word's irregular forms, itself among them."""
    bases = (word, word.removesuffix("s"), word.removesuffix("ing"))
    return next((_FORMS[base] for base in bases if base in _FORMS), (word,))
