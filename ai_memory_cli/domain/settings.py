"""The vault's settings, as checked values."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from .page import Defaults
from .paths import nfc

MODELS = ("decay", "fsrs")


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


class SearchSettings(NamedTuple):
    model: str = "Xenova/all-MiniLM-L6-v2"  # a name on the model hub, or a folder
    revision: str | None = None  # None: the revision that mem pins for its default model
    languages: tuple[str, ...] = ("english",)  # for stemming, where the script does not settle it


class Rule(NamedTuple):
    match: str
    tier: str | None = None
    salience: float | None = None
    pinned: bool | None = None
    half_life_days: float | None = None
    keeps_links: bool | None = None

    def matches(self, path: str) -> bool:
        return matcher((self.match,))(path)


class Settings(NamedTuple):
    model: str = "decay"
    ignore: tuple[str, ...] = ()
    decay: DecaySettings = DecaySettings()
    fsrs: FsrsSettings = FsrsSettings()
    sweep: SweepSettings = SweepSettings()
    reads: ReadsSettings = ReadsSettings()
    search: SearchSettings = SearchSettings()
    rules: tuple[Rule, ...] = ()

    def defaults_for(self, path: str) -> Defaults:
        rules = tuple([rule for rule in self.rules if rule.matches(path)]) if self.rules else ()
        return _merge(self.decay.salience_default, rules)


@lru_cache(maxsize=1024)
def _merge(salience_default: float, rules: tuple[Rule, ...]) -> Defaults:
    said = {key: value for rule in rules for key, value in rule._asdict().items() if value is not None}
    pinning = [rule.match for rule in rules if rule.pinned]
    return Defaults(
        salience_default,
        said.get("tier"),
        said.get("salience"),
        pinning[-1] if said.get("pinned") else None,
        said.get("half_life_days"),
        said.get("keeps_links", True),
    )


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of relative paths against gitignore patterns. A folder's path ends in a slash."""
    from pathspec import GitIgnoreSpec

    match = GitIgnoreSpec.from_lines(map(nfc, patterns), backend="simple").match_file
    return lambda path: match(nfc(path))
