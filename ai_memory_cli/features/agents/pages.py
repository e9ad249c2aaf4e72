"""The pages that record agents' sessions. A hook has no time for the settings or the catalogue."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count
from math import floor
from typing import Any, NamedTuple

from ...core.disk import files
from ...core.local.lock import vault_lock
from ...core.pages.read import PageFile, compose, from_text, parse_page, read_page
from ...core.values.errors import LockedError, MemError, PageError, UnreadableError
from ...core.values.projects import SESSIONS, project_name
from ...core.values.times import iso_day
from ...notes import transcript
from . import spool
from .spool import Spooled

_PATIENCE = 0.05  # seconds: enough for another small write, and no wait for a sweep


class Rewrite(NamedTuple):
    old: PageFile | None
    new: PageFile


def write_spooled(root: str) -> None:
    """Move the spooled entries to their pages, unless someone else has the lock."""
    with suppress(LockedError):
        while spool.waiting(root):  # again, for a hook that gave up on the lock while this one had it
            with vault_lock(root, _PATIENCE):
                _write_all(root, spool.waiting(root))


def _write_all(root: str, waiting: dict[str, Spooled]) -> None:
    failure = None
    for old, new in with_events(root, list(waiting.values())):
        try:
            if old is None:
                files.create(root, new.note.path, new.data)
            elif new.data != old.data:
                files.replace(root, new.note.path, old.data, new.data)
        except (MemError, OSError) as error:  # one page's trouble holds up no other
            failure = error
            continue
        for file, event in waiting.items():
            if new.note.path.endswith(_ending(event)):
                os.unlink(file)
    if failure:
        raise failure


def with_events(root: str, events: Sequence[Spooled]) -> Iterator[Rewrite]:
    """Each session's page, as it is and as these events will leave it."""
    for ending in dict.fromkeys(map(_ending, events)):
        own = [event for event in events if _ending(event) == ending]
        yield _continued(root, own) or Rewrite(None, _begun(root, own))


def _continued(root: str, events: Sequence[Spooled]) -> Rewrite | None:
    """None if the page has been trashed, moved or broken: the session then goes on in a new one."""
    folder, ending = f"{root}/{SESSIONS}", _ending(events[0])
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    for name in sorted(name for name in names if name.endswith(ending)):
        with suppress(PageError, UnreadableError):
            document = (old := read_page(root, SESSIONS + name)).readable()
            body = transcript.with_entries(document.body, _entries(events))
            if body == document.body:
                return Rewrite(old, old)
            head = document.bom + document.text[: document.header.body]
            new = from_text(old.note.path, head + body.replace("\n", document.newline))
            return Rewrite(old, _stamped(new, events[-1].at))
    return None


def _begun(root: str, events: Sequence[Spooled]) -> PageFile:
    first, entries = events[0], _entries(events)
    start = f"{SESSIONS}{iso_day(first.at)}-{project_name(first.project)}"
    paths = (start + f"-{number}" * (number > 1) + _ending(first) for number in count(1))
    path = next(path for path in paths if not os.path.lexists(f"{root}/{path}"))
    theirs = {"title": transcript.title(entries), "project": first.project, "agent": first.client}
    file = compose(path, theirs, transcript.with_entries("", entries))
    return _stamped(file, events[-1].at, tier="episodic", created_at=floor(first.at), session=first.session)


def _entries(events: Sequence[Spooled]) -> list[transcript.Entry]:
    return [entry for event in events for entry in event.entries]


def _stamped(file: PageFile, at: float, **more: Any) -> PageFile:
    document = file.readable()
    keys = document.keys._replace(updated_at=floor(at), content_hash=document.digest, **more)
    return parse_page(file.note.path, document.with_keys(keys).data)


def _ending(event: Spooled) -> str:
    """A session that is resumed in another project goes on in a page of that project."""
    return f"-{sha256(f'{event.project} {event.session}'.encode()).hexdigest()[:10]}.md"
