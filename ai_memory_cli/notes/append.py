"""Adding text to the end of a page.

It must start at once, so it parses no page and opens no cache. To the rest of mem it is just an edit.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from ..core.config import load_settings
from ..core.disk import files
from ..core.editors.daily_notes import is_logseq_page
from ..core.local.lock import vault_lock
from ..core.run.base import Base
from ..core.run.lookup import find, on_disk
from ..core.run.lost_settings import check_settings
from ..core.values.errors import ChangedError, MemError, PageError, UsageError
from ..core.values.page import MAX_PAGE_BYTES
from ..core.values.paths import well_formed
from . import editing

_TRIES = 20
_LINE_END = r"\r\n?|\n"
_ITEM = r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]"


class Appended(NamedTuple):
    path: str
    created: bool
    changed: bool
    line: int | None  # where the new text starts
    notices: tuple[str, ...] = ()


def append(vault: Base, page: str, text: str) -> Appended:
    """Add `text` as a paragraph, or in Logseq as a bullet. By its path, a page is found without a search."""
    text = checked_text(text)
    paths = on_disk(vault, load_settings(vault.root).ignore, page, any_case=True)
    if len(paths) != 1:
        from ..core.run.run import begin  # a path needs no SQLite
        from ..core.run.view import View

        with begin(vault) as run:
            paths = [find(View(run), page)]
    return add_text(vault, paths[0], text)


def checked_text(text: str) -> str:
    text = re.sub(_LINE_END, "\n", text.removeprefix("\ufeff")).rstrip().lstrip("\n")
    if not text:
        raise UsageError("The text is empty, so nothing was added.")
    if "\0" in text or text != well_formed(text):
        raise UsageError("The text is not UTF-8, so nothing was added.")
    return text


def add_text(vault: Base, path: str, text: str, *, start: str | None = None) -> Appended:
    """A page that is missing is made from `start`, if that is given. With no text, that is all."""
    root, bullet = vault.root, is_logseq_page(vault.root, path)
    entry = _as_bullet(text) if bullet and text else text
    with vault_lock(root, vault.lock_timeout, vault.while_waiting):
        check_settings(root)
        try:
            done, data = _write(root, path, entry, start)
        except OSError as error:
            raise PageError(path, f"{error.strerror or error}") from error
        if done.changed:
            editing.tell(root, path, entry)
            with suppress(OSError):  # the file's time dates the edit, so it goes by the vault's clock
                os.utime(f"{root}/{path}", (now := vault.now(), now))
    if done.changed and _hides_edit(data):
        from .edit import record_edit  # most pages need no YAML

        with suppress(MemError):  # the text is in, and to fail now would have it added twice
            record_edit(vault, path)
    return done


def _write(root: str, path: str, entry: str, start: str | None) -> tuple[Appended, bytes]:
    """An editor takes no lock. Where one saves first, the entry goes after what it saved."""
    for _ in range(_TRIES):
        with suppress(ChangedError, FileExistsError, FileNotFoundError):
            created = start is not None and not os.path.lexists(f"{root}/{path}")
            old = (start or "").encode() if created else _read(root, path)
            before, added = _joined(path, old, entry) if entry else (old, b"")
            if len(new := before + added) > MAX_PAGE_BYTES:
                raise PageError(path, "the page would be over the limit of 16 MiB")
            if created:
                files.create(root, path, new)
            elif added:
                files.replace(root, path, old, new)
            line = len(before.splitlines()) + 1 if added else None
            return Appended(path=path, created=created, changed=created or bool(added), line=line), new
    raise ChangedError(path, "another program keeps changing or moving it, so nothing was added")


def _read(root: str, path: str) -> bytes:
    file = f"{root}/{path}"
    if os.path.islink(file) or (os.path.exists(file) and not os.path.isfile(file)):
        raise PageError(path, "is not a regular file, so nothing was added")
    with open(file, "rb") as opened:
        return opened.read(MAX_PAGE_BYTES + 1)


def _joined(path: str, old: bytes, entry: str) -> tuple[bytes, bytes]:
    """The page up to the entry, and the entry, both with the page's own line ends."""
    try:
        text = old.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text and len(old) <= MAX_PAGE_BYTES:
        raise PageError(path, "the file is not UTF-8, so nothing was added; save it as UTF-8")
    newline = found[0] if (found := re.search(_LINE_END, text)) else "\n"
    text = re.sub(_LINE_END, "\n", text)
    kept = text.rstrip()
    if not kept:  # the entry must not pass for front matter
        gap = "---\n---\n" if entry.lstrip().startswith("---") else ""
    else:
        last = kept.rpartition("\n")[2]
        goes_on = re.match(_ITEM, entry) and re.match(rf"{_ITEM}|[ \t]", f"{last} ")
        gap = "\n" * ((1 if goes_on else 2) - text.count("\n", len(kept)))
    return old + gap.replace("\n", newline).encode(), f"{entry}\n".replace("\n", newline).encode()


def _as_bullet(text: str) -> str:
    return text if text.startswith("- ") else "- " + text.replace("\n", "\n  ")


def _hides_edit(data: bytes) -> bool:
    """Whether an `updated_at` with no hash beside it could outvote the file's time."""
    header = re.match(rb"(?s)(?:\xef\xbb\xbf)?\s*+---.*?\n(?:---|\.\.\.)", data)
    keys = header[0].lower() if header else b""
    return b"updated_at" in keys and b"content_hash" not in keys
