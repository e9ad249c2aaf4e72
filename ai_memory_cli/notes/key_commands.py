"""The commands set, pin, unpin, touch, feedback and opened."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import count, say
from ..cli.words import outlook
from ..core.disk.locations import nearest_vault
from ..core.scores.events import FEEDBACK
from ..core.values.errors import NoVaultError
from ..sweep.results import Changes, PageInfo
from ..vault import Vault


def report_changes(call: Call, changes: Changes, state: Callable[[PageInfo], str]) -> None:
    def render(done: Changes) -> None:
        changed, now = set(done.changed), call.now
        for page in done.pages:
            lead = "No change to " if page.path not in changed else "Would change " if done.dry_run else ""
            say(lead, (page.path, "bold"), f": {state(page)}. {outlook(page, now)}")

    call.report(changes, render, failed=changes.problems)


def _standing(page: PageInfo) -> str:
    return f"{page.tier or 'no tier'}, salience {page.salience:g}"


def set_keys(
    call: Call,
    pages: opt.PagesArgument,
    tier: opt.Tier = None,
    salience: opt.Salience = None,
    ttl: Annotated[str | None, typer.Option(metavar="TIME", help="Expire after, say, 7d; or none.")] = None,
    dry_run: opt.DryRun = False,
) -> None:
    """Change the tier, salience or expiry of pages.

    \b
    mem set sourdough --tier semantic
    mem set inbox/voucher --ttl 30d
    """
    report_changes(
        call, call.vault.set(*pages, tier=tier, salience=salience, ttl=ttl, dry_run=dry_run), _standing
    )


def pin(call: Call, pages: opt.PagesArgument, dry_run: opt.DryRun = False) -> None:
    """Keep pages, whatever their score or expiry.

    \b
    mem pin "Passport renewal"
    """
    report_changes(call, call.vault.pin(*pages, dry_run=dry_run), _standing)


def unpin(call: Call, pages: opt.PagesArgument, dry_run: opt.DryRun = False) -> None:
    """Let pages decay again, from today. A working page becomes episodic.

    \b
    mem unpin "Passport renewal"
    """
    report_changes(call, call.vault.unpin(*pages, dry_run=dry_run), _standing)


def touch(call: Call, pages: opt.PagesArgument, dry_run: opt.DryRun = False) -> None:
    """Count a read, and write it to the page at once.

    \b
    mem touch sourdough --actor kitchen-tablet
    """
    report_changes(
        call, call.vault.touch(*pages, dry_run=dry_run), lambda page: count(page.access_count, "read")
    )


def feedback(
    call: Call,
    page: opt.PageArgument,
    signal: Annotated[
        str,
        typer.Argument(
            metavar="SIGNAL", help=f"{', '.join(FEEDBACK)}.", autocompletion=opt.offering(FEEDBACK)
        ),
    ],
) -> None:
    """Say how useful a page was, which moves its salience.

    helpful adds 0.25, up to 2. not-helpful takes 0.25, down to 0.25. stale and wrong set 0.25.

    \b
    mem feedback deploy-checklist helpful
    """
    report_changes(call, call.vault.feedback(page, signal), _standing)


def opened(call: Call, files: Annotated[list[str], typer.Argument(metavar="FILE", help="Any file.")]) -> None:
    """Count a file that an editor shows as read. Silent, and fine for a file in no vault.

    \b
    mem opened ~/notes/daily/2026-03-09.md
    """
    counted: list[str] = []
    for file in map(os.path.realpath, files):
        if root := nearest_vault(os.path.dirname(file)) or call.folder or os.environ.get("MEM_VAULT"):
            with suppress(NoVaultError):
                counted += Vault(root, actor=call.actor).opened(file)
    call.report({"opened": counted}, lambda _: None)
