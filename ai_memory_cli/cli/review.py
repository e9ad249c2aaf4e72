"""review."""

from contextlib import suppress
from typing import Annotated

import typer

from ..domain.errors import UsageError
from .call import Call
from .output import count, end_progress, is_terminal, say


def review(
    call: Call,
    cold_within: Annotated[str, typer.Option(metavar="TIME", help="How far to look ahead.")] = "14d",
) -> None:
    """Step through the pages that are about to go, and decide on each.

    One key decides: k keeps and renews, p pins, m makes semantic, t trashes, s skips, q quits. e edits, u undoes, f decides the rest of a folder, and ? explains. A preview is not a read. --json only lists the pages.

    \b
    mem review
    mem review --cold-within 30d
    """  # noqa: E501
    if not (call.json or (call.can_ask and is_terminal())):
        raise UsageError(
            f"`mem review` needs a terminal. Use `mem list --cold-within {cold_within}` instead."
        )
    pages = call.vault.at_risk(cold_within)
    if call.json or not pages:
        call.report({"pages": pages}, lambda _: say(f"Nothing goes cold within {cold_within}."))
        return
    from .review_session import Session  # `--json` needs no rich

    end_progress()
    call.vault.progress = None  # a bar would draw over the screen
    session = Session(call, pages)
    try:
        with suppress(KeyboardInterrupt):  # every choice is saved, so this is one more way to quit
            session.run()
    finally:
        if done := session.tally():
            say(f"Reviewed {count(done.total())}: {', '.join(f'{n:,} {word}' for word, n in done.items())}.")
        if done["trashed"]:
            say(
                (call.command("log"), "cyan"),
                " lists what went, and ",
                ("mem restore", "cyan"),
                " undoes it.",
            )
