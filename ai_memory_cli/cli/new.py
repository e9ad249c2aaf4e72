"""new and edit."""

from typing import Annotated

import typer

from ..app.results import Changes, PageInfo
from . import options as opt
from .call import Call
from .editor import open_editor
from .output import say
from .today import piped
from .words import outlook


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
    vault = call.vault
    body = piped() if body is None else body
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

    def render(done: Changes) -> None:
        [info] = done.pages
        say(
            "Saved " if done.changed else "No change to ", (info.path, "bold"), f". {outlook(info, call.now)}"
        )

    call.report(call.vault.edit(page, open_editor, track=not no_track), render)
