"""The vault's settings. Each has its type, the check that the file's value must pass, and its default."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from .json_values import set_fields
from .page import TIERS, WHEN_COLD, Defaults, Note, is_session
from .paths import fold, is_page_path, literal, matcher

MODELS = ("decay", "fsrs")
MODES = ("keyword", "hybrid")  # of search

Check = Callable[[Any], Any]  # returns the checked value, or raises ValueError with what was wanted


def _check(wanted: str, accepts: Callable[[Any], object], tidy: Check = lambda value: value) -> Check:
    def check(value: Any) -> Any:
        if not accepts(value):
            raise ValueError(wanted)
        return tidy(value)

    return check


def _number(low: float, high: float = 1e9) -> Check:
    wanted = f"a number from {low:g} to {high:g}"
    return _check(wanted, lambda value: type(value) in (int, float) and low <= value <= high, float)


def _choice(*choices: str) -> Check:
    return _check(f"one of {', '.join(choices)}", lambda value: str(value).lower() in choices, str.lower)


def _list(item: Check) -> Check:
    def check(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise ValueError("a list in square brackets")
        try:
            return tuple(map(item, value))
        except ValueError as error:
            raise ValueError(f"a list, each item {error}") from None

    return check


def _pattern(value: Any) -> str:
    # These would silently match nothing: a comment, `./daily`, or a Windows path.
    if not re.search(r"^#|^\.\.?/|\\\w|[\x00-\x1f]", _text(value)):
        with suppress(ValueError):
            matcher((value,))
            return str(value)
    raise ValueError('a gitignore pattern from the vault\'s root, such as "daily/"')


def _rule_pattern(value: Any) -> str:
    if _pattern(value).startswith("!"):
        raise ValueError("a pattern without `!`; a later rule overrides an earlier one")
    return str(value)


def is_place(path: str) -> bool:
    """Whether a page can lie there on every system, and links can name it."""
    return is_page_path(path) and not re.search(r'[\x00-\x1f\\:*?"<>|#^\[\]]|[ .]/|(^|/)[ ~]', path)


def _folder(value: Any) -> str:
    folder: str = _text(value).removeprefix("./").rstrip("/")
    if not is_place(f"{folder}/page.md"):
        raise ValueError('a visible folder within the vault, such as "Archive"')
    return folder


def _parameters(value: Any) -> tuple[float, ...]:
    from fsrs import Scheduler

    parameters: tuple[float, ...] = _list(_number(0))(value)
    try:
        Scheduler(parameters)
    except ValueError as error:
        raise ValueError(f"21 numbers within FSRS's bounds ({str(error).splitlines()[-1]})") from None
    return parameters


_boolean = _check("true or false, without quotes", lambda value: isinstance(value, bool))
_text = _check("text in quotes", lambda value: isinstance(value, str) and value.strip())
_text_or_empty = _check("text in quotes", lambda value: isinstance(value, str) and not value.isspace())
_page_or_empty = _check(
    'the path of a page within the vault, such as "Fading.md", or "" for none',
    lambda value: isinstance(value, str) and (not value or is_place(value)),
)
_Amount = Annotated[float, _number(0)]
_Switch = Annotated[bool, _boolean]
_Text = Annotated[str | None, _text]
_HALF_LIFE = _number(0.001)
RATE_CHECKS = {"lambda": _number(1e-9, 1000), "half_life_days": _HALF_LIFE}


class DecaySettings(NamedTuple):
    rate: float = 0.02  # the file gives it by either key of `RATE_CHECKS`
    sigma: _Amount = 0.6
    mu: Annotated[float, _number(0, 1000)] = 0.04
    salience_default: _Amount = 1.0
    breadth_weight: _Amount = 0.0
    cold_threshold: _Amount = 0.20
    hard_delete_after_days: _Amount = 180.0


class FsrsSettings(NamedTuple):
    cold_threshold: Annotated[float, _number(0, 1)] = 0.434
    parameters: Annotated[tuple[float, ...] | None, _parameters] = None  # None: the fsrs package's own


class SweepSettings(NamedTuple):
    tiers: Annotated[tuple[str, ...], _list(_choice(*TIERS[1:]))] = ("episodic",)
    keep_linked: _Switch = True
    keep_opened: _Switch = True
    keep_bookmarked: _Switch = True
    keep_open_task: _Switch = True
    keep_upcoming: _Switch = True
    keep_queried: _Switch = True
    purge: _Switch = True
    idle_days: Annotated[float, _number(1)] = 30.0
    report: Annotated[str, _page_or_empty] = ""  # a note that each sweep keeps up to date


class ArchiveSettings(NamedTuple):
    folder: Annotated[str, _folder] = "Archive"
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
    editors: _Switch = True


class DailySettings(NamedTuple):
    """None leaves it to Obsidian's or Logseq's own settings."""

    folder: _Text = None
    format: _Text = None
    template: Annotated[str | None, _text_or_empty] = None
    heading: Annotated[str | None, _text_or_empty] = None  # under which text is added to the day's note


class AgentsSettings(NamedTuple):
    exclude: Annotated[tuple[str, ...], _list(_text)] = ()  # folders or projects that are not recorded


class SearchSettings(NamedTuple):
    model: Annotated[str, _text] = "Xenova/all-MiniLM-L6-v2"  # a name on the model hub, or a folder
    revision: _Text = None  # None: the revision that mem pins for its default model
    languages: Annotated[tuple[str, ...], _list(_text)] = ("english",)  # as typed. Search checks the names


class Rule(NamedTuple):
    """It covers the pages that fit all of `match`, `tag` and `property` that it has."""

    match: Annotated[str | None, _rule_pattern] = None
    tag: _Text = None
    property: _Text = None  # a key of the user's that is true
    tier: Annotated[str | None, _choice(*TIERS)] = None
    salience: Annotated[float | None, _number(0)] = None
    pinned: Annotated[bool | None, _boolean] = None
    half_life_days: Annotated[float | None, _HALF_LIFE] = None
    keeps_links: Annotated[bool | None, _boolean] = None
    when_cold: Annotated[str | None, _choice(*WHEN_COLD)] = None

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
    model: Annotated[str, _choice(*MODELS)] = "decay"
    ignore: Annotated[tuple[str, ...], _list(_pattern)] = ()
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
        unruled = Defaults(
            salience_default=self.decay.salience_default,
            swept=self.sweep.tiers,
            when_cold="archive" if archive or is_session(note) else "trash",
            archive=archive or self.archive.folder,
            in_archive=bool(archive),
        )
        return _ruled(unruled, rules)


@lru_cache(maxsize=1024)
def _ruled(defaults: Defaults, rules: tuple[Rule, ...]) -> Defaults:
    """A later rule overrides an earlier one."""
    for rule in rules:
        said = {key: value for key, value in set_fields(rule).items() if key in Defaults._fields}
        if rule.pinned is not None:
            said["pinned_by"] = rule.label() if rule.pinned else None
        defaults = defaults._replace(**said)
    return defaults
