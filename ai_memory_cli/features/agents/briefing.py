"""What a session is told at its start: where the last one left off, and the project's memories."""

from collections.abc import Iterable, Iterator, Sequence

from ...core.cache.catalogue import LIVE, Catalogue, Record, listed
from ...core.cache.database import IN_LIST
from ...core.run.base import Base
from ...core.run.run import Run, begin
from ...core.run.view import View, query
from ...core.values.page import Page
from ...core.values.projects import GLOBAL, SESSIONS, is_session
from ...core.values.times import to_datetime
from ...notes import transcript
from ...notes.projects import Project
from ...search.packing import Piece, count_tokens, size
from ...search.pieces import LATEST_WORKING, newest_first, redacted, without_query
from . import spool
from .pages import with_events

# Tokens. Codex takes 2,500, and Claude Code 10,000 characters, which is at least as many.
BUDGET = 2400
_PATIENCE = 0.5  # seconds. A sweep may hold the cache for longer than a client waits for its hook
# It states facts, because a client may take orders from a hook for an injection.
_INTRODUCTION = (
    "Memories for the project {}, from the user's mem vault. They are dated records, and may no longer be "
    "true. The mem tools `search` and `read` find more, and `remember` keeps a fact for later sessions.\n"
)


def briefing(root: str, project: Project, session: str | None, now: float) -> str:
    """Empty if there is nothing to tell. It counts no read, or every start would keep these pages alive."""
    opening = f"{transcript.OPENING}\n{_INTRODUCTION.format(project.ids[0])}"
    room = BUDGET - count_tokens(f"{opening}\n{transcript.CLOSING}")
    with begin(Base(root, clock=lambda: to_datetime(now))) as run:
        run.cache.patience = _PATIENCE
        pages = [page for page in _pages(View(run), (*project.ids, GLOBAL)) if not page.outdated]
        sessions = [page for page in pages if is_session(page.note) and page.note.project != GLOBAL]
        pieces = list(_handoffs(run, project, sessions, session, room // 2))
        memories = [page for page in pages if not is_session(page.note)]
        working = newest_first(page for page in memories if page.tier == "working")[:LATEST_WORKING]
        pieces += without_query(run, working, memories, room - size(pieces), dated=True)
    return "\n".join([opening, *(piece.markdown() for piece in pieces), transcript.CLOSING]) if pieces else ""


@query
def _pages(view: View, projects: Sequence[str]) -> list[Page]:
    return view.run.from_records(shortlist(view.catalogue, projects))


def _handoffs(run: Run, project: Project, pages: list[Page], own: str | None, room: int) -> Iterator[Piece]:
    """The session's own record if it has one, else the latest. Then one that ran beside it."""
    events = [event for event in spool.waiting(run.root).values() if event.project in project.ids]
    # While a sweep has the lock, the last turns are not in their pages yet.
    unwritten = {file.note.path: file for _, file in with_events(run.root, events)}
    pages = [page for page in pages if page.path not in unwritten]
    pages = newest_first(pages + run.pages([file.note for file in unwritten.values()]))
    pages.sort(key=lambda page: page.keys.session != own)
    shown = pages[:1] + [page for page in pages[1:2] if page.edited_at >= (pages[0].keys.created_at or 0)]
    for page in shown:
        file = unwritten.get(page.path) or run.read(page.path)
        if not file.document:
            continue
        reason = "this session" if page.keys.session == own else "where a session left off"
        share = room // len(shown)
        for limit in (3 * share, 2 * share, share, share // 2, share // 4):  # characters
            text = transcript.left_off(file.body, limit)
            piece = redacted(Piece(page, file.document.body_line, text, reason, dated=True))
            if text and size([piece]) <= share:
                yield piece
                break


_MOST = 1000  # of each kind: several times what a session's pack can hold


def shortlist(catalogue: Catalogue, projects: Iterable[str]) -> Iterator[Record]:
    """Of these projects' live pages: the latest records of sessions, and the pinned and longest lasting."""
    own = f"SELECT id FROM pages WHERE project {IN_LIST} AND +kind = {LIVE} AND NOT unreadable"
    sessions = f"{own} AND instr(path, ?) = 1 ORDER BY used DESC LIMIT {_MOST}"
    others = f"{own} AND instr(path, ?) != 1 ORDER BY pinned DESC, due DESC NULLS FIRST LIMIT {_MOST}"
    return catalogue.records(f"id IN ({sessions}) OR id IN ({others})", *(listed(projects), SESSIONS) * 2)
