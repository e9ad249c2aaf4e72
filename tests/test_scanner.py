"""The server's scanner may skip a walk, and must never give another answer than the walk would."""

import os
import random
import shutil
import sys

import pytest

from ai_memory_cli import scanner
from ai_memory_cli.core.disk.scan import scan


def test_it_agrees_with_a_walk_after_every_change(notes):
    rng, watching, root = random.Random(1), scanner.WatchingScanner(), str(notes.root)
    for step in range(300):
        folder = notes.root / rng.choice(["a", "a/b", "c", ".trash/a", "a/b/d"])
        file = folder / f"{rng.randrange(3)}.md"
        if not file.exists():
            notes.write(file, "new")
        elif (choice := rng.randrange(5)) == 0:
            with file.open("a") as opened:
                opened.write("more")
                opened.flush()
                assert watching(root, ()) == scan(root, ())
        elif choice == 1:
            file.unlink()
        elif choice == 2:
            folder.rename(notes.root / f"moved-{step}")
        elif choice == 3:
            os.utime(file, (step, step))
        else:
            shutil.rmtree(folder)
        assert watching(root, ()) == scan(root, ())


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
@pytest.mark.parametrize(("system", "reused"), [("ext4", True), ("nfs4", False), ("fuse.sshfs", False)])
def test_only_a_local_file_system_is_trusted(notes, monkeypatch, system, reused):
    notes.page("common/a.md")
    monkeypatch.setattr(scanner, "_mounts", lambda: {"/": "ext4", f"{notes.root}/common/": system})
    watching = scanner.WatchingScanner()
    assert (watching(str(notes.root), ()) is watching(str(notes.root), ())) == reused


def test_a_vault_that_is_swapped_for_another_is_seen(tmp_path):
    watching, root = scanner.WatchingScanner(), tmp_path / "home/notes"
    root.mkdir(parents=True)
    assert watching(str(root), ()).paths == []
    root.parent.rename(tmp_path / "old")
    root.mkdir(parents=True)
    (root / "a.md").write_text("a")
    assert watching(str(root), ()).paths == ["a.md"]


def test_a_walk_on_two_cores_finds_the_same_in_the_same_order(notes, monkeypatch):
    for number in range(60):
        notes.write(f"{number % 7}/{number % 3}/{number}.md", "Text.")
    notes.write("5/.obsidian/app.json", "{}")
    alone = scan(str(notes.root), ("4/",))
    monkeypatch.setattr("ai_memory_cli.core.disk.scan._WORTH_SHARING", 5)
    monkeypatch.setattr("ai_memory_cli.core.disk.scan.cores", lambda: 1 + (sys.platform == "linux"))
    assert scan(str(notes.root), ("4/",)) == alone
    assert (len(alone.paths), alone.editor_folders) == (52, ["5/.obsidian"])
