"""What a session is told at its start: where the last one left off, and the project's memories."""

from collections.abc import Iterator, Sequence

from ...domain import transcript
from ...domain.page import Page
from ...domain.projects import GLOBAL, is_session
from ...domain.times import to_datetime
from ...domain.tokens import count_tokens
from ...index.projects import shortlist
from ...store import spool
from ...store.projects import Project
from ...store.sessions import with_events
from ..core.base import Base
from ..core.run import Run, begin
from ..core.view import View, query
from ..search.packing import Piece, size
from ..search.pieces import LATEST_WORKING, newest_first, redacted, without_query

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
