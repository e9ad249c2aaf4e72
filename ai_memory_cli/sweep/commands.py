"""The commands sweep and sync."""

import re
from collections.abc import Sequence

import typer

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import count, day, end_progress, say, score, span, table
from ..cli.words import ago, reason
from ..core.values.page import TIERS
from ..core.values.times import day_of
from .plan import Archived, BrakeError, SweepReport, Trashed
from .results import Commit, TrashEntry, size_in_words
from .survey import BECAUSE

_RUN = 8  # dated notes in one folder, from which on they are not listed one by one
_SHOWN = 20  # links or attachments

_COMMIT = opt.flag("--commit", "Make one git commit of what mem changed, and of nothing else.")


def sweep(
    call: Call,
    dry_run: bool = opt.DRY_RUN,
    yes: bool = opt.YES,
    tier: list[str] | None = opt.option(
        "--tier TIER", "Sweep this tier instead of sweep.tiers. Repeat for several.", choices=TIERS[1:]
    ),
    at: str | None = opt.AT,
    model: str | None = opt.MODEL,
    commit: bool = _COMMIT,
    due: str | None = opt.option("--due HH:MM", "Skip it if a sweep has run since this time of day."),
) -> None:
    """Archive or trash cold pages, and purge the old trash.

    It asks first if it would take most of the vault, or cannot see all of it. It purges nothing while the vault lies unused.

    mem sweep --dry-run
    mem sweep --at +90d
    mem sweep -q --commit
    """  # noqa: E501
    tiers = tier or ()
    again = "sweep" + "".join(f" --tier {name}" for name in tiers) + (" --commit" if commit else "")
    if due is not None and not all(is_due(call.vault, due) for is_due in call.vault.offered("IS_DUE")):
        call.report({"due": False})
        say(f"No sweep is due until {due}.")
        return
    may_ask = call.can_ask and not call.quiet  # Task Scheduler gives a console that nobody watches
    try:
        look_first = may_ask and not (dry_run or yes or at or model)  # a stopped sweep still archives
        if look_first and (preview := call.vault.sweep(dry_run=True, tier=tiers)).brake:
            raise BrakeError(preview)
        report = call.vault.sweep(dry_run=dry_run, yes=yes, tier=tiers, at=at, model=model, commit=commit)
    except BrakeError as brake:
        if not may_ask:
            raise
        end_progress()
        _render(brake.report)
        say()
        for cause in brake.report.brake_causes:
            say((f"Stopped: {cause}.", "yellow"))
        call.confirm(_question(brake.report))
        report = call.vault.sweep(yes=brake.report, tier=tiers, commit=commit)

    if call.quiet and not call.json:  # cron mails whatever is printed
        report = report._replace(problems=report.failures)
    with call.reporting():
        _render(call.report(report, failed=report.failed))
        _next_steps(call, report, again, is_today=at is None and model is None)
    if report.postponed and may_ask and not report.dry_run:
        say()
        if typer.confirm(f"Delete the {count(len(report.postponed))} for good now?", err=True):
            only = report._replace(trashed=(), archived=(), purged=report.postponed)
            report = call.vault.sweep(yes=only, tier=tiers, commit=commit)
            call.report(report, failed=report.failed)
            say(f"Purged {count(len(report.purged))}.")


def _question(report: SweepReport) -> str:
    if not (report.trashed or report.archived or report.purged):
        return "Go ahead?"
    archive = f", archive {len(report.archived):,}" if report.archived else ""
    purge = f", and delete {len(report.purged):,} for good" if report.purged else ""
    return f"Trash {count(len(report.trashed))}{archive}{purge}?"


def _render_trashed(pages: tuple[TrashEntry, ...]) -> None:
    table((), [((f"trashed {day(page.trashed_at)}", "dim"), page.path) for page in pages], indent=2)


def _render(report: SweepReport) -> None:
    def heading(would: str, did: str, rest: str) -> None:
        say()
        say((f"{would if report.dry_run else did} {rest}", "bold"))

    title = "Dry run" if report.dry_run else "Sweep"
    say(
        (f"{title} for {day(report.at)}", "bold"),
        (f" · {report.model} model, cold below {report.threshold:g}", "dim"),
    )
    if report.revived:
        heading("Would revive", "Revived", f"{count(len(report.revived))} from the trash")
        table((), [(reason(page.returns), page.path) for page in report.revived], indent=2)
    if report.trashed:
        heading("Would trash", "Trashed", count(len(report.trashed)))
        _render_moved(report.trashed, report)
    if report.broken_links:
        verb = "would break" if report.dry_run else "broke"
        say((f"  That {verb} {count(report.broken_links, 'link')} from pages that stay.", "yellow"))
    if links := report.side_effects.links:
        _render_some([(link.source, "links to", link.target) for link in links], report.broken_links)
    if report.archived:
        heading("Would archive", "Archived", count(len(report.archived)))
        _render_moved(report.archived, report)
    if files := report.side_effects.attachments:
        total = size_in_words(sum(file.bytes for file in files))
        heading("Would leave", "Left", f"behind {count(len(files), 'attachment')} of those pages, {total}")
        _render_some([(size_in_words(file.bytes), file.path) for file in files], len(files), right=(0,))
    if report.purged:
        heading("Would purge", "Purged", f"{count(len(report.purged))} from the trash, for good")
        _render_trashed(report.purged)
    if report.postponed:
        heading("Would postpone", "Postponed", f"purging {count(len(report.postponed))}")
        _render_trashed(report.postponed)
        say("  Nothing is purged while the vault lies unused, or in your first week back.")
        say("  `mem purge` deletes them now.")
    if report.kept:
        heading("Would keep", "Kept", count(sum(report.kept.values())))
        kept = [(f"{n:,}", reason(why), (BECAUSE[why], "dim")) for why, n in report.kept.items()]
        table((), kept, right=(0,), indent=2)
    if report.updated:
        pages = count(len(report.updated))
        heading("Would record", "Recorded", f"reads and edits in the front matter of {pages}")
    _render_commit(report.commit)


