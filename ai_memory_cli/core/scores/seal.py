"""What a trashed page's keys say: whether mem put it there, why, and whether it has changed since."""

from hashlib import sha256

from ..values.page import Keys, Note, Page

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
