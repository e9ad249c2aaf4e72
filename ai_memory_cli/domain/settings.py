"""The vault's settings, as checked values."""

from functools import lru_cache
from typing import NamedTuple

from .page import Defaults, Note
from .patterns import matcher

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
