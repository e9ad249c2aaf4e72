"""The vault's settings, as checked values."""

from functools import lru_cache
from typing import NamedTuple

from .page import Defaults, Note, is_session
from .paths import fold, literal, matcher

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
    keep_queried: bool = True
    purge: bool = True
    idle_days: float = 30.0
    report: str = ""  # the path of a note that each sweep keeps up to date


class ArchiveSettings(NamedTuple):
    folder: str = "Archive"
    former: tuple[str, ...] = ()  # other folders that mem has archived to. They stay archives

    def holding(self, path: str) -> str | None:
        """The archive that a path lies in, spelled as in the path. Letter case makes no difference."""
        for name, depth in _folded(self):
            *folders, _ = path.split("/", depth)
            if fold(folder := "/".join(folders)) == name:
                return folder
        return None


@lru_cache(maxsize=16)
def _folded(archive: ArchiveSettings) -> list[tuple[str, int]]:
    """Each archive's name and depth. One that lies within another comes first."""
    return sorted(((fold(f), f.count("/") + 1) for f in (archive.folder, *archive.former)), reverse=True)


class ReadsSettings(NamedTuple):
    editors: bool = True


class DailySettings(NamedTuple):
    """None leaves it to Obsidian's or Logseq's own settings."""

    folder: str | None = None
    format: str | None = None
    template: str | None = None
    heading: str | None = None  # under which text is added to the day's note


class AgentsSettings(NamedTuple):
    exclude: tuple[str, ...] = ()  # folders or projects whose sessions are not recorded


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
    when_cold: str | None = None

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


def archive_pin(folder: str) -> Rule:
    """The rule that keeps mem 0.2, which knows no archive, from trashing the pages in one."""
    return Rule(match=f"/{literal(folder)}/**", pinned=True)


class Settings(NamedTuple):
    model: str = "decay"
    ignore: tuple[str, ...] = ()
    decay: DecaySettings = DecaySettings()
    fsrs: FsrsSettings = FsrsSettings()
    sweep: SweepSettings = SweepSettings()
    archive: ArchiveSettings = ArchiveSettings()
    reads: ReadsSettings = ReadsSettings()
    daily: DailySettings = DailySettings()
    search: SearchSettings = SearchSettings()
    agents: AgentsSettings = AgentsSettings()
    rules: tuple[Rule, ...] = ()

    def defaults_for(self, note: Note) -> Defaults:
        """A page in the archive also has the rules of the path that it came from."""
        home = note.home
        archive = self.archive.holding(home)
        live = note._replace(path=home[len(archive) + 1 :]) if archive else None
        rules = tuple([rule for rule in self.rules if rule.matches(note) or (live and rule.matches(live))])
        kind = "archived" if archive else "session" if is_session(note) else "other"
        return _merge(
            rules, self.decay.salience_default, self.sweep.tiers, archive or self.archive.folder, kind
        )


@lru_cache(maxsize=1024)
def _merge(
    rules: tuple[Rule, ...], salience: float, swept: tuple[str, ...], folder: str, kind: str
) -> Defaults:
    said = {key: value for rule in rules for key, value in rule._asdict().items() if value is not None}
    pinning = [rule.label() for rule in rules if rule.pinned]
    return Defaults(
        salience_default=salience,
        tier=said.get("tier"),
        salience=said.get("salience"),
        pinned_by=pinning[-1] if said.get("pinned") else None,
        half_life_days=said.get("half_life_days"),
        keeps_links=said.get("keeps_links", True),
        swept=swept,
        when_cold=said.get("when_cold", "trash" if kind == "other" else "archive"),
        archive=folder,
        in_archive=kind == "archived",
    )


class Language(NamedTuple):
    """One that `search.languages` can name."""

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
