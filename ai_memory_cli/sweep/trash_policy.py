"""The trash's policy: what comes back, and what may be purged."""

from hashlib import sha256
from math import floor, inf

from ..core.values.page import Keys, Note, Page
from ..core.values.settings import Settings
from ..core.values.times import DAY
from .absence import CLOCK_SLACK
from .policy import TRASHING, Verdict

FORGOTTEN = "forgotten"


def seal(keys: Keys, digest: str) -> str:
    """`trashed_state`: a digest of all that the decision to trash a page rested on."""
    numbers = (keys.salience, keys.expires_at, keys.last_accessed_at, keys.restored_at)
    state = (
        digest,
        keys.tier or "",
        "pinned" if keys.pinned else "",
        str(keys.access_count or 0),
        *("" if number is None else f"{number:.3f}" for number in numbers),
    )
    return sha256("\n".join(state).encode()).hexdigest()[:12]


def is_intact(keys: Keys, digest: str) -> bool:
    """Whether a trashed page's text and keys are still those it was trashed with."""
    return keys.content_hash == digest and keys.trashed_state in (None, seal(keys, digest))


def is_ours(note: Note) -> bool:
    """Whether mem trashed this file. Obsidian puts files in `.trash` too."""
    return note.problem is None and note.keys.trashed_at is not None and note.keys.content_hash is not None


def has_changed(page: Page) -> bool:
    """Whether a page that mem trashed has been edited, read, pinned or moved to another tier since."""
    keys, digest = page.keys, page.note.digest
    if not is_ours(page.note):
        return False
    return bool(keys.pinned) or keys.tier == "working" or not is_intact(keys, digest)


def went_for(page: Page) -> str | None:
    """Why mem trashed it: `cold`, `expired` or `forgotten`. None for any other file."""
    return page.keys.trashed_reason if is_ours(page.note) else None


def why_it_returns(verdict: Verdict, now: float) -> str | None:
    """`verdict` is the trashed page's as if it were live. A forgotten or expired page stays put."""
    page = verdict.page
    if has_changed(page):
        return "changed"
    if verdict.trash or went_for(page) not in TRASHING:
        return None
    if page.used_at <= now + CLOCK_SLACK < (page.keys.trashed_at or now):  # a fast clock's sweep took it
        return verdict.reason
    if went_for(page) != "cold":
        return None
    if page.pinned or page.protected_by_rule:
        return verdict.reason
    return verdict.holds[0].reason if verdict.holds else None


def why_not_purged(verdict: Verdict, linked_from: str | None) -> str | None:
    """In words. `linked_from` is any live page that links to it."""
    page = verdict.page
    if page.note.problem:
        return f"it cannot be read: {page.note.problem.message}"
    if not is_ours(page.note):
        return "mem did not put it in the trash"
    if page.pinned:
        return f"it is pinned by {page.pinned_by}"
    if has_changed(page):
        return "it has changed since it was trashed"
    if page.protected_by_rule:
        return f"a rule now makes it {page.tier}"
    if linked_from and went_for(page) == "cold":
        return f"{linked_from} links to it"
    if verdict.holds and not verdict.trash and went_for(page) != FORGOTTEN:
        return f"it is held ({verdict.holds[0].reason})"
    return None


def redated(page: Page, now: float) -> Page:
    """A slow clock must not shorten the window: it starts again once the clock has caught up."""
    trashed_at, known_time = page.keys.trashed_at, max(page.keys.vault_used_at or -inf, page.used_at)
    slow = trashed_at is not None and trashed_at + CLOCK_SLACK < known_time <= now
    return (
        page.with_keys(trashed_at=floor(now))
        if slow and is_ours(page.note) and not has_changed(page)
        else page
    )


def window_end(trashed_at: float, settings: Settings) -> float:
    return trashed_at + settings.decay.hard_delete_after_days * DAY
