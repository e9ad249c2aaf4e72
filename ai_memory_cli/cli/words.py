"""How a page's standing is put into words."""

from datetime import datetime

from ..app.results import PageInfo
from ..domain.times import DAY
from .output import Part, day, span

REASON_STYLES = {
    "cold": "blue",
    "expired": "red",
    "warm": "green",
    "pinned": "magenta",
    **dict.fromkeys(("protected-tier", "no-tier"), "dim"),
    "unreadable": "yellow",
}
READING_ELSEWHERE = (
    "An edit keeps a page fresh, and so does reading it in mem, Obsidian, vim or Neovim. "
    "Reading in other apps is not seen, so pin what you only consult there."
)


def reason(name: str | None) -> Part:
    return (name or "cold", REASON_STYLES.get(name or "cold", "cyan"))  # any other is a hold


def days_between(start: datetime, end: datetime) -> float:
    return (end - start).total_seconds() / DAY


def ago(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "never"
    return f"{span(days)} ago" if (days := days_between(moment, now)) >= 1 / 24 else "just now"


def outlook(page: PageInfo, now: datetime) -> str:
    """What becomes of a page that is left alone."""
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
    if page.cold_at <= now:
        return f"It has been cold since {day(page.cold_at)}."
    return f"Left alone, it goes cold on {day(page.cold_at)}, in {span(days_between(now, page.cold_at))}."


def _held_later(page: PageInfo) -> str:
    until = f"until {day(page.goes_at)}" if page.goes_at else "after that"
    return f"Left alone, it goes cold on {day(page.cold_at)}, and is still kept {until}."
