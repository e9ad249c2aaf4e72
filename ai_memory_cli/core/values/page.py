"""A page: what its file says (`Note`), and what that means under the vault's settings (`Page`)."""

import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple
from zlib import crc32

from .errors import Problem
from .paths import TRASH, fold, folded_tag, is_page_path, well_formed
from .patterns import pattern

TIERS = ("working", "episodic", "semantic", "procedural")
WHEN_COLD = ("trash", "archive")
PAST_KEYS = ("created_at", "updated_at", "last_accessed_at", "restored_at", "fsrs_last_review_at")
MAX_PAGE_BYTES = 16 * 1024 * 1024
MAX_PARSED = 2**20  # characters of markdown. The parser can need a hundred times its input in memory
SESSIONS = "agent-sessions/"  # the folder in which hooks record
_REPORT_MARK = "<!-- mem report "

# An agent's project is a name and a digest, as in `shop@3f2a1c9b`, or `global`. Any other `project` is the
# user's own, since many people have such a key already. It neither hides a page nor gives it to agents.
GLOBAL, ALL = "global", "all"
_ID = pattern(r"([^\s@]+)@[0-9a-f]{8}")


class Keys(NamedTuple):
    """mem's own front matter keys, in the order they are written. None where a page has none."""

    tier: str | None = None
    salience: float | None = None
    pinned: bool | None = None
    created_at: float | None = None
    updated_at: float | None = None
    access_count: int | None = None
    last_accessed_at: float | None = None
    opened_at: float | None = None  # the last read that was more than a search hit
    accessed_by: tuple[str, ...] | None = None
    expires_at: float | None = None
    session: str | None = None
    superseded_by: str | None = None  # the path of the page that corrects it
    marked_as: str | None = None  # `stale` or `wrong`, by feedback
    outdated_at: float | None = None  # when a correction or feedback gave it an expiry
    content_hash: str | None = None
    restored_at: float | None = None
    revived_at: float | None = None  # when a hold or a rule brought it back, which is no renewal
    fsrs_stability: float | None = None
    fsrs_difficulty: float | None = None
    fsrs_storage_strength: float | None = None
    fsrs_reps: int | None = None
    fsrs_lapses: int | None = None
    fsrs_last_review_at: float | None = None
    trashed_at: float | None = None
    trashed_reason: str | None = None
    trashed_from: str | None = None
    trashed_state: str | None = None
    vault_used_at: float | None = None  # when the vault was last used. Written only if the clock was slow

    def vouch_for(self, digest: str) -> bool:
        """Whether `updated_at` is known to date the text with this digest."""
        return self.content_hash == digest and self.updated_at is not None


class Link(NamedTuple):
    """One link in a page. `links.py` says which pages it reaches."""

    target: str  # for a message
    spellings: tuple[str, ...] = ()  # best first, where not just `target`. A whole path starts with a slash
    guess: bool = False  # it may be no link at all (a tag, say), so it is never called broken
    form: str = "wiki"  # how it finds its page: `wiki` by name, or by a `relative`, `rooted` or `canvas` path


class Note(NamedTuple):
    """All that mem takes from one file. It depends on nothing but that file."""

    path: str
    keys: Keys
    title: str
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    links: Iterable[Link] = ()  # falsy if there are none
    digest: str = ""  # of the text without mem's keys; what `content_hash` should be
    mtime: float = 0.0
    created: float | None = None  # the user's `created` or `date`
    dated: float | None = None  # the latest of the user's dates
    problem: Problem | None = None
    unwritable: str | None = None  # why mem's keys cannot be added to its header
    project: str | None = None
    ids: tuple[str, ...] = ()  # what else links may call it: its id, slug, block ids
    flags: tuple[str, ...] = ()  # the user's keys that are true, in lower case
    tasks: tuple[str, ...] = ()  # each unchecked task's text
    due: float | None = None  # the latest day that its name, a key such as `due`, or a task gives
    queries: tuple[str, ...] = ()  # each is its language (`dataview`, `base`...), a line break and its text
    fields: tuple[str, ...] = ()  # the user's keys and inline fields that have a value, in lower case
    title_is_guess: bool = False  # it is only the first heading, which may be a section's
    is_report: bool = False  # a sweep wrote it and nobody has changed it, so it is no sign of use

    @property
    def is_stamped(self) -> bool:
        return self.keys.vouch_for(self.digest)

    @property
    def in_trash(self) -> bool:
        return self.path.startswith(TRASH)

    @property
    def home(self) -> str:
        return home_of(self.path, self.keys)

    def has_tag(self, typed: str) -> bool:
        """A tag includes those nested under it: `work` selects `work/hiring`."""
        prefix = folded_tag(typed) + "/"
        return any((fold(tag) + "/").startswith(prefix) for tag in self.tags)


