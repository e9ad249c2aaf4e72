"""Repositories of unusual kinds: sparse, partial, and with other ways of storing refs."""

import subprocess

import pytest

from ai_memory_cli.store.git.sparse import left_out

from .clones import attempt


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_the_pages_outside_a_sparse_checkout(notes, index):
    for path in ("here/a.md", "away/b.md", "away/c.png", "templates/d.md", ".trash/e.md"):
        notes.write(path, "Text.")
    assert left_out(str(notes.root)) == []
    notes.commit()
    assert left_out(str(notes.root)) == []
    notes.git("sparse-checkout", "set", "--cone", index, "here", ".mem")
    assert left_out(str(notes.root), ("templates/",)) == ["away/b.md"]


@pytest.mark.parametrize("refs", ["files", "reftable"])
@pytest.mark.parametrize("operation", ["cherry-pick", "revert", "merge", "rebase"])
def test_no_sweep_runs_during_a_conflict(notes, refs, operation):
    options = ["--ref-format=reftable"] * (refs == "reftable")
    if subprocess.run(["git", "init", "-qb", "main", *options], cwd=notes.root, check=False).returncode:
        pytest.skip("this git has no reftable")
    notes.page("old.md", age=100)
    notes.write("x.md", "The first text.\n")
    notes.commit(age=100)
    for branch, start in (("side", "main"), ("other", "main")):
        notes.git("switch", "-qc", branch, start)
        notes.write("x.md", f"{branch}\n")
        notes.commit()
    assert not attempt(notes, operation, "side")
    assert f"git {operation} is under way" in notes.mem("sweep", code=1).stderr
    notes.git(operation, "--abort")
    assert [page.path for page in notes.vault.sweep().trashed] == ["old.md"]
