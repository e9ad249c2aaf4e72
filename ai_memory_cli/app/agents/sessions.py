"""Ending a working session."""

from typing import NamedTuple

from ...domain.errors import Problem, UsageError
from ...domain.page import Page, session_name
from ...domain.selection import Selection
from ..core.base import Base
from ..core.run import begin
from ..core.view import View
from ..pages.change import change
from ..pages.keys import unpinned
from ..results import Changes, PageInfo


class Ended(NamedTuple):
    dry_run: bool
    session: str
    pages: tuple[PageInfo, ...]  # as they are afterwards
    open_sessions: tuple[str, ...]  # the others that have working pages
    problems: tuple[Problem, ...]


def end_session(vault: Base, name: str, *, dry_run: bool = False) -> Ended:
    """Make a session's working pages episodic and unpinned, with their age starting today."""
    if not (name := session_name(name)):
        raise UsageError("Name the session to end.")
    with begin(vault) as run:

        def belongs(page: Page) -> bool:
            return page.tier == "working" and session_name(page.keys.session) == name

        def edit(page: Page) -> Page:
            if not belongs(page):  # it changed after the catalogue listed it
                return page
            # A rule's pin outlives the session, and is no reason to keep the page in the working tier.
            unruled = page._replace(defaults=page.defaults._replace(pinned_by=None))
            return unpinned(unruled, run.now)._replace(defaults=page.defaults)

        working = [page for page in View(run).live(Selection(tiers=("working",))) if not page.note.problem]
        paths = sorted(f"{run.root}/{page.path}" for page in working if belongs(page))
        done = change(run, paths, edit, dry_run=dry_run) if paths else Changes(dry_run, (), (), ())
        others = {session_name(page.keys.session) for page in working} - {"", name}
        return Ended(dry_run, name, done.pages, tuple(sorted(others)), done.problems)
