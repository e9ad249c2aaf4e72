"""The user's crontab, and a vault's one line in it.

It goes through the `crontab` program as bytes. python-crontab rewrites the lines that it did not make.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

from ...core.git.repository import GitError, ask
from ...core.values.errors import MemError, UsageError

# Cron gives a job almost no environment. These say where the editors' records, the cache and git's settings
# are, and who commits.
_VARIABLES = re.compile(
    r"XDG_(STATE|DATA|CONFIG|CACHE)_HOME|NVIM_APPNAME|GNUPGHOME"
    r"|GIT_CONFIG_(GLOBAL|SYSTEM)|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)"
)
_LONGEST = 990  # bytes in a line. Debian's cron takes no command of over 998
_ESCAPES = {"%": "\\%", "#": "\"$(printf '\\43')\""}


class CronError(MemError):
    code = "cron"


def marker(root: str) -> str:
    """Ends the vault's line. To the shell it is a comment."""
    return f"# mem:{vault_id(root)}"


def vault_id(root: str) -> str:
    return sha256(os.fsencode(root)).hexdigest()[:8]


def line_for(root: str, minute: int, command: Sequence[str]) -> str:
    """It runs the command every hour, with the variables and the programs that this shell has."""
    words = [*(f"{name}={quote(os.environ[name])}" for name in variables()), *map(quote, command)]
    usable = (f for f in os.get_exec_path() if os.path.isabs(f) and f.isprintable() and os.path.isdir(f))
    folders = list(dict.fromkeys(usable))

    def line() -> str:
        path = [f"PATH={quote(':'.join(folders))}"] if folders else []
        return " ".join([f"{minute} * * * *", *path, *words, marker(root)])

    if len(os.fsencode(line())) > _LONGEST:
        needed = {os.path.dirname(shutil.which(program) or "") for program in _programs(root)}
        spare = [folder for folder in folders if folder.rstrip("/") not in needed]
        while spare and len(os.fsencode(line())) > _LONGEST:
            folders.remove(spare.pop())
    return line()


def variables() -> list[str]:
    """Those set here that a sweep depends on."""
    return sorted(name for name, value in os.environ.items() if value and _VARIABLES.fullmatch(name))


def _programs(root: str) -> list[str]:
    """Git, and what it runs: the shell's tools, and the words of its filters' and signing's commands."""
    commands = b""
    with suppress(GitError):
        commands = ask(root, "config", "--get-regexp", r"^filter\.|^gpg\..*program$")[1]
    return ["git", "sh", "gpg", *re.findall(r"[\w.+-]+", os.fsdecode(commands))]


def own_line(root: str) -> str | None:
    return next((line for line in _lines_if_cron() if is_for(root, line)), None)


def vaults() -> list[str]:
    """The folders that mem's lines sweep."""
    found = []
    for line in _lines_if_cron():
        with suppress(ValueError):  # someone else's line
            words = shlex.split(line.replace(_ESCAPES["#"], "\\#"))
            found += [word for word in words if is_for(word, line)]
    return found


def _lines_if_cron() -> list[str]:
    return lines() if shutil.which("crontab") else []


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
