"""What a read, a renewal, feedback or a move to the trash does to a page's keys."""

from collections.abc import Iterable
from hashlib import sha256
from math import floor, inf

from ..values.page import Keys, Note, Page, Read
from ..values.settings import Settings
from ..values.times import DAY
from .fsrs import FsrsModel, has_state, with_state

FORGOTTEN = "forgotten"
READ_GAP = 60  # seconds. Closer reads count once, so a read that is queued twice does too
FEEDBACK = ("helpful", "not-helpful", "stale", "wrong")
LOW, HIGH, STEP = 0.25, 2.0, 0.25  # of the salience that feedback gives
_OUTDATED_FOR = 30 * DAY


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
    keys, note = page.keys, page.note
    return is_ours(note) and (keys.pinned or keys.tier == "working" or not is_intact(keys, note.digest))


def went_for(page: Page) -> str | None:
    """Why mem trashed it: `cold`, `expired` or `forgotten`. None for any other file."""
    return page.keys.trashed_reason if is_ours(page.note) else None


def with_reads(page: Page, reads: Iterable[Read], settings: Settings) -> Page:
    """The page with its queued reads counted."""
    for read in sorted(reads, key=lambda read: read.at):
        last = page.keys.last_accessed_at
        if last is None or read.at - last >= READ_GAP:
            page = count_read(page, read.at, settings)
        if read.opened and read.at > (page.keys.opened_at or -inf):
            page = page.with_keys(opened_at=read.at)
        page = add_actor(page, read.actor)
    return page


def count_read(page: Page, at: float, settings: Settings) -> Page:
    if model := _fsrs_for(page, settings):
        page = with_state(page, model.after_read(model.state(page), at))
    last = page.keys.last_accessed_at
    return page.with_keys(
        access_count=(page.keys.access_count or 0) + 1,
        last_accessed_at=at if last is None else max(at, last),
    )


def add_actor(page: Page, actor: str | None) -> Page:
    actors = page.keys.accessed_by or ()
    return page.with_keys(accessed_by=(*actors, actor)) if actor and actor not in actors else page


def lapse(page: Page, now: float, settings: Settings) -> Page:
    """`mem forget` is an Again review."""
    model = _fsrs_for(page, settings)
    return with_state(page, model.after_forget(model.state(page), floor(now))) if model else page


def backfill(page: Page, settings: Settings) -> Page:
    return with_state(page, FsrsModel(settings.fsrs).state(page))


def _fsrs_for(page: Page, settings: Settings) -> FsrsModel | None:
    return FsrsModel(settings.fsrs) if settings.model == "fsrs" or has_state(page) else None


def renew(page: Page, now: float, *, lift: bool = False) -> Page:
    """Start the page's age again. `lift` also raises a low salience to its tier's default."""
    default = page.defaults.tier_salience(page.tier)
    if lift and page.salience < default:
        page = page.with_keys(salience=default)
    return page.with_keys(restored_at=floor(now))


def fresh_start(page: Page, now: float, *, lift: bool = True) -> Page:
    """Renew a page and drop whatever sent it to the trash or would send it straight back."""
    keys, made_by_mem = page.keys, page.keys.created_at is not None
    adopted = page.defaults.protects and keys.tier == page.defaults.tier and not made_by_mem
    if adopted and keys.expires_at is not None and keys.trashed_reason in ("cold", FORGOTTEN):
        page = page.with_keys(tier=None)  # trashing added it, and with it the user's date would be an expiry
    expires_at = None if page.is_expired(now) else page.keys.expires_at
    return undo_outdate(_untrashed(renew(page, now, lift=lift)).with_keys(expires_at=expires_at))


def revive(page: Page, now: float) -> Page:
    """Bring a page back for a hold or a rule. It stays cold, or it would bring back all that it links to."""
    if has_changed(page):
        return fresh_start(page, now, lift=False)
    return _untrashed(page).with_keys(revived_at=floor(now))


def _untrashed(page: Page) -> Page:
    return page.with_keys(
        trashed_at=None, trashed_reason=None, trashed_from=None, trashed_state=None, vault_used_at=None
    )


def outdate(page: Page, now: float) -> Page:
    """Give it an expiry, unless it has one."""
    if page.keys.expires_at is not None:
        return page
    return page.with_keys(outdated_at=floor(now), expires_at=floor(now) + _OUTDATED_FOR)


def undo_outdate(page: Page) -> Page:
    """Without the expiry that `outdate` gave it. Any other stays."""
    at = page.keys.outdated_at
    if at is not None and page.keys.expires_at == at + _OUTDATED_FOR:
        page = page.with_keys(expires_at=None)
    return page.with_keys(outdated_at=None)


def adopt_tier(page: Page) -> Page:
    """Make a protecting rule's tier the page's own, to show that its expiry or its trashing is meant."""
    return page.with_keys(tier=page.tier) if page.protected_by_rule else page


def after_feedback(salience: float, signal: str) -> float:
    """A hand-set value outside the usual range is never moved the wrong way."""
    if signal == "helpful":
        return max(salience, min(HIGH, round(salience + STEP, 9)))
    if signal == "not-helpful":
        return min(salience, max(LOW, round(salience - STEP, 9)))
    return min(salience, LOW)
