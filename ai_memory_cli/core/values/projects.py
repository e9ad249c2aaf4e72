"""What a page's `project` means.

An agent's project is a name and a digest, as in `shop@3f2a1c9b`, or `global`. Any other value is the user's
own, since many people have such a key already: it hides a page from no one, and sends it to no one.
"""

import re
from collections.abc import Container

from .page import Note
from .paths import fold

GLOBAL, ALL = "global", "all"
SESSIONS = "agent-sessions/"  # the folder in which hooks record
_ID = re.compile(r"([^\s@]+)@[0-9a-f]{8}")


def project_name(project: str) -> str:
    """Without its digest."""
    found = _ID.fullmatch(project)
    return found[1] if found else project


def is_named(project: str | None, wanted: str) -> bool:
    """Whether `--project` selects a page. A bare name takes in every project of that name."""
    names = (fold(project), fold(project_name(project))) if project else ("none",)
    return fold(wanted) in (*names, ALL)


def is_agents(project: str | None) -> bool:
    """Whether pages with this value are given to agents at a session's start."""
    return project == GLOBAL or bool(project and _ID.fullmatch(project))


def is_visible(project: str | None, own: Container[str]) -> bool:
    """Whether an agent that works on the project with these ids finds a page without asking for more."""
    return not project or project in own or not _ID.fullmatch(project)


def is_session(note: Note) -> bool:
    """Whether a page is a hook's record of a session, in its own folder or in the archive's copy of that."""
    return f"/{SESSIONS}" in f"/{note.path}" and bool(note.keys.session) and is_agents(note.project)
