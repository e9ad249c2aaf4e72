"""The user's crontab, and a vault's one line in it.

It goes through the `crontab` program as bytes. python-crontab rewrites the lines that it did not make.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from hashlib import sha256

from ...core.values.errors import MemError, UsageError

_CRON_PATH = ("/usr/bin", "/bin")
_ESCAPES = {"%": "\\%", "#": "\"$(printf '\\43')\""}


class CronError(MemError):
    code = "cron"


def marker(root: str) -> str:
    """Ends the vault's line. To the shell it is a comment."""
    return f"# mem:{vault_id(root)}"


def vault_id(root: str) -> str:
    return sha256(os.fsencode(root)).hexdigest()[:8]


def line_for(root: str, minute: int, command: Sequence[str]) -> str:
    """It runs the command every hour."""
    words = list(map(quote, command))
    # Ages come from git, so cron must find the one that the user does.
    git = shutil.which("git")
    if git and (folder := os.path.dirname(os.path.abspath(git))) not in _CRON_PATH:
        words.insert(0, f"PATH={quote(folder)}:$PATH")
    return f"{minute} * * * * {' '.join(words)} {marker(root)}"


def own_line(root: str) -> str | None:
    """None also where there is no cron."""
    table = lines() if shutil.which("crontab") else []
    return next((line for line in table if is_for(root, line)), None)


def set_line(root: str, line: str | None, *, dry_run: bool) -> bool:
    """Put this in the place of the vault's line, or take that out. Returns whether the table changes."""
    old = lines()
    new = [other for other in old if not is_for(root, other)]
    if line:
        new.insert(next((n for n, other in enumerate(old) if is_for(root, other)), len(old)), line)
    if new != old and not dry_run:
        _write(new)
    return new != old


def quote(word: str) -> str:
    """One word of a command, written so that cron and a shell read it alike.

    Cron takes a bare % for a line end. Debian's takes two backslashes for one, and BusyBox's stops at any #.
    """
    if not word.isprintable():
        raise UsageError(f"A crontab cannot hold the path {word!a}. Rename that folder.")
    parts = filter(None, re.split("([%#])", word))
    return "".join(_ESCAPES.get(part) or shlex.quote(part).replace("\\", "\\''") for part in parts)


def lines() -> list[str]:
    done = _crontab("-l")
    # Any other failure must not pass for an empty table, or the next write would wipe it.
    if done.returncode and not (b"no crontab for" in done.stderr or b"No such file" in done.stderr):
        raise _failure("read", done)
    return os.fsdecode(done.stdout).removesuffix("\n").split("\n") if done.stdout else []


def is_for(root: str, line: str) -> bool:
    return line.rstrip().endswith(marker(root)) and not line.lstrip().startswith("#")


def _write(table: list[str]) -> None:
    done = _crontab("-", os.fsencode("".join(f"{line}\n" for line in table)))
    if done.returncode:
        raise _failure("write", done)


def _crontab(argument: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        english = os.environ | {"LC_ALL": "C"}
        return subprocess.run(["crontab", argument], input=stdin, capture_output=True, env=english)
    except OSError as error:
        raise CronError(
            f"Cannot run crontab: {error.strerror}. Install cron, or use a systemd timer or launchd."
        ) from None


def _failure(verb: str, done: subprocess.CompletedProcess[bytes]) -> CronError:
    cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    return CronError(f"Cannot {verb} the crontab, so it is unchanged: {cause}")
