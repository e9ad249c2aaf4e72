"""The commands status, explain and log."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from math import ceil
from typing import TYPE_CHECKING, Any

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import Part, count, day, is_terminal, say, score, table, warn
from ..cli.words import ago, in_trash, outlook, reason, soon
from ..core.values.errors import UsageError, param
from ..sweep.survey import BECAUSE

if TYPE_CHECKING:  # each command loads only its own
    from ..notes.show import Explanation

_BAR = 14  # columns
_ROWS = 5  # of the curve
_A_SCREEN = 30  # events that a terminal gets unless it asks for more
_STYLES = {"trashed": "yellow", "archived": "blue", "purged": "red"}


def status(call: Call, at: str | None = opt.AT, model: str | None = opt.MODEL) -> None:
    """Show the vault at a glance, and what goes cold in the coming weeks.

    mem status
    mem status --model fsrs
    """
    found = call.report(call.vault.status(at=at, model=model))
    sweep, trash, last = found.sweep, found.trash, found.last_sweep_at
    terms = f" · {day(found.at)} · {found.model} model, cold below {found.threshold:g}"
    say((count(found.pages), "bold"), (terms, "dim"))
    say()
    moves: dict[str, Sequence[Any]] = {"trash": sweep.trashed, "archive": sweep.archived}
    if found.pages:
        verdicts = {"keep": sweep.kept} | {to: Counter(page.reason for page in moves[to]) for to in moves}
        tiers = [(name, f"{n:,}", "  ") for name, n in found.tiers.items()]
        reasons = [(to, reason(why), f"{n:,}") for to, whys in verdicts.items() for why, n in whys.items()]
        _side_by_side(("tier", "pages", "", "verdict", "why", "pages"), tiers, reasons, numbers=(1, 5))
        bands = [
            (
                f"{low:g} {f'to {high:g}' if high else 'and up'}",
                n,
                "blue" if low < found.threshold else "green",
            )
            for low, high, n in reversed(found.histogram)
        ]
        weeks = [(day(start), n, "cyan") for start, n in found.going_cold]
        _side_by_side(("score", "pages", "", "week from", "go cold", ""), _bars(bands), _bars(weeks), (1, 4))
    due = trash.next_purge_at and trash.next_purge_at <= found.at
    purge = (
        "postponed" if sweep.postponed else "at the next sweep" if due else f"on {day(trash.next_purge_at)}"
    )
    facts = {
        "trash": count(trash.pages) + (f"; next purge {purge}" if trash.next_purge_at else ""),
        "queued reads": f"{found.queued_reads:,}",
        "editors": ", ".join(found.editors) or "none seen",
        "problems": f"{len(found.problems):,}",
        "last sweep": f"{day(last)}, {ago(last, found.at)}" if last else "none on this machine",
    }
    table((), [((name, "dim"), text) for name, text in facts.items()])
    if trash.purged_soon or sweep.revived or any(moves.values()) or sweep.notice:
        say()
    if trash.purged_soon:
        say(f"{soon(trash.purged_soon, found.at)}: ", call.step("log"))
    if sweep.revived:
        wanted = f"{count(len(sweep.revived))} changed in the trash, or became wanted again. "
        say(wanted, call.step("sweep"), " brings them back.")
    if would := " and ".join(f"{verb} {count(len(pages))}" for verb, pages in moves.items() if pages):
        say(f"The next sweep would {would}: ", call.step("review"))
    if sweep.notice:
        say((sweep.notice, "yellow"))


def _bars(rows: list[tuple[str, int, str]]) -> list[Sequence[Part]]:
    """From labels, counts and colours. Any count above zero shows."""
    most = max(number for _, number, _ in rows) or 1
    return [(label, f"{n:,}", ("█" * ceil(_BAR * n / most), colour)) for label, n, colour in rows]


def _side_by_side(
    head: Sequence[str],
    left: Sequence[Sequence[Part]],
    right: Sequence[Sequence[Part]],
    numbers: Sequence[int],
) -> None:
    """Two tables of three columns each."""
    table(head, [(*a, *b) for a, b in zip_longest(left, right, fillvalue=("", "", ""))], right=numbers)
    say()


def explain(call: Call, page: str = opt.PAGE, at: str | None = opt.AT, model: str | None = opt.MODEL) -> None:
    """Show how a page is scored, and when it goes cold or why it was trashed.

    mem explain sourdough
    mem explain sourdough --at +90d --model fsrs
    """
    _print_explanation(call, call.report(call.vault.explain(page, at=at, model=model)))


def _print_explanation(call: Call, page: "Explanation") -> None:
    say((page.title, "bold"), (f"  {page.path}", "dim"))
    if page.trash_path:
        for line in in_trash(call, page):
            say(*line)
    else:
        say((str(page.verdict).capitalize(), "bold"), " (", reason(page.reason), f"): {_because(page)}.")
    if page.score is None:
        return
    stays = page.reason in ("pinned", "no-tier", "archived") or (page.held and not page.goes_at)
    if not (page.trash_path or stays):
        say(outlook(page, page.at))
    say()
    queued = f" ({page.queued_reads} queued)" if page.queued_reads else ""
    last = f", the last {ago(page.last_accessed_at, page.at)}" if page.last_accessed_at else ""
    start = page.restored_at if page.age_source == "its renewal" else page.updated_at
    facts = {
        "tier": f"{page.tier or 'none'}, salience {page.salience:g}",
        "age": f"{page.age_days:.1f} days since {day(start)}, from {page.age_source}",
        "reads": f"{page.access_count:,}{queued}{last}",
    }
    if not page.archived:
        below = f", when the score falls below {page.threshold:g}" if page.cold_at else ""
        facts["cold on"] = day(page.cold_at) + below
    for name, text in facts.items():
        say((f"  {name:9}", "dim"), text)
    for hold in page.holds:
        until = f", until {day(hold.until)}" if hold.until else ""
        say((f"  {'held':9}", "dim"), reason(hold.reason), f": {hold.source}{until}")
    say()
    table((), (_fsrs if page.model == "fsrs" else _decay)(page, page.terms), indent=2)
    say()
    _draw_curve(page)


def _because(page: "Explanation") -> str:
    reasons = {
        "pinned": f"by {page.pinned_by}",
        "linked": f"it is cold, but {page.linked_from} links to it",
        "open-task": f'it is cold, but has the open task "{page.holds[0].source if page.holds else ""}"',
        "unmovable": f"it is cold, but {page.holds[0].source if page.holds else ''}",
        "warm": f"its score, {score(page.score)}, is not below {page.threshold:g}",
        "cold": f"its score, {score(page.score)}, is below {page.threshold:g}",
    }
    return (BECAUSE | reasons)[page.reason or "cold"]


def _decay(page: "Explanation", t: Any) -> list[tuple[str, str]]:
    use = "0, with 0 reads"
    if t["days_since_access"] is not None:
        use = (
            f"{t['sigma']:g} · ln(1 + {t['access_count']}) · exp(−{t['mu']:g} · {t['days_since_access']:.1f})"
            f" · {t['breadth']:.3g}"
        )
    return [
        ("score", "= salience · exp(−λ · age)"),
        ("", "  + σ · ln(1 + reads) · exp(−μ · days since read) · breadth"),
        ("", f"= {t['salience']:g} · exp(−{t['lambda']:.4g} · {page.age_days:.1f})"),
        ("", f"  + {use}"),
        ("", f"= {score(t['age_term'])} + {score(t['access_term'])} = {score(page.score)}"),
    ]


def _fsrs(page: "Explanation", t: Any) -> list[tuple[str, str]]:
    inner = f"{t['factor']:.4g} · {t['days_elapsed']:.1f} / ({t['stability']:.4g} · {t['salience']:g})"
    retrieval = f"{t['retrieval_strength']:.3f}"
    return [
        ("retrieval", "= (1 + factor · days / (stability · salience))^−w20"),
        ("", f"= (1 + {inner})^−{t['w20']:g} = {retrieval}"),
        ("score", "= 0.7 · retrieval + 0.3 · storage / 10"),
        ("", f"= 0.7 · {retrieval} + 0.3 · {t['storage_strength']:g} / 10 = {score(page.score)}"),
        ("difficulty", f"= {t['difficulty']:.3g}, which sets how much the next read adds to stability"),
    ]


def _draw_curve(page: "Explanation") -> None:
    """The score over time, as a column for each point. The axis is dashed where the page is cold."""
    points, top = page.curve, max(page.curve[0].score, page.threshold, 1e-9)
    for row in reversed(range(_ROWS)):
        line: list[Part] = [(f"{top:8.3g} ┤" if row == _ROWS - 1 else f"{'':8} │", "dim")]
        for point in points:
            if (eighths := min(8, ceil(8 * (_ROWS * point.score / top - row)))) > 0:  # a score only falls
                line.append((" ▁▂▃▄▅▆▇█"[eighths], "blue" if point.score < page.threshold else "green"))
        say(*line)
    today = min(points, key=lambda point: abs(point.at - page.at))
    axis = "".join("◆" if p is today else "╌" if p.score < page.threshold else "─" for p in points)
    legend = f"◆ {day(page.at)}  ╌ cold".center(len(points) - 20)
    say((f"{0:8} └{axis}", "dim"))
    say((f"{'':10}{day(points[0].at)}{legend}{day(points[-1].at)}", "dim"))


def log(
    call: Call,
    since: str | None = opt.option("--since TIME", "Only since a date, or 7d ago."),
    limit: int | None = opt.LIMIT,
    clear: bool = opt.flag("--clear", "Delete this machine's log, with the names of purged pages."),
) -> None:
    """Show what was archived, trashed, brought back and purged, and what is purged next.

    mem log
    mem log --since 7d
    """
    if clear:
        if since is not None or limit is not None:
            raise UsageError(f"{param('clear')} deletes the whole log, and takes no other option.")
        call.vault.clear_log()
        call.report({"cleared": True})
        say("Cleared this machine's log.")
        return
    most = _A_SCREEN if is_terminal() and since is None and limit is None else None
    found = call.report(call.vault.log(since=since, limit=limit))
    shown = found.events[:most]
    rows = ((day(e.at), (e.action, _STYLES.get(e.action, "green")), e.reason or "-", e.path) for e in shown)
    if shown:
        table(("when", "what", "why", "page"), rows)
    else:
        warn("Nothing was archived, trashed, brought back or purged", " in that time." if since else ".")
    if earlier := len(found.events) - len(shown):
        say((f"{count(earlier, 'earlier event')}: ", "dim"), call.step("log --since 1y"))
    if found.purged_soon:
        say()
        say((soon(found.purged_soon, call.now), "bold"))
        next_few = found.purged_soon[: most and 10]
        table((), ((day(entry.purge_at), entry.path) for entry in next_few), indent=2)
        if more := len(found.purged_soon) - len(next_few):
            say((f"  and {more:,} more: ", "dim"), call.step("trash"))
        say("To keep one: ", call.step("restore PAGE"))