class Defaults(NamedTuple):
    """What the settings and their rules say of one page."""

    salience_default: float = 1.0
    tier: str | None = None
    salience: float | None = None
    pinned_by: str | None = None  # the label of the rule that pins it
    half_life_days: float | None = None
    keeps_links: bool = True
    swept: tuple[str, ...] = ("episodic",)
    when_cold: str = "trash"
    archive: str = "Archive"  # the folder of the archive that it lies in, or else would go to
    in_archive: bool = False  # for a page in the trash, whether it came from there

    @property
    def protects(self) -> bool:
        """Whether a rule gives a tier that is not swept."""
        return self.tier is not None and self.tier not in self.swept

    def tier_salience(self, tier: str | None) -> float:
        return self.salience_default * (2 if tier in ("semantic", "procedural") else 1)

    def salience_for(self, tier: str | None) -> float:
        return self.tier_salience(tier) if self.salience is None else self.salience


class Page(NamedTuple):
    """A note under the vault's settings. `keys` has unsaved changes, and `note.keys` is as on disk."""

    note: Note
    keys: Keys
    defaults: Defaults
    edited_at: float
    age_source: str

    @property
    def path(self) -> str:
        return self.note.path

    @property
    def tier(self) -> str | None:
        """The page's own tier, or else a rule's. A rule's tier that is not swept wins over one that is.

        An archived page and a sweep's report lose a swept tier, so that nothing writes to them or takes them.
        """
        own, defaults = self.keys.tier, self.defaults
        tier = defaults.tier if own is None or (defaults.tier and self.protected_by_rule) else own
        return None if (defaults.in_archive or self.note.is_report) and tier in defaults.swept else tier

    @property
    def when_cold(self) -> str:
        """Where it goes once it is cold: `trash` or `archive`."""
        return self.defaults.when_cold

    @property
    def archived(self) -> bool:
        """Whether it lies in the archive, no matter who put it there."""
        return self.defaults.in_archive and not self.note.in_trash

    @property
    def live_path(self) -> str:
        """Its path when it is in neither the archive nor the trash."""
        home, defaults = self.note.home, self.defaults
        return home[len(defaults.archive) + 1 :] if defaults.in_archive else home

    @property
    def archive_path(self) -> str:
        """Its path when it is in the archive."""
        return f"{self.defaults.archive}/{self.live_path}"

    @property
    def protected_by_rule(self) -> bool:
        """Whether only a rule gives it a tier that is not swept."""
        return self.defaults.protects and self.keys.tier in (None, *self.defaults.swept)

    @property
    def salience(self) -> float:
        own = self.keys.salience
        return self.defaults.salience_for(self.tier) if own is None else own

    @property
    def pinned(self) -> bool:
        return bool(self.keys.pinned or self.defaults.pinned_by) or self.tier == "working"

    @property
    def pinned_by(self) -> str | None:
        """What pins the page, in words."""
        if self.defaults.pinned_by:
            return f"the rule for {self.defaults.pinned_by} in .mem/config.toml"
        if self.tier == "working":
            return "the working tier"
        return "`pinned` in its front matter" if self.keys.pinned else None

    @property
    def age_start(self) -> float:
        restored = self.keys.restored_at
        return restored if restored is not None and restored > self.edited_at else self.edited_at

    @property
    def present_since(self) -> float:
        """Its last edit, renewal or revival. Any trashing before this time has been undone."""
        return max(self.age_start, self.keys.revived_at or self.age_start)

    @property
    def outdated(self) -> bool:
        return bool(self.keys.superseded_by or self.keys.marked_as)

    @property
    def expiry(self) -> float | None:
        """On a protected page with no `tier` key, `expires_at` is the user's own, such as a passport's."""
        keys, defaults = self.keys, self.defaults
        if keys.expires_at is None or defaults.in_archive or (not keys.tier and defaults.protects):
            return None
        return keys.expires_at

    @property
    def has_own_expiry(self) -> bool:
        """Whether its `expires_at` is the user's, which a `tier` key would turn into an order to trash it."""
        return self.keys.expires_at is not None and self.expiry is None

    def is_expired(self, now: float) -> bool:
        return self.expiry is not None and now > self.expiry

    @property
    def used_at(self) -> float:
        """Its last edit or read. A `date` that was still to come when the file was saved is neither."""
        note, edited = self.note, self.edited_at
        if note.dated is not None and note.mtime < edited == note.dated // 1:
            edited = note.mtime
        return max(edited, self.keys.last_accessed_at or edited)

    @property
    def used_by_person(self) -> float | None:
        """The same, as far as the page can show that it was a person's.

        A reader with a name may be an agent, and what is in the archive was last written by a sweep.
        """
        if is_agents(self.note.project) or self.archived:
            return None
        return (self.with_keys(last_accessed_at=None) if self.keys.accessed_by else self).used_at

    def with_keys(self, **changes: Any) -> "Page":
        return Page(self.note, self.keys._replace(**changes), self.defaults, self.edited_at, self.age_source)


