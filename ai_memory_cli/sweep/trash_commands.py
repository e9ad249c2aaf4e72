"""forget, trash, restore and purge."""

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import count, day, quote, say, table, warn
from ..core.values.paths import TRASH
from .results import TrashEntry
from .trash import Purged


def forget(call: Call, pages: list[str] = opt.PAGE, dry_run: bool = opt.DRY_RUN) -> None:
    """Move pages to the trash now. A pinned page is refused.

    mem forget inbox/old-idea
    """
    done = call.vault.forget(*pages, dry_run=dry_run)
    call.report(done, failed=done.problems)
    for page in done.trashed:
        until = f"until {day(page.purge_at)}" if page.purge_at else "for good"
        say(
            "Would trash " if done.dry_run else "Trashed ",
            (page.path, "bold"),
            f". The trash keeps it {until}.",
        )
    if len(done.trashed) == 1 and not done.dry_run:
        say("Undo: ", call.step(f"restore {quote(done.trashed[0].path)}"))


def trash(call: Call, filters: opt.Filters, paths: bool = opt.PATHS, null: bool = opt.NULL) -> None:
    """List the trash, and when each page will be purged.

    mem trash
    mem trash --since 7d --path daily/
    mem trash --tag recipe -0 | xargs -0 mem restore --
    """
    found = call.report(call.vault.trash(**filters))
    if paths or null:
        call.print_paths((page.trash_path for page in found.pages), null=null)
        return
    if not found.pages:
        warn("Nothing in the trash matches." if any(filters.values()) else "The trash is empty.")
        return
    rows = (
        (day(page.trashed_at, "-"), page.reason or ("not mem's", "dim"), day(page.purge_at), _name(page))
        for page in found.pages
    )
    table(("trashed", "why", "purge on", "page"), rows)


def _name(page: TrashEntry) -> str:
    return page.path if page.trash_path == TRASH + page.path else f"{page.path} (at {page.trash_path})"


def restore(
    call: Call,
    pages: list[str] | None = opt.TRASHED_PAGES,
    last: bool = opt.flag("--last", "All that the latest sweep took."),
    since: str | None = opt.option("--since TIME", "All that went since a date, or 7d ago."),
    everything: bool = opt.flag("--all", "All that mem trashed or archived."),
    to: str | None = opt.option("--to PATH", "Another path, if its own is taken."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Bring pages back from the trash or the archive. Their age starts again.

    PAGE may be a folder or a pattern. In git, a purged page comes back from the history.

    mem restore daily/2026-09-01
    mem restore daily/ --since 30d
    mem restore "*-meeting.md"
    mem restore --last
    mem restore todo --to old-todo.md
    """
    done = call.vault.restore(
        *pages or (), last=last, since=since, everything=everything, to=to, dry_run=dry_run
    )
    call.report(done, failed=done.problems)
    from_git = set(done.from_git)
    for page in done.restored:
        source = " from its last copy in git" if page.path in from_git else ""
        say("Would restore " if done.dry_run else "Restored ", (page.path, "bold"), source)
    if len(done.restored) > 1:
        say(f"{count(len(done.restored))} in all.")
    if not done.restored and not done.problems:
        say(
            "Nothing from the latest sweep is in the trash or the archive." if last else "Nothing to restore."
        )


def purge(
    call: Call,
    pages: list[str] | None = opt.TRASHED_PAGES,
    everything: bool = opt.flag("--all", "All that mem trashed, whatever its age."),
    yes: bool = opt.YES,
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Delete trashed pages for good: those whose time is up, or those named.

    Only what mem trashed, unchanged since, is ever deleted.

    mem purge --dry-run
    mem purge inbox/old-idea
    mem purge --all --yes
    """
    names = pages or []
    if (names or everything) and not (yes or dry_run) and call.can_ask:
        preview = call.vault.purge(*names, everything=everything, dry_run=True)
        with call.reporting():
            _report_purged(call, preview)
        if not preview.purged:
            return
        call.confirm(f"Delete {count(len(preview.purged))} for good?")
        # Exactly what was shown, even if the trash has grown meanwhile.
        names = [f"{call.vault.root}/{page.trash_path}" for page in preview.purged]
        everything, yes = False, True
    _report_purged(call, call.vault.purge(*names, everything=everything, yes=yes, dry_run=dry_run))


def _report_purged(call: Call, done: Purged) -> None:
    call.report(done, failed=done.problems)
    for page in done.purged:
        say("Would purge " if done.dry_run else "Purged ", (_name(page), "bold"))
    if not done.purged and not done.problems:
        say("Nothing to purge.")
