"""How the templates put days, counts and a page's standing into words."""

from datetime import datetime
from math import ceil

from ...cli.output import count
from ...core.values.links import loose
from ...core.values.paths import stem
from ...core.values.times import DAY
from ...notes.info import PageInfo
from ...sweep.policy import REASONS_TO_GO
from ...sweep.survey import BECAUSE

_STAYS = {"warm": "Stays", "protected-tier": "Protected", "no-tier": "No tier", "archived": "In the archive"}
LEFT_ALONE = {"no-tier": "alone", "unreadable": "alone", "archived": "archived"}  # marks, by reason
SOON, LATER = 14, 60  # days left, at which a page's colour changes


def day(moment: datetime | None, absent: str = "never") -> str:
    return f"{moment.day} {moment:%b} {moment.year}" if moment else absent


def days_until(moment: datetime, now: datetime) -> int:
    """How many days must pass for it to be behind us."""
    return max(0, ceil((moment - now).total_seconds() / DAY))


def when(moment: datetime, now: datetime) -> str:
    """By the calendar, so that it agrees with the date beside it."""
    if (days := (moment.date() - now.date()).days) < 100:
        return f"in {count(days, 'day')}" if days > 0 else "today"
    return f"in {count(round(days / 30.44), 'month') if days < 730 else count(round(days / 365.25), 'year')}"


def mark(page: PageInfo, now: datetime) -> str:
    """The class of the page's mark, which is the shape and colour that it has on the map."""
    if page.reason in REASONS_TO_GO:
        return "due"
    if page.held:
        return "held"
    if page.goes_at is None:
        return LEFT_ALONE.get(page.reason or "", "far" if page.reason == "warm" else "protected")
    left = days_until(page.goes_at, now)
    return "soon" if left <= SOON else "later" if left <= LATER else "far"


def is_for_archive(page: PageInfo) -> bool:
    """A page that expires goes to the trash, whatever its rule says."""
    return page.when_cold == "archive" and page.reason != "expired" and page.goes_at != page.expires_at


def fate(page: PageInfo, now: datetime) -> str:
    goes = "Goes to the archive" if is_for_archive(page) else "Goes"
    if page.reason in REASONS_TO_GO:
        return f"{goes} at the next sweep"
    if page.goes_at:
        return f"{f'Held, and {goes.lower()}' if page.held else goes} {when(page.goes_at, now)}"
    return "Held" if page.held else _STAYS.get(page.reason or "", (page.reason or "").capitalize())


def because(reason: str) -> str:
    text = BECAUSE[reason]
    return text if text.startswith("mem ") else text[0].upper() + text[1:]


def file_name(page: PageInfo) -> str:
    """Empty where the title says as much."""
    return "" if loose(name := stem(page.path)) == loose(page.title) else name


def folder_of(path: str) -> str:
    """With its slash, and empty at the root."""
    return path[: path.rfind("/") + 1]


def with_parents(path: str) -> list[str]:
    """`a/b/` gives `a/` and `a/b/`."""
    return [path[: end + 1] for end, char in enumerate(path) if char == "/"]
