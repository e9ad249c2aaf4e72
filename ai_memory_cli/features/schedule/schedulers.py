"""A vault's daily job, in the user's crontab or in Windows' Task Scheduler. The two classes are alike."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import time
from hashlib import sha256
from html import escape
from pathlib import Path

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
# Only a task's XML can ask for a missed start to be made up, and for a start on battery.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>A daily sweep by mem ({digest})</Description></RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T{at:%H:%M}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <StartWhenAvailable>true</StartWhenAvailable>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  </Settings>
  <Actions><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


class CronError(MemError):
    code = "cron"


class Cron:
    """One line, which goes through the `crontab` program. python-crontab would rewrite the other lines."""

    name = "cron"

    def __init__(self, root: str) -> None:
        self.root = root
        self.marker = f"# mem:{_vault_id(root)}"  # ends the line. To the shell it is a comment

    def line(self, at: time, command: Sequence[str]) -> str:
        """It runs with the variables and the programs that this shell has."""
        # Cron makes up nothing, so the line asks every hour whether the day's sweep is still due.
        command = [*command, "--due", f"{at:%H:%M}", "--vault", self.root]
        words = [*(f"{name}={_quote(os.environ[name])}" for name in self.variables()), *map(_quote, command)]
        usable = (f for f in os.get_exec_path() if os.path.isabs(f) and f.isprintable() and os.path.isdir(f))
        folders = list(dict.fromkeys(usable))

        def line() -> str:
            path = [f"PATH={_quote(':'.join(folders))}"] if folders else []
            return " ".join([f"{at.minute} * * * *", *path, *words, self.marker])

        needed = {os.path.dirname(shutil.which(program) or "") for program in _programs(self.root)}
        spare = [folder for folder in folders if folder.rstrip("/") not in needed]
        while spare and len(os.fsencode(line())) > _LONGEST:
            folders.remove(spare.pop())
        return line()

    def variables(self) -> list[str]:
        """Those set here that the line must pass on to a sweep."""
        return sorted(name for name, value in os.environ.items() if value and _VARIABLES.fullmatch(name))

    def current(self) -> str | None:
        return next(filter(self._owns, _table()), None)

    def vaults(self) -> list[str]:
        """The folders that all of mem's lines sweep."""
        found = []
        for line in _table():
            with suppress(ValueError):  # someone else's line
                words = shlex.split(line.replace(_ESCAPES["#"], "\\#"))
                found += [word for word in words if Cron(word)._owns(line)]
        return found

    def install(self, at: time, command: Sequence[str], *, dry_run: bool) -> bool:
        """Returns whether the job changes."""
        old = _crontab()
        new = [line for line in old if not self._owns(line)]
        place = next((number for number, line in enumerate(old) if self._owns(line)), len(old))
        new.insert(place, self.line(at, command))
        if new != old and not dry_run:
            _crontab(new)
        return new != old

    def remove(self) -> None:
        _crontab([line for line in _table() if not self._owns(line)])

    def _owns(self, line: str) -> bool:
        return line.rstrip().endswith(self.marker) and not line.lstrip().startswith("#")


class TaskScheduler:
    """One task, which goes through the `schtasks` program."""

    name = "task-scheduler"

    def __init__(self, root: str) -> None:
        self.root, self.task = root, f"mem-sweep-{_vault_id(root)}"

    def line(self, at: time, command: Sequence[str]) -> str:
        line = subprocess.list2cmdline([*command, "--vault", self.root])
        if not line.isprintable() or re.search(r"%[^%\\]+%", line):  # it would put a variable's value there
            raise UsageError(f"Task Scheduler cannot hold the command {line!a}. Rename that folder.")
        return line

    def variables(self) -> list[str]:
        return []  # a task has the user's own

    def current(self) -> str | None:
        """The cron line that the task amounts to."""
        # From the list of all, since a failure to find one is worded in the user's language.
        return "@daily --due" if self.task.encode() in _schtasks("/Query", "/FO", "CSV", "/NH") else None

    def vaults(self) -> list[str]:
        return []  # a task's paths cannot be read back

    def install(self, at: time, command: Sequence[str], *, dry_run: bool) -> bool:
        line = self.line(at, command)
        # A task comes back in the console's code page, which may not hold its paths. A digest survives that.
        digest = sha256(f"{at} {line}".encode()).hexdigest()[:12]
        if self.current() and digest.encode() in _schtasks("/Query", "/TN", self.task, "/XML"):
            return False
        if not dry_run:
            program = subprocess.list2cmdline(command[:1])
            arguments = escape(line.removeprefix(f"{program} "), quote=False)
            xml = _TASK.format(
                digest=digest, at=at, program=escape(program, quote=False), arguments=arguments
            )
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, "task.xml")).write_text(xml, encoding="utf-16")
                _schtasks("/Create", "/TN", self.task, "/XML", str(file), "/F")
        return True

    def remove(self) -> None:
        _schtasks("/Delete", "/TN", self.task, "/F")


def _vault_id(root: str) -> str:
    return sha256(os.fsencode(root)).hexdigest()[:8]


def _programs(root: str) -> list[str]:
    """Git, and what it runs: the shell's tools, and the words of its filters' and signing's commands."""
    commands = b""
    with suppress(GitError):
        commands = ask(root, "config", "--get-regexp", r"^filter\.|^gpg\..*program$")[1]
    return ["git", "sh", "gpg", *re.findall(r"[\w.+-]+", os.fsdecode(commands))]


def _quote(word: str) -> str:
    """One word of a command, written so that cron and a shell read it alike.

    Cron takes a bare % for a line end. Debian's takes two backslashes for one, and BusyBox's stops at any #.
    """
    if not word.isprintable():
        raise UsageError(f"A crontab cannot hold the path {word!a}. Rename that folder.")
    parts = filter(None, re.split("([%#])", word))
    return "".join(_ESCAPES.get(part) or shlex.quote(part).replace("\\", "\\''") for part in parts)


def _table() -> list[str]:
    """Without cron there are no lines."""
    return _crontab() if shutil.which("crontab") else []


def _crontab(new: list[str] | None = None) -> list[str]:
    """Read the table, or write a `new` one. It passes as bytes, so other jobs' lines stay as they are."""
    verb, option = ("read", "-l") if new is None else ("write", "-")
    given, english = os.fsencode("".join(f"{line}\n" for line in new or ())), os.environ | {"LC_ALL": "C"}
    try:
        done = subprocess.run(["crontab", option], input=given, capture_output=True, env=english)
    except OSError as error:
        raise CronError(
            f"Cannot run crontab: {error.strerror}. Install cron, or use a systemd timer or launchd."
        ) from None
    # Any other failure must not pass for an empty table, or the next write would wipe it.
    has_none = new is None and (b"no crontab for" in done.stderr or b"No such file" in done.stderr)
    if done.returncode and not has_none:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise CronError(f"Cannot {verb} the crontab, so it is unchanged: {cause}")
    return os.fsdecode(done.stdout).removesuffix("\n").split("\n") if done.stdout else []


def _schtasks(*arguments: str) -> bytes:
    try:
        with tempfile.TemporaryFile() as file:  # a pipe would stay open in any program that schtasks starts
            code = subprocess.call(
                ["schtasks", *arguments], stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
            file.seek(0)
            output = file.read().replace(b"\0", b"")  # it may be UTF-16, and only ASCII is looked for
    except OSError as error:
        raise CronError(f"Cannot run schtasks: {error.strerror}.") from None
    if code:
        cause = output.decode(errors="replace").strip().partition("\n")[0]
        raise CronError(f"Task Scheduler refused, so it is unchanged: {cause}")
    return output
