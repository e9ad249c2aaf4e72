"""session end."""

from typing import Annotated

import typer

from ..app.agents.sessions import Ended
from . import options as opt
from .call import Call
from .output import count, say
from .words import outlook


def end(
    call: Call,
    name: Annotated[str, typer.Argument(metavar="NAME", help="As given to `mem new --session`.")],
    dry_run: opt.DryRun = False,
) -> None:
    """Make a session's working pages episodic and unpinned. Their age starts again.

    \b
    mem session end billing
    """

    def render(done: Ended) -> None:
        now = call.now
        for page in done.pages:
            say((page.path, "bold"), f": {page.tier}. {outlook(page, now)}")
        if done.pages:
            say(f"{'Would end' if done.dry_run else 'Ended'} {done.session}: {count(len(done.pages))}.")
        elif not done.problems:
            others = f" Open sessions: {', '.join(done.open_sessions)}." if done.open_sessions else ""
            say(f"Session {done.session} has no working pages.{others}")

    result = call.vault.end_session(name, dry_run=dry_run)
    call.report(result, render, failed=result.problems)


GROUP = ("End a working session.", {"end": end})
