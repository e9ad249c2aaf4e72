"""Words as the full-text index compares them: folded, and stemmed by Snowball.

Each word becomes exactly one word, so a match's place among the stems is its place in the page.
English is left to the Porter stemmer inside SQLite, which makes indexing it several times faster.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import category, decimal, name, normalize, unidata_version

import Stemmer

from ...core.values.errors import SettingsError
from ...core.values.paths import CONFIG
from .spelling import GAP, prepare

_LONGEST = 100  # characters. A longer run is no word, and normalising one can take quadratic time
_REMEMBERED = 200_000  # words


class Language(NamedTuple):
    codes: str  # ISO 639-1 and 639-2
    scripts: str = "LATIN"  # as the names of Unicode's letters begin. Empty where there is no stemmer
    is_usual: bool = False  # whether its script is taken for this language unless another is named


# Snowball knows the names and codes of the rest, which are all written in Latin letters.
_SPECIAL = {
    "arabic": Language("ar ara", "ARABIC", is_usual=True),
    "armenian": Language("hy hye arm", "ARMENIAN", is_usual=True),
    "chinese": Language("zh zho chi", ""),
    "english": Language("en eng", is_usual=True),
    "greek": Language("el ell gre", "GREEK", is_usual=True),
    "hebrew": Language("he heb", ""),
    "hindi": Language("hi hin", "DEVANAGARI", is_usual=True),
    "japanese": Language("ja jpn", ""),
    "korean": Language("ko kor", ""),
    "nepali": Language("ne nep", "DEVANAGARI"),
    "norwegian": Language("no nb nn nor nob nno"),
    "persian": Language("fa fas per", "ARABIC"),
    "russian": Language("ru rus", "CYRILLIC", is_usual=True),
    "serbian": Language("sr srp", "CYRILLIC LATIN"),
    "tamil": Language("ta tam", "TAMIL", is_usual=True),
    "thai": Language("th tha", ""),
    "turkish": Language("tr tur"),
    "vietnamese": Language("vi vie", ""),
    "yiddish": Language("yi yid", "HEBREW"),
}
LANGUAGES = sorted(name for name in {*_SPECIAL, *Stemmer.algorithms()} if "porter" not in name)


def _dropping(*ranges: str) -> dict[int, str]:
    return {code: "" for first, last in map(tuple, ranges) for code in range(ord(first), ord(last) + 1)}


# Marks that a writer may leave out: stress, and the vowels of Hebrew and Arabic. Stemmers expect none.
_OPTIONAL = _dropping("\u0300\u036f", "\u0591\u05c7", "\u0610\u061a", "\u064b\u065f", "\u06d6\u06dc")
_OPTIONAL |= _dropping("\u06df\u06e4", "\u06e7\u06e8", "\u06ea\u06ed", "\u0640\u0640", "\u0670\u0670")
# So that a word has one stem, whether or not its writer put the dots on ё or the hamza on an alef.
_USUAL = str.maketrans("ёأإآٱ", "еاااا") | _OPTIONAL
# Letters that are typed for one another, and that no decomposition joins.
_PLAIN = str.maketrans("øłđıىیکة", "oldiييكه") | {ord("æ"): "ae", ord("œ"): "oe"} | _OPTIONAL


@cache
def is_in_word(character: str) -> bool:
    """As the tokenizer has it."""
    kind = category(character)
    return kind[0] in "LNM" or kind == "Co"


def tokenized(text: str) -> list[str]:
    """As the index's tokenizer cuts them. No quote or operator is left."""
    text = prepare(text)
    return text.translate({ord(c): GAP for c in set(text) if not is_in_word(c)}).split()


def unaccented(word: str) -> str:
    """In lower case too."""
    if word.isascii():
        return word.lower()
    decomposed = normalize("NFD", word.casefold()).replace("и\u0306", "й")  # a letter of its own
    return normalize("NFC", decomposed.translate(_PLAIN))


def language_name(typed: str) -> str:
    """What Snowball is to be asked for, from a name or a code such as `de` or `pt-BR`."""
    wanted = typed.strip().lower().replace("_", "-").partition("-")[0]
    for special, language in _SPECIAL.items():
        if wanted in (special, *language.codes.split()):
            return special
    try:
        Stemmer.Stemmer(wanted)
    except (KeyError, UnicodeError):
        choices = f"the name or ISO code of one of {', '.join(LANGUAGES)}"
        message = f"{CONFIG}: each of `search.languages` must be {choices}, not {typed!r:.60}."
        raise SettingsError(message) from None
    return wanted


@cache
def _written_in(script: str, named: tuple[str, ...]) -> list[str]:
    """The languages that a word in this script may belong to."""
    usual = [name for name, own in _SPECIAL.items() if own.is_usual and script == own.scripts]
    chosen = {name for name in named if script in _SPECIAL.get(name, Language(name)).scripts.split()}
    return sorted(chosen) or usual


def stemmers_version() -> str:
    """Under another, the same word may have another stem."""
    return f"{Stemmer.version()} {unidata_version}"


class Stems:
    """Safe to share between threads, since no Snowball stemmer is kept: making one costs next to nothing."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages = languages
        latin = _written_in("LATIN", languages)
        self.is_english = latin == ["english"]  # whether ASCII needs nothing but the tokenizer
        porter = "porter " if "english" in latin else ""
        self.tokenizer = f"{porter}unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
        self._known = lru_cache(_REMEMBERED)(self._between_spaces)

    def of(self, text: str) -> str:
        """`text` is spelled for the index: see `spelling.prepare`."""
        if self.is_english and text.isascii():
            return text
        spaced = text.replace(GAP, " ")
        stems = "\n".join(
            [
                line if self.is_english and line.isascii() else " ".join(map(self._known, line.split(" ")))
                for line in spaced.split("\n")
            ]
        )
        return text if stems == spaced else stems  # one object passes between processes once

    def each(self, words: Iterable[str]) -> list[str]:
        """The stems of lower-case words, English ones too, for comparing texts without the index."""
        stems = list(map(self._known, words))
        return Stemmer.Stemmer("porter", 0).stemWords(stems) if "porter" in self.tokenizer else stems

    def _between_spaces(self, text: str) -> str:
        if text.isalpha() or (self.is_english and text.isascii()):
            return self._stem(text)
        runs = groupby(text, is_in_word)
        return "".join([self._stem("".join(run)) if is_word else "".join(run) for is_word, run in runs])

    def _stem(self, word: str) -> str:
        if len(word) > _LONGEST or (self.is_english and word.isascii()):
            return word
        plain = normalize("NFKC", word)  # width and ligatures
        if "turkish" in self.languages:
            plain = plain.replace("I", "ı")
        plain = plain.lower().translate(_USUAL)
        if plain.isdecimal():
            return "".join(str(decimal(digit)) for digit in plain)
        script = name(plain[:1] or " ", "").partition(" ")[0]
        languages = [own for own in _written_in(script, self.languages) if own != "english"]
        stems = [Stemmer.Stemmer(language, 0).stemWord(plain) for language in languages]
        # Where a script has several languages, the one that knows most of the word's ending is its own.
        stem = unaccented(min(filter(None, stems), key=len, default=plain))
        return stem if stem.isalpha() or (stem and all(map(is_in_word, stem))) else word  # ½ is 1⁄2


@lru_cache(maxsize=4)
def stems_for(languages: tuple[str, ...]) -> Stems:
    """Shared, so that a process that lives on stems each word once."""
    return Stems(tuple(map(language_name, languages)))
