"""Where a page's age comes from."""

import shutil

import pytest

from .notes import NOW, Notes, ago


def age(notes, path="x.md"):
    """The catalogue's answer, which must also be that of a page read alone."""
    days = notes.vault.explain(path).age_days
    assert max(0, (notes.now - notes.info(path).updated_at).total_seconds()) / 86400 == days
    return days


def edit(notes, age, path="x.md"):
    notes.write(path, notes.read(path) + "More.\n", age=age)


SPELLINGS = [
    "2026-05-01T00:00:00Z",
    "2026-05-01T09:00:00+09:00",
    "2026-05-01 00:00",
    "2026-05-01",
    "2026/05/01",
    "1 May 2026",
    "May 1st, 2026 12:00 AM",
    "Fri May 01 2026 09:00:00 GMT+0900",
    "2026-05-01 00:00:00 UTC",
    "20260501",
    "1777593600",
    "1777593600000",
]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def test_one_time_in_every_spelling_and_zone(notes, zone):
    for number, spelling in enumerate(SPELLINGS):
        notes.page(f"{number}.md", updated_at=spelling)
    listing = notes.json("list", env={"TZ": zone})
    assert [page["updated_at"] for page in listing["pages"]] == [SPELLINGS[0]] * len(SPELLINGS)


def test_a_future_time_is_age_zero(notes):
    notes.page("x.md", updated_at=ago(-50))
    assert (age(notes), notes.info("x.md").score) == (0, 1)


def test_a_bare_expiry_date_means_the_end_of_that_day(notes):
    notes.page("x.md", expires_at=NOW.date())
    assert notes.info("x.md", at="2026-06-01T23:59:59").reason == "warm"
    assert notes.info("x.md", at="2026-06-02").reason == "expired"


def test_a_matching_hash_trusts_updated_at_and_another_shows_an_edit(notes):
    notes.page("x.md", age=100)
    notes.vault.pin("x")
    notes.write("x.md", notes.read("x.md").replace("\n", "\r\n").replace("true", "false"))
    assert age(notes) == 100
    edit(notes, age=1)
    assert age(notes) == 1


def test_with_no_updated_at_the_latest_date_wins(notes):
    notes.write("x.md", f"---\ncreated_at: {ago(100)}\n---\n", age=1)
    notes.write("y.md", f"---\ncreated: {ago(100)}\nmodified: {ago(5)}\ndate: 03/04/2026\n---\n", age=50)
    assert (age(notes), age(notes, "y.md")) == (1, 5)


def test_git_shows_changes_that_updated_at_missed(notes):
    notes.page("x.md", "Some lines.\n" * 30, age=100)
    notes.commit(age=50)
    assert age(notes) == 100  # being added is no change
    notes.git("mv", "x.md", "y.md")
    assert age(notes, "y.md") == 100
    notes.commit(age=40)
    assert age(notes, "y.md") == 100
    edit(notes, 30, "y.md")
    assert age(notes, "y.md") == 30
    notes.commit(age=20)
    assert age(notes, "y.md") == 20
    notes.git("mv", "y.md", "x.md")
    assert age(notes) == 20
    notes.commit(age=10)
    assert age(notes) == 20
    notes.git("mv", "x.md", "z.md")
    edit(notes, 2, "z.md")
    notes.commit(age=1)
    assert age(notes, "z.md") == 1


def test_an_old_vault_cloned_today_scores_the_same(notes, tmp_path):
    notes.write("plain.md", "No header.")
    notes.write("é dir/dated.md", f"---\ncreated: {ago(1100)}\n---\n")
    notes.page("stated.md", age=1090)
    notes.page("hashed.md", age=1080)
    notes.vault.pin("hashed")
    notes.commit(age=1000)
    for path in ("plain.md", "stated.md", "hashed.md"):
        edit(notes, 0, path)
    notes.commit(age=300)
    clone = notes.clone(tmp_path / "clone")
    assert clone.vault.list() == notes.vault.list()
    assert [age(clone, path) for path in ("plain.md", "é dir/dated.md", "hashed.md")] == [300, 1000, 300]


