"""A page's tasks, and the days that they are set for, found in its rendered HTML."""

import re
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from ..values.days import last_day_in

MAX_TASKS = 1000  # open ones that are told apart in a page
_MAX_LINE = 1000  # characters of a task's text

# As to the Tasks plug-in, any mark is open but done (x), moved (>) and cancelled (-). A digit is a citation.
_DONE = r"\[(?:[xX>]|&gt;)\]|DONE"
_OPEN = r"\[(?:[^]\n\d-]\ufe0f?|&\w++;)\]|(?:TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS):?"
_RENDERED = re.compile(rf"<li>(?:\n<p>|\n<h\d>)?(?:{_DONE}|({_OPEN}))[ \t](.*+)")
_WRITTEN = re.compile(rf"(?m)^[ \t>]*+(?:[-*+]|\d++[.)]) ++(?:{_DONE}|({_OPEN}))[ \t](.*+)")
# Logseq's line under a task, and a block's or Dataview's property. The colon leads, as it is quick to find.
_PLANNED = re.compile(
    r":(?:(?<=SCHEDULED:)|(?<=DEADLINE:)|(?:(?<=[Dd]ue:)|(?<=[Ss]cheduled:)|(?<=[Dd]eadline:)):)(.{1,60})"
)
_GAP = re.compile(r"</?(?:li|p|ul|ol|br|h\d)(?: [^<>]*+)?>|<!--[^<>]*+>|&nbsp;")
_STYLING = re.compile(r"</?(?:em|strong|code|del)>")
_LINK = re.compile(r'<(?:a href|img src)="([^"]*+)"[^<>]*+>(?:([^<]*+)</a>)?')


class Tasks(NamedTuple):
    open: list[str]  # each one's text, on one line
    days: list[float]


def read_tasks(text: str, *, rendered: bool = True) -> Tasks:
    """A task that is done still gives its day: the flight is booked, and has yet to leave."""
    found = Tasks([], [])
    for is_open, line in dict.fromkeys((_RENDERED if rendered else _WRITTEN).findall(text)):
        words = _words(line[:_MAX_LINE])
        if is_open and words and len(found.open) < MAX_TASKS:
            found.open.append(words)
        if day := last_day_in(words):
            found.days.append(day)
    return found


def _words(html: str) -> str:
    """A link keeps its address, so that two tasks that both say "read this" stay two."""

    def written(link: re.Match[str]) -> str:
        url, label = unquote(link[1]), link[2] or ""
        return f"[[{url}]]" if label == url else f"[{label}]({link[1]})"

    return " ".join(unescape(_LINK.sub(written, _STYLING.sub("", _GAP.sub(" ", html)))).split())


def planned_days(text: str) -> list[float]:
    return [day for line in set(_PLANNED.findall(text)) if (day := last_day_in(line))]
