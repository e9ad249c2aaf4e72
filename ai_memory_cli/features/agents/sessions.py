"""Closing working pages, so that they fade."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.run.base import Base
from ...core.run.lookup import find
from ...core.run.run import Run, begin
from ...core.run.view import View
from ...core.values.errors import PageError, Problem, UsageError
from ...core.values.page import Page, session_name
from ...core.values.projects import is_agents
from ...core.values.selection import Selection
from ...notes.keys import change, unpinned
from ...sweep.results import PageInfo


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
        working = _working(View(run))
        ending = [page for page in working if session_name(page.keys.session) == name]
        return _close(run, name, ending, working, dry_run)


def close(vault: Base, *pages: str, session: str | None = None) -> Ended:
    """As `end_session`, for an agent: these pages, or a session's, or else all of its project's.

    A working page with neither a session nor an agent's project is the user's, and is refused.
    """
    name = session_name(session)
    with begin(vault) as run:
        working = _working(view := View(run))
        closable = {p.path: p for p in working if p.keys.session or is_agents(p.note.project)}
        if pages:
            paths = [find(view, page) for page in pages]
            if wrong := [path for path in paths if path not in closable]:
                raise PageError(wrong[0], "it is not a working page of a session or of this project")
            ending = [closable[path] for path in paths]
        elif name:
            ending = [page for page in working if session_name(page.keys.session) == name]
        else:
            ending = [page for page in working if page.note.project in (vault.within or ())]
        return _close(run, name, ending, working, dry_run=False)


def _working(view: View) -> list[Page]:
    wanted = Selection(tiers=("working",), within=view.run.vault.within)
    return [page for page in view.live(wanted) if not page.note.problem]


def _close(run: Run, name: str, ending: Sequence[Page], working: Sequence[Page], dry_run: bool) -> Ended:
    sessions = {page.path: page.keys.session for page in ending}

    def edit(page: Page) -> Page:
        if page.tier != "working" or page.keys.session != sessions[page.path]:  # it has changed meanwhile
            return page
        # A rule's pin outlives the session, and is no reason to keep the page in the working tier.
        unruled = page._replace(defaults=page.defaults._replace(pinned_by=None))
        return unpinned(unruled, run.now)._replace(defaults=page.defaults)

    paths = sorted(f"{run.root}/{path}" for path in sessions)
    done = change(run, paths, edit, dry_run=dry_run) if paths else None
    others = {session_name(page.keys.session) for page in working if page.path not in sessions} - {""}
    return Ended(
        dry_run=dry_run,
        session=name,
        pages=done.pages if done else (),
        open_sessions=tuple(sorted(others)),
        problems=done.problems if done else (),
    )
