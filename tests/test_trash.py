import os

import pytest

from ai_memory_cli import MemError, Vault

from .notes import ago, symlink


def paths(entries):
    return [entry.path for entry in entries]


def test_a_page_goes_under_its_own_path_and_comes_back_whole(notes):
    notes.page("a/todo.md", "First.", age=100)
    notes.page("b/todo.md", "Second.", age=100)
    assert paths(notes.vault.sweep().trashed) == ["a/todo.md", "b/todo.md"]
    assert "trashed_reason: cold" in notes.read(".trash/a/todo.md")
    assert "trashed_from" not in notes.read(".trash/a/todo.md")
    with pytest.raises(MemError, match="could be"):
        notes.vault.restore("todo")

    notes.vault.restore("a/todo.md", "b/todo")
    assert notes.read("a/todo.md").endswith("First.\n")
    assert "trashed" not in notes.read("b/todo.md")
    assert list((notes.root / ".trash").iterdir()) == []


def test_the_same_path_trashed_twice_is_kept_apart(notes):
    for text in ("Older.", "Newer."):
        notes.page("x.md", text)
        notes.vault.forget("x")
        notes.wait(1)
    assert [(e.path, e.trash_path) for e in notes.vault.trash().pages] == [
        ("x.md", ".trash/x~2.md"),
        ("x.md", ".trash/x.md"),
    ]
    with pytest.raises(MemError, match="could be"):
        notes.vault.purge("x.md", yes=True)
    notes.vault.restore("x")
    notes.vault.restore("x", to="older")
    assert notes.read("x.md").endswith("Newer.\n")
    assert notes.read("older.md").endswith("Older.\n")


def test_a_new_page_at_a_trashed_path_is_never_overwritten_or_deleted(notes):
    notes.page("x.md", "Old.", age=100)
    notes.page("y.md", age=100)
    notes.vault.sweep()
    new = notes.page("x.md", "New.", pinned=True).read_bytes()
    result = notes.vault.restore(last=True)
    assert paths(result.restored) == ["y.md"]
    assert "--to" in result.problems[0].message
    notes.vault.purge(everything=True, yes=True)
    assert notes.read("x.md").encode() == new
    assert not notes.has(".trash/x.md")


def test_what_another_app_trashed_is_listed_and_never_purged(notes):
    notes.write(".trash/note.md", "---\ncreated: 2019-01-01\n---\nOld.\n", age=2500)
    notes.write(".trash/photo.png", b"\x89PNG\0", age=2500)
    notes.write(".trash/dated.md", f"---\ntrashed_at: {ago(900)}\n---\nNo hash.\n")
    before = notes.snapshot()
    assert {(e.path, e.purge_at) for e in notes.vault.trash().pages} == {
        ("note.md", None),
        ("photo.png", None),
        ("dated.md", None),
    }
    assert notes.vault.sweep().problems == ()
    notes.vault.purge(everything=True, yes=True)
    with pytest.raises(MemError, match="did not put it"):
        notes.vault.purge("note", yes=True)
    assert notes.snapshot() == before
    notes.vault.restore("photo.png")
    assert notes.snapshot()["photo.png"] == b"\x89PNG\0"


@pytest.mark.parametrize("origin", ["../../x.md", "/tmp/x.md", ".git/x.md", "a/../../x.md"])
def test_trashed_from_cannot_lead_out_of_the_vault(notes, tmp_path, origin):
    notes.page(".trash/x.md", trashed_at=ago(1), trashed_from=origin)
    assert paths(notes.vault.restore("x").restored) == ["x.md"]
    assert list(tmp_path.rglob("x.md")) == [notes.root / "x.md"]


@pytest.mark.parametrize("to", ["../x.md", ".git/x.md", "link/x.md"])
def test_restore_to_cannot_lead_out_of_the_vault(notes, tmp_path, to):
    symlink(tmp_path, notes.root / "link")
    notes.page("x.md")
    notes.vault.forget("x")
    with pytest.raises(MemError, match="outside the vault"):
        notes.vault.restore("x", to=to)
    assert notes.has(".trash/x.md")


