"""What a write needs on one operating system or another."""

import os
import subprocess
import sys

import pytest

from ai_memory_cli import MemError

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")


def test_a_write_keeps_the_file_s_tags(notes):
    file = notes.page("x.md")
    if sys.platform == "darwin":
        subprocess.run(["xattr", "-w", "user.tag", "red", file], check=True)
    else:
        try:
            os.setxattr(file, "user.tag", b"red")
        except (AttributeError, OSError):
            pytest.skip("this file system has no extended attributes")
    for verb in (notes.vault.touch, notes.vault.forget, notes.vault.restore):
        verb("x")
    if sys.platform == "darwin":
        assert subprocess.check_output(["xattr", "-p", "user.tag", file]) == b"red\n"
    else:
        assert os.getxattr(file, "user.tag") == b"red"


@on_windows
def test_a_page_that_another_program_holds_open_stays_as_it_was(notes):
    file = notes.page("held.md", age=100)
    notes.page("free.md", age=100)
    before = file.read_bytes()
    with open(file, "rb"):
        report = notes.vault.sweep()
    assert [page.path for page in report.trashed] == ["free.md"]
    assert "another program has it open" in report.problems[0].message
    assert file.read_bytes() == before
    assert [page.path for page in notes.vault.sweep().trashed] == ["held.md"]


@on_windows
def test_a_write_waits_for_a_program_that_only_takes_a_look(notes, monkeypatch):
    with open(notes.page("x.md"), "rb") as held:
        monkeypatch.setattr("ai_memory_cli.store.system.time.sleep", lambda seconds: held.close())
        assert notes.vault.pin("x").changed == ("x.md",)


@on_windows
def test_nothing_is_written_through_a_junction(notes, tmp_path):
    import _winapi

    (outside := tmp_path / "outside").mkdir()
    try:
        _winapi.CreateJunction(str(outside), str(notes.root / ".trash"))
    except OSError:
        pytest.skip("this system cannot make a junction")
    notes.page("x.md")
    with pytest.raises(MemError, match="symlink"):
        notes.vault.forget("x")
    assert os.listdir(outside) == []
