"""The command doctor."""

from itertools import groupby

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import count, say, warn
from ..core.values.errors import Problem
from .doctor import Finding

_SHOWN = 5  # notes of each kind. A vault of wikilinks can have thousands


def doctor(call: Call, everything: bool = opt.flag("--all", "List every note, not a few.")) -> None:
    """Check the pages, links, rules, git set-up and schedule. Nothing is changed.

    The exit code is 1 only if something needs action.

    mem doctor
    mem doctor -q
    """
    done = call.vault.doctor()
    to_mend = [finding for finding in done.findings if finding.needs_action]
    if call.quiet and not call.json:
        for finding in to_mend:
            warn((f"{_place_and_cause(finding)} → {finding.remedy}", "yellow"))
    call.report(done, failed=to_mend)
    for (urgent, kind), group in groupby(done.findings, lambda f: (f.needs_action, f.kind)):
        found = list(group)
        label = ("Needs action", "bold red") if urgent else ("Note", "bold yellow")
        say(label, (f": {kind.replace('-', ' ')} ({len(found):,})", "bold"))
        shown = found if urgent or everything else found[:_SHOWN]
        for finding in shown:
            say(f"  {_place_and_cause(finding)}")
        if len(shown) < len(found):
            say((f"  and {len(found) - len(shown):,} more: {call.command('doctor --all')}", "dim"))
        say((f"  → {found[0].remedy}", "cyan"))
        say()
    verdict = f"{count(len(to_mend), 'thing')} to put right" if to_mend else "Nothing needs action"
    say(f"Checked {count(done.pages)}. {verdict}.")


def _place_and_cause(finding: Finding) -> str:
    return str(Problem(finding.path, finding.line, finding.message)) if finding.path else finding.message
