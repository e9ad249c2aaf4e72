"""A crash, a full disk and an editor's save at every file operation of today, append, schedule and eject."""

import os
from functools import partial

import pytest

from ai_memory_cli import Vault

from .crontabs import private_crontab
from .faults import at_each_operation, crashes, no_space, saves
from .notes import NOW, theirs
from .test_capture import NOTE

PAGES = {"a/kept.md": b"Kept.\n", "a/b/gone.md": b"---\npinned: no\n---\nGone.\n"}
THEIR_JOB = "0 0 * * * true\n"
COMMANDS = {
    "today": lambda vault: vault.today("New."),
    "append": lambda vault: vault.append("a/kept.md", "New."),
    "schedule": lambda vault: vault.schedule(install=True),
    "eject": lambda vault: vault.eject(yes=True),
}


@pytest.fixture(autouse=True)
def start(notes):
    for path, data in PAGES.items():
        notes.write(path, data)
    notes.vault.pin("kept")
    notes.vault.forget("gone")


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
    assert Vault(root, clock=lambda: NOW).eject(yes=True).problems == ()
    found = {f.relative_to(root).as_posix(): f.read_bytes() for f in root.rglob("*") if f.is_file()}
    assert found.pop(NOTE, b"New.\n") == b"New.\n"
    assert found in (PAGES, PAGES | {"a/kept.md": b"Kept.\n\nNew.\n"})


def test_a_crash_at_any_point_loses_nothing(notes, monkeypatch, command):
    for _ in crashes(notes.root, partial(command, notes.vault), monkeypatch):
        check(notes.root)


def test_a_full_disk_at_any_point_loses_nothing(notes, table, monkeypatch, command):
    for done in at_each_operation(notes.root, partial(command, notes.vault), no_space, monkeypatch):
        if command in (COMMANDS["today"], COMMANDS["append"]) and done:
            assert any(b"New." in file.read_bytes() for file in notes.root.rglob("*.md"))
        check(notes.root)
        assert table.read_text() == THEIR_JOB


@pytest.mark.parametrize("save", ["in place", "by rename"])
@pytest.mark.parametrize(("name", "path"), [("today", NOTE), ("append", "a/kept.md"), ("eject", "a/kept.md")])
def test_a_save_at_any_point_is_never_lost(notes, monkeypatch, name, path, save):
    file = notes.root / path

    def editor():
        file.parent.mkdir(exist_ok=True)
        saved = (file.read_bytes() if file.exists() else b"") + b"Typed.\n"
        (written := file if save == "in place" else file.with_suffix(".swp")).write_bytes(saved)
        written.replace(file)

    for done in saves(notes.root, partial(COMMANDS[name], notes.vault), editor, monkeypatch):
        words = theirs(file.read_bytes()).split()
        assert words.count(b"Typed.") == 1
        assert name == "eject" or (done, words.count(b"New.")) == (True, 1)