def test_a_vault_in_a_subfolder_follows_merges_and_rewritten_history(notes, tmp_path):
    notes.write("x.md", "One.\n")
    notes.write("y.md", "One.\n")
    notes.git("init", "-q", "-b", "main", "..")
    (tmp_path / ".gitignore").write_text("cache/\n")

    def commit(age):
        notes.git("add", "-A")
        notes.git("commit", "-qm", "notes", age=age)

    commit(100)
    assert age(notes) == 100
    notes.git("switch", "-qc", "side")
    edit(notes, 0)
    commit(60)
    notes.git("switch", "-q", "main")
    edit(notes, 0, "y.md")
    commit(50)
    assert (age(notes), age(notes, "y.md")) == (100, 50)
    notes.git("merge", "-q", "--no-edit", "side", age=10)
    assert (age(notes), age(notes, "y.md")) == (60, 50)
    notes.git("reset", "-q", "--hard", "side")
    assert (age(notes), age(notes, "y.md")) == (60, 100)
    notes.write("y.md", "Two.\n", age=3)
    assert age(notes, "y.md") == 3


def test_an_untracked_or_ignored_page_goes_by_its_own_time(notes):
    notes.write("x.md", "Text.")
    notes.commit(age=100)
    notes.git("rm", "-q", "x.md")
    notes.write(".gitignore", "x.md\n")
    notes.commit(age=90)
    notes.write("x.md", "Text.", age=2)
    assert age(notes) == 2


def test_where_git_cannot_be_asked_an_edit_still_counts(notes):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    edit(notes, 1)
    before = notes.snapshot()
    report = notes.json("sweep", env={"PATH": ""})
    assert (report["kept"], notes.snapshot()) == ({"warm": 1}, before)
    assert "Cannot run git" in report["problems"][0]["message"]


