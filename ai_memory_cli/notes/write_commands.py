"""The commands that write text: today, append, new and edit."""

import sys
from typing import TYPE_CHECKING

from ..cli import options as opt
from ..cli.call import Call
from ..cli.editor import chosen_editor, open_editor
from ..cli.output import clean, has_keyboard, say
from ..core.values.errors import UsageError
from ..core.values.page import MAX_PAGE_BYTES
from .append import Appended

if TYPE_CHECKING:
    from .info import PageInfo

_UNDER = opt.option("--under HEADING", "Add it there, not at the end.")
_TEXT = opt.argument("TEXT", "Default: stdin, or the editor.", None)


def _given(words: list[str] | None) -> str | None:
    """What was typed, or else piped in. None if it is to be written in the editor."""
    if words and words != ["-"]:
        return " ".join(words)
    try:
        piped = "" if has_keyboard() else sys.stdin.buffer.read(MAX_PAGE_BYTES + 1).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The text on stdin is not UTF-8, or is over 16 MiB.") from None
    return piped if piped or words else None


def _render(done: Appended) -> None:
    if done.line:
        line = f"{'Started' if done.created else 'Added to'} {done.path}:{done.line}"
    else:
        line = f"{'Saved' if done.changed else 'No change to'} {done.path}"
    print(clean(line))  # `say` would load rich for a terminal, which takes longer than the work did


def today(call: Call, text: list[str] | None = _TEXT, under: str | None = _UNDER) -> None:
    """Add to the day's note, or open it.

    mem today Call the plumber about the boiler
    mem today --under Tasks "- [ ] Buy milk"
    git log -3 --oneline | mem today
    mem today
    """
    vault, given = call.vault, _given(text)
    if given is None:
        chosen_editor()  # no note is made where none can be opened
    _render(call.report(vault.today(given, editor=open_editor if given is None else None, under=under)))


def append(
    call: Call, page: str = opt.PAGE, text: list[str] | None = _TEXT, under: str | None = _UNDER
) -> None:
    """Add to a page, or open it.

    mem append reading-list "- [ ] Middlemarch"
    df -h | mem append servers/backup
    """
    vault, given = call.vault, _given(text)
    if given is not None:
        _render(call.report(vault.append(page, given, under=under)))
    else:
        done = vault.edit(page, open_editor)
        _render(call.report(Appended(done.pages[0].path, False, bool(done.changed), None, done.notices)))


def new(
    call: Call,
    title: str = opt.argument("TITLE", "It also gives the file its name."),
    body: str | None = opt.option("--body TEXT", "Default: stdin, or the editor."),
    tier: str | None = opt.TIER,
    tag: list[str] | None = opt.option("--tag TAG", "Repeat for several."),
    salience: float | None = opt.SALIENCE,
    pin: bool = opt.flag("--pin", "Keep it, whatever its score."),
    ttl: str | None = opt.option("--ttl TIME", "Expire it after, say, 7d."),
    session: str | None = opt.option("--session NAME", "Its working session."),
    path: str | None = opt.option("--path PATH", "A file, or a folder/."),
    supersedes: list[str] | None = opt.option(
        "--supersedes PAGE", "A page that it corrects. Repeat for several."
    ),
    project: str | None = opt.option("--project NAME", "Its project: a name, a folder, or global."),
) -> None:
    """Write a page. It never overwrites one.

    It goes in the current folder. The tier is that of a matching rule, else episodic.

    mem new "Call with the bank" --body "Fixed rate ends in May." --ttl 90d
    git log -5 | mem new "Release notes" --tier semantic --path work/
    """
    vault, body = call.vault, _given(None if body is None else [body])
    page: PageInfo = vault.new(
        title,
        body or "",
        tier=tier,
        tags=tag or (),
        salience=salience,
        pin=pin,
        ttl=ttl,
        session=session,
        path=path,
        supersedes=supersedes,
        project=project,
    )
    # The page is written first, so nothing typed can be lost to a bad option.
    if body is None and has_keyboard():
        [page] = vault.edit(f"{vault.root}/{page.path}", open_editor, track=False).pages
    _say_outlook(call, "Wrote", call.report(page))


def edit(call: Call, page: str = opt.PAGE, no_track: bool = opt.NO_TRACK) -> None:
    """Open a page in $VISUAL or $EDITOR. This counts as a read.

    mem edit sourdough
    mem edit howto/deploy.md:14
    """
    done = call.report(call.vault.edit(page, open_editor, track=not no_track))
    _say_outlook(call, "Saved" if done.changed else "No change to", *done.pages)


def _say_outlook(call: Call, done: str, page: "PageInfo") -> None:
    from ..cli.words import outlook  # `today` has no time for the sweep's modules

    say(f"{done} ", (page.path, "bold"), f". {outlook(page, call.now)}")
