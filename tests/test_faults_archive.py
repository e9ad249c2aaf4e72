"""A crash, a full disk and an editor's save at every file operation of a move to the archive, or back."""

from functools import partial

import pytest

from ai_memory_cli.core.disk import files

from .crontabs import private_crontab
from .faults import crashes, full_disks, saves
from .test_faults import no_waiting_for_the_disk  # noqa: F401
from .test_moving import ARCHIVING, pages

# Each page as it is written, and as it must be once all three are in the archive.
TEXTS = {
    "journal/a.md": ("[Ann](../ann.md), then [b](b.md).\n", "[Ann](../../ann.md), then [b](b.md).\n"),
    "journal/b.md": ("Before: [a](a.md).\n", "Before: [a](a.md).\n"),
    "journal/c.md": ("title:: Logseq's\n", "title:: Logseq's\n"),
}
WAYS_BACK = {
    "restore": lambda vault: vault.restore(everything=True),
    "eject": lambda vault: vault.eject(yes=True),
}


@pytest.fixture
def written(notes, tmp_path, monkeypatch):
    private_crontab(tmp_path / "bin", monkeypatch)
    notes.configure(ARCHIVING)
    notes.write(".gitignore", "/journal/c.md\n")
    notes.write("ann.md", "Ann.\n")
    for path, (text, _) in TEXTS.items():
        notes.write(path, text, age=300)
    return pages(notes)


@pytest.fixture(params=["crash", "crash with no swap", "full disk"])
def faults(request, notes, monkeypatch):
    if request.param == "crash with no swap":  # as on macOS and Windows
        monkeypatch.setattr(files, "_rename_with", lambda flag, source, target: False)
    inject = full_disks if request.param == "full disk" else crashes
    return lambda command: inject(notes.root, command, monkeypatch)


def check_each_is_whole_in_one_place(notes):
    for path, (text, _) in TEXTS.items():
        [place] = filter(notes.has, (path, f"Archive/{path}"))
        assert notes.read(place).replace("../../journal/", "").replace("../../", "../") == text
    assert notes.has("journal/c.md") or "/c.md" in notes.read("Archive/journal/.gitignore")


def test_the_next_sweep_finishes_a_move_to_the_archive(notes, written, faults):
    for _ in faults(notes.vault.sweep):
        check_each_is_whole_in_one_place(notes)
        assert notes.vault.sweep().problems == ()
        assert [notes.read(f"Archive/{path}") for path in TEXTS] == [text for _, text in TEXTS.values()]
        notes.vault.restore(everything=True)
        assert pages(notes) == written


@pytest.mark.parametrize("way", WAYS_BACK)
def test_the_same_command_finishes_the_way_back(notes, written, faults, way):
    notes.vault.sweep()
    for _ in faults(command := partial(WAYS_BACK[way], notes.vault)):
        check_each_is_whole_in_one_place(notes)
        assert command().problems == ()
        assert pages(notes).items() >= written.items()
        assert not list(notes.root.glob("Archive/**/*.md"))


@pytest.mark.parametrize("save", ["in place", "by rename"])
@pytest.mark.parametrize("path", TEXTS)
def test_a_save_during_the_move_is_never_lost(notes, written, monkeypatch, path, save):
    file, saved = notes.root / path, written[path] + b"Typed just now.\n"

    def editor():
        (new := file if save == "in place" else file.with_suffix(".swp")).write_bytes(saved)
        new.replace(file)

    for _ in saves(notes.root, notes.vault.sweep, editor, monkeypatch):
        assert file.read_bytes() == saved
