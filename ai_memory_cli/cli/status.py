"""status."""

from collections.abc import Sequence
from itertools import zip_longest

from ..app.sweep.status import Band, Status
from ..retention.policy import TRASHING
from . import options as opt
from .call import Call
from .charts import bar
from .output import Part, count, day, say, table
from .trash_words import soon
from .words import ago, reason

_BAR = 14


def status(call: Call, at: opt.At = None, model: opt.Model = None) -> None:
    """Show the vault at a glance, and what goes cold in the coming weeks.

    \b
    mem status
    mem status --model fsrs
    """
    call.report(call.vault.status(at=at, model=model), lambda found: _render(call, found))


def _render(call: Call, found: Status) -> None:
    say(
        (count(found.pages), "bold"),
        (f" · {day(found.at)} · {found.model} model, cold below {found.threshold:g}", "dim"),
    )
    if found.pages:
        say()
        tiers = [(name, f"{n:,}") for name, n in found.tiers.items()]
        reasons = [
            ("trash" if name in TRASHING else "keep", reason(name), f"{n:,}")
            for name, n in found.reasons.items()
        ]
        rows = [(*left, ("│", "dim"), *right) for left, right in _side_by_side(tiers, 2, reasons, 3)]
        table(("tier", "pages", "", "verdict", "why", "pages"), rows, right=(1, 5))
        say()
        _charts(found)
    say()
    trash, last = found.trash, found.last_sweep_at
    due = trash.next_purge_at and trash.next_purge_at <= found.at
    purge = "at the next sweep" if due else f"on {day(trash.next_purge_at)}"
    facts = {
        "trash": count(trash.pages) + (f"; next purge {purge}" if trash.next_purge_at else ""),
        "queued reads": f"{found.queued_reads:,}",
        "editors": ", ".join(found.editors) or "none seen",
        "problems": f"{len(found.problems):,}",
        "last sweep": f"{day(last)}, {ago(last, found.at)}" if last else "none on this machine",
    }
    table((), [((name, "dim"), text) for name, text in facts.items()])
    if trash.purged_soon:
        say()
        say(f"{soon(trash.purged_soon)}: ", (call.command("log"), "cyan"))
    if revived := found.sweep.revived:
        say()
        say(
            f"{count(len(revived))} changed in the trash, or became wanted again. ",
            (call.command("sweep"), "cyan"),
            " brings them back.",
        )
    if found.sweep.trashed:
        say()
        say(
            f"The next sweep would trash {count(len(found.sweep.trashed))}: ",
            (call.command("review"), "cyan"),
        )


def _charts(found: Status) -> None:
    most = max(band.pages for band in found.histogram)
    scores = [
        (
            _label(band),
            f"{band.pages:,}",
            (bar(band.pages, most, _BAR), "blue" if band.low < found.threshold else "green"),
        )
        for band in reversed(found.histogram)
    ]
    most = max(week.pages for week in found.going_cold)
    weeks = [
        (day(week.start), f"{week.pages:,}", (bar(week.pages, most, _BAR), "cyan"))
        for week in found.going_cold
    ]
    rows = [(*left, *right) for left, right in _side_by_side(scores, 3, weeks, 3)]
    table(("score", "pages", "", "week from", "go cold", ""), rows, right=(1, 4))


def _label(band: Band) -> str:
    return f"{band.low:g} and up" if band.high is None else f"{band.low:g} to {band.high:g}"


def _side_by_side(
    left: Sequence[tuple[Part, ...]], left_columns: int, right: Sequence[tuple[Part, ...]], right_columns: int
) -> list[tuple[tuple[Part, ...], tuple[Part, ...]]]:
    return [(a or ("",) * left_columns, b or ("",) * right_columns) for a, b in zip_longest(left, right)]
