"""import."""

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import count, say
from ...vault import Vault
from .importing import READERS, offered_importers

_KINDS = (*READERS, *offered_importers(Vault.parts))


def import_from(
    call: Call,
    kind: str = opt.argument("KIND", ", ".join(_KINDS) + ".", choices=_KINDS),
    path: str | None = opt.argument("[PATH]", "That tool's file or folder. Sessions need none.", None),
    into: str | None = opt.option("--into FOLDER", "Where the pages go. Default: imported/KIND."),
    project: str | None = opt.option(
        "--project NAME", "Every page's project: global, a folder such as ., or a name."
    ),
    again: bool = opt.flag("--again", "Also bring back pages that were imported before and are gone."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Import another memory tool's memories, with their dates and reads. No page is overwritten.

    mem import claude-sessions
    mem import claude-memory ~/.claude --dry-run
    mem import mcp-memory memory.jsonl --project global
    """
    done = call.vault.import_from(kind, path, into=into, project=project, again=again, dry_run=dry_run)
    call.report(done, failed=done.problems)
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
            say("Next: ", call.step("sweep --dry-run"))
    elif done.imported:
        say("None is cold yet.")
