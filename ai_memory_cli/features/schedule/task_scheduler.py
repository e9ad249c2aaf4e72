"""A vault's task in Windows' Task Scheduler, through the `schtasks` program."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from datetime import time
from hashlib import sha256
from html import escape

from ...core.values.errors import UsageError
from .crontab import CronError, vault_id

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


def task_name(root: str) -> str:
    return f"mem-sweep-{vault_id(root)}"


def command_line(command: Sequence[str]) -> str:
    line = subprocess.list2cmdline(command)
    if not line.isprintable() or re.search(r"%[^%\\]+%", line):  # it would put a variable's value there
        raise UsageError(f"Task Scheduler cannot hold the command {line!a}. Rename that folder.")
    return line


def has_task(root: str) -> bool:
    """From the list of all, since a failure to find one is worded in the user's language."""
    return task_name(root).encode() in _schtasks("/Query", "/FO", "CSV", "/NH")


def install(root: str, at: time, command: Sequence[str], *, dry_run: bool) -> bool:
    """Returns whether the task changes."""
    # The task comes back in the console's code page, which may not hold its paths. A digest survives that.
    digest, name = sha256(f"{at} {command_line(command)}".encode()).hexdigest()[:12], task_name(root)
    if has_task(root) and digest.encode() in _schtasks("/Query", "/TN", name, "/XML"):
        return False
    if not dry_run:
        program, arguments = (
            escape(command_line(words), quote=False) for words in (command[:1], command[1:])
        )
        with tempfile.TemporaryDirectory() as folder:
            with open(file := os.path.join(folder, "task.xml"), "w", encoding="utf-16") as opened:
                opened.write(_TASK.format(digest=digest, at=at, program=program, arguments=arguments))
            _schtasks("/Create", "/TN", name, "/XML", file, "/F")
    return True


def remove(root: str, *, dry_run: bool) -> bool:
    """Returns whether there was a task."""
    if (found := has_task(root)) and not dry_run:
        _schtasks("/Delete", "/TN", task_name(root), "/F")
    return found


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
