"""The commands search, embed and context."""

import sys
from collections.abc import Iterator, Sequence

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import Part, clean, count, is_terminal, quote, say, warn
from ..core.values.settings import MODES
from . import BUDGET
from .search import Hit, TrashHit


def search(
    call: Call,
    filters: opt.Filters,
    query: list[str] = opt.argument("QUERY", 'Words, a question or "a phrase".'),
    limit: int | None = opt.option("--limit -n N", "At most this many.", 10, rich_help_panel="Filters"),
    mode: str | None = opt.option(
        "--mode MODE", "keyword or hybrid. Default: hybrid, once `mem embed` has run.", choices=MODES
    ),
    trash: bool = opt.flag("--trash", "Search the trash instead."),
    no_track: bool = opt.NO_TRACK,
    paths: bool = opt.PATHS,
    null: bool = opt.NULL,
) -> None:
    """Find pages by their words and their meaning. The hits that answer best count as reads.

    mem search how do I feed a starter
    mem search '"connection pool" timeout' --tag work
    mem search what did we decide last week
    mem search kiln --paths | fzf
    """
    results = call.vault.search(
        " ".join(query),
        limit=limit,
        mode=mode,
        trash=trash,
        track=not (no_track or paths or null),
        **filters,
    )
    call.report(results)
    if paths or null:
        call.print_paths((hit.path for hit in results.hits), null=null)
        return
    if is_terminal():
        _show(results.hits)
    else:
        for hit in results.hits:
            say(_line(hit))
    if not results.hits:
        warn("No hits.")
    if results.unknown_words and (results.mode == "keyword" or not results.hits):
        warn((f"No page has: {' '.join(results.unknown_words[:8])}", "dim"))
    for page in results.in_trash:
        warn(f"In the trash: {page.title}. ", call.step(f"restore {quote(page.trash_path)}"))
        if page.snippet:
            warn("  ", *_highlighted(page))
    if results.notice:
        warn((results.notice, "dim"))


def _show(hits: Sequence[Hit]) -> None:
    """On a terminal, each kind of hit under its own heading."""
    current = [hit for hit in hits if not hit.outdated]
    for heading, own in (
        (None, [hit for hit in current if not hit.weak]),
        ("Weaker matches", [hit for hit in current if hit.weak]),
        ("Outdated", [hit for hit in hits if hit.outdated]),
    ):
        if heading and own:
            say((heading, "dim underline"))
        for hit in own:
            successor = f"  superseded by {hit.superseded_by}" if hit.superseded_by else ""
            say(
                (hit.title, "" if heading else "bold"),
                "  ",
                (f"{hit.path}:{hit.line}", "cyan"),
                ("  archived" if hit.archived else "", "dim"),
                (successor, "yellow"),
            )
            if hit.snippet:
                say(*_highlighted(hit))
            say()


def _line(hit: Hit) -> str:
    flags = ", ".join(flag for flag in ("outdated", "weak", "archived") if getattr(hit, flag))
    title = f"{hit.title} ({flags})" if flags else hit.title
    return ": ".join(filter(None, (f"{hit.path}:{hit.line}", title, hit.snippet)))


def _highlighted(hit: Hit | TrashHit) -> Iterator[Part]:
    done = 0
    for start, end in hit.highlights:
        yield hit.snippet[done:start]
        yield hit.snippet[start:end], "bold yellow"
        done = end
    yield hit.snippet[done:]


def embed(call: Call) -> None:
    """Turn on search by meaning: download the model once, and embed the pages on this machine.

    Stop it at any time; the next run goes on from there. The default model is 23 MB.

    mem embed
    mem config search.model ~/models/minilm && mem embed
    """
    if call.vault.progress:
        warn(("Getting the model…", "dim"))
    done = call.report(call.vault.embed())
    work = f"Embedded {count(done.embedded, 'passage')}" if done.embedded else "Nothing new to embed"
    say(f"{work}. Search now goes by meaning too, across {count(done.pages)}, with {done.model}.")


def context(
    call: Call,
    filters: opt.Filters,
    query: list[str] | None = opt.argument("QUERY", "The task at hand.", None),
    budget: int = opt.option("--budget TOKENS", "The most that the pack may take.", BUDGET),
    session: str | None = opt.option("--session NAME", "Leave out other sessions' working pages."),
    limit: int | None = opt.LIMIT,
    no_track: bool = opt.NO_TRACK,
) -> None:
    """Print one markdown pack for a prompt, within a budget.

    The latest working pages come first, then the best passages for the query, or with no query the pinned and strongest pages. A query fills the budget. Weak matches are marked, and count no read. From a folder outside the vault, other projects' pages are left out.

    mem context --budget 1000
    mem context "why do invoices retry twice" --session billing
    """  # noqa: E501
    pack = call.vault.context(
        " ".join(query or ()),
        budget=budget,
        session=session,
        limit=limit,
        track=not no_track,
        **filters,
    )
    call.report(pack)
    sys.stdout.write(clean(pack.text, keep="\n\t") if is_terminal() else pack.text)
    if pack.redacted:
        warn((f"Redacted: {', '.join(pack.redacted)}.", "dim"))
    if not pack.parts:
        warn("No pages match.")
