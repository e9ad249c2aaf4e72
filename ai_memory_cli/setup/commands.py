"""The commands init, adopt, config and reindex."""

import json
import os
from typing import Any

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import count, quote, say, table
from ..cli.words import READING_ELSEWHERE, percent
from ..core.config import KEYS
from ..core.values.paths import CONFIG
from .adopt import Adopted


def init(
    call: Call,
    folder: str | None = opt.argument("DIR", "Default: the current folder.", None),
) -> None:
    """Make a folder a vault. No page changes.

    mem init
    mem init ~/notes
    """
    given = folder or call.folder
    call.folder = os.path.expanduser(given or os.environ.get("MEM_VAULT") or ".")
    os.makedirs(call.folder, exist_ok=True)
    done = call.vault.init()
    call.folder = None if os.path.samefile(call.folder, ".") else given
    call.report(done)
    say(("Made a vault at " if done.created else "Already a vault: ", "bold"), done.vault)
    say(f"It has {count(done.pages)}, {done.with_tier:,} with a tier. Pages with no tier are left alone.")
    say("Only the pages that you make episodic can go cold and be swept away.")
    say("The settings are in .mem/config.toml. If the folder is in git, commit that.")
    say()
    steps = []
    if done.daily_pattern:
        steps.append((f"adopt {quote(done.daily_pattern)} --archive", "a journal: archive its old days"))
    steps += [
        ("adopt inbox/ --tier episodic", "an inbox: trash its old notes"),
        ("sweep --dry-run", "see what would go"),
        ("today", f"write in {done.today}"),
        ('new "A title"', "write a page that decays"),
    ]
    table((), [(call.step(step), why) for step, why in steps], indent=2)


def adopt(
    call: Call,
    pattern: str | None = opt.argument("PATTERN", "As in .gitignore. Quote any *.", None),
    tier: str | None = opt.TIER,
    tag: str | None = opt.option("--tag TAG", "Pages with this tag."),
    property: str | None = opt.option("--property KEY", "Pages in which this key is true."),
    pin: bool = opt.flag("--pin --pinned", "Keep them, whatever their score."),
    archive: bool | None = opt.flag(
        "--archive/--no-archive", "Archive them when cold, and never purge.", default=None
    ),
    remove: bool = opt.flag("--remove", "Take the rule out again."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Give existing pages a tier or a pin by a rule. No page is rewritten.

    With neither --tier nor --pin, the tier is episodic.

    mem adopt daily/ --archive
    mem adopt inbox/ --tier episodic
    mem adopt 'meeting-*' --tier episodic --dry-run
    mem adopt --tag keep --pin
    mem adopt daily/ --remove
    """
    done = call.vault.adopt(
        pattern, tier, tag=tag, property=property, pin=pin, archive=archive, remove=remove, dry_run=dry_run
    )
    call.report(done)
    if done.removed:
        _render_removed(done)
    else:
        _render_added(call, done)


def _render_added(call: Call, done: Adopted) -> None:
    say((f"{'Would add' if done.dry_run else 'Added'} a rule", "bold"), f" to {CONFIG}: {_rule(done)}.")
    say("No page changes, and --remove undoes it.")
    if done.in_trash:
        say(f"It matches {count(done.in_trash)} in the trash. `mem trash` shows what becomes of them.")
    if done.in_archive:
        say(f"It leaves alone {count(done.in_archive)} in the archive, where nothing goes cold.")
    if not done.matched:
        hint = " Patterns are as in .gitignore." if done.pattern and not done.in_archive else ""
        say((f"No page matches it yet.{hint}", "yellow"))
        if done.pinned and not done.in_trash:
            say(("Until one does, sweeps stop and ask, in case a pin has been lost.", "yellow"))
        return
    own = f", of which {done.own_tier:,} keep their own tier" if done.own_tier else ""
    say(f"It matches {count(done.matched)}{own}. {done.cold:,} would be cold today.")
    if len(done.folders) > 1:
        say(f"They are under {' '.join(done.folders[:8])}{' …' if done.folders[8:] else ''}")
    if done.overridden:
        lost = f"{count(len(done.overridden))} that an earlier rule protected, such as {done.overridden[0]}"
        say((f"It lets {lost}, decay. A later rule wins, so adopt those again.", "bold yellow"))
    if done.when_cold == "archive":
        say("An archived page stays visible in your editor, its links work, and it is never purged.")
    elif done.to_archive:
        say(f"{done.to_archive:,} of them still go to the archive when cold. --no-archive would trash them.")
    if done.miss_rate is not None:
        say(
            f"Git shows that you came back to one of these pages {done.returns:,} times. With this rule, ",
            (f"{round(done.returns * done.miss_rate):,} of those times", "bold"),
            f" ({percent(done.miss_rate)}) you would have found the page in the ",
            "archive." if done.when_cold == "archive" else "trash.",
        )
    if done.tier == "episodic":
        say(READING_ELSEWHERE)
    if not done.dry_run:
        say("Next: ", call.step("sweep --dry-run"))


def _rule(done: Adopted) -> str:
    tests = (
        done.pattern and f"match {done.pattern}",
        done.tag and f"have the tag {done.tag}",
        done.property and f"have `{done.property}: true`",
    )
    given = " and ".join(filter(None, (done.tier, "pinned" if done.pinned else None))) or "scored differently"
    goes = f", and go to the {done.when_cold} when cold" if done.when_cold else ""
    return f"pages that {' and '.join(filter(None, tests))} are {given}{goes}"


def _render_removed(done: Adopted) -> None:
    say((f"{'Would remove' if done.dry_run else 'Removed'} a rule", "bold"), f": {_rule(done)}.")
    say(f"It matched {count(done.matched)}. Without it, {done.cold:,} would be cold today.")
    if done.overridden:
        lost = f"{count(len(done.overridden))} that it protected, such as {done.overridden[0]}"
        say((f"That lets {lost}, decay.", "bold yellow"))
    if done.in_trash:
        say(f"It matched {count(done.in_trash)} in the trash too. `mem restore` brings pages back.")


def config(
    call: Call,
    key: str | None = opt.argument("KEY", "Such as decay.lambda.", None, choices=KEYS),
    value: str | None = opt.argument("VALUE", "The value to set.", None),
) -> None:
    """Show or change the settings. The file's comments stay.

    mem config
    mem config decay.half_life_days 60
    mem config model fsrs
    mem config ignore templates/,drafts/
    """
    settings = call.report(call.vault.config(key, value))
    for name, setting in settings.items():
        if key and value is None:  # bare, for scripts
            say(setting if isinstance(setting, str) else _written(setting))
        elif name == "rules":
            for rule in setting:
                say(("rule: ", "cyan"), ", ".join(f"{k} = {_written(v)}" for k, v in rule.items()))
        elif setting is not None:
            say((name, "cyan"), f" = {_written(setting)}")


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def reindex(call: Call) -> None:
    """Throw the cache away and read every page again.

    Every command refreshes the cache by itself, so this is only for doubt.

    mem reindex
    """
    say(f"Indexed {count(call.report(call.vault.reindex()).pages)}.")
