"""Reading a page a piece at a time, and changing its text without losing anyone else's."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from math import floor

from ..core.disk import files
from ..core.pages.document import Document
from ..core.pages.read import PageFile, from_text, read_page
from ..core.run.base import Base
from ..core.run.lookup import find
from ..core.run.run import begin, render, writing
from ..core.run.view import View
from ..core.scores.events import LOW
from ..core.values.errors import ChangedError, PageError, UsageError
from ..core.values.page import Page
from .append import placed
from .info import PageInfo
from .keys import describe_alone, unmarked
from .private import withhold
from .secrets import Redacted
from .show import Shown, show

READ_CHARS = 16_000
_PARTIAL = "-part"  # ends the hash given to someone who has seen only some of the page


@dataclass(frozen=True, kw_only=True)
class Excerpt(Shown):
    """A page of which `body` is only a piece."""

    offset: int
    next_offset: int | None
    total_chars: int


@dataclass(frozen=True, kw_only=True)
class Updated(PageInfo):
    content_hash: str  # of the text as it is now, for the next update
    changed: bool
    redacted: tuple[str, ...]  # the kinds of secret that were taken out of the new text


def read(
    vault: Base, page: str, *, line: int = 0, offset: int = 0, limit: int = READ_CHARS, track: bool = True
) -> Shown:
    """As `show`, with at most 16,000 characters of the body. Less than all of it comes as an `Excerpt`.

    It starts `offset` characters into the body or, with no offset, at a `line` of the file, as in a hit.
    """
    if min(offset, line) < 0 or limit < 1:
        raise UsageError("`offset` counts from 0, and `line` and `limit` from 1.")
    shown = show(vault, page, track=track)
    if line and not offset:
        document = read_page(vault.root, shown.trash_path or shown.path).document
        ends = [end.end() for end in re.finditer(r"\r\n?|\n", shown.body)]
        offset = [0, *ends[: max(0, line - (document.body_line if document else 1))]][-1]
    end, total = offset + min(limit, READ_CHARS), len(shown.body)
    if offset == 0 and end >= total:
        return shown
    fields = vars(replace(shown, body=shown.body[offset:end], content_hash=shown.content_hash + _PARTIAL))
    return Excerpt(**fields, offset=offset, next_offset=end if end < total else None, total_chars=total)


def update(
    vault: Base, page: str, body: str, content_hash: str, *, old: str | None = None, append: bool = False
) -> Updated:
    """Replace a page's text with `body`, or only the passage `old`, or `append` to it.

    Raises ChangedError unless the text is still the one that `content_hash` came with.
    Secrets are taken out of the new text. The front matter stays as it is, but for the record of the edit,
    and a mark of `stale` or `wrong`, which goes.
    """
    if append and old is not None:
        raise UsageError("Give `old` or `append`, not both.")
    with begin(vault) as run:
        path = find(View(run), page)
        with writing(run) as run:
            file = run.read(path)
            document = file.readable()
            digest, partial, _ = content_hash.strip().lower().partition(_PARTIAL)
            if digest != document.digest:
                raise ChangedError(path, "it has changed since that hash was read; read it again, then retry")
            if old is None and not append and (partial or len(document.body) > READ_CHARS):
                raise PageError(path, "it was not given in one read, so change a passage, with `old`")
            [after] = run.pages([file.note])
            text, redacted = _without_secrets(path, document, body, old, append)
            edited = _with_body(file, text)
            if changed := edited.note.digest != document.digest:
                after = after._replace(note=edited.note, edited_at=floor(run.now))
                # As with `mem edit`, a page that has no tier gets none of mem's keys.
                keyed = (after.tier or after.keys.marked_as) and not edited.note.unwritable
                after = _corrected(after) if keyed else after
                files.replace(run.root, path, file.data, render(edited, after) if keyed else edited.data)
                if keyed:
                    run.wrote(after._replace(note=file.note))
            return Updated(
                **vars(describe_alone(run, after)),
                content_hash=after.note.digest + partial,
                changed=changed,
                redacted=redacted,
            )


def _corrected(page: Page) -> Page:
    """What was stale or wrong has been put right, so its salience leaves the floor too."""
    if page.keys.marked_as and page.salience == LOW:
        page = page.with_keys(salience=page.defaults.salience_for(page.tier))
    return unmarked(page)


def _without_secrets(path: str, document: Document, body: str, old: str | None, append: bool) -> Redacted:
    """The page's new text. A secret that the user keeps in it is not the agent's to destroy."""
    if not withhold(document.body).kinds:  # all of it, since `body` may be the value after a `password:`
        return withhold(_new_body(path, document, body, old, append))
    given = withhold(body)
    if given.kinds and not append and withhold(document.body if old is None else old).kinds:
        raise PageError(path, "a secret in that text would be lost; change a passage without one, with `old`")
    return Redacted(_new_body(path, document, given.text, old, append), given.kinds)


def _new_body(path: str, document: Document, body: str, old: str | None, append: bool) -> str:
    current, newline = document.body, document.newline

    def in_kind(text: str) -> str:
        return re.sub(r"\r\n?|\n", newline, text)

    if old is not None:
        old = old if old in current else in_kind(old)
        start = current.find(old)
        if start < 0:
            raise PageError(path, "`old` is not in its text; copy the passage exactly as `read` gives it")
        if current.find(old, start + 1) >= 0:
            raise PageError(path, "`old` is in its text more than once; take in more of the words around it")
        return current.replace(old, in_kind(body))
    if not body.strip():
        raise UsageError("`body` is empty. To be rid of a page, forget it: that can be undone.")
    text = in_kind(body.strip("\r\n"))
    if append:
        before, rest = placed(path, document.text, text.replace(newline, "\n"), "", outline=False)
        return (before + rest)[document.header.body :]
    return current if body == current else current.removesuffix(current.lstrip("\r\n")) + text + newline


def _with_body(file: PageFile, body: str) -> PageFile:
    path, document = file.note.path, file.readable()
    head, newline = document.text[: document.header.body], document.newline
    if not head:
        with suppress(PageError):
            if (bare := from_text(path, document.bom + body)).body == body:
                return bare
        head = f"---{newline}---"  # the body would pass for front matter, so an empty one goes first
    return from_text(path, document.bom + head + ("" if head[-1] in "\r\n" else newline) + body)
