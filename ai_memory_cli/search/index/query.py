"""Reading a query. Any text is one: it has no operators, and only this module writes FTS5 syntax."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ...core.values.errors import UsageError
from ...core.values.paths import well_formed
from ...core.values.patterns import pattern
from .periods import Timespan, find_period
from .spelling import UNSPACED, words_within
from .stems import Stems, stems_for, tokenized, unaccented

MAX_QUERY = 4096
_QUOTED = pattern(r'["“„]([^"“”„]*)["”“]')
_CONTRACTION = pattern(r"(?i)(?<=\w)(?:['’](?:s|d|m|ll|re|ve))\b|\b\w+n['’]t\b")
_JOINED = pattern(r"\w[-‐–./_:@\\&+#=]+\w|\d\W+\d")  # what makes one thing of several words
# Latin letters with one run of vowels, or Tibetan, which puts a dot after each syllable.
_SYLLABLE = "[b-df-hj-np-tv-xz]*+[aeiouy]++[b-df-hj-np-tv-xz]*+|[\u0f40-\u0fbc]+"
_ENOUGH_TO_TELL = 20  # words
_HALF_TYPED = 0.05  # the weight of `category` for `cat`: enough to be a weak hit, behind all the others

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
_FORMS = {form: group.split("/") for group in _IRREGULAR.split() for form in group.split("/")}


class Term(NamedTuple):
    match: str  # an FTS5 expression
    typed: str = ""  # the query's word for it, where it is one word
    fallbacks: tuple["Term", ...] = ()  # what to look for if no page has it
    required: bool = False
    guessed: bool = False  # two characters of unspaced text, which may well not be a word
    accented: str = ""  # the word in lower case, if it was typed with accents
    is_compound: bool = False  # its fallbacks are the words in it
    beginning: str = ""  # it also stands for each word that begins so, which only the index can list
    weight: float = 1  # below 1 for a term that only stands in for another, and is no word of the query


class Query(NamedTuple):
    text: str
    terms: tuple[Term, ...]
    period: Timespan | None = None  # if there is one, the last term is for its spellings
    half_typed: Term | None = None  # the longer words that a query of one word may be the beginning of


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
    only = tokenized(terms[0].typed) if len(terms) == 1 and not text.endswith("*") else []
    half_typed = reader.beginning(only[0])._replace(weight=_HALF_TYPED) if len(only) == 1 else None
    return Query(text, _distinct(terms), period, half_typed)


def _distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple({term.match: term for term in terms}.values())


def is_in_syllables(text: str) -> bool:
    """Whether its spaces part syllables and not words, as in Vietnamese, Pinyin or Tibetan.

    English has many words of one syllable too, but its commonest words give it away.
    """
    words = [word for word in tokenized(text.lower()) if not word.isdigit()]
    syllables, english = sum(map(_is_syllable, words)), sum(word in STOP_WORDS for word in words)
    return len(words) >= _ENOUGH_TO_TELL and syllables >= 0.7 * len(words) and english <= 0.12 * len(words)


def syllable_pairs(text: str, stems: Stems) -> tuple[Term, ...]:
    """As for unspaced text, each two syllables that stand side by side, and any longer words beside them."""
    reader, terms = _Reader(stems), list[Term]()
    for are_syllables, run in groupby(tokenized(text), _is_syllable):
        words = list(run)
        phrases = map(" ".join, pairwise(words)) if are_syllables else words
        terms += [Term(reader.any_of([phrase]), guessed=are_syllables) for phrase in phrases]
    return _distinct(terms) if any(term.guessed for term in terms) else ()


def _is_syllable(token: str) -> bool:
    return bool(re.fullmatch(_SYLLABLE, unaccented(token)))


def with_completions(term: Term, words: Iterable[str], stems: Stems) -> Term:
    """A term with a `beginning`, made to match these words too."""
    return term._replace(match=" OR ".join(filter(None, (term.match, _Reader(stems).any_of(words)))))


def either(terms: Iterable[Term]) -> str:
    return " OR ".join(term.match for term in terms)


def without_contractions(text: str) -> str:
    return _CONTRACTION.sub("", text)


def _is_stop_word(word: str) -> bool:
    bare = " ".join(tokenized(word)).lower()
    return bare in STOP_WORDS and (len(bare) == 1 or not word.isupper() or bare in ("and", "or"))  # WHO, IT


class _Reader:
    """Turns typed words into terms over the index's stems."""

    def __init__(self, stems: Stems) -> None:
        self.stems = stems

    def terms(self, word: str) -> Iterator[Term]:
        """Unspaced text gives each pair of characters, since its words' ends are unknown."""
        for index, piece in enumerate([word] if word.isascii() else re.split(f"([{UNSPACED}]+)", word)):
            tokens = tokenized(piece)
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
                yield self.beginning(tokens[0])._replace(typed=word)
            elif tokens:
                yield self._single(tokens[0], word)

    def beginning(self, token: str) -> Term:
        return Term(f"{self._phrase([token])}*", beginning=token)

    def _each(self, tokens: Iterable[str]) -> tuple[Term, ...]:
        return tuple(
            term for token in tokens if token.lower() not in STOP_WORDS for term in self.terms(token)
        )

    def _single(self, token: str, typed: str) -> Term:
        if len(inner := words_within(token)) > 1:  # dueDate, which a page may write as due_date
            parts = self._each(inner) if len(inner) > 2 else ()
            return Term(self.any_of([token, " ".join(inner)]), typed, parts, is_compound=True)
        word = token.lower()
        bases = (word, word.removesuffix("s"), word.removesuffix("ing"))
        forms = next((_FORMS[base] for base in bases if base in _FORMS), [word])
        # A stemmer goes by accents, which the page's writer may have left out.
        match = self.any_of([token, unaccented(token), *forms])
        accented = word if unaccented(token) != word else ""
        if len(token) < 4:
            return Term(match, typed, accented=accented)
        beginning = token if token.isalpha() else ""
        guesses = [self.beginning(token).match] if beginning else []
        if not self.stems.is_english:  # typed without accents, it keeps an ending that the page's stem lost
            guesses += [self._phrase([token[:cut]]) for cut in range(max(5, len(token) - 4), len(token))]
        cuts = range(1, min(len(token), 16))
        guesses += [self._phrase((token[:cut], token[cut:])) for cut in cuts]  # e-mail, 1,200
        fallback = Term(" OR ".join(guesses), typed, beginning=beginning)
        return Term(match, typed, (fallback,), accented=accented)

    def _phrase(self, tokens: Iterable[str]) -> str:
        return f'"{self.stems.of(" ".join(tokens)).lower()}"'

    def any_of(self, phrases: Iterable[str]) -> str:
        return " OR ".join(
            dict.fromkeys(self._phrase(tokens) for tokens in map(tokenized, phrases) if tokens)
        )
