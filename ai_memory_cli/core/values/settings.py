"""The vault's settings, as checked values."""

from functools import lru_cache
from typing import NamedTuple

from .page import Defaults, Note
from .paths import matcher

MODELS = ("decay", "fsrs")
MODES = ("keyword", "hybrid")  # of search


class DecaySettings(NamedTuple):
    rate: float = 0.02  # `lambda` in the file
    sigma: float = 0.6
    mu: float = 0.04
    salience_default: float = 1.0
    breadth_weight: float = 0.0
    cold_threshold: float = 0.20
    hard_delete_after_days: float = 180.0


class FsrsSettings(NamedTuple):
    cold_threshold: float = 0.434
    parameters: tuple[float, ...] | None = None  # None: the fsrs package's own


class SweepSettings(NamedTuple):
    tiers: tuple[str, ...] = ("episodic",)
    keep_linked: bool = True
    keep_opened: bool = True
    keep_bookmarked: bool = True
    keep_open_task: bool = True
    keep_upcoming: bool = True
    purge: bool = True
    idle_days: float = 30.0


class ReadsSettings(NamedTuple):
    editors: bool = True


class DailySettings(NamedTuple):
    """None leaves it to Obsidian's or Logseq's own settings."""

    folder: str | None = None
    format: str | None = None
    template: str | None = None


class SearchSettings(NamedTuple):
    model: str = "Xenova/all-MiniLM-L6-v2"  # a name on the model hub, or a folder
    revision: str | None = None  # None: the revision that mem pins for its default model
    languages: tuple[str, ...] = ("english",)  # for stemming, where the script does not settle it


class Rule(NamedTuple):
    """It covers the pages that fit all of `match`, `tag` and `property` that it has."""

    match: str | None = None
    tag: str | None = None
    property: str | None = None  # a key of the user's that is true
    tier: str | None = None
    salience: float | None = None
    pinned: bool | None = None
    half_life_days: float | None = None
    keeps_links: bool | None = None

    def matches(self, note: Note) -> bool:
        return (
            (self.property is None or self.property.lower() in note.flags)
            and (self.tag is None or note.has_tag(self.tag))
            and (self.match is None or matcher((self.match,))(note.home))
        )

    def label(self) -> str:
        named = {"": self.match, "the tag ": self.tag, "the property ": self.property}
        return " with ".join(f'{kind}"{value}"' for kind, value in named.items() if value)

    def pins(self) -> bool:
        return bool(self.pinned) or self.tier == "working"


class Settings(NamedTuple):
    model: str = "decay"
    ignore: tuple[str, ...] = ()
    decay: DecaySettings = DecaySettings()
    fsrs: FsrsSettings = FsrsSettings()
    sweep: SweepSettings = SweepSettings()
    reads: ReadsSettings = ReadsSettings()
    daily: DailySettings = DailySettings()
    search: SearchSettings = SearchSettings()
    rules: tuple[Rule, ...] = ()

    def defaults_for(self, note: Note) -> Defaults:
        rules = tuple([rule for rule in self.rules if rule.matches(note)]) if self.rules else ()
        return _merge(self.decay.salience_default, self.sweep.tiers, rules)


@lru_cache(maxsize=1024)
def _merge(salience_default: float, swept: tuple[str, ...], rules: tuple[Rule, ...]) -> Defaults:
    said = {key: value for rule in rules for key, value in rule._asdict().items() if value is not None}
    pinning = [rule.label() for rule in rules if rule.pinned]
    return Defaults(
        salience_default=salience_default,
        tier=said.get("tier"),
        salience=said.get("salience"),
        pinned_by=pinning[-1] if said.get("pinned") else None,
        half_life_days=said.get("half_life_days"),
        keeps_links=said.get("keeps_links", True),
        swept=swept,
    )


# The languages that `search.languages` can name.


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


def language_name(typed: object) -> str:
    """From a name or a code such as `de` or `pt-BR`. Raises ValueError with what was wanted."""
    wanted = typed.strip().lower().replace("_", "-").partition("-")[0] if isinstance(typed, str) else None
    for name, language in LANGUAGES.items():
        if wanted in (name, *language.codes.split()):
            return name
    raise ValueError(f"the name or ISO code of one of {', '.join(LANGUAGES)}")


def written_in(script: str, named: tuple[str, ...]) -> list[str]:
    """The languages that a word in this script may belong to."""
    able = [name for name, language in LANGUAGES.items() if script in language.scripts.split()]
    return [name for name in able if name in named] or [name for name in able if LANGUAGES[name].is_usual]
