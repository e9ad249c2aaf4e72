"""A file's window in the trash starts when it came there, as far as this clone can tell."""

import shutil

import pytest


def purged(notes):
    return [page.path for page in notes.vault.sweep().purged]


@pytest.mark.parametrize("swept_before", [False, True])
def test_a_file_that_another_clone_put_back_gets_a_whole_window(notes, tmp_path, swept_before):
    notes.use(1)
    notes.commit()
    other = notes.clone(tmp_path / "clone")
    if swept_before:
        other.vault.sweep()
    notes.page("x.md", age=100)
    notes.vault.sweep()
    shutil.copytree(notes.root / ".trash", tmp_path / "backup")
    notes.use(181)
    assert purged(notes) == ["x.md"]  # git never saw it go
    shutil.copytree(tmp_path / "backup", notes.root / ".trash", dirs_exist_ok=True)
    notes.commit()
    other.use(181)
    other.git("pull", "--no-rebase", "--no-edit")
    assert other.has(".trash/x.md") and purged(other) == []
    other.use(179)
    assert purged(other) == []
    other.use(1)
    assert purged(other) == ["x.md"]


def test_a_late_commit_of_what_this_clone_trashed_does_not_delay_its_purge(notes):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    notes.vault.sweep()
    notes.use(181)
    notes.commit()
    assert purged(notes) == ["x.md"]


def test_a_slow_clock_does_not_end_the_window_of_a_page_that_a_fast_one_trashed(notes):
    notes.page("x.md", age=100)
    notes.use(1)
    for jump in (3650, -7300, 3650):  # fast, slow, and right again
        notes.wait(jump)
        notes.vault.sweep(yes=True)
    assert notes.has(".trash/x.md")
    for _ in range(8):
        notes.use(21)
        assert purged(notes) == []
    notes.use(21)
    assert purged(notes) == ["x.md"]


def test_a_file_that_left_and_came_back_between_two_sweeps_gets_a_whole_window(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.commit()
    other = notes.clone(tmp_path / "clone")
    other.use(1)
    other.git("rm", "-q", ".trash/x.md")
    other.git("commit", "-qm", "Gone")
    (notes.root / ".trash/x.md").rename(tmp_path / "x.md")
    notes.vault.sweep()
    (tmp_path / "x.md").rename(notes.root / ".trash/x.md")
    notes.use(10)
    notes.vault.sweep()  # here its window starts later than the commit that removed it
    other.use(180)
    other.git("revert", "--no-edit", "HEAD")
    notes.use(181)
    notes.git("pull", "--no-rebase", "--no-edit", other.root, "main")
    assert purged(notes) == []
    notes.use(180)
    assert purged(notes) == ["x.md"]


def test_a_slow_clock_s_sweep_does_not_hide_that_a_backup_was_put_back(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    shutil.copytree(notes.root / ".trash", tmp_path / "backup")
    notes.use(181)
    assert purged(notes) == ["x.md"]
    notes.wait(-3650)
    notes.vault.sweep()
    notes.wait(3650)
    shutil.copytree(tmp_path / "backup", notes.root / ".trash", dirs_exist_ok=True)
    assert purged(notes) == []
    notes.use(180)
    assert purged(notes) == ["x.md"]


def test_a_backup_of_the_whole_vault_gets_a_whole_window(notes, tmp_path):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    shutil.copytree(notes.root, tmp_path / "backup")  # with this machine's record of the trash
    notes.use(181)
    assert purged(notes) == ["x.md"]
    shutil.rmtree(notes.root)
    shutil.copytree(tmp_path / "backup", notes.root)
    assert not notes.vault.purge().purged
    notes.use(179)
    assert purged(notes) == []
    notes.use(1)
    assert purged(notes) == ["x.md"]


def test_a_backup_from_before_the_first_record_gets_a_whole_window(notes, tmp_path):
    notes.page("x.md")
    notes.vault.forget("x.md")
    shutil.copytree(notes.root, tmp_path / "backup")
    notes.use(181)
    assert purged(notes) == ["x.md"]
    shutil.rmtree(notes.root)
    shutil.copytree(tmp_path / "backup", notes.root)
    assert not notes.vault.purge().purged
    notes.use(180)
    assert purged(notes) == ["x.md"]


def test_a_sync_tool_that_keeps_bringing_an_older_record_stops_no_purge(notes):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    record, gone = notes.root / ".mem/local/in-trash.jsonl", []
    for _ in range(7):
        notes.vault.sweep()
        on_the_laptop = record.read_bytes()
        notes.use(28)
        gone += purged(notes)
        record.write_bytes(on_the_laptop)
    assert gone == ["x.md"]


def test_a_sweep_with_another_cache_starts_no_window_again(notes, tmp_path, monkeypatch):
    def sweep_as_cron_might():
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / "other cache"))
            notes.as_actor(None).sweep()

    notes.page("old.md", age=100)
    sweep_as_cron_might()
    notes.use(7)
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.use(100)
    sweep_as_cron_might()
    notes.use(80)
    assert sorted(purged(notes)) == ["old.md", "x.md"]
