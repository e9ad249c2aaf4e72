"""list."""

from typing import Annotated

import typer

from ..app.pages.list import SORTS, Listing
from ..app.pages.tags import Tags
from . import options as opt
from .call import Call
from .output import console, count, day, is_terminal, say, score, table, warn
from .words import reason


def list_pages(
    call: Call,
    filters: opt.Filters,
    limit: opt.Limit = None,
    sort: Annotated[
        str, typer.Option(metavar="KEY", help=f"{', '.join(SORTS)}.", autocompletion=opt.offering(SORTS))
    ] = "score",
    reverse: Annotated[bool, typer.Option("--reverse", help="Turn the order round.")] = False,
    paths: opt.Paths = False,
    null: opt.Null = False,
    at: opt.At = None,
    model: opt.Model = None,
) -> None:
    """List pages with their scores and verdicts.

    \b
    mem list --cold-within 14d --sort cold
    mem list --tag recipe --paths -0 | xargs -0 mem pin --
    """

    def render(listing: Listing) -> None:
        if paths or null:
            call.print_paths((page.path for page in listing.pages), null=null)
        elif not listing.pages:
            warn("No pages.")
        else:
            widest = max(len(p.path) for p in listing.pages) + max(len(p.title) for p in listing.pages)
            titles = not is_terminal() or console().width >= 56 + widest
            rows = (
                (
                    score(p.score),
                    p.tier or "-",
                    reason(p.reason),
                    day(p.goes_at, "-"),
                    str(p.access_count),
                    p.path,
                )
                + ((p.title,) if titles else ())
                for p in listing.pages
            )
            table(
                ("score", "tier", "standing", "goes on", "reads", "page", "title")[: 6 + titles],
                rows,
                right=(0, 4),
            )
            if is_terminal():
                say((count(len(listing.pages)), "dim"))

    listing = call.vault.list(
        limit=limit,
        sort=sort,
        reverse=reverse,
        at=at,
        model=model,
        **filters,
    )
    call.report(listing, render)


def tags(call: Call, filters: opt.Filters, limit: opt.Limit = None) -> None:
    """List the tags, with how many pages have each.

    \b
    mem tags
    mem tags --path daily/ --since 30d
    """

    def render(found: Tags) -> None:
        if found.tags:
            table(("pages", "tag"), ((f"{tag.count:,}", tag.tag) for tag in found.tags), right=(0,))
        else:
            warn("No tags.")

    call.report(call.vault.tags(limit=limit, **filters), render)
