"""adopt."""

from typing import Annotated

import typer

from ..app.upkeep.adopt import Adopted
from ..domain.paths import CONFIG
from .call import Call
from .charts import percent
from .options import DryRun, Tier
from .output import count, say
from .words import READING_ELSEWHERE


def adopt(
    call: Call,
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="As in .gitignore. Quote any *.")],
    tier: Tier = "episodic",
    dry_run: DryRun = False,
) -> None:
    """Give existing pages a tier by a rule. No page is rewritten.

    \b
    mem adopt daily/ --tier episodic
    mem adopt 'meeting-*' --tier episodic --dry-run
    """

    def render(done: Adopted) -> None:
        verb = "Would add" if done.dry_run else "Added"
        say((f"{verb} a rule", "bold"), f" to {CONFIG}: pages that match {done.pattern} are {done.tier}.")
        say("No page changes, and deleting the rule undoes it.")
        if done.in_trash:
            say(f"It matches {count(done.in_trash)} in the trash. `mem trash` shows what becomes of them.")
        if not done.matched:
            say(("No page matches it yet. Patterns are as in .gitignore, and letter case matters.", "yellow"))
            return
        own = f", of which {done.own_tier:,} keep their own tier" if done.own_tier else ""
        say(f"It matches {count(done.matched)}{own}. {done.cold:,} would be cold today.")
        if len(done.folders) > 1:
            say(f"They are under {' '.join(done.folders[:8])}{' …' if done.folders[8:] else ''}")
        if done.overridden:
            lost = (
                f"{count(len(done.overridden))} that an earlier rule protected, such as {done.overridden[0]}"
            )
            say((f"It lets {lost}, decay. A later rule wins, so adopt those again.", "bold yellow"))
        if done.miss_rate is not None:
            say(
                f"Of your {count(done.returns, 'return')} to them in git, ",
                (percent(done.miss_rate), "bold"),
                " would have found the page in the trash.",
            )
        if done.tier == "episodic":
            say(READING_ELSEWHERE)
        if not done.dry_run:
            say("Next: ", (call.command("sweep --dry-run"), "cyan"))

    call.report(call.vault.adopt(pattern, tier or "", dry_run=dry_run), render)
