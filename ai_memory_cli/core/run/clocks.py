"""Wrong clocks. mem cannot know the right time, but it can tell when two times contradict each other.

| the clock | shows as                                     | so                                        |
|-----------|----------------------------------------------|-------------------------------------------|
| is fast   | a vault that nobody has used for a long time | nothing is purged: `presence.py`          |
| was fast  | a use that is still to come                  | that use does not count: `believable`     |
| was fast  | a `trashed_at` that is still to come         | the page is judged again: `trashed_early` |
| was fast  | the same, on a page that is cold anyhow      | its window runs by today's clock: `Stays` |
| is slow   | a use that is still to come                  | a trashed page records it: `mark_if_slow` |
| was slow  | a `trashed_at` before a use that it followed | the page's window starts again: `redated` |
"""

from collections.abc import Iterable
from math import floor, inf

from ..scores.events import has_changed, is_ours
from ..values.page import Page
from ..values.times import DAY

CLOCK_SLACK = DAY  # a local time written with no zone can be most of a day out


def believable(times: Iterable[float], now: float) -> list[float]:
    """In order, and none later than now."""
    return sorted(min(at, now) for at in times if at <= now + CLOCK_SLACK)


def trashed_early(page: Page, now: float) -> bool:
    return page.used_at <= now + CLOCK_SLACK < (page.keys.trashed_at or now)


def mark_if_slow(page: Page, now: float, latest_known: float) -> Page:
    """For a page on its way to the trash."""
    is_slow = latest_known > now + CLOCK_SLACK
    return page.with_keys(vault_used_at=floor(latest_known) if is_slow else None)


def redated(page: Page, now: float) -> Page:
    """A trashed page, with its window starting now if a slow clock dated it and the time is now right."""
    trashed_at, known_time = page.keys.trashed_at, max(page.keys.vault_used_at or -inf, page.used_at)
    was_slow = trashed_at is not None and trashed_at + CLOCK_SLACK < known_time <= now
    if was_slow and is_ours(page.note) and not has_changed(page):
        return page.with_keys(trashed_at=floor(now))
    return page