@pytest.mark.parametrize("link", [".trash", ".trash/a"])
def test_nothing_moves_through_a_symlinked_trash(notes, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (notes.root / link).parent.mkdir(exist_ok=True)
    symlink(outside, notes.root / link)
    page = notes.page("a/x.md", age=100).read_bytes()
    assert "symlink" in notes.mem("sweep", code=1).stderr
    assert list(outside.iterdir()) == []
    assert notes.read("a/x.md").encode() == page


def test_a_symlinked_page_is_no_page(notes, tmp_path):
    target = notes.page("../outside.md", age=100)
    before = target.read_bytes()
    symlink(target, notes.root / "link.md")
    assert notes.vault.sweep().trashed == ()
    for verb in (notes.vault.pin, notes.vault.forget):
        with pytest.raises(MemError, match="skipped"):
            verb("link.md")
    assert target.read_bytes() == before


@pytest.mark.parametrize("how", ["restore", "mv", "revert", "revert elsewhere", "checkout elsewhere"])
@pytest.mark.parametrize("keys", [{"salience": 0.1}, {"expires_at": ago(5)}])
def test_a_page_that_was_brought_back_stays(notes, tmp_path, how, keys):
    notes.page("x.md", age=100, **keys)
    notes.commit(age=100)
    notes.vault.sweep()
    notes.commit()
    notes.wait(1)
    if how == "restore":
        notes.vault.restore("x")
    elif how == "mv":
        os.rename(notes.root / ".trash/x.md", notes.root / "x.md")
    elif how == "checkout elsewhere":
        notes = notes.clone(tmp_path / "clone")
        notes.git("checkout", "HEAD~", "--", "x.md")
    else:
        notes.git("revert", "--no-edit", "HEAD")
    if how == "revert elsewhere":
        notes = notes.clone(tmp_path / "clone")
    assert notes.reasons() == {"x.md": "warm"}
    assert notes.vault.sweep().trashed == ()
    assert "trashed_at" not in notes.read("x.md")
    notes.wait(79)
    assert notes.vault.sweep().trashed == ()
    notes.wait(2)
    assert paths(notes.vault.sweep().trashed) == ["x.md"]


def test_restore_last_undoes_one_sweep_and_no_forget(notes):
    notes.page("first.md", age=100)
    notes.page("second.md", age=75)
    notes.page("chosen.md")
    notes.vault.sweep()
    notes.wait(10)
    notes.vault.sweep()
    notes.vault.forget("chosen")
    notes.wait(1)
    notes.vault.sweep()
    assert paths(notes.vault.restore(last=True).restored) == ["second.md"]
    assert notes.vault.restore(last=True).restored == ()


def test_purge_waits_for_the_window(notes):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.use(180)
    notes.wait(seconds=-1)
    assert notes.vault.sweep().purged == notes.vault.purge().purged == ()
    notes.wait(seconds=1)
    notes.configure("[sweep]\npurge = false")
    assert notes.vault.sweep().purged == notes.vault.purge().purged == ()
    notes.configure("[sweep]\npurge = true")
    assert paths(notes.vault.sweep(dry_run=True).purged) == ["x.md"]
    assert notes.has(".trash/x.md")
    assert paths(notes.vault.sweep().purged) == ["x.md"]
    assert not notes.has(".trash/x.md")


@pytest.mark.parametrize(
    "change",
    [
        lambda notes, text: notes.write(".trash/x.md", text + "More.\n"),
        lambda notes, text: notes.write(".trash/x.md", text.replace("tier:", "pinned: yes\ntier:")),
        lambda notes, text: notes.write(".trash/x.md", text.replace("tier:", "a: b: c\ntier:")),
        lambda notes, text: notes.configure('[[rules]]\nmatch = "x.md"\npinned = true'),
    ],
    ids=["edited", "pinned", "unreadable", "pinned by a rule"],
)
def test_purge_spares_a_page_that_changed_or_is_pinned(notes, change):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    change(notes, notes.read(".trash/x.md"))
    notes.wait(400)
    assert notes.vault.purge().purged == notes.vault.purge(everything=True, yes=True).purged == ()
    with pytest.raises(MemError, match="not purged"):
        notes.vault.purge("x", yes=True)
    assert notes.vault.sweep().purged == ()
    assert notes.has("x.md") != notes.has(".trash/x.md")


def test_a_page_that_waits_to_be_revived_is_pointed_out(notes):
    notes.page("x.md")
    notes.vault.forget("x")
    notes.write(".trash/x.md", notes.read(".trash/x.md") + "More.")
    assert "1 page changed in the trash" in notes.mem("status").stdout
    assert "changed in trash" in notes.mem("doctor", env={"PATH": ""}).stdout


def test_an_early_purge_needs_a_yes(notes):
    notes.page("x.md")
    notes.vault.forget("x")
    assert "--yes" in notes.mem("purge", "--all", code=2).stderr
    assert notes.has(".trash/x.md")
    assert paths(notes.vault.purge("x", yes=True).purged) == ["x.md"]


def test_a_purged_page_leaves_nothing_in_the_cache(notes, tmp_path):
    notes.page("x.md", "# Zanzibar\n[[quokka]]", age=100)
    notes.vault.sweep()
    notes.vault.trash()

    def cached():
        return b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*.sqlite*")).lower()

    assert b"zanzibar" in cached()
    notes.vault.purge("x", yes=True)
    assert b"zanzibar" not in cached()
    assert b"quokka" not in cached()


@pytest.mark.parametrize(
    ("keys", "settings", "cause"),
    [
        ({"pinned": "true"}, "", "front matter"),
        ({"tier": "working"}, "", "working tier"),
        ({"pinned": "false"}, '[[rules]]\nmatch = "*.md"\npinned = true', r'rule for "\*.md"'),
    ],
)
def test_forget_refuses_a_pinned_page_and_names_the_pin(notes, keys, settings, cause):
    notes.configure(settings)
    notes.page("x.md", **keys)
    with pytest.raises(MemError, match=cause):
        notes.vault.forget("x")
    assert notes.has("x.md")


def test_restore_last_is_not_misled_by_a_fast_clock(notes):
    notes.page("early.md", age=100)
    notes.wait(365)
    notes.vault.sweep()
    notes.wait(-365)
    notes.page("latest.md", age=100)
    notes.vault.sweep()
    assert paths(notes.vault.restore(last=True).restored) == ["latest.md"]


def test_a_dot_in_a_destination_is_the_current_folder(notes):
    notes.page("sub/x.md")
    notes.vault.forget("x")
    notes.mem("restore", "x", "--to", "./y", cwd=notes.root / "sub")
    notes.mem("new", "Z", "--path", ".", cwd=notes.root / "sub")
    assert sorted(notes.reasons()) == ["sub/y.md", "sub/z.md"]


@pytest.mark.parametrize("how", ["after a move", "by a pull"])
def test_no_cache_file_keeps_a_purged_page(notes, tmp_path, how):
    notes.page("x.md", "Zanzibar.", age=100)
    assert notes.vault.search("zanzibar", track=False).hits
    notes.vault.sweep()
    notes.vault.status()
    if how == "after a move":
        moved = Vault(notes.root.rename(tmp_path / "moved"))
        moved.purge("x", yes=True)
    else:
        (notes.root / ".trash/x.md").unlink()
        notes.vault.sweep()
    assert not any(b"anzibar" in file.read_bytes() for file in (tmp_path / "cache").rglob("*.sqlite*"))


def test_within_the_trash_only_the_links_of_a_page_that_returns_count(notes):
    links = {"a": "[[b]]", "b": "[[c]]", "c": "[[d]]", "d": "", "e": "[[The Kiln]]", "f": "# The kiln"}
    for name, text in links.items():
        notes.page(f"{name}.md", text, age=300)
    assert len(notes.vault.sweep().trashed) == 6
    notes.page("home.md", "[[a]]", tier="semantic")
    notes.configure('[[rules]]\nmatch = "e.md"\npinned = true\n')
    fates = {page.path: (page.returns, page.spared) for page in notes.vault.trash().pages}
    assert {path: returns for path, (returns, _) in fates.items() if returns} == {
        "a.md": "linked",
        "e.md": "pinned",
        "f.md": "linked",
    }
    assert [fates[f"{name}.md"][1] for name in "bcd"] == [".trash/a.md links to it", None, None]
