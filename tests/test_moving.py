"""A page is as private wherever mem puts it next, and comes back from the archive as it went."""

import shutil
import stat

import pytest

from ai_memory_cli import MemError

from .clones import LONG
from .notes import Notes, on_posix
from .test_git_privacy import SECRET, encrypt, encrypted_journal, everything_in_git

ARCHIVING = '[[rules]]\nmatch = "journal/**"\ntier = "episodic"\nwhen_cold = "archive"\n'
PLACES = {"trash": ".trash/journal/day.md", "archive": "Archive/journal/day.md"}
both_destinations = pytest.mark.parametrize("to", PLACES)


def send_to(notes, to):
    notes.configure(ARCHIVING if to == "archive" else "")


def mode(notes, path):
    return stat.S_IMODE((notes.root / path).stat().st_mode)


def rename_journal(notes, rules):
    (notes.root / "journal").rename(notes.root / "diary")
    notes.write(rules, notes.read(rules).replace("journal", "diary"))
    notes.commit()


def come_back(notes, how):
    if how == "revive":
        notes.page("new.md", "See [[day]].")
        return notes.vault.sweep(commit=True)
    return notes.vault.restore("day") if how == "restore" else notes.vault.eject(yes=True)


def pages(notes):
    return {path: data for path, data in notes.snapshot().items() if not path.startswith(".mem/")}


@pytest.mark.parametrize(
    ("to", "how"), [("trash", "revive"), *((to, how) for to in PLACES for how in ("restore", "eject"))]
)
@pytest.mark.parametrize("guard", ["journal/**", "**/journal/**", "ignored", "ignored anywhere"])
def test_a_page_stays_private_when_its_folder_s_rule_has_moved_on(notes, guard, to, how):
    send_to(notes, to)
    notes.page("journal/kept.md", tier="semantic")
    if rules := ".gitignore" * guard.startswith("ignored"):
        notes.write(rules, "/journal/\n" if guard == "ignored" else "journal/\n")
        notes.page("journal/day.md", SECRET, age=100)
        notes.commit(age=100)
    else:
        encrypted_journal(notes, pattern=guard)
    notes.vault.sweep(commit=True)
    assert notes.has(PLACES[to])
    rename_journal(notes, rules or ".gitattributes")
    come_back(notes, how)
    assert SECRET in notes.read("journal/day.md")
    assert "walnut" not in everything_in_git(notes)


@both_destinations
def test_a_private_page_that_is_restored_elsewhere_stays_private(notes, to):
    send_to(notes, to)
    encrypted_journal(notes)
    notes.vault.sweep(commit=True)
    [notice] = notes.vault.restore("day", to="public/").notices
    assert "public/day.md was private" in notice
    assert "walnut" not in everything_in_git(notes)


def test_a_page_stays_in_the_trash_where_its_way_back_would_publish_it(notes):
    notes.write(".gitignore", "/day.md\n")
    notes.page("day.md", SECRET, age=100)
    notes.commit(age=100)
    notes.vault.sweep()
    notes.write(".gitignore", "*.tmp\n")
    for dry_run in (True, False):
        with pytest.raises(MemError, match=r"have \.gitignore ignore it"):
            notes.vault.restore("day", dry_run=dry_run)
        assert len(notes.vault.eject(yes=True, dry_run=dry_run).problems) == 1
    assert "walnut" not in everything_in_git(notes)
    notes.write(".gitignore", "/day.md\n")
    assert notes.vault.restore("day").notices == ()


def test_a_trash_that_git_ignores_makes_no_page_private(notes):
    notes.write(".gitignore", ".trash/\n")
    notes.page("a/x.md", age=100)
    notes.commit(age=100)
    notes.vault.sweep(commit=True)
    assert notes.vault.restore("x").notices == ()
    assert notes.git("status", "--porcelain", "-uall") == "?? a/x.md\n"


def test_a_page_that_an_earlier_release_listed_stays_private(notes):
    encrypted_journal(notes)
    notes.page("journal/kept.md", tier="semantic")
    notes.vault.sweep(commit=True)
    opening = "# Written by mem: these pages were private before they were trashed.\n/.gitignore\n"
    notes.write(".trash/journal/.gitignore", f"{opening}\n/day.md\n")
    assert notes.vault.restore("day", dry_run=True).restored
    rename_journal(notes, ".gitattributes")
    notes.vault.restore("day")
    assert "walnut" not in everything_in_git(notes)
    assert not notes.has(".trash/journal")


