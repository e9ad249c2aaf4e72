"""A purge needs positive grounds, and a sweep that cannot do its job says so."""

import json
import os
import shutil
import sys

import pytest

from ai_memory_cli import BrakeError, GitBusyError, MemError, PartialViewError
from ai_memory_cli.core.local.ledger import sweep_notice

from .notes import Notes, ago, symlink

DAILY = "[[rules]]\nmatch = 'daily/'\ntier = 'episodic'\n"


def paths(pages):
    return [page.path for page in pages]


def as_agent(notes):
    vault = notes.as_actor(None)
    vault.by_agent = True
    return vault


def nightly(notes):
    """As cron would: the report, or None where the brake stopped it."""
    try:
        return notes.vault.sweep()
    except BrakeError:
        return None


# Presence.


@pytest.mark.parametrize(
    "work",
    [
        lambda vault, n: vault.new(f"Fact {n}", project="global"),
        lambda vault, n: vault.new(f"Note {n}", tier="semantic"),
        lambda vault, n: vault.show("manual"),
        lambda vault, n: vault.show("untiered"),
        lambda vault, n: vault.append("manual", f"Line {n}."),
    ],
)
def test_an_agent_s_work_is_not_the_owner_s_presence(notes, work):
    notes.page("manual.md", tier="semantic", age=200)
    notes.write("untiered.md", "Text.", age=200)
    notes.page("x.md", age=100)
    for fortnight in range(15):
        work(as_agent(notes), fortnight)
        report = notes.vault.sweep()
        notes.wait(14)
    assert (paths(report.postponed), notes.has(".trash/x.md")) == (["x.md"], True)


def test_a_hook_a_fortnight_leaves_a_journal_as_in_any_idle_vault(notes):
    for day in range(120):
        notes.page(f"daily/{day}.md", age=day)
    for week in range(60):
        if week % 2 == 0:
            prompt = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{week}", "prompt": "Fix it."}
            notes.mem(
                "hook", "claude", "--vault", notes.root, stdin=json.dumps(prompt | {"cwd": str(notes.root)})
            )
        nightly(notes)
        notes.wait(7)
    assert list(notes.root.rglob("agent-sessions/**/*.md"))
    assert len(list(notes.root.rglob("daily/*.md"))) == 120
    assert len(list(notes.root.glob("daily/*.md"))) >= 60


def test_agents_pages_are_purged_while_only_agents_are_there(notes):
    notes.page("theirs.md", age=100, project="global")
    notes.page("mine.md", age=100)
    for fortnight in range(14):
        as_agent(notes).new(f"Fact {fortnight}", project="global", tier="semantic")
        notes.vault.sweep()
        notes.wait(14)
    assert paths(notes.vault.trash().pages) == ["mine.md"]


def test_one_visit_is_not_a_week_back(notes):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.wait(270)
    notes.vault.today("Back for a day.")
    for _ in range(6):
        notes.wait(8)
        assert paths(notes.vault.sweep().postponed) == ["x.md"]


# Today's rules, and links.


@pytest.mark.parametrize("rule", ["", DAILY + "half_life_days = 3650"])
def test_what_today_s_rules_would_not_trash_is_never_purged(notes, rule):
    notes.configure(DAILY)
    notes.write("daily/x.md", "Text.", age=100)
    notes.vault.sweep()
    notes.configure(f"model = 'decay'\n{rule}")
    notes.use(200)
    assert notes.vault.sweep(yes=True).purged == notes.vault.purge(everything=True, yes=True).purged == ()
    assert "today's rules" in notes.vault.trash().pages[0].spared


def test_a_trashed_page_whose_rule_now_archives_ends_in_the_archive(notes):
    notes.configure(DAILY)
    notes.write("daily/x.md", "Text.", age=100)
    notes.vault.sweep()
    notes.configure(DAILY + "when_cold = 'archive'")
    notes.use(200)
    assert paths(notes.vault.sweep().revived) == paths(notes.vault.sweep().archived) == ["daily/x.md"]


