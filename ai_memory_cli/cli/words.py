"""How a page's standing is put into words."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from ..core.values.paths import TRASH
from ..sweep.results import TrashEntry
from .call import Call
from .output import Part, count, day, quote, span

if TYPE_CHECKING:  # a dry run loads this file
    from ..notes.info import PageInfo
    from ..notes.show import PageAnywhere

REASON_STYLES = {
    "cold": "blue",
    "expired": "red",
    "warm": "green",
    "pinned": "magenta",
    **dict.fromkeys(("protected-tier", "no-tier", "archived"), "dim"),
    "unreadable": "yellow",
}
_WENT = {
    "cold": "because it had gone cold",
    "expired": "because it had expired",
    "forgotten": "because it was forgotten on request",
}
READING_ELSEWHERE = (
    "An edit keeps a page fresh, and so does reading it in mem, Obsidian, vim or Neovim. "
    "Reading in other apps is not seen, so pin what you only consult there."
)


def reason(name: str | None) -> Part:
    return (name or "cold", REASON_STYLES.get(name or "cold", "cyan"))  # any other is a hold


def percent(share: float) -> str:
    """Only zero shows as zero."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def ago(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "never"
    return f"{span(days)} ago" if (days := (now - moment) / timedelta(days=1)) >= 1 / 24 else "just now"


def outlook(page: "PageInfo", now: datetime) -> str:
    """What becomes of a page that is left alone."""
    if page.archived:
        return "It is in the archive, where it stays."
    if page.reason == "pinned":
        return "It is pinned, so it stays."
    if page.reason == "no-tier":
        return f"It has no tier, so mem leaves it alone{', whatever its expiry' if page.expires_at else ''}."
    if page.reason == "expired":
        return f"It expired on {day(page.expires_at)}."
    if page.goes_at and page.goes_at == page.expires_at:
        return f"It expires on {day(page.expires_at)}."
    if page.reason == "protected-tier":
        return f"The {page.tier} tier is not swept, so it stays."
    if page.cold_at is None:
        return "It never goes cold."
    if page.goes_at != page.cold_at:
        until = f" until {day(page.goes_at)}" if page.goes_at else ""
        return f"It is cold, but kept{until} ({page.reason})." if page.held else _held_later(page)
    then = " It goes to the archive, not the trash." if page.when_cold == "archive" else ""
    if page.cold_at <= now:
        return f"It has been cold since {day(page.cold_at)}.{then}"
    wait = span((page.cold_at - now) / timedelta(days=1))
    return f"Left alone, it goes cold on {day(page.cold_at)}, in {wait}.{then}"


def _held_later(page: "PageInfo") -> str:
    until = f"until {day(page.goes_at)}" if page.goes_at else "after that"
    return f"Left alone, it goes cold on {day(page.cold_at)}, and is still kept {until}."


def in_trash(call: Call, page: "PageAnywhere") -> list[list[Part]]:
    """A line each: when and why it went, what becomes of it, and how to get it back."""
    went = f"since {day(page.trashed_at)}" if page.trashed_at else f"at {page.trash_path}"
    if page.trashed_reason:
        went += f", {_WENT.get(page.trashed_reason, f'as {page.trashed_reason}')}"
    if page.returns:
        future = f"The next sweep brings it back ({page.returns})."
    elif page.spared:
        future = f"It is not purged, because {page.spared}."
    elif page.purge_at is None:
        future = "It stays there for good."
    elif page.purge_at > call.now:
        future = f"It is purged on {day(page.purge_at)}."
    else:
        future = f"It has been due since {day(page.purge_at)}, and is purged once the vault is in use."
    name = page.path if page.trash_path == TRASH + page.path else str(page.trash_path)
    return [
        [("In the trash", "bold yellow"), f" {went}."],
        [future],
        ["To bring it back: ", call.step(f"restore {quote(name)}")],
    ]


def soon(entries: Sequence[TrashEntry], now: datetime) -> str:
    """A heading for `purged_soon`."""
    if (first := entries[0].purge_at) and first < now - timedelta(days=1):  # no sweep has gone ahead since
        return f"{count(len(entries))} will be purged once the vault is in use, the first due on {day(first)}"
    return f"{count(len(entries))} will be purged in the next two weeks, from {day(entries[0].purge_at)}"
