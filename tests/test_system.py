"""What a write needs on one operating system or another."""

import os
import subprocess
import sys

import pytest

from ai_memory_cli import MemError

from .notes import MEM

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
        monkeypatch.setattr("ai_memory_cli.core.disk.system.time.sleep", lambda seconds: held.close())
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


@on_windows
def test_paths_as_windows_shells_write_them(notes):
    notes.page("x.md")
    notes.page("daily/x.md")
    assert notes.json("show", ".\\x.md", cwd=notes.root / "daily")["path"] == "daily/x.md"
    assert notes.vault.show("DAILY\\X.MD").path == "daily/x.md"
    for folder in ("daily\\", ".\\daily\\", str(notes.root / "daily").swapcase()):
        assert [page.path for page in notes.vault.list(path=folder).pages] == ["daily/x.md"]
    elsewhere = "Y:\\x.md" if notes.root.drive != "Y:" else "X:\\x.md"
    with pytest.raises(MemError, match="outside the vault"):
        notes.vault.new("X", path=elsewhere)
    with pytest.raises(MemError, match="outside the vault"):
        notes.vault.list(path=elsewhere)


def test_a_pipe_gets_a_page_s_own_line_ends(notes):
    notes.write("x.md", "Zoë\r\nTwo\n")
    assert subprocess.check_output([*MEM, "show", "x"], cwd=notes.root) == "Zoë\r\nTwo\n".encode()


def test_the_null_device_is_no_keyboard(notes):
    done = subprocess.run([*MEM, "today"], cwd=notes.root, stdin=subprocess.DEVNULL, capture_output=True)
    assert b"no terminal" in done.stderr
