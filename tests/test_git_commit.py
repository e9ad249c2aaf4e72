"""`--commit` takes what mem changed, and nothing of the user's."""

import os
import shlex

import pytest

from .clones import LONG
from .notes import MEM, Notes


def committed(notes):
    return sorted(notes.git("show", "--format=", "--name-status", "--no-renames", "-z").split("\0")[1::2])


@pytest.mark.parametrize("folder", ["", "my notes/"])
@pytest.mark.parametrize("trash_ignored", [False, True])
def test_the_user_s_work_is_neither_committed_nor_disturbed(tmp_path, folder, trash_ignored):
    repository = Notes(tmp_path / "repository")
    notes = Notes(repository.root / folder)
    notes.write(".gitignore", "secret.md\n" + ".trash/\n" * trash_ignored)
    moved = ["[a-z]ead.md", "!x.md"] if os.name == "nt" else ["*.md", ":(top)x.md"]  # patterns, to git
    for name in (*moved, "secret.md"):
        notes.page(name, f"About {name}", age=100)
    for name in ("read.md", "staged.md", "unstaged.md", "hidden.md"):
        notes.page(name, f"About {name}")
        notes.vault.touch(name)
    notes.page("expired.md", "Changed, then expired.", expires_at="2020-01-01")
    repository.write("code.py", "one\n")
    repository.commit(age=100)

    notes.git("update-index", "--assume-unchanged", "hidden.md")
    for name in ("staged.md", "unstaged.md", "hidden.md", "expired.md"):
        notes.write(name, notes.read(name) + "Mine.\n")
    repository.write("code.py", "two\n")
    repository.git("add", "code.py", f"{folder}staged.md")
    repository.write("code.py", "three\n")
    notes.page("untracked.md", "Never added.", age=100)
    notes.wait(1)
    notes.vault.show("read")
    staged = repository.git("diff", "--cached")

    commit = notes.json("sweep", "--commit")["commit"]
    assert commit["id"] == notes.git("rev-parse", "HEAD").strip()
    places = [] if trash_ignored else [f".trash/{name}" for name in moved]
    assert committed(notes) == sorted(folder + path for path in (*moved, *places, "read.md"))
    assert commit["left_out"] == [
        f"{n}.md" for n in ("expired", "hidden", "secret", "staged", "unstaged", "untracked")
    ]
    assert repository.git("diff", "--cached") == staged
    assert repository.read("code.py") == "three\n"
    assert notes.git("log", "-1", "--format=%s") == "mem sweep: trash 2, update 1 pages\n"
    assert "  read.md" in notes.git("log", "-1", "--format=%b")


def test_revivals_purges_and_syncs_are_committed_and_an_idle_run_is_not(notes):
    notes.page("back.md", LONG, age=100)
    notes.page("gone.md", age=100)
    notes.vault.sweep()
    notes.write(".trash/back.md", notes.read(".trash/back.md") + "More.\n")
    notes.commit()
    notes.wait(200)
    assert notes.mem("sweep", "--commit", "-q", "--yes").stdout == ""
    assert committed(notes) == [".trash/back.md", ".trash/gone.md", "back.md"]
    notes.vault.show("back")
    assert notes.vault.sync(commit=True, dry_run=True).commit is None
    assert "Committed 1 page" in notes.mem("sync", "--commit").stdout
    assert (notes.vault.sweep(commit=True).commit.id, notes.vault.sync(commit=True).commit.id) == (None, None)
    assert (notes.git("status", "--porcelain"), notes.git("rev-list", "--count", "HEAD")) == ("", "3\n")


def test_a_page_saved_during_the_sweep_is_left_out(notes):
    notes.page("a.md")
    notes.page("b.md", age=100)
    notes.commit(age=100)

    def progress(label, done, total):
        if label == "Trashing" and done:
            notes.write("a.md", notes.read("a.md") + "Just typed.\n")

    notes.vault.progress = progress
    assert notes.vault.sweep(commit=True).commit.left_out == ("a.md",)
    assert committed(notes) == [".trash/b.md", "b.md"]


def test_a_hook_that_refuses_is_reported_and_leaves_nothing_staged(notes):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    notes.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n").chmod(0o755)
    assert "not today" in notes.mem("sweep", "--commit", "-q", code=1).stderr
    assert notes.has(".trash/x.md")
    assert notes.git("diff", "--cached") == ""


@pytest.mark.parametrize("command", ["sweep", "sync"])
def test_a_hook_may_run_mem(notes, command):
    notes.page("x.md", age=100)
    notes.page("read.md")
    notes.commit(age=100)
    notes.vault.show("read")
    notes.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {shlex.join(MEM)} sync\n").chmod(0o755)
    report = getattr(notes.vault, command)(commit=True)
    assert (report.problems, notes.git("status", "--porcelain")) == ((), "")


def test_a_commit_that_cannot_be_made_stops_the_sweep_first(notes, monkeypatch):
    notes.page("x.md", age=100)
    assert "needs a git repository" in notes.mem("sweep", "--commit", code=2).stderr
    notes.commit(age=100)
    notes.git("config", "user.useConfigOnly", "true")
    monkeypatch.delenv("GIT_COMMITTER_EMAIL")
    assert "user.email" in notes.mem("sweep", "--commit", code=1).stderr
    assert notes.has("x.md")
