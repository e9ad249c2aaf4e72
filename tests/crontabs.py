"""Stand-ins for `crontab` and `schtasks`, so that no test can reach the real scheduler."""

import os

import pytest

from ai_memory_cli.features.schedule.schedulers import TaskScheduler

needs_cron = pytest.mark.skipif(os.name == "nt", reason="the stand-ins for the schedulers are shell scripts")
SCRIPT = """#!/bin/sh
table="$(dirname "$0")/table"
if [ "$1" = - ]; then cat > "$table"
elif [ -e "$table.denied" ]; then echo "You are not allowed to use this program" >&2; exit 1
elif [ -e "$table" ]; then cat "$table"
else echo "no crontab for test" >&2; exit 1
fi
"""


def private_crontab(folder, monkeypatch):
    """Returns the table's file."""
    folder.mkdir()
    (folder / "crontab").write_text(SCRIPT)
    (folder / "crontab").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder / "table"


SCHTASKS = """#!/bin/sh
tasks="$(dirname "$0")/tasks"
[ -e "$tasks.denied" ] && { echo "ERROR: Access is denied." >&2; exit 1; }
case "$*" in
"/Query /FO CSV /NH") for task in "$tasks"/*; do printf '"\\\\%s","N/A","Ready"\\r\\n' "${task##*/}"; done ;;
"/Query /TN $3 /XML") cat "$tasks/$3" ;;
"/Create /TN $3 /XML $5 /F") cp "$5" "$tasks/$3" ;;
"/Delete /TN $3 /F") rm "$tasks/$3" ;;
*) echo "ERROR: Invalid syntax." >&2; exit 1 ;;
esac
"""


def private_task_scheduler(folder, monkeypatch):
    """Has mem schedule as on Windows, with a stand-in for `schtasks`. Returns the folder of tasks."""
    (folder / "tasks").mkdir(parents=True)
    (folder / "schtasks").write_text(SCHTASKS)
    (folder / "schtasks").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("ai_memory_cli.features.schedule.schedule.SCHEDULER", TaskScheduler)
    return folder / "tasks"
