import os
import re
import shutil
import subprocess
from datetime import datetime, timedelta
from xml.etree import ElementTree

import msgpack
import pytest

from ai_memory_cli import BrakeError, GitBusyError, MemError
from ai_memory_cli.core.local.lock import vault_lock
from ai_memory_cli.features.schedule.schedulers import Cron

from .crontabs import private_crontab, private_task_scheduler
from .notes import Notes, stamp

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins for the schedulers are shell scripts")

THEIRS = b'MAILTO=""\nA = b c\n0   0 * * *  echo "a # b"  \n\n#5 4 * * sun caf\xe9\n'


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    return private_crontab(tmp_path / "bin", monkeypatch)


def as_cron_would(notes, line):
    """Cron ends the command at a bare %, unescapes the others, and gives it next to no environment.

    BusyBox's also stops at the first #.
    """
    command = re.match(r"(?:\\.|[^%\\])*", line.split(" ", 5)[5])[0]
    command = re.sub(r"\\([%\\])", r"\1", command).partition("#")[0]
    bare = ["env", "-i", f"HOME={notes.root.parent}", f"MEM_NOW={stamp(notes.now)}", "TZ=UTC"]
    return subprocess.run([*bare, "/bin/sh", "-c", command], cwd="/", capture_output=True, text=True)


@pytest.mark.parametrize("name", ["my notes 100%", "%it's $(x) `y` #1 \\% \\\\ é"])
def test_the_line_sweeps_in_silence_under_a_bare_environment(tmp_path, table, name):
    notes = Notes(tmp_path / name)
    notes.page("cold.md", age=100)
    notes.page("read.md", "Read yesterday.", age=100)
    notes.commit(age=100)
    notes.git("config", "user.name", "test")
    notes.git("config", "user.email", "test@example.com")
    notes.vault.show("read")
    notes.wait(1)
    [line] = notes.mem("schedule", "--commit", "--time", "3:05").stdout.splitlines()
    assert line.startswith("5 * * * * ")
    done = as_cron_would(notes, line)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (notes.has(".trash/cold.md"), notes.has("read.md")) == (True, True)
    assert notes.git("status", "--porcelain") == ""
    assert not table.exists()


def test_install_and_remove_touch_only_this_vault_s_line(notes, tmp_path, table):
    table.write_bytes(THEIRS)
    other = Notes(tmp_path / "other").vault.schedule(install=True).line.encode() + b"\n"
    assert notes.vault.schedule(install=True, dry_run=True).changed
    assert table.read_bytes() == THEIRS + other
    notes.mem("schedule", "--install")
    assert not notes.vault.schedule(install=True).changed
    line = notes.vault.schedule(install=True, time="12:00").line
    assert table.read_bytes() == THEIRS + other + line.encode() + b"\n"
    notes.mem("schedule", "--remove")
    assert table.read_bytes() == THEIRS + other
    assert "no line" in notes.mem("schedule", "--remove").stdout


def test_a_crontab_that_cannot_be_read_is_not_written(notes, table):
    table.write_bytes(THEIRS)
    table.with_suffix(".denied").touch()
    assert "not allowed" in notes.mem("schedule", "--install", code=1).stderr
    assert table.read_bytes() == THEIRS


def test_what_cron_cannot_run_is_refused(notes, tmp_path):
    assert "--time" in notes.mem("schedule", "--time", "24:00", code=2).stderr
    assert "git init" in notes.mem("schedule", "--commit", code=2).stderr
    assert "cannot hold" in Notes(tmp_path / "a\n* * * * * b").mem("schedule", code=2).stderr


def test_an_overlapping_sweep_gives_way(notes):
    notes.page("x.md", age=100)
    notes.vault.lock_timeout = 0.05
    with vault_lock(str(notes.root), 1), pytest.raises(MemError) as raised:
        notes.vault.sweep()
    assert (raised.value.exit_code, notes.has("x.md")) == (4, True)


def at_local(notes, day, hour, minute=17):
    notes.now = (datetime(2026, 6, 1, hour, minute) + timedelta(days=day)).astimezone()


def test_a_missed_sweep_catches_up_once(notes):
    awake = {0: range(3, 7), 1: range(9, 18), 5: (2, 3, 22, 23), 6: (0, 4)}
    swept = []
    for day, hours in awake.items():
        for hour in hours:
            at_local(notes, day, hour)
            swept += [(day, hour)] if notes.vault.sweep_if_due("04:17") else []
    assert swept == [(0, 3), (0, 4), (1, 9), (5, 2), (5, 22), (6, 4)]


def test_the_line_does_nothing_until_the_next_sweep_is_due(notes):
    line = notes.vault.schedule().line
    assert as_cron_would(notes, line).returncode == 0
    notes.page("cold.md", age=100)
    notes.wait(hours=16)
    done = as_cron_would(notes, line)
    assert (done.returncode, done.stdout, done.stderr, notes.has("cold.md")) == (0, "", "", True)
    assert notes.json("sweep", "--due", "04:17", env={"TZ": "UTC"}) == {"due": False}
    notes.wait(hours=5)
    as_cron_would(notes, line)
    assert notes.has(".trash/cold.md")


def test_the_brake_is_reported_once_a_day(notes):
    for number in range(60):
        notes.page(f"{number}.md", age=100)
    for day in (0, 1):
        at_local(notes, day, 9)
        with pytest.raises(BrakeError):
            notes.vault.sweep_if_due("04:17")
        at_local(notes, day, 10)
        assert notes.vault.sweep_if_due("04:17") is None


