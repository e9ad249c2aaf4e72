"""The pages that record agents' sessions. It uses no catalogue, since a hook has no time for that.

A session is a row of pages, numbered from the second on. Events go to its last page. Only a request starts
the next one, when the last is full or belongs to another project, so an answer stays with its request.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from math import floor
from typing import NamedTuple

from ...core.disk import files
from ...core.local import audiences
from ...core.local.lock import vault_lock
from ...core.pages.document import Document
from ...core.values.errors import LockedError, MemError, UnreadableError
from ...core.values.page import MAX_PAGE_BYTES, SESSIONS, project_name
from ...core.values.times import iso_day
from ...notes import transcript

PAGE_CHARS = 48_000  # a page is full at this length
_MOST_CHARS = 500_000  # where even one turn goes on in another page
_PATIENCE = 0.05  # seconds: enough for another small write, and no wait for a sweep


class Spooled(NamedTuple):
    """One event's entries. A hook must not wait for the lock, so it leaves them in `.mem/local/turns`."""

    client: str
    session: str
    project: str
    at: float
    entries: tuple[transcript.Entry, ...]


class SessionPage:
    """One page of a session, while entries are added to it."""

    def __init__(self, path: str, old: Document | None, first: Spooled, title: str = "") -> None:
        """A new page with no `title` takes one from its entries."""
        self.path, self.old, self.first, self.last = path, old, first, first
        self.project = old.values.get("project") if old else first.project
        self.sections = transcript.parse(old.body) if old else []
        self.title = str(old.values.get("title") or "") if old else title
        self._before = self.sections.copy()

    def ends_before(self, event: Spooled, entry: transcript.Entry) -> bool:
        length = sum(len(part if isinstance(part, str) else part.text) for part in self.sections)
        is_over = length >= PAGE_CHARS or event.project != self.project
        return length >= _MOST_CHARS or (is_over and transcript.starts_turn(self.sections, entry))

    def add(self, event: Spooled, entry: transcript.Entry) -> None:
        transcript.add(self.sections, entry)
        self.last = event

    def data(self) -> bytes:
        """The page's bytes. Its title follows the session until the user gives it another."""
        old, first, title = self.old, self.first, transcript.title(self.sections)
        if old and self.sections == self._before:
            return old.data
        if old:
            head = old.bom + old.text[: old.header.body]
            head = head.replace(_title_line(transcript.title(self._before)), _title_line(title), 1)
            new = Document(head + transcript.markdown(self.sections).replace("\n", old.newline))
            keys = new.keys
        else:
            theirs = f"{_title_line(self.title or title)}\nproject: {first.project}\nagent: {first.client}"
            head = f"---\n{theirs}\ntier: episodic\n---\n"
            new = Document(head + transcript.markdown(self.sections))
            keys = new.keys._replace(created_at=floor(first.at), session=first.session)
        return new.with_keys(keys._replace(updated_at=floor(self.last.at), content_hash=new.digest)).data

    def next_title(self, number: int) -> str:
        is_own = self.title in ("", transcript.title(self._before))
        title = transcript.title(self.sections) if is_own else " ".join(self.title.split())
        return re.sub(r" \(\d+\)$", "", title) + f" ({number})"

    def save(self, root: str, data: bytes) -> None:
        if not self.old:
            files.create(root, self.path, data)
        elif data != self.old.data:
            files.replace(root, self.path, self.old.data, data)


def _title_line(title: str) -> str:
    return f"title: {json.dumps(title, ensure_ascii=False)}"  # JSON is YAML too


def spool(root: str, spooled: Spooled) -> None:
    folder, name = files.local_folder(root), f"turns/{time.time_ns():020}-{os.urandom(4).hex()}"
    files.make_folder(f"{folder}/turns")
    with files.appending(f"{folder}/{name}", audiences.private(os.stat(folder).st_uid)) as file:
        file.write(json.dumps(spooled).encode())
    os.rename(f"{folder}/{name}", f"{folder}/{name}.json")  # so that no one reads half of it


def waiting(root: str) -> dict[str, Spooled]:
    """By file, oldest first."""
    folder, found = f"{root}/{files.LOCAL}/turns", {}
    for name in sorted(names_in(folder)):
        if name.endswith(".json"):
            # It is another user's, another hook has taken it, or a power cut tore it.
            with suppress(OSError, ValueError, TypeError), open(f"{folder}/{name}", "rb") as file:
                spooled = Spooled(*json.load(file))
                entries = tuple(transcript.Entry(*entry) for entry in spooled.entries)
                found[file.name] = spooled._replace(entries=entries)
    return found


def write_spooled(root: str) -> None:
    """Move the spooled entries to their pages, unless someone else has the lock, who will do it then."""
    with suppress(LockedError):
        while waiting(root):  # again, for a hook that gave up on the lock while this one had it
            with vault_lock(root, _PATIENCE):
                _write_all(root, waiting(root))


def _write_all(root: str, spooled: dict[str, Spooled]) -> None:
    failure = None
    for session in dict.fromkeys(event.session for event in spooled.values()):
        own = {file: event for file, event in spooled.items() if event.session == session}
        try:
            for draft in drafts(root, list(own.values()), names_in(f"{root}/{SESSIONS}")):
                draft.save(root, draft.data())
        except (MemError, OSError) as error:  # one session's trouble holds up no other
            failure = error
            continue
        for file in own:
            os.unlink(file)
    if failure:
        raise failure


def drafts(root: str, events: Sequence[Spooled], names: Iterable[str], row: str = "") -> list[SessionPage]:
    """The pages that one session's events change or start. `names` are those of the folder's files.

    Turns that come before the session's pages need a `row` of pages apart, under that name.
    """
    if not events:
        return []
    row = row or events[0].session
    number, name = last_page(names, row)
    # If that page has been broken, the session goes on in a new one.
    old = _read(f"{root}/{SESSIONS}{name}") if name else None
    pages = [SessionPage(SESSIONS + name, old, events[0])] if old else []
    for event in events:
        for entry in event.entries:
            if not pages or pages[-1].ends_before(event, entry):
                number += 1
                title = pages[-1].next_title(number) if pages and pages[-1].project == event.project else ""
                name = f"{iso_day(event.at)}-{project_name(event.project)}-{digest(row)}"
                ending = f"-{number}.md" if number > 1 else ".md"
                pages.append(SessionPage(SESSIONS + name + ending, None, event, title))
            pages[-1].add(event, entry)
    return pages


def names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def last_page(names: Iterable[str], session: str) -> tuple[int, str]:
    """The number and name of a session's last page among these, or 0 and nothing."""
    own = digest(session)
    found = (re.fullmatch(rf".*-{own}(?:-(\d+))?\.md", name) for name in names if own in name)
    return max(((int(each[1] or 1), each[0]) for each in found if each), default=(0, ""))


def digest(session: str) -> str:
    return sha256(session.encode()).hexdigest()[:10]


def _read(file: str) -> Document | None:
    if os.path.isfile(file) and not os.path.islink(file) and os.path.getsize(file) < MAX_PAGE_BYTES // 2:
        with suppress(OSError, UnicodeDecodeError, UnreadableError), open(file, "rb") as opened:
            document = Document(opened.read().decode())
            return None if "\0" in document.text or document.why_unwritable() else document
    return None
