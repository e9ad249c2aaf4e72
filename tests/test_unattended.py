"""A sweep that nobody watches: absence, wrong clocks, lost settings and a partial view."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from ai_memory_cli import BrakeError, MemError, Vault
from ai_memory_cli.core.cache import database

from .notes import ago


def paths(pages):
    return [page.path for page in pages]


def trash_one(notes, name="x.md"):
    notes.page(name, age=100)
    assert paths(notes.vault.sweep().trashed) == [name]


def everything(notes):
    """This machine's own records too, but for the lock and the word that a sweep was stopped."""
    files = (file for file in notes.root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {
        file: file.read_bytes() for file in files if file.name not in ("lock", ".gitignore", "last-run.json")
    }


def test_an_idle_vault_postpones_its_purge_and_says_how_to_go_on(notes):
    trash_one(notes)
    notes.wait(181)
    quiet = notes.mem("sweep", "-q")
    assert quiet.stdout + quiet.stderr == ""
    assert "`mem purge` deletes them" in notes.mem("sweep").stdout
    report = notes.json("sweep", "--dry-run")
    assert (report["purged"], report["postponed"][0]["path"]) == ([], "x.md")
    assert paths(notes.vault.sweep(at="+1d").purged) == ["x.md"]
    assert paths(notes.vault.purge(dry_run=True).purged) == ["x.md"]
    assert paths(notes.vault.sweep(yes=True).purged) == ["x.md"]


@pytest.mark.parametrize("how", ["edit", "show", "touch", "new"])
def test_purging_waits_a_week_after_use_resumes(notes, how):
    notes.page("diary.md", pinned=True)
    trash_one(notes)
    notes.wait(200)
    purged = []
    for day in range(9):
        if how == "edit":
            notes.page("diary.md", f"Day {day}.", pinned=True)
        else:
            getattr(notes.vault, how)("diary")
        purged.append(len(notes.vault.sweep().purged))
        notes.wait(1)
    assert purged == [0] * 7 + [1, 0]


def test_one_page_edited_now_and_then_keeps_a_vault_in_use(notes):
    trash_one(notes)
    for day in range(1, 181):
        notes.wait(1)
        if day % 25 == 0:
            notes.write("list.md", f"Day {day}.")
        assert len(notes.vault.sweep().purged) == (day == 180)


def test_idle_days_is_a_setting(notes):
    notes.configure("[sweep]\nidle_days = 400")
    trash_one(notes)
    notes.wait(181)
    assert paths(notes.vault.sweep().purged) == ["x.md"]


def test_mem_s_own_writes_and_a_date_that_comes_round_are_no_use(notes):
    notes.write("flight.md", f"---\ndate: {ago(-170)[:10]}\n---\n")
    notes.page("later.md", salience=10)
    trash_one(notes)
    for _ in range(20):
        notes.wait(10)
        assert notes.vault.sweep().purged == ()
    assert notes.has(".trash/later.md")


def test_a_long_absence_trips_the_brake_and_purges_nothing(notes):
    for day in range(120):
        notes.page(f"daily/{day}.md", age=day)
    braked = 0
    for _ in range(300):
        try:
            assert notes.vault.sweep().purged == ()
        except BrakeError as error:
            assert "since the vault was last used" in str(error)
            braked += 1
        notes.wait(1)
    assert braked > 250
    assert len(notes.vault.list().pages) == len(notes.vault.trash().pages) == 60


def test_going_ahead_starts_the_brake_s_count_again(notes):
    for number in range(30):
        notes.page(f"{number}.md", age=100)
    notes.page("last.md", age=80)
    notes.vault.sweep(yes=True)
    notes.wait(1)
    assert paths(notes.vault.sweep().trashed) == ["last.md"]


def test_saying_yes_to_the_brake_purges_nothing_that_was_postponed(notes):
    trash_one(notes)
    notes.wait(200)
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    with pytest.raises(BrakeError) as stopped:
        notes.vault.sweep()
    report = notes.vault.sweep(yes=stopped.value.report)
    assert (len(report.trashed), report.purged, paths(report.postponed)) == (21, (), ["x.md"])


def test_a_fast_clock_deletes_nothing(notes):
    for number in range(30):
        notes.page(f"{number}.md", age=100)
    notes.page("today.md", tier="semantic")
    notes.vault.sweep(yes=True)
    notes.wait(3650)
    assert len(notes.vault.sweep().postponed) == 30
    notes.wait(-3650)
    notes.use(180)
    assert len(notes.vault.sweep().purged) == 30


def test_what_a_fast_clock_trashed_comes_back(notes):
    notes.page("today.md")
    notes.page("voucher.md", expires_at=ago(-30))
    notes.wait(3650)
    assert len(notes.vault.sweep().trashed) == 2
    notes.wait(-3650)
    assert paths(notes.vault.sweep().revived) == ["today.md", "voucher.md"]
    assert notes.info("voucher.md").expires_at is not None


@pytest.mark.parametrize(("age", "slow_by"), [(10, 2300), (3000, 2300), (300, 200)])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_slow_clock_shortens_no_window(notes, age, slow_by, elsewhere):
    notes.page("x.md", age=age)
    notes.page("today.md", tier="semantic")
    notes.wait(-slow_by)
    notes.vault.forget("x")
    notes.vault.sweep()
    notes.wait(slow_by)
    if elsewhere:  # another machine gets the pages alone
        shutil.rmtree(notes.root / ".mem/local")
    assert notes.vault.purge().purged == notes.vault.sweep().purged == ()
    notes.use(179)
    assert notes.vault.sweep().purged == ()
    notes.use(1)
    assert paths(notes.vault.sweep().purged) == ["x.md"]


@pytest.mark.parametrize("seen_by", [["sweep"], ["sweep", "--dry-run"]])
@pytest.mark.parametrize("loss", ["emptied", "comments", "deleted", "folder"])
def test_lost_settings_stop_every_change(notes, seen_by, loss):
    notes.configure("[sweep]\npurge = false\n[[rules]]\nmatch = 'keep/'\npinned = true")
    notes.page("keep/x.md", age=900)
    notes.mem(*seen_by)
    if loss == "folder":
        shutil.rmtree(notes.root / ".mem")
    elif loss == "deleted":
        (notes.root / ".mem/config.toml").unlink()
    else:
        notes.configure("# nothing\n" * (loss == "comments"))
    before, vault = notes.snapshot(), notes.vault
    assert "config.toml" in notes.mem("sweep", "-q", "--yes", "--vault", notes.root, code=2).stderr
    for change in (
        vault.sync,
        vault.purge,
        lambda: vault.forget("x"),
        lambda: vault.config("model", "fsrs"),
        lambda: vault.today("Text."),
        lambda: vault.eject(yes=True),
    ):
        with pytest.raises(MemError, match="mem init") as refused:
            change()
        assert refused.value.exit_code == 2
    assert notes.snapshot() == before
    assert "lost-settings" in [finding.kind for finding in vault.doctor().findings]
    vault.init()
    assert paths(vault.sweep().trashed) == ["keep/x.md"]


def test_a_rename_that_leaves_a_pin_with_no_page_trips_the_brake(notes):
    notes.configure("[[rules]]\nmatch = 'keep/'\npinned = true")
    notes.page("keep/x.md", age=900)
    notes.page("read.md")
    assert notes.vault.sweep().kept == {"warm": 1, "pinned": 1}
    notes.write(".trash/keep/deleted.md", "Obsidian put this here.")
    notes.vault.show("read")
    (notes.root / "keep").rename(notes.root / "moving").rename(notes.root / "Keep")  # Wine needs both steps
    before = everything(notes)
    notes.wait(1)
    assert '"keep/"' in notes.mem("sweep", "-q", code=3).stderr
    assert everything(notes) == before
    assert "pins no page" in notes.vault.sweep(dry_run=True).brake_causes[0]


def test_a_partial_view_stops_only_a_sweep_that_would_take_something(notes):
    notes.configure("[[rules]]\nmatch = 'keep/'\npinned = true")
    notes.page("x.md")
    assert notes.vault.sweep().updated == ("x.md",)


@pytest.mark.parametrize("closed", ["private", "private/hub.md"])
def test_what_cannot_be_opened_trips_the_brake(notes, unprivileged, closed):
    notes.page("private/hub.md", "[[x]]", pinned=True)
    notes.page("x.md", age=100)
    (notes.root / closed).chmod(0)
    done = unprivileged(notes, "sweep", "-q")
    (notes.root / closed).chmod(0o700)
    assert (done.returncode, closed in done.stderr, notes.has("x.md")) == (3, True, True)


def test_a_sparse_checkout_trips_the_brake(notes):
    notes.page("hubs/hub.md", "[[x]]", pinned=True)
    notes.page("daily/x.md", age=100)
    notes.commit(age=100)
    notes.git("sparse-checkout", "set", "daily", ".mem")
    with pytest.raises(BrakeError, match=r"sparse checkout leaves out hubs/hub\.md"):
        notes.vault.sweep()
    notes.vault.sweep(yes=True)
    notes.wait(181)
    assert "sparse checkout" in notes.mem("purge", code=3).stderr


def test_a_shallow_clone_takes_no_sweep_s_commit_for_use(notes, tmp_path):
    notes.write("README.md", "No tier, and no keys.")
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.commit()
    notes.wait(170)
    notes.page("y.md", age=300)
    notes.vault.sweep()
    notes.commit()
    notes.git("clone", "-q", "--depth", "1", notes.root.as_uri(), tmp_path / "shallow")
    notes.wait(11)
    # Windows start at its one commit, since it cannot see when the files came.
    (tmp_path / "shallow/.mem/config.toml").write_text("[decay]\nhard_delete_after_days = 10\n")
    report = Vault(tmp_path / "shallow", clock=lambda: notes.now).sweep()
    assert (sorted(paths(report.postponed)), report.purged) == (["x.md", "y.md"], ())


def test_a_braked_sweep_still_recovers_a_page_from_git(notes, tmp_path):
    notes.write(".gitignore", ".trash/\n")
    notes.page("x.md", "Read here.", age=100)
    notes.commit(age=100)
    other = notes.clone(tmp_path / "other")
    notes.vault.show("x")
    other.vault.sweep()
    other.commit()
    notes.git("pull", "-q", other.root, "main")
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    assert paths(notes.vault.status().sweep.revived) == ["x.md"]
    with pytest.raises(BrakeError):
        notes.vault.sweep()
    assert "Read here." in notes.read("x.md")
    assert notes.vault.trash().pages == ()


def test_a_cache_that_another_process_holds_is_left_alone(notes, monkeypatch):
    notes.page("x.md")
    notes.vault.list()
    notes.page("y.md")
    file = database.cache_file(str(notes.root))
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.executescript("CREATE TABLE mark (x); BEGIN EXCLUSIVE")
        assert paths(Vault(notes.root).list(sort="path").pages) == ["x.md", "y.md"]
    with closing(sqlite3.connect(file)) as again:
        assert again.execute("SELECT count(*) FROM mark").fetchone() == (0,)
