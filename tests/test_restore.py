"""Restoring many pages at once, and purged pages from git."""

import os
import shutil
import stat

import pytest

from ai_memory_cli import AmbiguousError, NotFoundError, PageError, UsageError, Vault

from .notes import theirs

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def paths(entries):
    return [entry.path for entry in entries]


@pytest.fixture
def holiday(notes):
    """Three sweeps, ten days apart, and a file that another app trashed."""
    notes.write(".trash/daily/theirs.md", "Deleted in another app.")
    for path, tag in (("daily/a.md", "x"), ("daily/2026/b.md", "y"), ("work/daily/c-meeting.md", "x")):
        notes.wait(10)
        notes.page(path, age=100, tags=f"[{tag}]")
        notes.vault.sweep()
    return notes


@pytest.mark.parametrize(
    ("arguments", "folder", "expected"),
    [
        (["--all"], ".", ["daily/2026/b.md", "daily/a.md", "work/daily/c-meeting.md"]),
        (["--since", "15d"], ".", ["daily/2026/b.md", "work/daily/c-meeting.md"]),
        (["daily"], ".", ["daily/2026/b.md", "daily/a.md"]),
        (["daily/", "--since", "2026-06-15"], ".", ["daily/2026/b.md"]),
        (["*-meeting.md"], ".", ["work/daily/c-meeting.md"]),
        (["."], "work", ["work/daily/c-meeting.md"]),
    ],
)
def test_many_pages_come_back_at_once(holiday, arguments, folder, expected):
    done = holiday.json("restore", *arguments, cwd=holiday.root / folder)
    assert [page["path"] for page in done["restored"]] == expected
    assert holiday.reasons() == dict.fromkeys(expected, "warm")
    assert holiday.has(".trash/daily/theirs.md")


def test_a_dry_run_and_a_miss_change_nothing(holiday):
    before = holiday.snapshot()
    assert len(holiday.vault.restore(everything=True, dry_run=True).restored) == 3
    assert holiday.vault.restore(since="2030-01-01").restored == ()
    for name in ("dail", "nothing/*", "", "/", "..", "\0"):
        with pytest.raises(NotFoundError):
            holiday.vault.restore(name)
    for options in ({"everything": True}, {"last": True}, {"to": "x.md"}, {"since": "soon"}):
        with pytest.raises(UsageError):
            holiday.vault.restore("daily/", **options)
    assert holiday.snapshot() == before


def test_an_agent_restores_one_page_at_a_time(holiday):
    holiday.vault.within = ()
    for name in ("*", "daily/"):
        with pytest.raises(NotFoundError):
            holiday.vault.restore(name)
    assert paths(holiday.vault.restore("a").restored) == ["daily/a.md"]


def test_of_two_copies_the_later_comes_back_and_a_taken_path_stops_no_other(notes):
    for path, text in (("x.md", "Older."), ("x.md", "Newer."), ("y.md", "Trashed.")):
        notes.page(path, text)
        notes.vault.forget(path)
        notes.wait(1)
    notes.page("y.md", "Live.")
    done = notes.vault.restore(everything=True)
    assert (paths(done.restored), paths(done.problems)) == (["x.md"], ["y.md"])
    assert done.notices[0].startswith(".trash/x.md stays")
    assert (notes.vault.text("x"), notes.vault.text("y")) == ("Newer.\n", "Live.\n")


def test_the_trash_is_filtered_and_its_paths_work_from_any_folder(holiday):
    assert paths(holiday.vault.trash(since="15d", path="/daily").pages) == ["daily/2026/b.md"]
    here = holiday.root / "daily"
    listed = holiday.mem("trash", "--tag", "x", "-0", cwd=here).stdout.split("\0")[:-1]
    assert [(here / path).is_file() for path in listed] == [True, True]
    holiday.mem("restore", "--", *listed, cwd=here)
    assert set(holiday.reasons()) == {"daily/a.md", "work/daily/c-meeting.md"}


@needs_git
@pytest.mark.parametrize("committed", ["nothing", "the trashing", "the purge", "both"])
@pytest.mark.parametrize("ignored", ["", ".trash/"])
def test_a_purged_page_comes_back_from_git(notes, committed, ignored):
    notes.write(".gitignore", ignored)
    original = notes.page("daily/café [1].md", "Worth keeping.", age=100).read_bytes()
    notes.commit(age=100)
    notes.vault.sweep()
    if committed in ("the trashing", "both"):
        notes.commit()
    notes.vault.purge(everything=True, yes=True)
    if committed in ("the purge", "both"):
        notes.git("commit", "-qam", "purge", "--allow-empty")
    assert notes.vault.restore("café [1]", dry_run=True).from_git == ("daily/café [1].md",)
    assert notes.reasons() == {}

    notes.vault.restore("daily/café [1].md")
    assert theirs((notes.root / "daily/café [1].md").read_bytes()) == theirs(original)
    assert "trashed" not in notes.read("daily/café [1].md")
    assert notes.vault.sweep().trashed == ()


@needs_git
def test_git_gives_the_last_page_of_a_path_and_overwrites_nothing(notes):
    notes.commit()
    for path, text in (("a/x.md", "Older."), ("a/x.md", "Newer."), ("b/x.md", "Other.")):
        notes.page(path, text)
        notes.vault.forget(path)
        notes.commit()
        notes.wait(1)
    notes.vault.purge(everything=True, yes=True)
    notes.commit()
    with pytest.raises(AmbiguousError):
        notes.vault.restore("x")
    notes.page("a/x.md", "Live.")
    with pytest.raises(NotFoundError, match="in the vault already"):
        notes.vault.restore("a/x")
    with pytest.raises(PageError, match="another page"):
        notes.vault.restore("b/x", to="a/x.md")
    assert "from its last copy in git" in notes.mem("restore", "a/x", "--to", "old").stdout
    assert (notes.vault.text("old"), notes.vault.text("a/x")) == ("Newer.\n", "Live.\n")


@needs_git
@pytest.mark.skipif(os.name == "nt", reason="needs modes and tr")
def test_a_page_from_git_is_decrypted_and_as_private_as_it_was(notes):
    notes.git("init", "-q")
    for step in ("clean", "smudge"):
        notes.git("config", f"filter.rot.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    notes.write(".gitattributes", "inner/diary/** filter=rot\n")
    notes.write("inner/.mem/config.toml", "")
    notes.page("inner/diary/x.md", "Secret.").parent.chmod(0o700)
    notes.page("inner/shared.md").chmod(0o640)
    notes.commit()
    vault = Vault(notes.root / "inner")
    vault.forget("x", "shared")
    vault.purge(everything=True, yes=True)
    (notes.root / "inner/diary").rmdir()
    notes.commit()

    vault.restore("x", "shared")
    assert vault.text("x") == "Secret.\n"
    modes = [
        stat.S_IMODE((notes.root / "inner" / p).stat().st_mode) for p in ("diary", "diary/x.md", "shared.md")
    ]
    assert modes == [0o700, 0o600, 0o640]
    notes.commit()
    assert "Secret" not in notes.git("log", "-p")
