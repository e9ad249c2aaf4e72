"""A key that mem did not write is never removed or overwritten."""

import shutil
from hashlib import sha256

import pytest

from .clones import LONG, pair, pull
from .crontabs import private_crontab
from .notes import ago

HASHES = ["sha256:9f86d081", "d41d8cd98f00b204e9800998ecf8427e", "0123456789abcdef", "[a, b]", ""]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    private_crontab(tmp_path / "bin", monkeypatch)


def with_line(text, line, where):
    if where == "top":
        return text.replace("---\n", f"---\n{line}\n", 1)
    return text.replace("\n---\n", f"\n{line}\n---\n", 1)


@pytest.mark.parametrize("value", HASHES)
@pytest.mark.parametrize("in_git", [False, True])
def test_another_program_s_hash_outlasts_the_trash_and_eject(notes, value, in_git):
    text = f"---\ncontent_hash: {value}\n---\nText.\n"
    for name in ("inbox/swept.md", "untouched.md"):
        notes.write(name, text, age=100)
    if in_git:
        notes.commit(age=100)
    notes.vault.adopt("inbox/")
    assert [page.path for page in notes.vault.sweep(yes=True).trashed] == ["inbox/swept.md"]
    assert notes.read(".trash/inbox/swept.md").startswith(f"---\ncontent_hash: {value}\n")
    assert notes.vault.sweep().revived == ()
    assert notes.vault.eject(yes=True).cleaned == ("inbox/swept.md",)
    assert notes.read("inbox/swept.md") == notes.read("untouched.md") == text


@pytest.mark.parametrize("value", HASHES)
def test_another_program_s_hash_outlasts_a_merge(notes, value):
    notes.write("x.md", f"---\ntier: episodic\ncontent_hash: {value}\n---\n{LONG}")
    notes.commit()
    other = pair(notes)
    for clone in (notes, other):
        clone.wait(1 if clone is notes else 2)
        clone.vault.touch("x")
        clone.commit()
    assert pull(notes, other)
    assert f"\ncontent_hash: {value}\n" in notes.read("x.md")
    assert notes.read("x.md").count("content_hash") == 2


@pytest.mark.parametrize("where", ["top", "end"])
@pytest.mark.parametrize(
    ("line", "recorded"),
    [
        *((line, False) for line in ("session: kickoff", "superseded_by: new.md", f"created_at: {ago(9)}")),
        *((line, True) for line in ("pinned: true", "tier: semantic", f"expires_at: {ago(-9)}")),
    ],
)
def test_eject_leaves_a_key_that_the_user_added_after_mem_s_first_write(notes, line, recorded, where):
    text = "---\ntitle: x\n---\nText.\n"
    notes.write("x.md", text)
    notes.commit()
    notes.vault.touch("x")
    notes.commit()
    notes.write("x.md", with_line(notes.read("x.md"), line, where))
    notes.commit()
    notes.vault.set("x", salience=0.5)
    if not recorded:
        shutil.rmtree(notes.root / ".mem/local")  # as in another clone
    notes.vault.eject(yes=True)
    assert notes.read("x.md") == with_line(text, line, where)


@pytest.mark.parametrize("in_git", [False, True])
def test_eject_leaves_a_superseded_by_that_the_first_release_hashed(notes, in_git):
    line = "superseded_by: new.md\n"
    notes.write("x.md", f"---\n{line}---\nText.\n")
    if in_git:
        notes.commit()
    digest = sha256(f"{line}\0Text.\n".encode()).hexdigest()[:16]
    notes.write(
        "x.md", f"---\n{line}updated_at: {ago(9)}\naccess_count: 1\ncontent_hash: {digest}\n---\nText.\n"
    )
    assert notes.vault.eject(yes=True).problems == ()
    assert notes.read("x.md") == f"---\n{line}---\nText.\n"
