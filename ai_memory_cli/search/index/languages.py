"""The languages that `search.languages` can name."""

from functools import cache
from typing import NamedTuple

from ...core.values.errors import SettingsError
from ...core.values.paths import CONFIG


class Language(NamedTuple):
    codes: str  # ISO 639-1 and 639-2
    scripts: str = "LATIN"  # as the names of Unicode's letters begin. Empty where there is no stemmer
    is_usual: bool = False  # whether its script is taken for this language unless another is named


# By the names of Snowball's stemmers.
LANGUAGES = {
    "arabic": Language("ar ara", "ARABIC", is_usual=True),
    "armenian": Language("hy hye arm", "ARMENIAN", is_usual=True),
    "basque": Language("eu eus baq"),
    "catalan": Language("ca cat"),
    "chinese": Language("zh zho chi", ""),
    "czech": Language("cs ces cze"),
    "danish": Language("da dan"),
    "dutch": Language("nl nld dut"),
    "english": Language("en eng", is_usual=True),
    "esperanto": Language("eo epo"),
    "estonian": Language("et est"),
    "finnish": Language("fi fin"),
    "french": Language("fr fra fre"),
    "german": Language("de deu ger"),
    "greek": Language("el ell gre", "GREEK", is_usual=True),
    "hebrew": Language("he heb", ""),
    "hindi": Language("hi hin", "DEVANAGARI", is_usual=True),
    "hungarian": Language("hu hun"),
    "indonesian": Language("id ind"),
    "irish": Language("ga gle"),
    "italian": Language("it ita"),
    "japanese": Language("ja jpn", ""),
    "korean": Language("ko kor", ""),
    "lithuanian": Language("lt lit"),
    "nepali": Language("ne nep", "DEVANAGARI"),
    "norwegian": Language("no nb nn nor nob nno"),
    "persian": Language("fa fas per", "ARABIC"),
    "polish": Language("pl pol"),
    "portuguese": Language("pt por"),
    "romanian": Language("ro ron rum"),
    "russian": Language("ru rus", "CYRILLIC", is_usual=True),
    "serbian": Language("sr srp", "CYRILLIC LATIN"),
    "sesotho": Language("st sot"),
    "spanish": Language("es spa"),
    "swedish": Language("sv swe"),
    "tamil": Language("ta tam", "TAMIL", is_usual=True),
    "thai": Language("th tha", ""),
    "turkish": Language("tr tur"),
    "vietnamese": Language("vi vie", ""),
    "yiddish": Language("yi yid", "HEBREW"),
}


def language_name(typed: str) -> str:
    """From a name or a code such as `de` or `pt-BR`."""
    wanted = typed.strip().lower().replace("_", "-").partition("-")[0]
    for name, language in LANGUAGES.items():
        if wanted in (name, *language.codes.split()):
            return name
    choices = f"the name or ISO code of one of {', '.join(LANGUAGES)}"
    raise SettingsError(f"{CONFIG}: each of `search.languages` must be {choices}, not {typed!r:.60}.")


@cache
def written_in(script: str, named: tuple[str, ...]) -> list[str]:
    """The languages that a word in this script may belong to."""
    able = [name for name, language in LANGUAGES.items() if script in language.scripts.split()]
    return [name for name in able if name in named] or [name for name in able if LANGUAGES[name].is_usual]
