"""import."""

from typing import Annotated

import typer

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import count, say
from ...vault import Vault
from .importing import READERS, Imported, offered_importers

_KINDS = (*READERS, *offered_importers(Vault.parts))


def import_from(
    call: Call,
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help=", ".join(_KINDS) + ".", autocompletion=opt.offering(_KINDS))
    ],
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="That tool's file or folder. Sessions need none.")
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where the pages go. Default: imported/KIND.")
    ] = None,
    project: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Every page's project: global, a folder such as ., or a name."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also bring back pages that were imported before and are gone.")
    ] = False,
    dry_run: opt.DryRun = False,
) -> None:
    """Import another memory tool's memories, with their dates and reads. No page is overwritten.

    \b
    mem import claude-sessions
    mem import claude-memory ~/.claude --dry-run
    mem import mcp-memory memory.jsonl --project global
    """

    def render(done: Imported) -> None:
        verb = "Would import" if done.dry_run else "Imported"
        say((f"{verb} {count(len(done.imported))}", "bold"), f" from {done.kind} into {done.into}/.")
        if not (path or done.imported or done.existing or done.skipped or done.problems):
            say("The client's usual folder has no sessions. If they are elsewhere, give that PATH.")
        if done.existing:
            say(f"{done.existing:,} came earlier.")
        if done.skipped:
            say(f"Skipped {done.skipped:,} that were deleted, replaced or excluded.")
        if done.problems:
            say((f"Could not import {count(len(done.problems), 'record')}.", "yellow"))
        if done.redacted:
            were = "would be" if done.dry_run else "were"
            say((f"Secrets {were} redacted: {', '.join(done.redacted)}.", "yellow"))
        if done.cold:
            say(f"{count(done.cold)} {'is' if done.cold == 1 else 'are'} already cold.")
            if not done.dry_run:
                say("Next: ", (call.command("sweep --dry-run"), "cyan"))
        elif done.imported:
            say("None is cold yet.")

    done = call.vault.import_from(kind, path, into=into, project=project, again=again, dry_run=dry_run)
    call.report(done, render, failed=done.problems)
