"""A crash, a full disk and an editor's save at every file operation of the commands that change pages."""

import os
from functools import partial

import pytest

from ai_memory_cli.core.disk import files

from .faults import crashes, full_disks, saves
from .notes import theirs

BLANK_LINE = "echo." if os.name == "nt" else "echo"


def update(vault):
    return vault.update("cold", "More.", vault.read("cold", track=False).content_hash, append=True)


COMMANDS = {
    "sweep": lambda vault: vault.sweep(),
    "sync": lambda vault: vault.sync(backfill=True),
    "new": lambda vault: vault.new("Made", "Text of made.", path="folder/"),
    "edit": lambda vault: vault.edit("warm", lambda file: os.system(f'{BLANK_LINE}>> "{file}"')),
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
    "promote": lambda vault: vault.promote("read"),
    "undo": lambda vault: vault.undo(vault.choose("trash", "cold")),
    "supersede": lambda vault: vault.remember("Made", "Text of made.", supersedes="cold"),
    "update": update,
    "end session": lambda vault: vault.end_session("s"),
    "opened": lambda vault: vault.opened("a/warm.md"),
    "restore elsewhere": lambda vault: vault.restore("recent", to="c/"),
}
MAY_BE_ABSENT = {"overdue", "made", "procedure"}  # due for purging, or not written yet


@pytest.fixture
def start(notes):
    """A vault that gives a sweep every kind of work."""
    notes.configure("[sweep]\nidle_days = 1000\n")
    for name, days in {"overdue": 200, "recent": 5, "revived": 5}.items():
        notes.wait(-days)
        notes.page(f"b/{name}.md", f"Text of {name}.")
        notes.vault.forget(name)
        notes.wait(days)
    notes.write(".trash/b/revived.md", notes.read(".trash/b/revived.md") + "\n")
    for name, age in {"cold": 100, "read": 100, "warm": 0}.items():
        notes.page(f"a/{name}.md", f"Text of {name}.", age=age, owner="me  # a comment")
    notes.page("working.md", "Text of working.", tier="working", session="s")
    notes.vault.show("read")
    planned = notes.vault.sweep(dry_run=True)
    assert planned.trashed and planned.revived and planned.purged
    return notes


def texts(root):
    found = {}
    for file in root.rglob("*.md"):
        assert file.stem not in found, f"{file.stem} is in two places"
        found[file.stem] = theirs(file.read_bytes()).rstrip().removesuffix(b"\n\nMore.")
    return found


def check(notes, before):
    """Every page is whole and in one place, and the next run succeeds, with the one read counted once."""
    root, vault = notes.root, notes.vault
    for _ in range(2):
        after = texts(root)
        assert before.keys() - after.keys() <= MAY_BE_ABSENT
        assert all(text == before[name] for name, text in after.items() if name in before)
        assert after.get("made", b"made.").endswith(b"made.")
        assert vault.sweep().problems == ()
    assert "made" in after or b"superseded_by" not in next(root.rglob("cold.md")).read_bytes()
    assert "access_count: 1\n" in next(root.rglob("read.md")).read_text()
    left = (file for file in root.rglob("*") if file.is_file() and file.parent.name != "editing")
    others = {file.name for file in left if file.suffix not in (".md", ".jsonl")}
    records = {
        "last-run.json",
        "emptied.json",
        "misdated.json",
        "revived.json",
        "uses",
        "config-as-last-seen.toml",
    }
    assert others <= {"config.toml", ".gitignore", "lock", *records}


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.mark.parametrize("fault", ["crash", "crash with no swap", "full disk"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_fault_at_any_point_loses_nothing(start, monkeypatch, name, fault):
    if fault == "crash with no swap":  # as on macOS and Windows
        monkeypatch.setattr(files, "_rename_with", lambda flag, source, target: False)
    before, faults = texts(start.root), full_disks if fault == "full disk" else crashes
    for _ in faults(start.root, partial(COMMANDS[name], start.vault), monkeypatch):
        check(start, before)


@pytest.mark.parametrize("save", ["in place", "by rename"])
@pytest.mark.parametrize("name", ["sweep", "keep", "update", "supersede", "undo"])
def test_a_save_at_any_point_is_never_lost(notes, monkeypatch, name, save):
    file = notes.page("cold.md", age=100)
    notes.vault.set("cold", salience=0.9)  # gives it a hash, without which no edit shows outside git
    saved = file.read_bytes() + b"Typed just now.\n"

    def editor():
        (written := file if save == "in place" else file.with_suffix(".swp")).write_bytes(saved)
        written.replace(file)

    for _ in saves(notes.root, partial(COMMANDS[name], notes.vault), editor, monkeypatch):
        assert b"Typed just now.\n" in file.read_bytes()
