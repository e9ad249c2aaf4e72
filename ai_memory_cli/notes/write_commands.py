"""The commands that write text: today, append, new and edit."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import clean, has_keyboard, say
from ..core.values.errors import UsageError
from ..core.values.page import MAX_PAGE_BYTES
from .append import Appended

if TYPE_CHECKING:  # `today` and `append` start at once, so what only the others need is imported in them
    from ..sweep.results import Changes, PageInfo

Under = Annotated[str | None, typer.Option(metavar="HEADING", help="Add it there, not at the end.")]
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


def today(call: Call, text: Text = None, under: Under = None) -> None:
    """Add to the day's note, or open it.

    \b
    mem today Call the plumber about the boiler
    mem today --under Tasks "- [ ] Buy milk"
    git log -3 --oneline | mem today
    mem today
    """
    vault = call.vault
    if (given := _given(text)) is not None:
        call.report(vault.today(given, under=under), _render)
    else:
        from ..cli.editor import chosen_editor, open_editor

        chosen_editor()  # no note is made where none can be opened
        call.report(vault.today(editor=open_editor), _render)


def append(call: Call, page: opt.PageArgument, text: Text = None, under: Under = None) -> None:
    """Add to a page, or open it.

    \b
    mem append reading-list "- [ ] Middlemarch"
    df -h | mem append servers/backup
    """
    vault = call.vault
    if (given := _given(text)) is not None:
        call.report(vault.append(page, given, under=under), _render)
    else:
        from ..cli.editor import open_editor

        done = vault.edit(page, open_editor)
        edited = Appended(
            path=done.pages[0].path,
            created=False,
            changed=bool(done.changed),
            line=None,
            notices=done.notices,
        )
        call.report(edited, _render)


def new(
    call: Call,
    title: Annotated[str, typer.Argument(metavar="TITLE", help="It also gives the file its name.")],
    body: Annotated[str | None, typer.Option(metavar="TEXT", help="Default: stdin, or the editor.")] = None,
    tier: opt.Tier = None,
    tag: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Repeat for several.")] = None,
    salience: opt.Salience = None,
    pin: Annotated[bool, typer.Option("--pin", help="Keep it, whatever its score.")] = False,
    ttl: Annotated[str | None, typer.Option(metavar="TIME", help="Expire it after, say, 7d.")] = None,
    session: Annotated[str | None, typer.Option(metavar="NAME", help="Its working session.")] = None,
    path: Annotated[str | None, typer.Option("--path", metavar="PATH", help="A file, or a folder/.")] = None,
    supersedes: Annotated[
        list[str] | None, typer.Option(metavar="PAGE", help="A page that it corrects. Repeat for several.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its project: a name, a folder, or global.")
    ] = None,
) -> None:
    """Write a page. It never overwrites one.

    It goes in the current folder. The tier is that of a matching rule, else episodic.

    \b
    mem new "Call with the bank" --body "Fixed rate ends in May." --ttl 90d
    git log -5 | mem new "Release notes" --tier semantic --path work/
    """
    from ..cli.editor import open_editor
    from ..cli.words import outlook

    vault = call.vault
    if body in (None, "-"):
        body = piped() if body is None else piped() or ""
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
    if body is None:  # the page is written first, so nothing typed can be lost to a bad option
        [page] = vault.edit(f"{vault.root}/{page.path}", open_editor, track=False).pages
    call.report(page, lambda _: say("Wrote ", (page.path, "bold"), f". {outlook(page, call.now)}"))


def edit(call: Call, page: opt.PageArgument, no_track: opt.NoTrack = False) -> None:
    """Open a page in $VISUAL or $EDITOR. This counts as a read.

    \b
    mem edit sourdough
    mem edit howto/deploy.md:14
    """
    from ..cli.editor import open_editor
    from ..cli.words import outlook

    def render(done: "Changes") -> None:
        [info] = done.pages
        say(
            "Saved " if done.changed else "No change to ", (info.path, "bold"), f". {outlook(info, call.now)}"
        )

    call.report(call.vault.edit(page, open_editor, track=not no_track), render)
