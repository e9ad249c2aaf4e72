"""The command watch."""

import signal
import sys
from contextlib import suppress

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import count, end_progress, is_terminal, say, score, warn
from ...cli.words import REASON_STYLES
from .watch import Update

_BURST = 30  # changes that a terminal shows from one refresh


def watch(
    call: Call,
    sweep_every: str | None = opt.option("--sweep-every TIME", "Also sweep this often, such as 1d."),
    commit: bool = opt.flag("--commit", "Have each sweep commit its changes."),
) -> None:
    """Keep the index current, and print each change with the page's new score. Ctrl-C stops it.

    No other command needs it. With --json, each update is one line.

    mem watch
    mem watch --sweep-every 1d -q
    """
    watcher = call.vault.watch(sweep_every=sweep_every, commit=commit)

    def stop(*_: object) -> None:
        watcher.stop()
        if not watcher.is_sweeping:  # a sweep may finish, and commit; indexing can break off anywhere
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        for update in watcher:
            with call.reporting():
                _render_update(call.report(update))
            if update.error and not call.json:
                for line in update.error.split("\n"):
                    warn((line, "red"))
            sys.stdout.flush()
    end_progress()


def _render_update(update: Update) -> None:
    clock = (f"{update.at.astimezone():%H:%M:%S}  ", "dim")
    if update.event == "ready":
        say(clock, f"Watching {count(update.pages)}. Ctrl-C stops it.")
    if done := update.sweep:
        parts = (f"{len(getattr(done, what)):,} {what}" for what in ("trashed", "revived", "purged"))
        say(clock, (f"Swept: {', '.join(parts)}", "bold"))
    shown = update.changes[:_BURST] if is_terminal() else update.changes
    for path, change, page in shown:
        why = (page.reason if page else None) or ""
        standing = f"{score(page.score if page else None):>6}  ", (f"{why:14}", REASON_STYLES.get(why, "dim"))
        say(clock, f"{change:7}  ", *standing, f"  {path}")
    if len(shown) < len(update.changes):
        say(clock, (f"and {len(update.changes) - len(shown):,} more", "dim"))
