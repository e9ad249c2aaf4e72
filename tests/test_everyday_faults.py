"""A crash, a full disk and an editor's save at every file operation of today, append, schedule and eject."""

import errno
import os
import shutil
from contextlib import suppress

import pytest

from ai_memory_cli import MemError, Vault

from .crontabs import private_crontab
from .notes import NOW, theirs
from .test_capture import NOTE
from .test_faults import before_each_operation

PAGES = {"a/kept.md": b"Kept.\n", "a/b/gone.md": b"---\npinned: no\n---\nGone.\n"}
THEIR_JOB = "0 0 * * * true\n"
COMMANDS = {
    "today": lambda vault: vault.today("New."),
    "append": lambda vault: vault.append("a/kept.md", "New."),
    "schedule": lambda vault: vault.schedule(install=True),
    "eject": lambda vault: vault.eject(),
}


@pytest.fixture
def start(notes, tmp_path):
    for path, data in PAGES.items():
        notes.write(path, data)
    notes.vault.pin("kept")
    notes.vault.forget("gone")
    return shutil.copytree(notes.root, tmp_path / "start")


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    (table := private_crontab(tmp_path / "bin", monkeypatch)).write_text(THEIR_JOB)
    return table


@pytest.fixture(params=COMMANDS)
def command(request):
    if request.param == "schedule" and os.name == "nt":
        pytest.skip("the stand-in for crontab is a shell script")
    return COMMANDS[request.param]


def check(root):
    """An entry is whole or absent, and `eject` still gives every page back and leaves nothing else."""
    assert Vault(root, clock=lambda: NOW).eject().problems == ()
    found = {f.relative_to(root).as_posix(): f.read_bytes() for f in root.rglob("*") if f.is_file()}
    assert found.pop(NOTE, b"New.\n") == b"New.\n"
    assert found in (PAGES, PAGES | {"a/kept.md": b"Kept.\n\nNew.\n"})


def at_each_operation(notes, start, monkeypatch, command, act):
    """Runs the command anew for each operation, with `act` before that one. Yields whether it succeeded."""
    for turn in range(1000):
        shutil.rmtree(notes.root)
        shutil.copytree(start, notes.root)
        countdown, done = iter(range(turn, -1000, -1)), False
        hook = before_each_operation(notes.root, lambda left=countdown: next(left) or act(), monkeypatch)
        with hook, suppress(MemError):
            done = not getattr(command(notes.vault), "problems", ())
        if next(countdown) >= 0:
            break
        yield done
    assert 3 < turn < 999


def test_a_crash_at_any_point_loses_nothing(notes, start, tmp_path, monkeypatch, command):
    states = {}

    def keep_state():  # what `kill -9` would leave at this instant
        state = tuple(sorted((f, f.read_bytes()) for f in notes.root.rglob("*") if f.is_file()))
        if state not in states:
            states[state] = shutil.copytree(notes.root, tmp_path / f"crash-{len(states)}")

    with before_each_operation(notes.root, keep_state, monkeypatch):
        command(notes.vault)
    assert len(states) > 1
    for root in states.values():
        check(root)


def test_a_full_disk_at_any_point_loses_nothing(notes, start, table, monkeypatch, command):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    for done in at_each_operation(notes, start, monkeypatch, command, fail):
        if command in (COMMANDS["today"], COMMANDS["append"]) and done:
            assert any(b"New." in file.read_bytes() for file in notes.root.rglob("*.md"))
        check(notes.root)
        assert table.read_text() == THEIR_JOB


@pytest.mark.parametrize("save", ["in place", "by rename"])
@pytest.mark.parametrize(("name", "path"), [("today", NOTE), ("append", "a/kept.md"), ("eject", "a/kept.md")])
def test_a_save_at_any_point_is_never_lost(notes, start, monkeypatch, name, path, save):
    file = notes.root / path

    def editor():
        file.parent.mkdir(exist_ok=True)
        saved = (file.read_bytes() if file.exists() else b"") + b"Typed.\n"
        (written := file if save == "in place" else file.with_suffix(".swp")).write_bytes(saved)
        written.replace(file)

    for done in at_each_operation(notes, start, monkeypatch, COMMANDS[name], editor):
        words = theirs(file.read_bytes()).split()
        assert words.count(b"Typed.") == 1
        assert name == "eject" or (done, words.count(b"New.")) == (True, 1)
