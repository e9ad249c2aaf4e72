"""explain."""

from typing import Any

from ..app.survey import BECAUSE
from ..app.sweep.explain import Explanation
from . import options as opt
from .call import Call
from .charts import draw_curve
from .output import count, day, say, score, table
from .trash_words import in_trash
from .words import ago, outlook, reason


def explain(call: Call, page: opt.PageArgument, at: opt.At = None, model: opt.Model = None) -> None:
    """Show how a page is scored, and when it goes cold or why it was trashed.

    \b
    mem explain sourdough
    mem explain sourdough --at +90d --model fsrs
    """
    call.report(call.vault.explain(page, at=at, model=model), lambda found: _render(call, found))


def _render(call: Call, page: Explanation) -> None:
    say((page.title, "bold"), (f"  {page.path}", "dim"))
    if page.trash_path:
        for line in in_trash(call, page):
            say(*line)
    else:
        verdict = "Trash" if page.verdict == "trash" else "Keep"
        say((verdict, "bold"), " (", reason(page.reason), f"): {_because(page)}.")
    if page.score is None:
        return
    said_all = page.trash_path or page.reason in ("pinned", "no-tier") or (page.held and not page.goes_at)
    if not said_all:
        say(outlook(page, page.at))
    say()
    queued = f" ({page.queued_reads} queued)" if page.queued_reads else ""
    last = f", the last {ago(page.last_accessed_at, page.at)}" if page.last_accessed_at else ""
    start = page.restored_at if page.age_source == "its renewal" else page.updated_at
    facts = {
        "tier": f"{page.tier or 'none'}, salience {page.salience:g}",
        "age": f"{page.age_days:.1f} days since {day(start)}, from {page.age_source}",
        "reads": f"{page.access_count:,}{queued}{last}",
        "cold on": f"{day(page.cold_at)}, when the score falls below {page.threshold:g}"
        if page.cold_at
        else "never",
    }
    for name, text in facts.items():
        say((f"  {name:9}", "dim"), text)
    for hold in page.holds:
        until = f", until {day(hold.until)}" if hold.until else ""
        say((f"  {'held':9}", "dim"), reason(hold.reason), f": {hold.source}{until}")
    say()
    table((), (_fsrs if page.model == "fsrs" else _decay)(page, page.terms), indent=2)
    say()
    draw_curve(page.curve, page.threshold, page.at)


def _because(page: Explanation) -> str:
    reasons = {
        "pinned": f"by {page.pinned_by}",
        "linked": f"it is cold, but {page.linked_from} links to it",
        "warm": f"its score, {score(page.score)}, is not below {page.threshold:g}",
        "cold": f"its score, {score(page.score)}, is below {page.threshold:g}",
    }
    return (BECAUSE | reasons)[page.reason or "cold"]


def _decay(page: Explanation, t: Any) -> list[tuple[str, str]]:
    use = f"0, with {count(0, 'read')}"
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


def _fsrs(page: Explanation, t: Any) -> list[tuple[str, str]]:
    inner = f"{t['factor']:.4g} · {t['days_elapsed']:.1f} / ({t['stability']:.4g} · {t['salience']:g})"
    retrieval = f"{t['retrieval_strength']:.3f}"
    return [
        ("retrieval", "= (1 + factor · days / (stability · salience))^−w20"),
        ("", f"= (1 + {inner})^−{t['w20']:g} = {retrieval}"),
        ("score", "= 0.7 · retrieval + 0.3 · storage / 10"),
        ("", f"= 0.7 · {retrieval} + 0.3 · {t['storage_strength']:g} / 10 = {score(page.score)}"),
        ("difficulty", f"= {t['difficulty']:.3g}, which sets how much the next read adds to stability"),
    ]
