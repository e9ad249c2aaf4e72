"""Words as the full-text index compares them: folded, and stemmed by Snowball.

Each word becomes exactly one word, so a match's place among the stems is its place in the page.
English is left to the Porter stemmer inside SQLite, which makes indexing it several times faster.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby
from unicodedata import category, decimal, name, normalize, unidata_version

import Stemmer

from .languages import language_name, written_in
from .spelling import GAP, prepare

_LONGEST = 100  # characters. A longer run is no word, and normalising one can take quadratic time
_REMEMBERED = 200_000  # words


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


def stemmers_version() -> str:
    """Under another, the same word may have another stem."""
    return f"{Stemmer.version()} {unidata_version}"


class Stems:
    """Safe to share between threads, since no Snowball stemmer is kept: making one costs next to nothing."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages = languages
        latin = written_in("LATIN", languages)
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
        languages = [own for own in written_in(script, self.languages) if own != "english"]
        stems = [Stemmer.Stemmer(language, 0).stemWord(plain) for language in languages]
        # Where a script has several languages, the one that knows most of the word's ending is its own.
        stem = unaccented(min(filter(None, stems), key=len, default=plain))
        return stem if stem.isalpha() or (stem and all(map(is_in_word, stem))) else word  # ½ is 1⁄2


@lru_cache(maxsize=4)
def stems_for(languages: tuple[str, ...]) -> Stems:
    """Shared, so that a process that lives on stems each word once."""
    return Stems(tuple(map(language_name, languages)))
