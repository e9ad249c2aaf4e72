"""today and append."""

import sys
from typing import Annotated

import typer

from ..app.pages.append import Appended
from ..domain.errors import UsageError
from ..domain.page import MAX_PAGE_BYTES
from . import options as opt
from .call import Call
from .output import clean, has_keyboard

Text = Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="Default: stdin, or the editor.")]


def piped() -> str | None:
    """None where stdin is a terminal."""
    if has_keyboard():
        return None
    try:
        return sys.stdin.buffer.read(MAX_PAGE_BYTES + 1).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The text on stdin is not UTF-8, or is over 16 MiB.") from None


def _given(words: list[str] | None) -> str | None:
    if words == ["-"]:
        return piped() or ""
    return " ".join(words) if words else piped() or None


def _render(done: Appended) -> None:
    if done.line:
        line = f"{'Started' if done.created else 'Added to'} {done.path}:{done.line}"
    else:
        line = f"{'Saved' if done.changed else 'No change to'} {done.path}"
    print(clean(line))  # `say` would load rich for a terminal, which takes longer than the work did


def today(call: Call, text: Text = None) -> None:
    """Add to the day's note, or open it.

    \b
    mem today Call the plumber about the boiler
    git log -3 --oneline | mem today
    mem today
    """
    vault = call.vault
    if (given := _given(text)) is not None:
        call.report(vault.today(given), _render)
    else:
        from .editor import chosen_editor, open_editor  # adding text has no time for subprocess

        chosen_editor()  # no note is made where none can be opened
        call.report(vault.today(editor=open_editor), _render)


def append(call: Call, page: opt.PageArgument, text: Text = None) -> None:
    """Add to the end of a page, or open it.

    \b
    mem append reading-list "- [ ] Middlemarch"
    df -h | mem append servers/backup
    """
    vault = call.vault
    if (given := _given(text)) is not None:
        call.report(vault.append(page, given), _render)
    else:
        from .editor import open_editor  # as in `today`

        done = vault.edit(page, open_editor)
        edited = Appended(
            path=done.pages[0].path,
            created=False,
            changed=bool(done.changed),
            line=None,
            notices=done.notices,
        )
        call.report(edited, _render)