def test_a_sweep_that_could_not_start_stays_due(notes):
    notes.page("cold.md", age=100)
    notes.commit(age=100)
    (busy := notes.root / ".git/rebase-merge").mkdir()
    with pytest.raises(GitBusyError):
        notes.vault.sweep_if_due("04:17")
    busy.rmdir()
    assert notes.vault.sweep_if_due("04:17", dry_run=True).trashed
    assert notes.vault.sweep_if_due("04:17").trashed


def test_a_line_of_the_first_release_is_recognised(notes, table):
    root = notes.vault.root
    old = f"17 4 * * * /opt/bin/mem sweep -q --vault {root} {Cron(root).marker}\n".encode()
    table.write_bytes(old + THEIRS)
    [finding] = [f for f in notes.json("doctor")["findings"] if f["kind"] == "schedule"]
    assert "catches up" in finding["remedy"]
    line = notes.vault.schedule(install=True).line
    assert table.read_bytes() == line.encode() + b"\n" + THEIRS
    table.write_bytes(old + THEIRS)
    assert notes.vault.schedule(remove=True).changed
    assert table.read_bytes() == THEIRS


def test_on_windows_it_is_a_task_that_makes_up_a_missed_start(tmp_path, table, monkeypatch):
    tasks = private_task_scheduler(tmp_path / "windows", monkeypatch)
    notes = Notes(tmp_path / "R&D <é> 100%")
    assert notes.vault.schedule(install=True, dry_run=True).changed
    assert not any(tasks.iterdir())
    assert [notes.vault.schedule(install=True, time=t).changed for t in ("4:17", "4:17", "9:05")] == [1, 0, 1]
    [task] = map(ElementTree.parse, tasks.iterdir())
    assert task.findtext(".//{*}StartBoundary").endswith("T09:05:00")
    assert task.findtext(".//{*}StartWhenAvailable") == "true"
    assert task.findtext(".//{*}DisallowStartIfOnBatteries") == "false"
    assert task.findtext(".//{*}Arguments").endswith(f'sweep -q --vault "{notes.vault.root}"')
    assert not [finding for finding in notes.vault.doctor().findings if finding.kind == "schedule"]
    (denied := tasks.with_suffix(".denied")).touch()
    with pytest.raises(MemError, match="Access is denied"):
        notes.vault.schedule(remove=True)
    denied.unlink()
    assert [notes.vault.schedule(remove=True).changed for _ in range(2)] == [True, False]
    assert not any(tasks.iterdir()) and not table.exists()
    with pytest.raises(MemError, match="cannot hold"):
        Notes(tmp_path / "%TEMP%").vault.schedule()


def test_the_line_finds_what_neovim_read_where_this_shell_would(notes, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "my state"))
    for name in ("read.md", "cold.md"):
        notes.page(name, name, age=100)
    mark = msgpack.packb({"f": str(notes.root / "read.md").encode()})
    (shada := tmp_path / "my state/nvim/shada/main.shada").parent.mkdir(parents=True)
    shada.write_bytes(b"".join(map(msgpack.packb, (10, int(notes.now.timestamp()) - 60, len(mark)))) + mark)
    assert as_cron_would(notes, notes.vault.schedule().line).returncode == 0
    assert (notes.has("read.md"), notes.has("cold.md")) == (True, False)


@pytest.mark.parametrize("other_folders", [0, 40])
def test_the_line_finds_a_filter_that_is_not_beside_git(notes, tmp_path, monkeypatch, other_folders):
    folders = [tmp_path / f"tools {number}" for number in range(other_folders + 1)]
    for folder in folders:
        folder.mkdir()
    (folders[-1] / "scramble").write_text("#!/bin/sh\nexec tr a-zA-Z n-za-mN-ZA-M\n")
    (folders[-1] / "scramble").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    notes.git("init", "-q", "-b", "main")
    for key, value in {"clean": "scramble", "smudge": "scramble", "required": "true"}.items():
        notes.git("config", f"filter.secret.{key}", value)
    notes.write(".gitattributes", "*.md filter=secret\n")
    notes.page("cold.md", age=100)
    notes.commit(age=100)
    line = notes.vault.schedule(commit=True).line
    done = as_cron_would(notes, line)
    assert (done.returncode, done.stderr, notes.has(".trash/cold.md")) == (0, "", True)
    assert notes.git("status", "--porcelain") == ""
    assert "tools 39" not in line


def test_doctor_names_a_variable_that_the_line_lacks(notes, monkeypatch):
    notes.vault.schedule(install=True)
    monkeypatch.setenv("NVIM_APPNAME", "lazy")
    [finding] = [finding for finding in notes.vault.doctor().findings if finding.kind == "schedule"]
    assert "without NVIM_APPNAME," in finding.message


@pytest.mark.parametrize("installed_by", ["0.2.0", "today"])
@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_eject_takes_out_the_line_of_a_vault_that_was_moved_but_not_copied(
    tmp_path, table, how, installed_by
):
    theirs = Notes(tmp_path / "on a drive").vault.schedule(install=True).line + "\n"
    shutil.rmtree(tmp_path / "on a drive")
    notes = Notes(tmp_path / "before/it's 100% #1")
    ours = notes.vault.schedule(install=True).line + "\n"
    if installed_by == "0.2.0":
        notes.write(".mem/local/scheduled-at", "1780000000")
    how(notes.root, moved := tmp_path / notes.root.name)
    Notes(moved).vault.eject(yes=True)
    assert table.read_text() == theirs + ours * (how is shutil.copytree)


def test_installing_again_after_a_move_leaves_one_line(notes, tmp_path, table):
    notes.vault.schedule(install=True)
    line = Notes(shutil.move(notes.root, tmp_path / "moved")).vault.schedule(install=True).line
    assert table.read_text() == line + "\n"
