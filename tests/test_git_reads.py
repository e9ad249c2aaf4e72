"""A read in one clone finds its page, whatever another clone has done with it meanwhile."""

import pytest

from .clones import LONG, keys_of, pair, pull, save, settle

NEW = "".join(f"Item {number} on a list that has nothing of the old one.\n" for number in range(12))


def texts(notes):
    return {
        path: data.decode().partition("\n---\n")[2]
        for path, data in notes.snapshot().items()
        if ".md" in path
    }


def sweep_and_purge(notes):
    notes.vault.sweep(commit=True)
    notes.wait(200)
    assert notes.vault.purge().purged
    save(notes)


@pytest.mark.parametrize("edited", [False, True])
def test_a_read_finds_its_own_page_among_two_of_one_path(notes, edited):
    notes.page("todo.md", LONG, age=100)
    notes.vault.sweep()
    notes.page("todo.md", NEW)
    other = pair(notes)
    if edited:
        notes.page("todo.md", NEW + "More.")
        save(notes)
    for clone in (notes, other):
        clone.wait(100)
    other.vault.show("todo")
    assert [page.trash_path for page in notes.vault.sweep(commit=True).trashed] == [".trash/todo~2.md"]
    assert pull(other, notes)
    other.vault.sweep()
    assert texts(other) == {"todo.md": NEW + "More." * edited + "\n", ".trash/todo.md": LONG + "\n"}
    assert (keys_of(other, "todo.md").access_count, keys_of(other, ".trash/todo.md").access_count) == (
        1,
        None,
    )


def test_the_read_of_a_deleted_page_revives_no_older_one(notes):
    notes.page("todo.md", LONG, age=100)
    notes.vault.sweep()
    notes.page("todo.md", NEW)
    notes.vault.show("todo")
    (notes.root / "todo.md").unlink()
    assert notes.vault.sweep().revived == ()


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("change", ["show", "touch", "pin", "edit"])
def test_a_new_page_at_the_same_path_takes_nothing_of_the_old_one_s(notes, change, how):
    notes.page("todo.md", LONG, age=100)
    other = pair(notes)
    notes.vault.sweep()
    notes.page("todo.md", NEW)
    new = notes.read("todo.md")
    if change == "edit":
        other.write("todo.md", other.read("todo.md") + "An edit.\n")
    else:
        getattr(other.vault, change)("todo")
    if not pull(other, notes, how):
        settle(other)
    assert other.read("todo.md") == new
    other.wait(1)
    assert [problem.path for problem in other.vault.sweep().problems] == [".trash/todo.md"]
    assert keys_of(other, "todo.md").access_count is None
    other.wait(200)
    assert other.vault.purge().purged == ()
    assert texts(other)[".trash/todo.md"] == LONG + "\n" + "An edit.\n" * (change == "edit")


@pytest.mark.parametrize("text", [LONG, "Hi."])
@pytest.mark.parametrize("read", ["queued", "committed"])
def test_a_page_read_here_comes_back_from_a_trashing_and_purge_there(notes, read, text):
    notes.page("x.md", text, age=100)
    other = pair(notes)
    sweep_and_purge(notes)
    for _ in range(4):
        other.wait(50)
        other.vault.show("x") if read == "queued" else other.vault.touch("x")
    if not pull(other, notes):
        settle(other)
    before = other.snapshot()
    assert len(other.vault.sweep(dry_run=True).revived) == (read == "queued")
    assert other.snapshot() == before
    other.vault.sweep()
    assert (texts(other), keys_of(other, "x.md").access_count) == ({"x.md": f"{text}\n"}, 4)


@pytest.mark.parametrize("read", [False, True])
def test_a_page_forgotten_and_purged_there_leaves_no_word_here(notes, tmp_path, monkeypatch, read):
    notes.page("x.md", "The safe opens with quokkanut.")
    notes.page("y.md")
    other = pair(notes)
    notes.vault.forget("x")
    save(notes)
    notes.vault.purge("x", yes=True)
    cache = tmp_path / "other-cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))

    def is_cached():
        return any(b"quokka" in file.read_bytes() for file in cache.rglob("*") if file.is_file())

    other.vault.search("safe" if read else "text")
    assert is_cached()
    assert pull(other, notes)
    other.vault.sweep()
    assert not is_cached()
    assert list(texts(other)) == ["y.md"]
