"""A nightly sweep by cron."""

import os
import re
import sys
from contextlib import suppress
from typing import NamedTuple

from ...domain.errors import UsageError, param
from ...store import files
from ..core.base import Base
from ..core.run import Run, begin
from ..core.write import writing
from ..sweep.commit import check_can_commit

_INSTALLED = f"{files.LOCAL}/scheduled-at"  # lets `doctor` tell a new schedule from one that never ran
_CRON_PATH = ("/usr/bin", "/bin")


class Schedule(NamedTuple):
    dry_run: bool
    line: str
    changed: bool  # whether the crontab did


def schedule(
    vault: Base,
    *,
    time: str = "04:17",
    commit: bool = False,
    install: bool = False,
    remove: bool = False,
    dry_run: bool = False,
) -> Schedule:
    """The crontab line for a nightly sweep. `install` and `remove` touch no other line of the crontab."""
    from ...store import crontab

    if install and remove:
        raise UsageError(f"Give {param('install')} or {param('remove')}, not both.")
    if commit and not remove:
        check_can_commit(vault.root)
    line = _line(vault.root, time, commit)
    if not (install or remove):
        return Schedule(dry_run, line, False)
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        old = crontab.lines()
        new = [other for other in old if not crontab.is_for(run.root, other)]
        if install:
            place = next((n for n, other in enumerate(old) if crontab.is_for(run.root, other)), len(old))
            new.insert(place, line)
        if not dry_run:
            if new != old:
                crontab.write(new)
            if new != old or remove:
                files.overwrite(run.root, _INSTALLED, b"%d" % run.now if install else b"")
    return Schedule(dry_run, line, new != old)


def installed_at(run: Run) -> float | None:
    with suppress(OSError, ValueError), open(f"{run.root}/{_INSTALLED}", "rb") as file:
        return int(file.read())
    return None


def _line(root: str, time: str, commit: bool) -> str:
    import shutil
    import sysconfig

    from ...store.crontab import marker, quote

    clock = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", time)
    if not clock:
        raise UsageError(f"{param('time')}: `{time}` is not a time of day. Write it as 04:17.")
    script = os.path.join(sysconfig.get_path("scripts"), "mem")
    program = [script] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "ai_memory_cli"]
    words = [*map(quote, program), "sweep", "-q", *(["--commit"] if commit else []), "--vault", quote(root)]
    # Ages come from git, so cron must find the one that the user does.
    git = shutil.which("git")
    if git and (folder := os.path.dirname(os.path.abspath(git))) not in _CRON_PATH:
        words.insert(0, f"PATH={quote(folder)}:$PATH")
    return f"{int(clock[2])} {int(clock[1])} * * * {' '.join(words)} {marker(root)}"