def test_an_empty_note_at_a_dead_link_s_path_does_not_doom_the_real_one(notes):
    notes.page("daily/2026-01-05.md", "The real one.", age=100)
    notes.vault.sweep()
    notes.page("hub.md", "[[2026-01-05]]", pinned=True)
    notes.write("daily/2026-01-05.md", "")
    notes.use(200)
    assert notes.vault.sweep(yes=True).purged == ()


# An unbroken window.


@pytest.mark.parametrize("how", ["backup", "revert", "revert elsewhere"])
def test_a_file_that_comes_back_after_a_purge_gets_a_whole_new_window(notes, tmp_path, how):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    shutil.copytree(notes.root / ".trash", tmp_path / "backup")
    notes.use(181)
    if how != "backup":
        notes.commit(age=181)
    assert paths(notes.vault.sweep().purged) == ["x.md"]
    if how != "backup":
        notes.commit()
    notes.wait(1)
    if how == "backup":
        shutil.copytree(tmp_path / "backup", notes.root / ".trash", dirs_exist_ok=True)
    else:
        notes.git("revert", "--no-edit", "HEAD")
    if how == "revert elsewhere":
        notes = notes.clone(tmp_path / "clone")
    assert notes.vault.purge().purged == notes.vault.sweep().purged == ()
    notes.use(179)
    assert notes.vault.sweep().purged == ()
    notes.use(1)
    assert paths(notes.vault.sweep().purged) == ["x.md"]


# The whole view, and git.


def test_no_prompt_and_no_early_purge_gets_round_a_sparse_checkout(notes):
    notes.page("daily/x.md", age=100)
    notes.vault.sweep()
    notes.page("hubs/hub.md", "[[x]]", pinned=True)
    notes.commit()
    notes.git("sparse-checkout", "set", ".trash", ".mem")
    notes.wait(181)
    report = notes.vault.sweep()
    with pytest.raises(BrakeError, match="sparse"):
        notes.vault.sweep(yes=report._replace(purged=report.postponed))
    with pytest.raises(PartialViewError):
        notes.vault.purge("x", yes=True)
    assert notes.has(".trash/daily/x.md")


def test_nothing_is_purged_in_the_middle_of_a_rebase(notes):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.commit()
    notes.use(181)
    (notes.root / ".git/rebase-merge").mkdir()
    for command in (notes.vault.purge, lambda: notes.vault.purge("x", yes=True), notes.vault.sweep):
        with pytest.raises(GitBusyError):
            command()
    assert "git" in sweep_notice(notes.vault.root)


@pytest.mark.parametrize("swept_before", [True, False])
@pytest.mark.parametrize("checkout", [["old"], ["--detach"]])
def test_an_unattended_sweep_keeps_to_its_branch(notes, checkout, swept_before):
    notes.configure("model = 'decay'")
    notes.page("read.md", age=70)
    notes.commit(age=70)
    notes.git("branch", "old")
    notes.configure("[sweep]\npurge = false")
    notes.commit()
    if swept_before:
        notes.vault.sweep()
        notes.git("checkout", ".")
    notes.vault.show("read")
    notes.page("x.md", age=100)
    notes.git("checkout", "-q", *checkout)
    before, head = notes.snapshot(), notes.git("rev-parse", "HEAD")
    assert "branch" in notes.mem("sweep", "-q", "--commit", code=3).stderr
    assert (notes.snapshot(), notes.git("rev-parse", "HEAD")) == (before, head)
    notes.git("checkout", "-q", "main")
    assert "read.md" in notes.vault.sweep().updated
    assert sweep_notice(notes.vault.root) is None


def test_sweeps_follow_a_branch_that_is_renamed_or_that_the_user_chooses(notes):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    notes.vault.sweep()
    notes.git("branch", "-m", "trunk")
    notes.page("y.md", age=100)
    assert notes.vault.sweep().trashed
    notes.git("checkout", "-q", "-b", "next")
    notes.page("z.md", age=100)
    with pytest.raises(BrakeError) as stopped:
        notes.vault.sweep()
    notes.vault.sweep(yes=stopped.value.report)
    notes.page("w.md", age=100)
    assert notes.vault.sweep().trashed


