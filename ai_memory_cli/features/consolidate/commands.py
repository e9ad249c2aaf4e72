"""The command consolidate."""

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import count, is_terminal, quote, say
from .consolidate import FOLDER, MIN_READS, Consolidation


def consolidate(
    call: Call,
    write: bool = opt.flag("--write", "Draft a procedural page for each cluster."),
    path: str = opt.option("--path FOLDER", "Where drafts go.", FOLDER),
    min_reads: int = opt.option("--min-reads N", "The reads that earn the semantic tier.", MIN_READS),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Find repeated lessons, near duplicates, and pages that have earned the semantic tier.

    It never changes an existing page, and drafts a lesson only once.

    mem consolidate
    mem consolidate --write --dry-run
    mem consolidate --write
    """
    found = call.vault.consolidate(write=write, path=path, min_reads=min_reads, dry_run=dry_run)
    call.report(found)
    _clusters(call, found, show_drafts=dry_run, hint=not write)
    if found.duplicates:
        _section("Near duplicates", [f"{g.similarity:4.0%}  {_some(g.pages)}" for g in found.duplicates])
        say()
    if found.promotions:
        rows = [f"{page.access_count:4,}  {page.path}" for page in found.promotions]
        _section("Read often enough for the semantic tier", rows)
        first = quote(found.promotions[0].path)
        say("Promote one: ", call.step(f"set {first} --tier semantic"))
    if found.sessions:
        say(f"No lesson has been drawn from {count(len(found.sessions), 'recorded session')}.")
        say(("To have them written, ask your agent to use mem's `consolidate` tool.", "dim"))
    if not (found.clusters or found.duplicates or found.promotions or found.sessions):
        say("Nothing to consolidate.")


def _clusters(call: Call, found: Consolidation, *, show_drafts: bool, hint: bool) -> None:
    if not found.clusters:
        return
    say(("Repeated lessons", "bold"))
    for cluster in found.clusters:
        say("  ", (cluster.lesson, "green"))
        say(f"    in {count(len(cluster.pages))}: ", (_some(cluster.pages), "dim"))
        if cluster.draft:
            say(
                "    Wrote " if cluster.draft in found.written else "    Drafted before: ",
                (cluster.draft, "bold"),
            )
        elif show_drafts:
            say("    Would write ", (cluster.title, "bold"))
            for line in cluster.body.split("\n"):
                say(("    | ", "dim"), line)
    if hint and not all(cluster.draft for cluster in found.clusters):
        say("Draft a page for each: ", call.step("consolidate --write"))
    say()


def _section(heading: str, rows: list[str]) -> None:
    say((heading, "bold"))
    most = 15 if is_terminal() else len(rows)
    for row in rows[:most]:
        say("  ", row)
    if len(rows) > most:
        say((f"  and {len(rows) - most:,} more, which a pipe or --json gets", "dim"))


def _some(paths: tuple[str, ...]) -> str:
    most = 5 if is_terminal() else len(paths)
    return ", ".join(paths[:most]) + (f" and {len(paths) - most} more" if len(paths) > most else "")