class Read(NamedTuple):
    """One queued read. `identity` lets it follow a page that is renamed before the read is written."""

    path: str
    at: float
    actor: str | None = None
    identity: str | None = None
    opened: bool = False  # on purpose, and not only found by a search


def home_of(path: str, keys: Keys) -> str:
    """The path that a page has when it is not in the trash."""
    if not path.startswith(TRASH):
        return path
    origin = keys.trashed_from
    return origin if origin and is_page_path(origin) else path.removeprefix(TRASH)


def report_mark(text: str) -> str:
    """The last line of a sweep's report. An editor that tidies the text or updates a link leaves it true."""
    words = re.sub(r"\[(?:\\.|[^][\\\n])*+\]\([^()\n]*+\)|[\W_]", "", text)
    return f"{_REPORT_MARK}{crc32(words.encode(errors='replace')):08x} -->"


def is_report(body: str) -> bool:
    if _REPORT_MARK not in body[-100:]:
        return False
    text, _, last = body.rstrip().rpartition("\n")
    return last == report_mark(text)


def clean_actor(name: str | None) -> str | None:
    """An actor's name as `accessed_by` will give it back: one short line."""
    return " ".join(well_formed((name or "")[:100]).split()) or None


def session_name(text: str | None) -> str:
    """As `session` is written and compared. Empty for none."""
    return " ".join((text or "").split())


def project_name(project: str) -> str:
    """Without its digest."""
    found = _ID.fullmatch(project)
    return found[1] if found else project


def is_named(project: str | None, wanted: str) -> bool:
    """Whether `--project` selects a page. A bare name takes in every project of that name."""
    names = (fold(project), fold(project_name(project))) if project else ("none",)
    return fold(wanted) in (*names, ALL)


def is_agents(project: str | None) -> bool:
    """Whether pages with this value are given to agents at a session's start."""
    return project == GLOBAL or bool(project and _ID.fullmatch(project))


def is_visible(project: str | None, own: Container[str]) -> bool:
    """Whether an agent that works on the project with these ids finds a page without asking for more."""
    return not project or project in own or not _ID.fullmatch(project)


def is_session(note: Note) -> bool:
    """Whether a page is a hook's record of a session, in its own folder or in the archive's copy of that."""
    return f"/{SESSIONS}" in f"/{note.path}" and bool(note.keys.session) and is_agents(note.project)
