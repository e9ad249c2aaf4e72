"""Adding text to a page: under a heading, or else at its end, but above a plug-in's data.

It must start at once, so it reads no YAML and opens no cache. To the rest of mem it is just an edit.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from zlib import crc32

from ..core.config import load_settings
from ..core.disk import files
from ..core.editors.settings import is_logseq_page
from ..core.local.ledger import record_uses
from ..core.local.lock import vault_lock
from ..core.pages.header import Header, locate
from ..core.run.base import Base
from ..core.run.lookup import find, on_disk
from ..core.run.lost_settings import check_settings
from ..core.values.errors import ChangedError, MemError, PageError, UnreadableError, UsageError
from ..core.values.links import loose
from ..core.values.page import MAX_PAGE_BYTES, MAX_PARSED
from ..core.values.paths import well_formed
from ..core.values.times import DAY

_TRIES = 20
_EDITING = f"{files.LOCAL}/editing"  # a file for each page that mem has open in an editor
_ABANDONED = 7 * DAY
_LINE_END = r"\r\n?|\n"
_ITEM = r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]"
_HASHES = r"^#++|\s#++\s*$"  # around a heading's title, which may itself end in one, as `C#` does
_LANE_LIMIT = r" \(\d\d?\)$"  # on a Kanban board, `Doing (3)` is the lane `Doing`, for three cards
# What must end a file: a Kanban board's archive (after a rule) and settings, or an Excalidraw drawing's data.
_KANBAN_END = r"(?m)^(?:\*\*\*\s++## |%% kanban:settings)"
_DRAWING_END = r"(?m)^(?:%%\s++)?##? (?:Excalidraw Data\s|Text Elements\s|Drawing\s++```)"


class Appended(NamedTuple):
    path: str
    created: bool
    changed: bool
    line: int | None  # where the new text starts
    notices: tuple[str, ...] = ()


def append(vault: Base, page: str, text: str, *, under: str | None = None) -> Appended:
    """Add `text` as a paragraph, or in Logseq as a bullet, at the page's end or `under` a heading.

    By its path, a page is found without a search.
    """
    text = checked_text(text)
    paths = on_disk(vault, load_settings(vault.root).ignore, page, any_case=True)
    if len(paths) != 1:
        from ..core.run.run import begin  # a path needs no SQLite
        from ..core.run.view import View

        with begin(vault) as run:
            paths = [find(View(run), page)]
    return add_text(vault, paths[0], text, under=under)


def checked_text(text: str) -> str:
    text = re.sub(_LINE_END, "\n", text.removeprefix("\ufeff")).rstrip().lstrip("\n")
    if not text:
        raise UsageError("The text is empty, so nothing was added.")
    if "\0" in text or text != well_formed(text):
        raise UsageError("The text is not UTF-8, so nothing was added.")
    return text


def add_text(
    vault: Base, path: str, text: str, *, start: str | None = None, under: str | None = None
) -> Appended:
    """A page that is missing is made from `start`, if that is given. With no text, that is all."""
    root, under = vault.root, checked_text(under).strip() if under else ""
    with vault_lock(root, vault.lock_timeout, vault.while_waiting):
        check_settings(root)
        try:
            done, page = _write(root, path, text, start, under)
        except OSError as error:
            raise PageError(path, f"{error.strerror or error}") from error
        if done.changed:
            _tell_editors(root, path, text, under)
            with suppress(OSError):  # the file's time dates the edit, so it goes by the vault's clock
                os.utime(f"{root}/{path}", (now := vault.now(), now))
                record_uses(root, [now], now, by_agent=vault.by_agent)
    keys = page[: _header(page).body].lower()
    if done.changed and "updated_at" in keys and "content_hash" not in keys:  # it would outvote that time
        from .edit import record_edit  # most pages need no YAML

        with suppress(MemError):  # the text is in, and to fail now would have it added twice
            record_edit(vault, path)
    return done


def _write(root: str, path: str, entry: str, start: str | None, under: str) -> tuple[Appended, str]:
    """An editor takes no lock. Where one saves first, the entry goes into what it saved."""
    for _ in range(_TRIES):
        with suppress(ChangedError, FileExistsError, FileNotFoundError):
            created = start is not None and not os.path.lexists(f"{root}/{path}")
            old = (start or "") if created else _read(root, path)
            text = old.removeprefix("\ufeff")
            new, line = old.encode(), None
            if entry:
                before, rest = placed(path, text, entry, under, outline=is_logseq_page(root, path))
                new = (old.removesuffix(text) + before + rest).encode()
                line = len(before.encode().splitlines()) + 1
            if len(new) > MAX_PAGE_BYTES:
                raise PageError(path, "the page would be over the limit of 16 MiB")
            if created:
                files.create(root, path, new)
            elif entry:
                files.replace(root, path, old.encode(), new)
            return Appended(path=path, created=created, changed=created or bool(entry), line=line), text
    raise ChangedError(path, "another program keeps changing or moving it, so nothing was added")


def _read(root: str, path: str) -> str:
    file = f"{root}/{path}"
    if os.path.islink(file) or (os.path.exists(file) and not os.path.isfile(file)):
        raise PageError(path, "is not a regular file, so nothing was added")
    if os.path.getsize(file) > MAX_PAGE_BYTES:
        raise PageError(path, "the page is over the limit of 16 MiB")
    with suppress(UnicodeDecodeError), open(file, "rb") as opened:
        if "\0" not in (text := opened.read().decode()):
            return text
    raise PageError(path, "the file is not UTF-8, so nothing was added; save it as UTF-8")


def _header(text: str) -> Header:
    with suppress(UnreadableError):
        return locate(text)
    return Header()


def placed(path: str, text: str, entry: str, under: str, *, outline: bool) -> tuple[str, str]:
    """The page up to the entry, and from the entry on. The entry has the page's own line ends.

    A heading that the page lacks is added. `outline` is for Logseq, where each entry is a bullet.
    """
    header = _header(text)
    keys, end = text[: header.body], len(text)
    is_board = "kanban-plugin" in keys or "\n%% kanban:settings" in text
    if is_board or "excalidraw-plugin" in keys:
        data = re.search(_KANBAN_END if is_board else _DRAWING_END, text)
        end = data.start() if data else end
    if (outline and not entry.startswith("- ")) or (is_board and not re.match(_ITEM, entry)):
        entry = ("- " if outline else "- [ ] ") + entry.replace("\n", "\n  ")  # a board drops all but cards
    above = ""
    if name := " ".join(re.sub(r"^#++\s", "", under).split()):
        if end > MAX_PARSED:
            raise PageError(path, "a heading is not looked for in a page of over a million characters")
        if section := _section(text[header.body : end], name):
            end, indent = header.body + section[0], section[1]
        else:
            heading = " ".join(under.split()) if re.match(r"#+\s", under) else f"## {name}"
            above, indent = (f"- {heading}", "\t") if outline else (heading, "")
        entry = indent + entry.replace("\n", f"\n{indent}")
    newline = found[0] if (found := re.search(_LINE_END, text)) else "\n"
    if end < len(text):  # the blank lines stay above what follows
        filled = len(text[:end].rstrip())
        line_end = re.compile(_LINE_END).search(text, filled, end)
        end = line_end.end() if filled and line_end else filled
    before, after = text[:end], text[end:]
    if above:
        before += (_gap(before, above) + above).replace("\n", newline)
    before += _gap(before, entry).replace("\n", newline)
    below = "\n" if after and not outline and not re.match(r"[ \t]*[\r\n]", after) else ""
    return before, f"{entry}\n{below}".replace("\n", newline) + after


def _gap(before: str, entry: str) -> str:
    """A list item joins the list above it, and anything else starts a paragraph."""
    text = re.sub(_LINE_END, "\n", before)
    if not (kept := text.rstrip()):  # the entry must not pass for front matter
        return "---\n---\n" if entry.lstrip().startswith("---") else ""
    last = kept.rpartition("\n")[2]
    goes_on = re.match(_ITEM, entry) and re.match(rf"{_ITEM}|[ \t]", f"{last} ")
    return "\n" * ((1 if goes_on else 2) - text.count("\n", len(kept)))


def _section(body: str, name: str) -> tuple[int, str] | None:
    """Where the text under this heading ends, and the indent that an entry needs there.

    It ends at the next heading or rule. Under a heading that is a bullet, it ends with that bullet's own.
    """
    import pyromark

    data = re.sub(r"\r(?!\n)", "\n", body).encode()
    marks: list[tuple[int, str, str]] = []  # where each one's line starts, what leads up to it, and its text
    event: Any
    for event, span in pyromark.events_with_range(data.decode()):
        if event == "Rule" or ("Start" in event and "Heading" in event["Start"]):
            start = data.rfind(b"\n", 0, span["start"]) + 1
            lead = data[start : span["start"]].decode()
            line, _, underline = data[span["start"] : span["end"]].decode().partition("\n")
            # Not in a quotation. And one dash under a line is an empty bullet, whatever CommonMark says.
            if lead.strip() in ("", "-") and underline.split()[-1:] != ["-"]:
                marks.append((start, lead, "" if event == "Rule" else re.sub(_HASHES, "", line).strip()))
    spellings = (str.casefold, loose, lambda title: loose(re.sub(_LANE_LIMIT, "", title)))  # strictest first
    if not (fitting := [m for spell in spellings for m in marks if m[2] and spell(m[2]) == spell(name)]):
        return None
    start, lead, _ = fitting[0]
    if not lead.strip():
        end = next((mark[0] for mark in marks if mark[0] > start), len(data))
        return len(data[:end].decode()), ""
    indent = lead.partition("-")[0]
    outdented = re.compile(rb"\n(?=[ \t]{0,%d}\S)" % len(indent)).search(data, start)
    return len(data[: outdented.end() if outdented else None].decode()), f"{indent}\t"


@contextmanager
def keeping_appends(vault: Base, path: str) -> Iterator[list[str]]:
    """An editor may save over what is appended while it is open. That is added again, with a notice."""
    record, notices = f"{vault.root}/{_EDITING}/{_prefix(path)}{os.urandom(4).hex()}", list[str]()
    with suppress(OSError, MemError):  # nothing can be appended in a read-only vault
        if os.path.isdir(f"{vault.root}/.mem"):
            files.make_folder(f"{files.local_folder(vault.root)}/editing")
            os.close(os.open(record, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        yield notices
    finally:
        appended: list[list[str]] = []
        with suppress(OSError, ValueError), open(record, "rb") as file:
            appended.extend(map(json.loads, file))
        with suppress(OSError):
            os.unlink(record)
        saved = ""
        with suppress(OSError, PageError):
            saved = _bare_lines(_read(vault.root, path).removeprefix("\ufeff"))
        for to, text, under in appended:
            if to == path and _bare_lines(text) not in saved:
                line = add_text(vault, path, text, start="", under=under).line
                notices.append(f"{path}:{line}: the editor saved over an append, so that was added again.")


def _bare_lines(text: str) -> str:
    """Without the indents and bullets that an entry gets in an outline or on a board."""
    return re.sub(r"\r?\n[ \t]*(?:- (?:\[ \] )?)?", "\n", f"\n{text}\n")


def _tell_editors(root: str, path: str, text: str, under: str) -> None:
    with suppress(OSError), os.scandir(f"{root}/{_EDITING}") as records:
        for record in records:
            with suppress(OSError):
                if record.stat().st_mtime < time.time() - _ABANDONED:
                    os.unlink(record)
                elif text and record.name.startswith(_prefix(path)):
                    with open(os.open(record, os.O_WRONLY | os.O_APPEND), "wb") as file:
                        file.write(json.dumps([path, text, under]).encode() + b"\n")


def _prefix(path: str) -> str:
    return f"{crc32(os.fsencode(path)):08x}-"
