"""init."""

import os
from typing import Annotated

import typer

from ..app.upkeep.init import Initialised
from .call import Call
from .output import count, quote, say, table


def init(
    call: Call,
    folder: Annotated[str | None, typer.Argument(metavar="DIR", help="Default: the current folder.")] = None,
) -> None:
    """Make a folder a vault. No page changes.

    \b
    mem init
    mem init ~/notes
    """
    given = folder or call.folder
    call.folder = os.path.expanduser(given or os.environ.get("MEM_VAULT") or ".")
    os.makedirs(call.folder, exist_ok=True)
    result = call.vault.init()
    call.folder = None if os.path.samefile(call.folder, ".") else given

    def render(done: Initialised) -> None:
        say(("Made a vault at " if done.created else "Already a vault: ", "bold"), done.vault)
        say(f"It has {count(done.pages)}, {done.with_tier:,} with a tier. Pages with no tier are left alone.")
        say("Only the pages that you make episodic can go cold and be swept away.")
        say("The settings are in .mem/config.toml. If the folder is in git, commit that.")
        say()
        steps = []
        if done.daily_pattern:
            steps.append((f"adopt {quote(done.daily_pattern)} --tier episodic", "let the daily notes decay"))
        steps += [
            ("sweep --dry-run", "see what would go"),
            ("today", f"write in {done.today}"),
            ('new "A title"', "write a page that decays"),
        ]
        table((), [((call.command(step), "cyan"), why) for step, why in steps], indent=2)

    call.report(result, render)
