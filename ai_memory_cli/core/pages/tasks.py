"""A page's tasks, and the days that they are set for, found in its rendered HTML."""

import re
from typing import NamedTuple
from zlib import crc32

from ..values.days import last_day_in

MAX_TASKS = 1000  # open ones that are told apart in a page
_MAX_LINE = 1000  # characters of a task's text

_OPEN = r"\[[ /]\]|(?:TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS):?"
_RENDERED = re.compile(rf"<li>(?:\n<p>|\n<h\d>)?(?:({_OPEN})|\[[xX>]\]|DONE)[ \t](.*+)")
_WRITTEN = re.compile(rf"(?m)^[ \t>]*+(?:[-*+]|\d++[.)]) ++(?:({_OPEN})|\[[xX>]\]|DONE)[ \t](.*+)")
# Logseq's line under a task, and a block's or Dataview's property. The colon leads, as it is quick to find.
_PLANNED = re.compile(
    r":(?:(?<=SCHEDULED:)|(?<=DEADLINE:)|(?:(?<=[Dd]ue:)|(?<=[Ss]cheduled:)|(?<=[Dd]eadline:)):)(.{1,60})"
)
_NO_TEXT = re.compile(r"</?(?:li|p|ul|ol|br|h\d)(?: [^<>]*+)?>|<!--[^<>]*+>|&nbsp;")


class Tasks(NamedTuple):
    open: list[str]  # a digest of each one's text, by which a template's line is known in many pages
    days: list[float]


def read_tasks(text: str, *, rendered: bool = True) -> Tasks:
    """A task that is done still gives its day: the flight is booked, and has yet to leave."""
    found = Tasks([], [])
    for is_open, line in dict.fromkeys((_RENDERED if rendered else _WRITTEN).findall(text)):
        words = " ".join(_NO_TEXT.sub(" ", line[:_MAX_LINE]).split())
        if is_open and words and len(found.open) < MAX_TASKS:
            found.open.append(f"{crc32(words.encode()):08x}")
        if day := last_day_in(words):
            found.days.append(day)
    return found


def planned_days(text: str) -> list[float]:
    return [day for line in set(_PLANNED.findall(text)) if (day := last_day_in(line))]