@both_destinations
@pytest.mark.parametrize(
    ("file", "rule"),
    [
        (".gitignore", "# mine\r\n/journal/\r\n[z-a]\r\n"),
        ("journal/.gitignore", "\ufeff*.md\n!public.md\n"),
        ("../.gitignore", "/notes/journal/day.md\n"),
        (".gitattributes", "journal/** filter=crypt\njournal/public.md !filter\n"),
        (".gitattributes", "[attr]secret filter=crypt diff=crypt\njournal/** secret\n"),
    ],
)
def test_a_copy_that_was_synced_without_git_keeps_to_its_rules(tmp_path, file, rule, to):
    laptop = Notes(tmp_path / "repository")
    notes = Notes(laptop.root / "notes")
    shutil.rmtree(laptop.root / ".mem")
    send_to(notes, to)
    notes.write(file, rule)
    notes.page("journal/day.md", SECRET, age=100)
    notes.page("plain.md", "Almonds.", age=100)
    notes.mem("sweep", env={"PATH": ""})
    assert notes.has(PLACES[to])
    laptop.git("init", "-q")
    encrypt(laptop)
    published = everything_in_git(laptop)
    assert "Almonds" in published
    assert "walnut" not in published


def test_rules_above_that_ignore_the_whole_vault_are_not_its_own(tmp_path):
    (tmp_path / ".gitignore").write_text("*\n")
    notes = Notes(tmp_path / "notes")
    notes.page("x.md", age=100)
    notes.vault.sweep()
    assert [path.name for path in (notes.root / ".trash").iterdir()] == ["x.md"]


def test_an_encrypted_page_is_encrypted_in_every_clone_s_archive(notes, tmp_path):
    send_to(notes, "archive")
    notes.page("journal/with space.md", SECRET, age=100)
    encrypted_journal(notes)
    first = notes.git("rev-parse", "HEAD").strip()
    notes.vault.sweep(commit=True)
    assert notes.git("status", "--porcelain") == ""
    assert "walnut" not in everything_in_git(notes)
    other = notes.clone(tmp_path / "other")
    encrypt(other)
    shutil.rmtree(other.root / "Archive")
    other.git("checkout", ".")
    assert SECRET in other.read("Archive/journal/with space.md")
    assert other.vault.eject(yes=True).notices == ()
    assert other.git("diff", "--name-only", first) == ".mem/config.toml\n"
    assert not other.has("Archive")


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".gitignore", "/Archive/\n", "other clones would lose it"),
        ("Archive/journal/.gitattributes", "*.png binary\n", "give it `filter=crypt`"),
    ],
)
def test_a_page_stays_where_the_archive_could_not_keep_it_in_git(notes, file, text, cause):
    send_to(notes, "archive")
    notes.write(file, text)
    encrypted_journal(notes)
    for dry_run in (True, False):
        [problem] = notes.vault.sweep(dry_run=dry_run).problems
        assert cause in problem.message
    assert notes.has("journal/day.md")


@on_posix
@both_destinations
@pytest.mark.parametrize("emptied", [False, True])
def test_the_next_sweep_closes_a_folder_that_a_rebase_made_again(notes, tmp_path, to, emptied):
    send_to(notes, to)
    notes.page("journal/day.md", LONG, age=100)
    notes.page("kept.md" if emptied else "journal/kept.md", tier="semantic")
    notes.commit(age=100)
    (notes.root / "journal").chmod(0o700)
    other = notes.clone(tmp_path / "other")
    other.write("new.md", "New.\n")
    other.commit()
    notes.vault.sweep(commit=True)
    notes.git("pull", "-q", "--rebase", other.root, "main")
    folder = PLACES[to].rpartition("/")[0]
    assert mode(notes, folder) & 0o055
    notes.vault.sweep()
    assert mode(notes, folder) == 0o700


@on_posix
@both_destinations
def test_a_page_from_a_closed_folder_is_closed_in_an_open_one(notes, to):
    send_to(notes, to)
    notes.page("journal/day.md", age=100).chmod(0o644)
    (notes.root / "journal").chmod(0o700)
    notes.vault.sweep()
    (notes.root / "journal").rename(notes.root / "diary")
    (notes.root / "journal").mkdir()
    (notes.root / "journal").chmod(0o755)
    notes.vault.restore("day")
    assert mode(notes, "journal/day.md") == 0o600


@pytest.fixture
def journal(notes):
    """Returns the files as they are before any sweep."""
    send_to(notes, "archive")
    notes.write("people/ann.md", "Ann.\n")
    notes.write("Archive/journal/mine.md", "I put this here.\n", age=300)
    notes.write("journal/one.md", f"\ufeffMet [Ann](../people/ann.md).\r\n{LONG}", age=300)
    notes.write("journal/two.md", "title:: Two\n\n- A block of Logseq's\n", age=300)
    return pages(notes)


