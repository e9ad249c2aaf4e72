"""Repositories of unusual kinds: sparse, partial, and with other ways of storing refs."""

import shutil
import subprocess

import pytest

from ai_memory_cli.core.git.repository import Repository

from .clones import LONG, attempt
from .notes import Notes


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_the_pages_outside_a_sparse_checkout(notes, index):
    for path in ("here/a.md", "away/b.md", "away/c.png", "templates/d.md", ".trash/e.md"):
        notes.write(path, "Text.")
    notes.git("init", "-q")
    assert Repository.at(str(notes.root)).left_out() == []
    notes.commit()
    assert Repository.at(str(notes.root)).left_out() == []
    notes.git("sparse-checkout", "set", "--cone", index, "here", ".mem")
    assert Repository.at(str(notes.root)).left_out(("templates/",)) == ["away/b.md"]


@pytest.mark.parametrize("refs", ["files", "reftable"])
@pytest.mark.parametrize("operation", ["cherry-pick", "revert", "merge", "rebase"])
def test_no_sweep_runs_during_a_conflict(notes, refs, operation):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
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


def renamed_and_edited(notes):
    notes.page("old.md", "Left alone.", age=100)
    notes.page("x.md", LONG, age=100)
    notes.commit(age=100)
    notes.git("mv", "x.md", "y.md")
    notes.write("y.md", notes.read("y.md") + "More.\n", age=2)
    notes.commit(age=2)


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_nothing_is_fetched_into_a_partial_clone(notes, tmp_path, lacking):
    renamed_and_edited(notes)
    notes.git("config", "uploadpack.allowFilter", "true")
    notes.git("clone", "-q", f"--filter={lacking}", notes.root.as_uri(), tmp_path / "partial")
    partial = Notes(tmp_path / "partial")
    partial.git("config", "remote.origin.uploadpack", f"touch '{tmp_path.as_posix()}/asked'; git upload-pack")
    report = partial.vault.sweep(dry_run=True)
    if lacking == "blob:none":
        assert ([page.path for page in report.trashed], report.problems) == (["old.md"], ())
    else:
        assert report.trashed == () and "ages are guessed" in report.problems[0].message
    partial.vault.doctor()
    partial.vault.adopt("*", "episodic", dry_run=True)
    partial.vault.sweep(commit=True)
    assert not (tmp_path / "asked").exists()


def test_a_history_that_cannot_be_read_is_reported_until_it_is_mended(notes):
    renamed_and_edited(notes)
    tree = notes.git("rev-parse", "HEAD^^{tree}").strip()
    file = notes.root / f".git/objects/{tree[:2]}/{tree[2:]}"
    file.rename(notes.root / ".git/lost")
    for command in (["sweep", "--dry-run"], ["sweep", "--dry-run"], ["adopt", "*", "--dry-run"]):
        assert "ages are guessed" in notes.mem(*command).stderr
    assert "git log failed" in notes.mem("doctor", code=1).stdout
    (notes.root / ".git/lost").rename(file)
    assert notes.vault.sweep(dry_run=True).problems == ()
    assert notes.vault.explain("y").age_days == 2
