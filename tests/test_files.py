"""Which files are pages, how they are named, and what a write keeps."""

import json
import os
import sys
import unicodedata

import pytest

from ai_memory_cli import MemError, Vault

NFD = unicodedata.normalize("NFD", "café.md")
NAMES = ["a b.md", "a-b.md", "🌱.md", "-x.md", "notes.v1.2.md", NFD, "UP.MD", "long.markdown"]
NAMES.append("[x].md" if os.name == "nt" else "[*]:?.md")
on_posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or names")


@pytest.mark.parametrize("git", [False, True])
def test_every_command_can_name_every_page(notes, git):
    for name in NAMES:
        notes.page(name, name, age=10)
    if git:
        notes.commit(age=10)
    for name in NAMES:
        for typed in (name, unicodedata.normalize("NFC", name.rpartition(".")[0])):
            assert notes.vault.show(typed).body == f"{name}\n"
            assert notes.vault.touch(typed).changed == (name,)
            notes.vault.forget(typed)
            assert [page.path for page in notes.vault.restore(typed).restored] == [name]
    paths = notes.mem("list", "--paths", "-0").stdout.split("\0")[:-1]
    assert sorted(json.loads(notes.mem("pin", "--json", "--", *paths).stdout)["changed"]) == sorted(NAMES)


def test_what_is_skipped(notes):
    notes.configure('ignore = ["templates/", "*.draft.md", "!keep.draft.md"]')
    skipped = [
        ".obsidian/a.md",
        "node_modules/a.md",
        "templates/a.md",
        "b/a.draft.md",
        "a.txt",
        "b/.trash/a.md",
    ]
    for path in [*skipped, "b/keep.draft.md"]:
        notes.page(path, age=900)
    if os.name != "nt":
        os.mkfifo(notes.root / "pipe.md")
        os.symlink(notes.root, notes.root / "loop")
    assert list(notes.reasons()) == ["b/keep.draft.md"]
    for path in [*skipped, "pipe.md", "../notes/.obsidian/a.md"]:
        with pytest.raises(MemError):
            notes.vault.pin(path)


def test_a_name_is_a_path_a_file_name_an_alias_or_a_title(notes):
    notes.page("a/one.md", title="First Thing", aliases="[uno]")
    notes.page("a/todo.md")
    notes.page("b/todo.md", title="one")
    for name in ("a/one", "one", "ONE.md", "uno", "first thing", str(notes.root / "a/one.md")):
        assert notes.vault.explain(name).path == "a/one.md"
    assert Vault(notes.root, cwd=notes.root / "b").explain("todo").path == "b/todo.md"
    with pytest.raises(MemError, match=r"a/todo\.md, b/todo\.md"):
        notes.vault.explain("todo")
    with pytest.raises(MemError, match=r"Did you mean a/one\.md"):
        notes.vault.explain("onne")


def test_a_path_that_fits_both_the_root_and_the_current_folder_is_ambiguous(notes):
    notes.page("todo.md")
    notes.page("a/todo.md")
    vault = Vault(notes.root, cwd=notes.root / "a")
    with pytest.raises(MemError, match="could be"):
        vault.forget("todo.md")
    assert (vault.explain("./todo").path, vault.explain("../todo").path) == ("a/todo.md", "todo.md")


@on_posix
@pytest.mark.parametrize("mode", [0o640, 0o444, 0o755])
def test_a_write_keeps_the_mode_and_moves_the_time_on(notes, mode):
    file = notes.page("x.md", age=900)
    file.chmod(mode)
    before = file.stat()
    for verb in (notes.vault.touch, notes.vault.forget, notes.vault.restore):
        verb("x")
    assert file.stat().st_mode == before.st_mode
    assert 0 < file.stat().st_mtime - before.st_mtime < 10


def test_a_read_moves_the_time_on_by_two_seconds_and_git_sees_it(notes):
    file = notes.page("x.md", age=10, access_count=1)
    notes.vault.show("x")
    notes.vault.sync()
    notes.commit()
    notes.git("config", "core.checkStat", "minimal")  # as a sync tool does: size and whole seconds
    notes.git("config", "core.trustctime", "false")
    before = file.stat()
    notes.wait(1)
    notes.vault.show("x")
    notes.vault.sweep()
    assert (file.stat().st_size, file.stat().st_mtime) == (before.st_size, before.st_mtime + 2)
    assert notes.git("status", "--porcelain") == " M x.md\n"
    assert notes.info("x.md").access_count == 3


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_a_write_by_root_keeps_the_owner(notes):
    os.chown(file := notes.page("x.md"), 1234, 5678)
    notes.vault.pin("x")
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 5678)


@on_posix
def test_an_unreadable_file_or_folder_is_a_problem(notes, unprivileged):
    notes.page("locked/a.md", age=900)
    notes.page("b.md", age=900)
    for path in ("locked", "b.md"):
        (notes.root / path).chmod(0)
    done = unprivileged(notes, "sweep")
    assert done.returncode == 0
    assert (
        done.stderr == "b.md: cannot be read: Permission denied\nlocked/: cannot be read: Permission denied\n"
    )
    (notes.root / "locked").chmod(0o755)
    (notes.root / "b.md").chmod(0o644)
    assert notes.reasons() == {"locked/a.md": "cold", "b.md": "cold"}


@on_posix
def test_a_page_that_cannot_be_moved_stays_as_it_was(notes, unprivileged):
    before = notes.page("x.md", age=900).read_bytes()
    (notes.root / ".trash").mkdir(mode=0o555)
    done = unprivileged(notes, "sweep")
    assert (done.returncode, done.stderr) == (1, "x.md: Permission denied\n")
    assert notes.read("x.md").encode() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_a_problem(notes):
    notes.page(os.fsdecode(b"caf\xe9.md"), age=900)
    assert "not UTF-8" in notes.json("sweep")["problems"][0]["message"]
    assert not notes.has(".trash")


def test_another_worker_may_make_the_temporary_folder_first(notes, monkeypatch):
    make = os.mkdir

    def after_another(path, *arguments):
        if str(path).endswith("/tmp"):
            make(path, *arguments)
        make(path, *arguments)

    notes.page("a.md")
    monkeypatch.setattr(os, "mkdir", after_another)
    notes.vault.pin("a.md")
    assert "pinned: true" in notes.read("a.md")