@pytest.mark.parametrize("checkout", [["-b", "draft"], ["--detach"]])
def test_a_yes_in_a_crontab_does_not_get_past_another_branch(notes, checkout):
    notes.page("read.md")
    notes.commit()
    notes.vault.sweep()
    notes.git("checkout", "-q", *checkout)
    notes.page("x.md", age=100)
    before = notes.snapshot()
    assert "on a terminal" in notes.mem("sweep", "-q", "--yes", code=3).stderr
    assert notes.snapshot() == before
    notes.git("checkout", "-q", "main")
    assert paths(notes.vault.sweep().trashed) == ["x.md"]


def empty_submodule(notes):
    notes.write(".gitmodules", '[submodule "wiki"]\npath = wiki\nurl = ../wiki\n')
    notes.commit(age=100)
    notes.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},wiki")
    (notes.root / "wiki").mkdir()


UNSEEN = {
    "encrypted": lambda notes: notes.write("secret/hub.md", b"\0GITCRYPT\0" + bytes(range(256))),
    "submodule": empty_submodule,
    "16 MiB": lambda notes: notes.write("huge.md", "[[x]]" + " " * 2**24),
    "icloud": lambda notes: notes.write(".hub.md.icloud", b"bplist00"),
    "not UTF-8": lambda notes: notes.write("hub.md", "[[Гончар]]".encode("cp1251")),
    "bookmarks.json": lambda notes: notes.write(".obsidian/bookmarks.json", '{"items": [{"path": "x.md"'),
}


@pytest.mark.parametrize("cause", UNSEEN)
def test_what_can_hold_links_and_cannot_be_read_stops_sweeps_until_it_is_accepted(notes, cause):
    notes.page("x.md", age=100)
    UNSEEN[cause](notes)
    with pytest.raises(BrakeError, match=cause):
        notes.vault.sweep()
    assert notes.has("x.md")
    assert notes.vault.status().sweep.notice == sweep_notice(notes.vault.root) is not None
    assert "sweeps-stopped" in [f.kind for f in notes.vault.doctor().findings if f.needs_action]
    notes.vault.sweep(yes=True)
    notes.page("y.md", age=100)
    assert paths(notes.vault.sweep().trashed) == ["y.md"]
    notes.use(181)
    report = notes.vault.sweep()
    seen_elsewhere = cause in ("encrypted", "submodule")
    assert paths(report.postponed if seen_elsewhere else report.purged) == ["x.md", "y.md"]
    assert bool(report.notice) == seen_elsewhere


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_page_whose_name_is_not_utf8_stops_sweeps(notes):
    notes.page("x.md", age=100)
    notes.write(os.fsdecode(b"caf\xe9/hub.md"), "[[x]]")
    assert nightly(notes) is None and notes.has("x.md")


@pytest.mark.parametrize(
    ("name", "encoding"), [("Гончар", "utf-16-le"), ("café", "utf-16-be"), ("kiln", "cp1252")]
)
def test_a_link_that_can_be_made_out_in_another_encoding_keeps_a_page(notes, name, encoding):
    for path in (f"{name}.md", "x.md"):
        notes.page(path, age=100)
    mark = "\ufeff" if encoding.startswith("utf") else ""
    notes.write("hub.md", f"{mark}Voilà [[{name}]], déjà\r\n".encode(encoding))
    assert paths(notes.vault.sweep().trashed) == ["x.md"]


def test_accepting_one_gap_accepts_no_other(notes):
    notes.page("x.md", age=100)
    UNSEEN["16 MiB"](notes)
    notes.vault.sweep(yes=True)
    os.rename(notes.root / "huge.md", notes.root / "other.md")
    notes.page("y.md", age=100)
    assert nightly(notes) is None


@pytest.mark.parametrize("link", ["[[x]]", "[[mem/daily/x]]", "[it](../mem/daily/x.md)"])
def test_a_link_from_the_obsidian_vault_around_ours_keeps_a_page(tmp_path, link):
    notes = Notes(tmp_path / "obsidian/mem")
    notes.write("../.obsidian/app.json", "{}")
    notes.page("daily/x.md", age=100)
    notes.page("daily/y.md", age=100)
    notes.write("../Topics/Hub.md", link)
    assert paths(notes.vault.sweep().trashed) == ["daily/y.md"]
    assert notes.json("explain", "x")["holds"][0]["source"] == "../Topics/Hub.md"
    notes.write("../Topics/Hub.md", f"{link} [[y]]")
    assert paths(notes.vault.sweep().revived) == ["daily/y.md"]
    assert not notes.has("../.mem")


