"""git install, git uninstall and git resolve."""

from ...cli import options as opt
from ...cli.call import Call, Group
from ...cli.output import count, say, table


def install(call: Call) -> None:
    """Let git merge mem's keys by itself. Run it once in each clone.

    Only files under .git change, so there is nothing to commit.

    mem git install
    """
    done = call.report(call.vault.git_install())
    say("Installed the merge driver." if done.changed else "The merge driver is installed already.")
    say(("Git does not copy it to other clones, so run this in each.", "dim"))


def uninstall(call: Call, dry_run: bool = opt.DRY_RUN) -> None:
    """Take the merge driver out of this clone again.

    mem git uninstall
    """
    done = call.report(call.vault.git_uninstall(dry_run=dry_run))
    verb = "Would remove" if done.dry_run else "Removed"
    say(f"{verb} the merge driver." if done.changed else "The merge driver is not installed here.")


def resolve(call: Call, dry_run: bool = opt.DRY_RUN) -> None:
    """Settle conflicts between trashing or archiving a page and changing it, by keeping the page.

    Any other conflict is listed and left to you, with exit code 1.

    git pull || mem git resolve
    """
    done = call.vault.git_resolve(dry_run=dry_run)
    call.report(done, failed=done.problems)
    if done.kept:
        say((f"{'Would keep' if done.dry_run else 'Kept'} {count(len(done.kept))}", "bold"))
        table((), [(path,) for path in done.kept], indent=2)
    elif not done.problems:
        say("No conflicts in this vault.")
    if done.operation not in (None, "bisect") and not (done.problems or done.dry_run):
        say("Go on with ", (f"git {done.operation} --continue", "cyan"))


GROUP: Group = (
    "Merge a vault's clones without conflicts.",
    {"install": install, "uninstall": uninstall, "resolve": resolve},
)