def test_a_shallow_clone_keeps_what_it_cannot_date_and_records_no_guess(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    edit(notes, 1)
    notes.commit(age=1)
    notes.git("clone", "-q", "--depth=1", notes.root.as_uri(), tmp_path / "shallow")
    shallow = Notes(tmp_path / "shallow")
    assert shallow.vault.sweep().kept == {"warm": 1}
    assert shallow.git("status", "--porcelain") == ""


@pytest.mark.parametrize("git", [False, True])
def test_our_own_write_is_no_edit(notes, git):
    notes.write("x.md", "No header.", age=70)
    if git:
        notes.commit(age=70)
    notes.vault.set("x", salience=1.5)
    if git:
        notes.commit()
    assert age(notes) == 70


def test_a_sweep_records_an_edit_so_that_the_file_time_no_longer_matters(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.page("untiered.md", age=100, tier=None)
    notes.vault.touch("x")
    edit(notes, 3)
    assert notes.vault.sweep().updated == ("x.md",)
    (notes.root / "x.md").touch()
    shutil.rmtree(tmp_path / "cache")
    assert age(notes) == 3


def older_pages(notes):
    for number in range(4):
        notes.page(f"{number}.md", f"Page {number}.", age=100 + number)


def kept(notes):
    """The pages that a sweep leaves. Its dry run must have said the same."""
    planned = notes.vault.sweep(dry_run=True).trashed
    assert notes.vault.sweep(yes=True).trashed == planned
    return sorted(notes.reasons())


@pytest.mark.parametrize("history", ["none", "untracked", "squashed", "submodule"])
def test_where_git_cannot_tell_a_time_that_stands_apart_is_an_edit(notes, history):
    older_pages(notes)
    if history == "untracked":
        notes.commit(age=100)
    notes.page("sub/x.md", age=100)
    if history == "submodule":
        notes.git("init", "-q", "sub")
        notes.git("-C", "sub", "add", ".")
        notes.git("-C", "sub", "commit", "-qm", "x", age=100)
    if history in ("squashed", "submodule"):
        notes.commit(age=100)
    assert age(notes, "sub/x.md") == 100
    edit(notes, 0, "sub/x.md")
    if history == "squashed":
        notes.git("commit", "-qa", "--amend", "-m", "all of it")
    assert age(notes, "sub/x.md") == 0
    assert kept(notes) == ["sub/x.md"]


def test_a_write_to_one_page_records_the_edit_too(notes):
    older_pages(notes)
    notes.page("x.md", age=100)
    edit(notes, 1)
    notes.vault.touch("x")
    assert age(notes) == 1


def test_a_file_that_git_shows_unchanged_was_only_touched(notes):
    older_pages(notes)
    notes.commit(age=100)
    notes.write("0.md", notes.read("0.md"))
    assert kept(notes) == []


def test_a_time_on_the_day_of_updated_at_is_no_later_edit(notes):
    older_pages(notes)
    notes.page("x.md", age=10, updated_at=ago(10)[:10])
    assert age(notes) == 10.5


@pytest.mark.parametrize("seconds_a_page", [0, 0.05, 25])
def test_a_copy_goes_by_updated_at_however_long_it_took(notes, seconds_a_page):
    for number in range(30):
        notes.wait(seconds=seconds_a_page)
        notes.page(f"{number}.md", updated_at=ago(100))
    assert set(notes.reasons().values()) == {"cold"}
    notes.wait(minutes=5)
    edit(notes, 0, "7.md")
    assert kept(notes) == ["7.md"]


@pytest.mark.parametrize("pages", [1, 3])
@pytest.mark.parametrize("git", [False, True])
def test_an_edit_that_mem_has_seen_is_no_part_of_a_copy(notes, pages, git):
    if git:
        notes.commit(age=100)
    for number in range(pages):
        notes.page(f"{number}.md", updated_at=ago(100))
    assert set(notes.reasons().values()) == {"cold"}
    notes.wait(seconds=30)
    edit(notes, 0, "0.md")
    assert age(notes, "0.md") == 0
    notes.configure("decay.sigma = 0.5")  # every row is made again
    assert kept(notes) == ["0.md"]
    assert notes.info("0.md").updated_at == notes.now


def test_a_write_to_one_page_records_an_edit_that_came_right_after_a_copy(notes):
    notes.page("x.md", updated_at=ago(100))
    notes.vault.list()
    edit(notes, 0)
    notes.vault.set("x.md", salience=1.1)
    assert age(notes) == 0


def test_a_vault_that_is_copied_or_generated_again_goes_by_updated_at(notes):
    notes.page("same.md", updated_at=ago(100))
    notes.page("other.md", updated_at=ago(100))
    notes.vault.list()
    notes.wait(seconds=30)
    notes.page("same.md", updated_at=ago(100))
    notes.page("other.md", "Other text.", updated_at=ago(200))
    notes.page("new.md", updated_at=ago(100))
    assert kept(notes) == []


def test_the_cache_follows_a_change_in_what_most_files_share(notes):
    notes.page("x.md", updated_at=ago(100))
    assert age(notes) == 100
    older_pages(notes)
    assert notes.info("x.md").reason == "warm"


def test_a_worktree_of_a_shallow_clone_keeps_what_it_cannot_date(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    edit(notes, 0)
    notes.commit()
    notes.git("clone", "-q", "--depth=1", notes.root.as_uri(), tmp_path / "shallow")
    Notes(tmp_path / "shallow").git("worktree", "add", "-q", tmp_path / "tree")
    assert kept(Notes(tmp_path / "tree")) == ["x.md"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.parametrize("hashed", [False, True])
def test_an_edit_that_git_was_told_to_overlook_counts(notes, flag, hashed):
    for name in ("x.md", "same.md"):
        notes.page(name, updated_at=ago(100))
    if hashed:
        notes.vault.set("x", "same", salience=1.1)
    notes.commit(age=100)
    notes.git("update-index", flag, "x.md", "same.md")
    edit(notes, 0)
    assert kept(notes) == ["x.md"]