@pytest.mark.parametrize("protection", ["tier = 'semantic'", "when_cold = 'archive'", "half_life_days = 900"])
def test_renaming_a_protected_folder_stops_the_sweep(notes, protection):
    rules = (
        f"[[rules]]\nmatch = 'notes/'\ntier = 'episodic'\n[[rules]]\nmatch = 'notes/recipes/'\n{protection}"
    )
    notes.configure(rules)
    notes.write("notes/recipes/soup.md", "Leeks.", age=100)
    os.rename(notes.root / "notes/recipes", notes.root / "notes/Cooking")
    with pytest.raises(BrakeError, match="notes/recipes/"):
        notes.vault.sweep()
    assert notes.has("notes/Cooking/soup.md")


def test_renaming_the_adopted_folder_is_told_everywhere(notes):
    notes.configure(DAILY)
    notes.write("daily/a.md", "Text.", age=100)
    notes.write("daily/b.md", "Text.")
    assert notes.vault.sweep().notice is None
    os.rename(notes.root / "daily", notes.root / "journal")
    assert 'nothing left to match for "daily/"' in notes.mem("status").stdout
    assert '"daily/"' in notes.mem("doctor", code=1).stdout
    notes.vault.sweep()
    assert "nothing left to match" in notes.mem("today", "A line.").stderr


@pytest.mark.parametrize("path", ["Templates/Day.md", "clippings/bad.md"])
def test_a_bad_header_that_no_rule_covers_is_no_cause_for_mail(notes, path):
    notes.write(path, "---\ncreated: {{date}} {{time}}\n---\n")
    notes.page("x.md", age=100)
    assert notes.mem("sweep", "-q").stderr == ""
    notes.mem("doctor")


# The brake.


def test_the_backlog_after_restoring_a_first_sweep_clears(notes):
    notes.configure(DAILY)
    for day in range(150):
        notes.write(f"daily/old-{day}.md", f"Day {day}.", age=100 + day)
    notes.vault.sweep(yes=True)
    notes.vault.restore(last=True)
    notes.wait(76)
    taken = []
    for day in range(26):
        if day % 2 == 0:
            notes.write(f"daily/new-{day}.md", f"Day {day}.")
        notes.wait(1)
        taken.append(len(notes.vault.sweep().trashed))
        if day == 6:
            assert "more are waiting" in notes.vault.status().sweep.notice
    assert (sum(taken), max(taken)) == (150, 20)
    assert all(a + b <= 20 for a, b in zip(taken[::2], taken[1::2], strict=True))


def test_the_days_of_use_between_two_sweeps_add_up(notes):
    for number in range(150):
        notes.page(f"{number}.md", age=79)
    notes.use(0)
    notes.vault.sweep()
    for _ in range(3):
        notes.use(1)
    assert [len(notes.vault.sweep().trashed) for _ in range(2)] == [60, 0]


def test_a_wave_from_a_change_of_settings_stops_though_someone_is_there(notes):
    for number in range(30):
        notes.page(f"{number}.md", age=40)
    notes.use(7)
    notes.vault.sweep()
    notes.configure("decay.lambda = 0.2")
    for _ in range(2):
        notes.use(1)
        assert nightly(notes) is None


def test_the_brake_holds_back_only_trashing_and_purging(notes):
    notes.configure(DAILY + "when_cold = 'archive'")
    notes.page("wanted.md", age=100)
    notes.page("read.md", age=10)
    notes.write("daily/kept.md", "Text.")
    notes.vault.sweep()
    notes.configure(notes.read(".mem/config.toml") + "\n[decay]\nsigma = 0.5")
    for number in range(30):
        notes.page(f"{number}.md", age=100)
    notes.write("daily/old.md", "Text.", age=100)
    notes.page("hub.md", "[[wanted]]", pinned=True)
    notes.vault.show("read")
    assert nightly(notes) is None
    assert (notes.has("wanted.md"), notes.has("Archive/daily/old.md"), notes.has("0.md")) == (True,) * 3
    assert "access_count: 1" in notes.read("read.md")


