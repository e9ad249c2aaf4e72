"""The `eject` command."""

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import count, say, table
from .eject import Ejected

_PARTS = {
    "schedule": "the scheduled sweep",
    "git": "the merge driver",
    "cache": "the cache",
    ".mem": ".mem, with the settings",
}
_SHOWN = 10


def eject(call: Call, yes: bool = opt.YES, dry_run: bool = opt.DRY_RUN) -> None:
    """Leave mem: restore what it trashed or archived, and remove its keys, set-up and files.

    Keys that you wrote yourself stay. Scores, pins and tiers that mem wrote are gone for good.

    mem eject --dry-run
    mem eject
    """
    vault = call.vault
    if call.can_ask and not (yes or dry_run):
        with call.reporting():
            _render(call.report(vault.eject(dry_run=True)))
        call.confirm(f"Take mem out of {vault.root}?")
        yes = True
    result = vault.eject(yes=yes, dry_run=dry_run)
    _render(call.report(result, failed=result.problems))


def _render(done: Ejected) -> None:
    def step(would: str, did: str, rest: str, paths: tuple[str, ...] = ()) -> None:
        say((would if done.dry_run else did, "bold"), f" {rest}")
        if done.dry_run:
            more = [(f"and {len(paths) - _SHOWN:,} more",)] if paths[_SHOWN:] else []
            table((), [*((path,) for path in paths[:_SHOWN]), *more], indent=2)

    if done.restored:
        step("Would restore", "Restored", count(len(done.restored)), done.restored)
    if done.cleaned:
        step("Would take", "Took", f"mem's keys out of {count(len(done.cleaned))}", done.cleaned)
    for client in done.clients:
        step("Would disconnect", "Disconnected", client)
    for part in done.removed:
        step("Would remove", "Removed", _PARTS.get(part, part))
    if done.problems:
        say((".mem stays until what follows is mended. Then run `mem eject` again.", "yellow"))
    elif not (done.restored or done.cleaned or done.clients or done.removed):
        say("mem has left nothing here.")
    elif not done.dry_run:
        say("mem is gone from this folder. If it is in git, commit the changes.")
