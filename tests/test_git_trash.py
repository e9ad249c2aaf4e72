"""One clone trashes or purges a page while the other has plans for it."""

import pytest

from ai_memory_cli import MemError

from .clones import LONG, conflicts, keys_of, pair, pull, save, settle

CHANGES = {
    "edit": lambda notes: notes.write("x.md", notes.read("x.md") + "An edit.\n"),
    "read": lambda notes: notes.vault.touch("x"),
    "pin": lambda notes: notes.vault.pin("x"),
    "promote": lambda notes: notes.vault.set("x", tier="semantic"),
}
PULLS = pytest.mark.parametrize(("how", "swap"), [("--no-rebase", False), ("--rebase", True)])


def pages(notes):
    return sorted(path for path in notes.snapshot() if path.endswith(".md"))


def cold_pair(notes, kind, **keys):
    """A cold page that git can follow into the trash, or one that it cannot."""
    notes.page("x.md", "Hi." if kind == "tiny" else LONG, age=100, **keys)
    if kind == "ignored":
        notes.write(".gitignore", ".trash/\n")
    return pair(notes)


@PULLS
@pytest.mark.parametrize("kind", ["long", "tiny", "ignored"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_page_trashed_here_and_changed_there_comes_back(notes, change, kind, how, swap):
    other = cold_pair(notes, kind)
    notes.vault.sweep()
    CHANGES[change](other)
    wanted, text = keys_of(other, "x.md"), other.read("x.md").partition("\n---\n")[2]
    puller, source = (other, notes) if swap else (notes, other)
    assert pull(puller, source, how) == (kind == "long")
    if kind == "long":
        puller.wait(400)
        assert puller.vault.purge().purged == ()
        assert [page.path for page in puller.vault.sweep().revived] == ["x.md"]
    else:
        assert settle(puller) == ["x.md"]
        assert puller.git("status", "--porcelain") == ""
    puller.vault.sweep()
    assert pages(puller) == ["x.md"]
    assert puller.read("x.md").endswith(text)
    got = keys_of(puller, "x.md")
    assert (got.tier, got.pinned, got.access_count) == (wanted.tier, wanted.pinned, wanted.access_count)
    assert got.trashed_at is None


@pytest.mark.parametrize("kind", ["tiny", "ignored"])
@pytest.mark.parametrize("swap", [False, True])
def test_what_the_trashing_side_did_first_is_kept_too(notes, kind, swap):
    other = cold_pair(notes, kind)
    CHANGES["edit"](notes)
    notes.vault.touch("x")
    save(notes)
    notes.vault.forget("x")
    other.vault.touch("x")
    puller, source = (other, notes) if swap else (notes, other)
    assert not pull(puller, source)
    before = puller.snapshot()
    assert puller.json("git", "resolve", "--dry-run")["kept"] == ["x.md"]
    assert (puller.snapshot(), conflicts(puller)) == (before, ["x.md"])
    settle(puller)
    assert pages(puller) == ["x.md"]
    assert puller.read("x.md").endswith("An edit.\n")
    assert keys_of(puller, "x.md").access_count == 2


@pytest.mark.parametrize("start_again", [False, True])
def test_a_resolve_that_could_not_stage_counts_each_read_once_the_next_day(notes, start_again):
    other = cold_pair(notes, "tiny")
    other.wait(1)
    for clone in (notes, other):
        clone.vault.touch("x")
    save(notes)
    notes.vault.forget("x")
    assert not pull(notes, other)
    lock = notes.write(".git/index.lock", "")
    with pytest.raises(MemError):
        notes.vault.git_resolve()
    lock.unlink()
    notes.wait(1)
    if start_again:
        notes.git("reset", "-q", "--hard")
        assert not pull(notes, other)
    settle(notes)
    assert (pages(notes), keys_of(notes, "x.md").access_count) == (["x.md"], 2)


@pytest.mark.parametrize("kind", ["long", "tiny"])
def test_a_page_that_both_trashed_stays_there_until_the_later_window_ends(notes, kind):
    other = cold_pair(notes, kind)
    for clone, days in ((notes, 100), (other, 110)):
        clone.vault.touch("x")
        clone.wait(days)
        assert clone.vault.sweep().trashed
    assert pull(notes, other)
    notes.use(185)
    report = notes.vault.sweep()
    assert (report.revived, report.purged) == ((), ())
    notes.wait(10)
    assert [page.path for page in notes.vault.sweep().purged] == ["x.md"]


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_tiny_page_that_both_trashed_keeps_every_read_and_edit(notes, how):
    other = cold_pair(notes, "tiny", access_count=3)
    CHANGES["edit"](notes)
    for clone in (notes, other):
        clone.vault.touch("x")
        clone.vault.forget("x")
        clone.wait(1)
    if not pull(notes, other, how):
        settle(notes)
    assert notes.read(".trash/x.md").endswith("Hi.\nAn edit.\n")
    assert keys_of(notes, ".trash/x.md").access_count == 5


@PULLS
@pytest.mark.parametrize("change", ["sweep", "pin", "edit"])
def test_a_new_note_from_the_same_template_is_not_taken_for_the_trashed_one(notes, change, how, swap):
    template = LONG[:220] + "\n"
    notes.configure('[[rules]]\nmatch = "*"\ntier = "episodic"')
    notes.write("x.md", f"# Monday\n{template}")
    notes.commit(age=100)
    other = pair(notes)
    notes.vault.sweep()
    notes.write("y.md", f"# Friday\n{template}")
    other.wait(1)
    other.vault.sweep() if change == "sweep" else CHANGES[change](other)
    puller, source = (other, notes) if swap else (notes, other)
    assert not pull(puller, source, how)
    untouched = puller.read("y.md")
    puller.write("y.md", untouched + "Half settled by hand.\n")
    assert "y.md" not in puller.vault.git_resolve(dry_run=True).kept
    puller.write("y.md", untouched)
    settle(puller)
    puller.vault.sweep()
    place = ".trash/x.md" if change == "sweep" else "x.md"
    assert pages(puller) == [place, "y.md"]
    assert puller.read("y.md") == f"# Friday\n{template}"
    assert puller.read(place).endswith(f"# Monday\n{template}" + "An edit.\n" * (change == "edit"))
    assert bool(keys_of(puller, place).pinned) == (change == "pin")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("swap", [False, True])
def test_a_new_page_outlives_an_old_one_that_both_trashed_in_the_same_second(notes, how, swap):
    other = cold_pair(notes, "long")
    other.wait(seconds=0.25)
    for clone in (notes, other):
        clone.vault.sweep()
    notes.write("x.md", "A new page.\n")
    puller, source = (other, notes) if swap else (notes, other)
    if not pull(puller, source, how):
        settle(puller)
    assert pages(puller) == [".trash/x.md", "x.md"]
    assert puller.read("x.md") == "A new page.\n"
    assert puller.read(".trash/x.md").endswith(f"---\n{LONG}\n")
    assert [page.trashed_at for page in puller.vault.trash().pages] == [notes.now]


def test_a_change_in_the_trash_survives_a_merge_with_another_sweep(notes):
    reader = cold_pair(notes, "long")
    other = pair(notes, "third")
    notes.vault.sweep()
    reader.vault.touch("x")
    other.wait(1)
    other.vault.sweep()
    assert pull(notes, reader)
    assert pull(notes, other)
    assert [page.path for page in notes.vault.sweep().revived] == ["x.md"]


def test_a_queued_read_revives_a_swept_page_but_not_a_forgotten_one(notes):
    notes.page("y.md", "Other text.")
    other = cold_pair(notes, "long")
    other.vault.show("x")
    other.vault.show("y")
    notes.vault.sweep()
    notes.vault.forget("y")
    assert pull(other, notes)
    other.vault.sweep()
    assert pages(other) == [".trash/y.md", "x.md"]
    assert keys_of(other, "x.md").access_count == 1


@PULLS
@pytest.mark.parametrize("kind", ["long", "tiny"])
def test_restore_wins_over_purge(notes, kind, how, swap):
    other = cold_pair(notes, kind)
    notes.vault.sweep()
    assert pull(other, notes)
    notes.vault.purge("x", yes=True)
    other.vault.restore("x")
    puller, source = (other, notes) if swap else (notes, other)
    if not pull(puller, source, how):
        settle(puller)
    assert pages(puller) == ["x.md"]


def test_a_tiny_page_restored_here_gets_the_edit_made_in_the_trash_there(notes):
    other = cold_pair(notes, "tiny")
    notes.vault.sweep()
    assert pull(other, notes)
    notes.vault.restore("x")
    notes.as_actor("a reader with a long name").touch("x")
    other.write(".trash/x.md", other.read(".trash/x.md") + "An edit.\n")
    assert not pull(notes, other)
    settle(notes)
    assert pages(notes) == ["x.md"]
    assert notes.read("x.md").endswith("An edit.\n")


@PULLS
def test_a_page_renamed_there_stays_under_its_new_name(notes, how, swap):
    other = cold_pair(notes, "long")
    notes.vault.sweep()
    other.git("mv", "x.md", "y.md")
    puller, source = (other, notes) if swap else (notes, other)
    assert not pull(puller, source, how)
    settle(puller)
    puller.vault.sweep()
    assert pages(puller) == ["y.md"]


def test_a_new_note_stays_in_the_folder_that_a_sweep_emptied(notes):
    notes.page("daily/old.md", LONG, age=100)
    other = pair(notes)
    notes.vault.sweep()
    other.page("daily/today.md", "New.")
    assert pull(other, notes)
    assert pages(other) == [".trash/daily/old.md", "daily/today.md"]


def test_conflicts_that_the_trash_did_not_cause_are_left_alone(notes):
    notes.write("plan.txt", "A")
    other = cold_pair(notes, "long")
    notes.git("rm", "-q", "x.md", "plan.txt")
    CHANGES["edit"](other)
    other.write("plan.txt", "B")
    assert not pull(notes, other)
    assert [problem["path"] for problem in notes.json("git", "resolve", code=1)["problems"]] == [
        "plan.txt",
        "x.md",
    ]
    assert conflicts(notes) == ["plan.txt", "x.md"]


@pytest.mark.parametrize(("how", "name"), [("--no-rebase", "merge"), ("--rebase", "rebase")])
def test_nothing_is_swept_or_synced_in_the_middle_of_a_pull(notes, how, name):
    notes.page("y.md", "Cold soon.", age=80)
    other = cold_pair(notes, "tiny")
    notes.vault.sweep()
    CHANGES["edit"](other)
    assert not pull(notes, other, how)
    notes.wait(5)
    before = notes.snapshot()
    for command in ("sweep", "sync"):
        assert f"git {name} is under way" in notes.mem(command, "-q", code=1).stderr
    assert "mem git resolve" in notes.mem("doctor", code=1).stdout
    assert notes.snapshot() == before


@pytest.mark.parametrize("remover", ["their sweep", "their hand", "our hand"])
def test_a_queued_read_recovers_a_page_from_an_ignored_trash(notes, tmp_path, remover):
    notes.write(".gitignore", ".trash/\n")
    notes.page("x.md", age=10 if remover == "their hand" else 100)
    notes.commit(age=100)
    reader = notes.clone(tmp_path / "reader")
    reader.vault.show("x")
    if remover == "their sweep":
        notes.vault.sweep(commit=True)
    else:
        deleter = reader if remover == "our hand" else notes
        deleter.git("rm", "-q", "x.md")
        deleter.commit()
    reader.git("pull", "-q", "--no-rebase")
    expected = ["x.md"] * (remover == "their sweep")
    for dry_run in (True, False):
        assert [page.path for page in reader.vault.sweep(dry_run=dry_run).revived] == expected
    assert [(page.path, page.access_count) for page in reader.vault.list().pages] == [
        (p, 1) for p in expected
    ]
