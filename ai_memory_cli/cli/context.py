"""context."""

import sys
from typing import Annotated

import typer

from ..app.search.context import BUDGET, Pack
from . import options as opt
from .call import Call
from .output import clean, is_terminal, warn


def context(
    call: Call,
    filters: opt.Filters,
    query: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="The task at hand.")] = None,
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The most that the pack may take.")] = BUDGET,
    session: Annotated[
        str | None, typer.Option(metavar="NAME", help="Leave out other sessions' working pages.")
    ] = None,
    limit: opt.Limit = None,
    no_track: opt.NoTrack = False,
) -> None:
    """Print one markdown pack for a prompt, within a budget.

    The latest working pages come first, then the best passages for the query, or with no query the pinned and strongest pages. Only what the query found counts as read. From a folder outside the vault, other projects' pages are left out.

    \b
    mem context --budget 1000
    mem context "why do invoices retry twice" --session billing
    """  # noqa: E501

    def render(pack: Pack) -> None:
        sys.stdout.write(clean(pack.text, keep="\n\t") if is_terminal() else pack.text)
        if pack.redacted:
            warn((f"Redacted: {', '.join(pack.redacted)}.", "dim"))
        if not pack.parts:
            warn("No pages match.")

    pack = call.vault.context(
        " ".join(query or ()),
        budget=budget,
        session=session,
        limit=limit,
        track=not no_track,
        **filters,
    )
    call.report(pack, render)