def test_an_edit_right_after_a_copy_outlasts_the_cache(notes):
    for number in range(3):
        notes.page(f"{number}.md", updated_at=ago(100))
    notes.vault.list()
    notes.wait(seconds=20)
    notes.page("0.md", "Edited.", updated_at=ago(100))
    notes.vault.reindex()
    assert paths(notes.vault.sweep().trashed) == ["1.md", "2.md"]


def test_an_agent_cannot_purge_early(notes):
    notes.page("x.md")
    notes.vault.forget("x")
    assert "whole window" in as_agent(notes).purge("x", yes=True).problems[0].message
    with pytest.raises(MemError):
        notes.vault.purge("x")
    assert paths(notes.vault.purge("x", yes=True).purged) == ["x.md"]


# The archive as a destination.

ARCHIVING = DAILY + "when_cold = 'archive'\n"


def test_absence_stops_no_move_and_a_link_that_survives_holds_nothing(notes):
    notes.configure(ARCHIVING)
    for day in range(40):
        notes.write(f"daily/{day}.md", f"Day {day}.", age=100)
    notes.write("hub.md", "[[0]], [[daily/1]] and [two](daily/2.md)", age=100)
    preview = notes.vault.sweep(dry_run=True)
    report = notes.vault.sweep()
    assert report.archived == preview.archived
    assert (len(report.archived), report.trashed, report.kept) == (39, (), {"linked": 1, "no-tier": 1})
    assert notes.read("Archive/daily/0.md") == "Day 0."
    notes.use(400)
    assert notes.vault.sweep(yes=True).kept == {"linked": 1, "archived": 39, "no-tier": 2}


def test_an_open_task_holds_a_page_out_of_the_archive_for_180_days(notes):
    notes.configure(ARCHIVING)
    notes.write("daily/a.md", "- [ ] call Ann", age=179)
    notes.write("daily/b.md", "- [ ] call Bo", age=181)
    notes.page("inbox.md", "- [ ] call Cy", age=900)
    assert notes.reasons() == {"daily/a.md": "open-task", "daily/b.md": "cold", "inbox.md": "open-task"}


def test_a_query_holds_the_pages_that_it_reads_and_brings_them_back(notes):
    notes.configure(DAILY)
    notes.write("daily/a.md", "A day.\n\nSong:: Blue", age=100)
    notes.write("daily/b.md", "Nothing.", age=100)
    notes.vault.sweep()
    notes.write("Songs.md", '```dataview\nTABLE Song FROM "daily"\n```\n')
    assert [(page.path, page.returns) for page in notes.vault.sweep().revived] == [("daily/a.md", "queried")]
    notes.configure(ARCHIVING)
    assert notes.reasons()["daily/a.md"] == "queried"
    notes.configure(ARCHIVING + "[sweep]\nkeep_queried = false")
    assert notes.reasons()["daily/a.md"] == "cold"


@pytest.mark.parametrize("how", ["restore", "by hand"])
def test_a_page_back_from_the_archive_starts_its_age_again_with_no_key(notes, how):
    notes.configure(ARCHIVING)
    notes.write("daily/a.md", "Text.", age=100)
    notes.vault.sweep()
    notes.wait(1)
    if how == "restore":
        notes.vault.restore("a")
    else:
        os.rename(notes.root / "Archive/daily/a.md", notes.root / "daily/a.md")
    assert notes.vault.sweep().archived == ()
    notes.wait(79)
    assert (notes.vault.sweep().archived, notes.read("daily/a.md")) == ((), "Text.")
    notes.wait(2)
    assert paths(notes.vault.sweep().archived) == ["daily/a.md"]


def test_a_note_that_was_only_written_gets_no_keys(notes):
    notes.configure(ARCHIVING)
    notes.write("daily/today.md", "Written today.")
    notes.write("daily/old.md", "Read today.", age=30)
    notes.write(".obsidian/workspace.json", json.dumps({"lastOpenFiles": ["daily/today.md", "daily/old.md"]}))
    assert notes.vault.sweep().updated == ("daily/old.md",)


