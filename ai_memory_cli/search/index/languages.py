"""The languages that `search.languages` can name."""

from functools import cache
from typing import NamedTuple

import Stemmer

from ...core.values.errors import SettingsError
from ...core.values.paths import CONFIG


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


def language_name(typed: str) -> str:
    """What Snowball is to be asked for, from a name or a code such as `de` or `pt-BR`."""
    wanted = typed.strip().lower().replace("_", "-").partition("-")[0]
    for name, language in _SPECIAL.items():
        if wanted in (name, *language.codes.split()):
            return name
    try:
        Stemmer.Stemmer(wanted)
    except (KeyError, UnicodeError):
        choices = f"the name or ISO code of one of {', '.join(LANGUAGES)}"
        message = f"{CONFIG}: each of `search.languages` must be {choices}, not {typed!r:.60}."
        raise SettingsError(message) from None
    return wanted


@cache
def written_in(script: str, named: tuple[str, ...]) -> list[str]:
    """The languages that a word in this script may belong to."""
    usual = [name for name, own in _SPECIAL.items() if own.is_usual and script == own.scripts]
    chosen = {name for name in named if script in _SPECIAL.get(name, Language(name)).scripts.split()}
    return sorted(chosen) or usual
