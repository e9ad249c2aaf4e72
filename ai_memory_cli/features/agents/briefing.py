"""What a session is told at its start: the last handoff, the standing facts, and the recent sessions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...core.cache.catalogue import LIVE, listed
from ...core.cache.database import IN_LIST
from ...core.local.ledger import sweep_notice
from ...core.pages.read import PageFile, parse_page, reread
from ...core.run.base import Base
from ...core.run.run import Run, begin
from ...core.run.view import View, query
from ...core.values.page import GLOBAL, SESSIONS, Page, is_session
from ...core.values.times import iso_day, to_datetime
from ...notes import transcript
from ...notes.private import withhold
from ...notes.projects import Project
from ...notes.transcript import ANSWERED, ASKED, CHANGED
from ...search.packing import LATEST_WORKING, Piece, count_tokens, newest_first, redacted, size, without_query
from .pages import drafts, names_in, waiting

# Tokens. Codex takes 2,500, and Claude Code 10,000 characters, which is at least as many.
BUDGET = 2400
_LIST = 500  # tokens, for the recent sessions
_ASIDE = 170  # tokens: the least for each handoff after the main one
_MOST_FACTS, _MOST_SESSIONS = 1000, 40  # several times what can be shown
_PATIENCE = 0.5  # seconds. A sweep may hold the cache for longer than a client waits for its hook
# It states facts, because a client may take orders from a hook for an injection.
_INTRODUCTION = (
    "Memories for the project {}, from the user's mem vault. They are dated records, and may no longer be "
    "true. The mem tools `search`, `context` and `read` find more. Decisions and corrections reach later "
    "briefings only if they are passed to `remember`.\n"
)
_SMALL_TALK = (
    r"(?s).{0,200}[?？]\W*|(?!/)\S{1,12}(?:\s+\S{1,12})?|(?i:hi|hello|hey|thanks?)\b.{0,40}"
    r"|(?i:wh(?:at|ich|ere|en|o|y)|how|is|are|does|show|list|tell me|explain)\b.{0,80}"
)


class _Session(NamedTuple):
    page: Page  # its last
    line: int
    body: str  # of its last two pages
    kinds: set[str]  # of entry
    is_small_talk: bool


def briefing(root: str, project: Project, session: str, now: float) -> str:
    """Empty if there is nothing to tell. It counts no read, or every start would keep these pages alive."""
    notice = sweep_notice(root)
    opening = f"{transcript.OPENING}\n{_INTRODUCTION.format(project.ids[0])}"
    if notice:
        opening += f"{notice}\n"
    vault = Base(root, clock=lambda: to_datetime(now))
    vault.by_agent = True
    with begin(vault) as run:
        run.cache.patience = _PATIENCE
        facts, records = _pages(View(run), project)
        unwritten = _unwritten(run, project)
        records = [page for page in records if page.path not in unwritten]
        records = newest_first(records + run.pages([file.note for file in unwritten.values()]))
        shown = _handoffs(_sessions(run, records, unwritten, session), session)
        recent = _recent(records, {each.page.keys.session for each in shown})
        room = BUDGET - count_tokens(f"{opening}\n{_left_out(len(facts), 0)}\n{recent}\n{transcript.CLOSING}")
        # The facts get what the handoffs leave of half the room, and then the handoffs what the facts leave.
        working = newest_first(page for page in facts if page.tier == "working")[:LATEST_WORKING]
        for_facts = room - size(_fitted(shown, session, room // 2)) if facts else 0
        pieces = without_query(run, working, facts, for_facts, dated=True) if facts else []
        left_out = _left_out(len(facts), len(pieces))
        pieces[:0] = _fitted(shown, session, room - size(pieces))
    parts = [opening, *(piece.markdown() for piece in pieces), left_out, recent, transcript.CLOSING]
    return "\n".join(filter(None, parts)) if pieces or notice else ""


@query
def _pages(view: View, project: Project) -> tuple[list[Page], list[Page]]:
    """The project's pinned and longest lasting pages, and its latest sessions. None is in the archive."""
    own = (
        f"SELECT id FROM pages WHERE project {IN_LIST} AND +kind = {LIVE} AND NOT unreadable "
        "AND instr(lower(path), ?) != 1 AND (instr(path, ?) = 1) = ?"
    )

    def having(projects: Sequence[str], recorded: bool, order: str) -> list[Page]:
        values = listed(projects), f"{view.run.settings.archive.folder.lower()}/", SESSIONS, recorded
        pages = view.run.from_records(view.catalogue.records(f"id IN ({own} ORDER BY {order})", *values))
        return [page for page in pages if not (page.outdated or page.archived)]

    facts = having((*project.ids, GLOBAL), False, f"pinned DESC, due DESC NULLS FIRST LIMIT {_MOST_FACTS}")
    records = having(project.ids, True, f"used DESC LIMIT {_MOST_SESSIONS}")
    facts += [page for page in records if not is_session(page.note)]
    return facts, [page for page in records if is_session(page.note)]


