"""What a source of evidence is, and what it is asked."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...domain.page import Page
from ...retention.policy import Hold
from ..core.run import Run
from ..core.view import View

Holds = Iterable[tuple[Page, Hold]]


class Case(NamedTuple):
    run: Run
    view: View
    pages: Sequence[Page]  # those in question, live or trashed
    # Of some other files, those that stay on their own merits, each with the time until which it does.
    staying: Callable[[set[str]], dict[str, tuple[Page, float]]]
    gone: frozenset[str] = frozenset()  # trashed pages that are known not to be among those


class Source(NamedTuple):
    reason: str  # a setting `sweep.keep_<reason>`, if there is one, turns it off
    because: str  # in words, for a report
    find: Callable[[Case], Holds]
    needs_view: bool = False  # then a write to one page does without it, to be quick in any vault
    last_resort: bool = False  # then a page that only it keeps keeps no other, and no warm one is asked about