@pytest.mark.parametrize(
    "how",
    [
        ["one", "journal/two"],
        ["Archive/journal/one.md", "two.md"],
        ["journal/"],
        ["Archive/"],
        ["*o*.md"],
        ["--last"],
        ["--since", "1d"],
        ["--all"],
    ],
)
def test_archived_pages_come_back_with_the_same_bytes_and_stay(notes, journal, how):
    notes.vault.sweep()
    assert "(../../people/ann.md)" in notes.read("Archive/journal/one.md")
    assert notes.json("restore", *how)["from_archive"] == ["journal/one.md", "journal/two.md"]
    notes.use(14)
    notes.vault.sweep()
    (notes.root / "in-use.md").unlink()
    assert pages(notes) == journal


def test_last_and_since_leave_what_was_archived_earlier(notes, journal):
    notes.vault.sweep()
    notes.wait(3)
    notes.write("journal/three.md", "Three.\n", age=300)
    notes.page("inbox.md", age=300)
    notes.vault.sweep()
    for how in ({"last": True}, {"since": "1d"}):
        done = notes.vault.restore(**how, dry_run=True)
        assert [page.path for page in done.restored] == ["inbox.md", "journal/three.md"]


def test_restore_leaves_the_user_s_own_archive_and_a_taken_path(notes, journal):
    notes.vault.sweep()
    with pytest.raises(MemError, match="did not put it in the archive"):
        notes.vault.restore("mine")
    notes.write("journal/two.md", "A new page.\n")
    with pytest.raises(MemError, match="another page has this path"):
        notes.vault.restore("journal/two")


def test_archiving_is_committed_as_a_rename_and_leaves_the_user_s_work_out(notes, journal):
    notes.commit(age=300)
    notes.write("journal/draft.md", "Never committed.\n", age=300)
    commit = notes.vault.sweep(commit=True).commit
    assert (commit.pages, commit.left_out) == (("journal/one.md", "journal/two.md"), ("journal/draft.md",))
    assert notes.git("status", "--porcelain") == "?? Archive/journal/draft.md\n"
    changes = notes.git("show", "--format=%s", "--name-status", "--", "*.md").split("\n")
    assert [line[:1] for line in changes] == ["m", "", "R", "R", ""]
    assert changes[0] == "mem sweep: archive 2 pages"


@pytest.mark.parametrize("settings", ["as they are", "broken"])
def test_eject_empties_the_archive_of_all_that_mem_put_there(notes, journal, settings):
    notes.commit(age=300)
    notes.git("rm", "-q", "--cached", ".mem/config.toml")
    notes.git("commit", "-qm", "notes", age=300)
    notes.vault.config("sweep.report", "" if settings == "broken" else "Fading.md")
    notes.vault.set("one", salience=0.5)
    notes.vault.sweep()
    assert notes.has("Fading.md") == (settings != "broken")
    notes.vault.forget("Archive/journal/one")
    if settings == "broken":
        notes.configure("not toml")
    assert notes.vault.eject(yes=True).restored == ("journal/one.md", "journal/two.md")
    assert pages(notes) == journal
    assert notes.git("status", "--porcelain") == ""


@on_posix
def test_since_a_date_is_the_user_s_own_day(notes):
    notes.wait(hours=6)  # 03:00 on the 2nd in Tokyo
    notes.page("x.md", age=100)
    notes.vault.sweep()
    for zone, count in {"UTC0": 0, "JST-9": 1}.items():
        assert len(notes.json("restore", "--since", "2026-06-02", env={"TZ": zone})["restored"]) == count


def test_without_git_no_rule_takes_back_a_page_of_an_ignored_folder(notes):
    notes.write(".gitignore", "journal/\n!journal/day.md\n")
    notes.page("journal/day.md", SECRET, age=100)
    notes.vault.sweep()
    assert notes.has(".trash/journal/day.md")
    notes.git("init", "-q")
    assert "walnut" not in everything_in_git(notes)


def test_a_sweep_reads_the_archive_only_after_it_has_changed(notes, monkeypatch):
    notes.configure(ARCHIVING)
    notes.write("journal/b.md", "New.\n")
    notes.write("journal/a.md", "[b](b.md)\n", age=300)
    notes.vault.sweep()
    with monkeypatch.context() as patch:
        patch.setattr("ai_memory_cli.sweep.archive.Move.mended", lambda *_: pytest.fail("it was read"))
        notes.vault.sweep()
    assert notes.read("Archive/journal/a.md") == "[b](../../journal/b.md)\n"
    (notes.root / "journal/b.md").rename(notes.root / "Archive/journal/b.md")  # as a pull would
    notes.vault.sweep()
    assert notes.read("Archive/journal/a.md") == "[b](b.md)\n"