@pytest.mark.parametrize("wider", ["", "[[rules]]\nmatch = '*'\ntier = 'episodic'\n"])
def test_renaming_a_folder_that_is_partly_archived_stops_the_sweep(notes, wider):
    notes.configure(wider + ARCHIVING)
    notes.write("daily/a.md", "Text.", age=100)
    notes.page("daily/b.md", age=70)
    notes.vault.sweep()
    os.rename(notes.root / "daily", notes.root / "journal")
    notes.use(20)
    with pytest.raises(BrakeError, match="daily/"):
        notes.vault.sweep()
    assert notes.has("journal/b.md")
    assert paths(notes.vault.sweep(yes=True).trashed) == ["journal/b.md"]
    notes.vault.sweep()
    notes.page("journal/c.md", age=100)
    assert paths(notes.vault.sweep().trashed) == ["journal/c.md"]


def test_a_folder_that_sweeps_have_emptied_into_the_archive_stops_nothing(notes):
    notes.configure(ARCHIVING + "[[rules]]\nmatch = 'inbox/'\ntier = 'episodic'")
    notes.write("daily/a.md", "Text.", age=100)
    notes.vault.sweep()
    shutil.rmtree(notes.root / "daily", ignore_errors=True)
    notes.page("x.md", age=100)
    notes.write("inbox/y.md", "Text.", age=100)
    notes.page("other/z.md", age=2, expires_at=ago(1))
    assert sorted(paths(notes.vault.sweep().trashed)) == ["inbox/y.md", "other/z.md", "x.md"]


def test_a_cold_page_that_a_fast_clock_trashed_waits_one_window_and_no_longer(notes):
    notes.page("x.md", age=100)
    notes.wait(3650)
    notes.vault.sweep()
    notes.wait(-3650)
    assert notes.vault.sweep().revived == ()
    notes.use(179)
    assert notes.vault.sweep().purged == ()
    notes.use(1)
    assert paths(notes.vault.sweep().purged) == ["x.md"]


def test_a_stopped_sweep_says_that_it_archived_all_the_same(notes):
    notes.configure(ARCHIVING)
    notes.page("daily/old.md", age=200, tier=None)
    for number in range(25):
        notes.page(f"inbox/{number}.md", age=200)
    assert "Archiving went on, and took 1." in notes.mem("sweep", "-q", code=3).stderr
    assert notes.has("Archive/daily/old.md") and notes.has("inbox/0.md")


@pytest.mark.parametrize(("link", "target"), [("shared", "elsewhere"), ("index.md", "elsewhere/index.md")])
def test_a_symlink_to_pages_elsewhere_stops_a_sweep_until_it_is_accepted(notes, tmp_path, link, target):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/index.md").write_text("See [[old]].")
    symlink(tmp_path / target, notes.root / link)
    notes.page("old.md", age=200)
    with pytest.raises(BrakeError, match=f"{link} is a symlink"):
        notes.vault.sweep()
    notes.vault.sweep(yes=True)
    notes.page("later.md", age=200)
    assert paths(notes.vault.sweep().trashed) == ["later.md"]


def test_a_symlink_that_hides_no_page_stops_nothing(notes, tmp_path):
    (tmp_path / "photos").mkdir()
    symlink(tmp_path / "photos", notes.root / "photos")
    symlink(notes.page("kept.md"), notes.root / "alias.md")
    symlink(tmp_path / "gone.md", notes.root / "dangling.md")
    notes.page("old.md", age=200)
    assert paths(notes.vault.sweep().trashed) == ["old.md"]


def test_a_wanted_page_whose_path_is_taken_keeps_what_it_links_to(notes):
    notes.page("day.md", "See [[recipe]].", age=200)
    notes.page("recipe.md", "Flour.", age=200)
    assert len(notes.vault.sweep().trashed) == 2
    notes.write(".trash/day.md", notes.read(".trash/day.md") + "Written in the trash.\n")
    notes.write("day.md", "Another page.\n")
    notes.use(200)
    assert not notes.vault.purge().purged and notes.has(".trash/recipe.md")
