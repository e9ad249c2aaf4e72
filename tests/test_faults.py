"""A crash, and a failure, at every file operation of every writing command."""

import errno
import os
import shutil
import sys
from contextlib import contextmanager, suppress

import pytest

from ai_memory_cli import MemError, Vault
from ai_memory_cli.store import files

from .notes import NOW, Notes, theirs

COMMANDS = {
    "sweep": lambda vault: vault.sweep(),
    "sync": lambda vault: vault.sync(backfill=True),
    "new": lambda vault: vault.new("Made", "Text of made.", path="folder/"),
    "edit": lambda vault: vault.edit("warm", lambda file: os.system(f"echo >> '{file}'")),
    "pin": lambda vault: vault.pin("read", "warm"),
    "unpin": lambda vault: vault.unpin("working"),
    "set": lambda vault: vault.set("read", tier="semantic"),
    "touch": lambda vault: vault.touch("warm"),
    "feedback": lambda vault: vault.feedback("read", "helpful"),
    "keep": lambda vault: vault.keep("cold"),
    "forget": lambda vault: vault.forget("read", "warm"),
    "restore": lambda vault: vault.restore("recent", "overdue"),
    "purge": lambda vault: vault.purge(),
    "config": lambda vault: vault.config("decay.sigma", 0.7),
    "adopt": lambda vault: vault.adopt("a/", "episodic"),
}
MAY_BE_ABSENT = {"overdue", "made", "procedure"}  # due for purging, or not written yet
OPERATIONS = ("open", "os.ch", "os.mkdir", "os.re", "os.rmdir", "os.scandir", "os.utime", "test.")
_hooks = []
sys.addaudithook(lambda event, arguments: _hooks and _hooks[0](event, arguments))


@contextmanager
def before_each_operation(root, act, monkeypatch):
    """Python's audit events name the file operations. Two that raise none are given one."""

    def hook(event, arguments):
        if event == "test.sync" or (event.startswith(OPERATIONS) and str(root) in str(arguments)):
            _hooks.clear()
            try:
                act()
            finally:
                _hooks.append(hook)

    def audited(event, function):
        return lambda *arguments: (sys.audit(event, *arguments), function(*arguments))[1]

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", audited("test.sync", lambda descriptor: None))
        patch.setattr(files, "_rename_with", audited("test.rename", files._rename_with))
        _hooks.append(hook)
        try:
            yield
        finally:
            _hooks.clear()


@pytest.fixture
def start(notes):
    """A vault that gives a sweep every kind of work."""
    for name, days in {"overdue": 200, "recent": 5, "revived": 5}.items():
        notes.page(f"b/{name}.md", f"Text of {name}.")
        notes.wait(-days)
        notes.vault.forget(name)
        notes.wait(days)
    notes.write(".trash/b/revived.md", notes.read(".trash/b/revived.md") + "\n")
    for name, age in {"cold": 100, "read": 100, "warm": 0}.items():
        notes.page(f"a/{name}.md", f"Text of {name}.", age=age, owner="me  # a comment")
    notes.page("working.md", "Text of working.", tier="working", session="s")
    notes.vault.show("read")
    return notes


def texts(root):
    found = {}
    for file in root.rglob("*.md"):
        assert file.stem not in found, f"{file.stem} is in two places"
        found[file.stem] = theirs(file.read_bytes()).rstrip()
    return found


def check(root, before):
    """Every page is whole and in one place, and the next run succeeds, with the one read counted once."""
    vault = Vault(root, clock=lambda: NOW)
    for _ in range(2):
        after = texts(root)
        assert before.keys() - after.keys() <= MAY_BE_ABSENT
        assert all(text == before[name] for name, text in after.items() if name in before)
        assert after.get("made", b"made.").endswith(b"made.")
        assert vault.sweep().problems == ()
    assert "access_count: 1\n" in next(root.rglob("read.md")).read_text()
    others = {
        file.name for file in root.rglob("*") if file.is_file() and file.suffix not in (".md", ".jsonl")
    }
    records = {"last-run.json", "emptied.json", "misdated.json", "uses", "config-as-last-seen.toml"}
    assert others <= {"config.toml", ".gitignore", "lock", *records}


@pytest.fixture(params=["swap", "plain rename"])
def system(request, monkeypatch):
    if request.param == "plain rename":  # as on macOS and Windows
        monkeypatch.setattr(files, "_rename_with", lambda flag, source, target: False)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_crash_at_any_point_loses_nothing(start, tmp_path, monkeypatch, command, system):
    before, states = texts(start.root), {}

    def keep_state():  # what `kill -9` would leave at this instant
        state = tuple(sorted((f, f.read_bytes()) for f in start.root.rglob("*") if f.is_file()))
        if state not in states:
            states[state] = shutil.copytree(start.root, tmp_path / f"crash-{len(states)}")

    with before_each_operation(start.root, keep_state, monkeypatch):
        command(start.vault)
    assert len(states) > 1
    for root in states.values():
        check(root, before)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_full_disk_at_any_point_loses_nothing(start, tmp_path, monkeypatch, command):
    before, root = texts(start.root), tmp_path / "copy"
    for failing in range(1000):
        shutil.rmtree(root, ignore_errors=True)
        vault = Notes(shutil.copytree(start.root, root)).vault
        countdown = iter(range(failing, -1000, -1))

        def fail(countdown=countdown):
            if next(countdown) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")

        # Any other exception would reach the user as a traceback.
        with before_each_operation(root, fail, monkeypatch), suppress(MemError):
            command(vault)
        check(root, before)
        if next(countdown) >= 0:  # the command ended before its turn to fail came
            break
    assert 3 < failing < 999


@pytest.mark.parametrize("save", ["in place", "by rename"])
@pytest.mark.parametrize("command", ["sweep", "keep"])
def test_a_save_at_any_point_is_never_lost(notes, monkeypatch, command, save):
    for turn in range(1000):
        shutil.rmtree(notes.root)
        notes.configure("")
        file = notes.page("cold.md", age=100)
        notes.vault.set("cold", salience=0.9)  # gives it a hash, without which no edit shows outside git
        saved = file.read_bytes() + b"Typed just now.\n"
        countdown = iter(range(turn, -1000, -1))

        def editor(countdown=countdown, file=file, saved=saved):
            if next(countdown) == 0:
                (file if save == "in place" else file.with_suffix(".swp")).write_bytes(saved)
                with suppress(FileNotFoundError):
                    file.with_suffix(".swp").rename(file)

        with before_each_operation(notes.root, editor, monkeypatch), suppress(MemError):
            COMMANDS[command](notes.vault)
        if next(countdown) >= 0:
            break
        assert file.read_bytes().endswith(b"Typed just now.\n")
    assert 3 < turn < 999
