"""context, mcp, session end and consolidate."""

import os
import signal
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from ..app.agents.sessions import Ended
from ..app.search.context import BUDGET, Pack
from ..consolidate.consolidate import FOLDER, MIN_READS
from ..consolidate.results import Consolidation
from ..domain.errors import MemError
from . import options as opt
from .call import Call
from .output import clean, count, is_terminal, quote, say, warn
from .words import outlook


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


def mcp(
    call: Call,
    read_only: Annotated[bool, typer.Option("--read-only", help="Leave out the tools that write.")] = False,
) -> None:
    """Serve the vault to an agent over MCP, on stdin and stdout.

    The client starts this: see `mem connect`. Its name is the actor, unless --actor gives another.

    \b
    mem mcp --vault ~/notes --read-only
    """
    vault = call.vault
    if not find_spec("mcp"):
        raise MemError("The server needs the `mcp` extra. In mem's own folder, run: pip install '.[mcp]'")
    from ..mcp_server import serve  # an extra

    if sys.stdin.isatty():
        warn(f"Serving {vault.root} to an MCP client on stdin and stdout.")
    vault.cwd = vault.progress = None  # a client starts its servers in any folder, and shows no progress
    # The SDK would wait for stdin to close, and a kill loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve(vault, actor=call.actor, read_only=read_only)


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


SESSION = ("End a working session.", {"end": end})


def consolidate(
    call: Call,
    write: Annotated[bool, typer.Option("--write", help="Draft a procedural page for each cluster.")] = False,
    path: Annotated[str, typer.Option("--path", metavar="FOLDER", help="Where drafts go.")] = FOLDER,
    min_reads: Annotated[
        int, typer.Option(metavar="N", help="The reads that earn the semantic tier.")
    ] = MIN_READS,
    dry_run: opt.DryRun = False,
) -> None:
    """Find repeated lessons, near duplicates, and pages that have earned the semantic tier.

    It never changes an existing page, and drafts a lesson only once.

    \b
    mem consolidate
    mem consolidate --write --dry-run
    mem consolidate --write
    """

    def render(found: Consolidation) -> None:
        _clusters(call, found, show_drafts=dry_run, hint=not write)
        if found.duplicates:
            _section("Near duplicates", [f"{g.similarity:4.0%}  {_some(g.pages)}" for g in found.duplicates])
            say()
        if found.promotions:
            rows = [f"{page.access_count:4,}  {page.path}" for page in found.promotions]
            _section("Read often enough for the semantic tier", rows)
            first = quote(found.promotions[0].path)
            say("Promote one: ", (call.command(f"set {first} --tier semantic"), "cyan"))
        if not (found.clusters or found.duplicates or found.promotions):
            say("Nothing to consolidate.")
        if found.notice:
            warn((found.notice, "dim"))

    # Read when numpy loads. Its idle threads would spin on the cores that the model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    result = call.vault.consolidate(write=write, path=path, min_reads=min_reads, dry_run=dry_run)
    call.report(result, render)


def _clusters(call: Call, found: Consolidation, *, show_drafts: bool, hint: bool) -> None:
    if not found.clusters:
        return
    say(("Repeated lessons", "bold"))
    for cluster in found.clusters:
        say("  ", (cluster.lesson, "green"))
        say(f"    in {count(len(cluster.pages))}: ", (_some(cluster.pages), "dim"))
        if cluster.draft:
            say(
                "    Wrote " if cluster.draft in found.written else "    Drafted before: ",
                (cluster.draft, "bold"),
            )
        elif show_drafts:
            say("    Would write ", (cluster.title, "bold"))
            for line in cluster.body.split("\n"):
                say(("    | ", "dim"), line)
    if hint and not all(cluster.draft for cluster in found.clusters):
        say("Draft a page for each: ", (call.command("consolidate --write"), "cyan"))
    say()


def _section(heading: str, rows: list[str]) -> None:
    say((heading, "bold"))
    most = 15 if is_terminal() else len(rows)
    for row in rows[:most]:
        say("  ", row)
    if len(rows) > most:
        say((f"  and {len(rows) - most:,} more, which a pipe or --json gets", "dim"))


def _some(paths: tuple[str, ...]) -> str:
    most = 5 if is_terminal() else len(paths)
    return ", ".join(paths[:most]) + (f" and {len(paths) - most} more" if len(paths) > most else "")