def _render_moved(pages: Sequence[Trashed | Archived], report: SweepReport) -> None:
    """A long run of dated notes takes one line, below the pages that call for a look."""
    linked = {link.target for link in report.side_effects.links}
    runs: dict[str, list[tuple[float, str]]] = {}
    for page in pages if len(pages) >= _RUN else ():
        is_plain = page.reason == "cold" and not page.last_accessed_at and page.path not in linked
        if is_plain and (date := day_of(page.path)) is not None:
            folder = re.sub(r"[^/]*\d.*|[^/]*$", "", page.path)  # without its years and months
            runs.setdefault(folder, []).append((date, page.path))
    long = [run for _, run in sorted(runs.items()) if len(run) >= _RUN]
    gathered = {path for run in long for _, path in run}
    rows = [
        (score(p.score), span(p.age_days), ago(p.last_accessed_at, report.at), reason(p.reason), p.path)
        for p in pages
        if p.path not in gathered
    ]
    if rows:
        table(("score", "age", "last read", "why", "page"), rows, right=(0, 1, 2), indent=2)
    for run in long:
        say(f"  {count(len(run), 'dated note')}, cold and never read: {min(run)[1]} to {max(run)[1]}")


def _render_some(rows: Sequence[Sequence[str]], total: int, right: Sequence[int] = ()) -> None:
    table((), rows[:_SHOWN], right=right, indent=2)
    if total > _SHOWN:
        say((f"  and {total - _SHOWN:,} more; see --json", "dim"))


def _render_commit(commit: Commit | None) -> None:
    if commit and commit.id:
        say()
        say((f"Committed {count(len(commit.pages))}", "bold"), (f" as {commit.id[:7]}", "dim"))
    if commit and commit.left_out:
        say()
        say((f"Left {count(len(commit.left_out))} with earlier changes for you to commit", "bold"))
        table((), [(path,) for path in commit.left_out], indent=2)


def _next_steps(call: Call, report: SweepReport, again: str, *, is_today: bool) -> None:
    steps = []
    say()
    if report.brake and report.dry_run:
        causes = "; ".join(report.brake_causes)
        say((f"The brake would trip: {causes}. So a real sweep asks first.", "yellow"))
    elif report.notice:
        say((report.notice, "yellow"))
    moved = report.trashed or report.archived
    if not (moved or report.purged) and report.kept.keys() <= {"no-tier", "unreadable"}:
        say("No page has a tier, so nothing can decay. To start:")
        steps = [
            ("adopt FOLDER/ --archive", "archive a folder's old pages"),
            ("adopt FOLDER/ --tier episodic", "or trash them"),
            ('new "A title"', "write a page that decays"),
        ]
    elif not moved:
        say("Nothing to trash.")
        steps = [("status", "see what goes cold next")]
    elif not report.dry_run:
        steps = [("restore --last", "bring them back")]
        steps += [("trash", "see how long the trash keeps them")] if report.trashed else []
    else:
        say("Nothing was changed. Next:")
        steps = [("explain PAGE", "see why"), ("review", "choose page by page")]
        steps.append((again, "do it" if is_today else "sweep as things stand today"))
    table((), [(call.step(step), (why, "dim")) for step, why in steps], indent=2)


def sync(
    call: Call,
    backfill: bool = opt.flag("--backfill", "Also write FSRS state to every page with a tier."),
    dry_run: bool = opt.DRY_RUN,
    commit: bool = _COMMIT,
) -> None:
    """Write queued reads to their pages. No score changes.

    mem sync --commit
    mem sync --backfill --dry-run
    """
    done = call.vault.sync(backfill=backfill, dry_run=dry_run, commit=commit)
    call.report(done, failed=done.failed)
    verb = "Would update" if done.dry_run else "Updated"
    summary = f"{verb} {count(len(done.updated))}, with {count(done.reads, 'read')}."
    say(summary if done.updated else "Nothing to write.")
    _render_commit(done.commit)