def _unwritten(run: Run, project: Project) -> dict[str, PageFile]:
    """While a sweep has the lock, the last turns are not in their pages yet."""
    events, pages = list(waiting(run.root).values()), {}
    for session in {event.session for event in events}:
        own = [event for event in events if event.session == session]
        for draft in drafts(run.root, own, names_in(f"{run.root}/{SESSIONS}")):
            if draft.project in project.ids:
                pages[draft.path] = parse_page(draft.path, draft.data())
    return pages


def _sessions(
    run: Run, records: Sequence[Page], unwritten: dict[str, PageFile], first: str
) -> Iterator[_Session]:
    """`first`, then the newest. Small talk changed no file, and asked no more than two short questions."""
    for name in sorted(dict.fromkeys(page.keys.session for page in records), key=lambda name: name != first):
        own = [page for page in records if page.keys.session == name][:2]
        files = [unwritten.get(page.path) or reread(run.root, page.note) for page in own]
        if document := files[0].document:
            body = "".join(file.body for file in reversed(files))
            entries = transcript.entries_in(transcript.parse(body))
            kinds, asked = {e.kind for e in entries}, [e.text for e in entries if e.kind == ASKED]
            is_slight = kinds <= {ASKED, ANSWERED} and 0 < len(asked) <= 2
            is_small_talk = is_slight and all(re.fullmatch(_SMALL_TALK, text) for text in asked)
            is_called_off = kinds == {ASKED} and len(asked[0]) < 20  # a command that got no answer
            yield _Session(own[0], document.body_line, body, kinds, is_small_talk or is_called_off)


def _handoffs(sessions: Iterator[_Session], own: str) -> list[_Session]:
    """The main one is the session's own record if it has one, else the latest that was no small talk.

    Since that is a guess, the very latest follows, and the real one before, and the last that changed files.
    """
    every, real, changing = list[_Session](), list[_Session](), list[_Session]()
    for each in sessions:
        every.append(each)
        if not each.is_small_talk:
            real.append(each)
        changing = [each for each in real if CHANGED in each.kinds]
        if len(real) >= (2 if changing else 8):  # look further back while none has changed a file
            break
    picked = [each for each in every if each.page.keys.session == own]
    picked += [*real[:1], *every[:1], *real[1:2], *changing[:1]] if real else every[:2]
    return list({each.page.path: each for each in picked}.values())[:4]


def _fitted(shown: Sequence[_Session], own: str, room: int) -> list[Piece]:
    """Each takes what it needs, less a little for every one that is still to come."""
    pieces: list[Piece] = []
    for number, each in enumerate(shown, 1):
        reason = "this session" if each.page.keys.session == own else "where a session left off"
        share = room - size(pieces) - _ASIDE * (len(shown) - number)
        pieces += filter(None, [_handoff(each, reason, share)])
    return pieces


def _handoff(session: _Session, reason: str, room: int) -> Piece | None:
    limit = 3 * room  # characters
    while limit > 40 and (text := transcript.left_off(session.body, limit)):
        piece = redacted(Piece(session.page, session.line, text, reason, dated=True))
        if (tokens := size([piece])) <= room:
            return piece
        limit = min(limit, len(text)) * room // tokens * 19 // 20
    return None


def _left_out(facts: int, shown: int) -> str:
    count = f"{facts - shown} or more" if facts >= _MOST_FACTS else f"{facts - shown}"
    return f"Other memories of this project, left out for lack of room: {count}.\n" if facts > shown else ""


def _recent(records: Sequence[Page], shown: set[str | None]) -> str:
    lines, room = ["## Other recent sessions\n"], _LIST
    for page in records:
        if page.keys.session not in shown and not page.note.title.startswith("Session: /"):  # never answered
            shown.add(page.keys.session)
            title = withhold(page.note.title).text.removeprefix("Session: ")[:100]
            line = f"- {iso_day(page.edited_at)}: {title} ({page.path})\n"
            if (room := room - count_tokens(line)) < 0:
                break
            lines.append(line)
    return "".join(lines) if lines[1:] else ""
