"""The commands that show pages: show, list, tags and links."""

import gc
import json
import re
import sys
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Annotated

import typer

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import Part, clean, console, count, is_terminal, quote, say, score, table, warn
from ..cli.words import in_trash, reason
from ..sweep.results import PageInfo
from .links import Links
from .list import SORTS, Listing, Tags
from .show import Shown

_MAX_RENDERED = 200_000  # characters. rich lays markdown out slowly, so longer pages are shown as written


def show(call: Call, page: opt.PageArgument, no_track: opt.NoTrack = False) -> None:
    """Print a page. This counts as a read, and leaves git clean.

    A pipe gets the page's text alone, without its front matter. A trashed page is shown too.

    \b
    mem show daily/2026-09-01
    mem show "Sourdough starter" --no-track
    """

    def render(shown: Shown) -> None:
        if not is_terminal():
            sys.stdout.write(shown.body)
            remarks = in_trash(call, shown) if shown.trash_path else []
            if shown.backlinks:
                remarks.append(["Linked from: ", ", ".join(shown.backlinks)])
            if remarks and shown.body and not shown.body.endswith("\n"):
                warn()  # on stderr, so that the pipe still gets the text exactly
            for line in remarks:
                warn(*line)
            return
        from rich.markdown import Markdown

        facts = [
            shown.path,
            "archived" if shown.archived else shown.tier or "no tier",
            f"score {score(shown.score)}",
            *(f"#{t}" for t in shown.tags),
        ]
        if not shown.body.lstrip().startswith(f"# {shown.title}"):
            say((shown.title, "bold"))
        say((" · ".join(facts), "dim"))
        if shown.trash_path:
            for line in in_trash(call, shown):
                say(*line)
        say()
        text = clean(shown.body.replace("\r\n", "\n"), keep="\n\t")
        # rich drops HTML, and turns `&#27;` back into an escape; such pages are shown as written.
        plain = len(text) > _MAX_RENDERED or "<" in text or "&#" in text
        console().print(text.strip("\n") if plain else Markdown(text, hyperlinks=False))
        if shown.backlinks:
            say()
            say(("Linked from: ", "dim"), ", ".join(shown.backlinks))

    call.report(call.vault.show(page, track=not no_track), render)


_MANY = 1000  # pages
_NARROW_COLUMNS = 56  # characters, before the path and the title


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
            _table(listing.pages)

    gc.disable()  # every object made from here on is needed to the end
    listing = call.vault.list(limit=limit, sort=sort, reverse=reverse, at=at, model=model, **filters)
    if not (call.json and len(listing.pages) > _MANY and _print_quickly(listing)):
        call.report(listing, render)


def _table(pages: Sequence[PageInfo]) -> None:
    standing, date_of = cache(reason), cache(date.isoformat)
    rows = (
        (
            score(p.score),
            p.tier or "-",
            standing(p.reason),
            date_of(p.goes_at.date()) if p.goes_at else "-",
            str(p.access_count),
            p.path,
            p.title,
        )
        for p in pages
    )
    head = ("score", "tier", "standing", "goes on", "reads", "page", "title")
    if is_terminal() and console().width < _width(pages):
        table(head[:-1], (row[:-1] for row in rows), right=(0, 4))
    else:
        table(head, rows, right=(0, 4))
    if is_terminal():
        say((count(len(pages)), "dim"))


def _width(pages: Sequence[PageInfo]) -> int:
    return _NARROW_COLUMNS + max(len(p.path) for p in pages) + max(len(p.title) for p in pages)


def _print_quickly(listing: Listing) -> bool:
    """The usual JSON without its spaces, in a tenth of the time. orjson refuses text that is not Unicode."""
    import orjson

    try:
        data = orjson.dumps(
            listing, lambda named: named._asdict(), orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS
        )
    except orjson.JSONEncodeError:
        return False
    if not data.isascii():
        data = re.sub(r"[^\0-~]+", lambda found: json.dumps(found[0])[1:-1], data.decode()).encode()
    sys.stdout.buffer.writelines((data, b"\n"))
    return True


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


def links(call: Call, page: opt.PageArgument) -> None:
    """List a page's links: out, back and broken. This is not a read.

    \b
    mem links sourdough
    """

    def render(found: Links) -> None:
        rows: list[tuple[Part, Part]] = [(("out", "green"), path) for path in found.out]
        rows += [(("back", "cyan"), path) for path in found.back]
        rows += [(("file", "blue"), path) for path in found.attachments]
        rows += [(("broken", "red"), link.target) for link in found.broken]
        table((), rows)
        if not rows:
            warn(f"No links to or from {found.path}.")
        for trashed in dict.fromkeys(link.in_trash for link in found.broken if link.in_trash):
            warn("In the trash: ", (call.command(f"restore {quote(trashed)}"), "cyan"))

    call.report(call.vault.links(page), render)
