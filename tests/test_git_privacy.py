"""Git shows no more of a page in the trash than it did before."""

import os
import unicodedata

import pytest

from .clones import LONG, pair, pull, settle
from .notes import Notes

SECRET = "The safe opens with walnut."
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"


def everything_in_git(notes):
    """After `git add -A`: every name and text that a push would send."""
    notes.git("add", "-A")
    notes.git("commit", "-q", "--allow-empty", "-m", "all")
    return notes.git("log", "-p", "--no-renames", "--format=%B")


def encrypt(notes):
    for step in ("clean", "smudge"):
        notes.git("config", f"filter.crypt.{step}", ROT13)


def encrypted_journal(notes, attributes=".gitattributes", pattern="journal/**"):
    notes.write(attributes, f"{pattern} filter=crypt\n")
    notes.page("journal/day.md", f"{SECRET}\n{LONG}", age=100)
    notes.git("init", "-q", "-b", "main")
    encrypt(notes)
    notes.commit(age=100)


def exposures(notes):
    found = notes.vault.doctor().findings
    return [(f.kind, f.path, f.needs_action) for f in found if f.kind.startswith("exposed")]


@pytest.mark.parametrize("verb", ["sweep", "forget"])
@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (".gitignore", "daily/private/"),
        (".gitignore", "/daily/private/diary.md"),
        ("daily/.gitignore", "private"),
        ("daily/private/.gitignore", "*.md"),
        (".git/info/exclude", "daily/*/d*.md"),
    ],
)
def test_an_ignored_page_stays_ignored(notes, file, pattern, verb):
    notes.page("daily/public.md", age=100)
    notes.commit(age=100)
    notes.write(file, f"{pattern}\n")
    notes.commit(age=100) if notes.git("status", "--porcelain") else None
    notes.page("daily/private/diary.md", SECRET, age=100)
    notes.vault.sweep() if verb == "sweep" else notes.vault.forget("diary", "public")
    assert notes.has(".trash/daily/private/diary.md")
    assert "walnut" not in everything_in_git(notes)
    assert notes.git("ls-files", ".trash") == ".trash/daily/public.md\n"
    assert exposures(notes) == []
    notes.vault.restore("diary")
    assert not notes.has(".trash/daily/private")


def test_each_private_name_is_listed_exactly_and_only_while_its_page_is_there(notes):
    names = ["[b].md", "#c.md", "!d.md", " e .md", "h.md"]
    names += [] if os.name == "nt" else ["a*.md", "f\\.md", "g\n.md"]
    names.append(unicodedata.normalize("NFD", "é.md"))
    notes.write(".gitignore", "/*.md\n!/all.md\n")
    for name in [*names, "all.md"]:
        notes.page(name, name, age=100)
    notes.commit(age=100)
    notes.vault.sweep()
    notes.vault.purge("h.md", yes=True)
    assert "h.md" not in notes.read(".trash/.gitignore")
    everything_in_git(notes)
    assert notes.git("ls-files", ".trash") == ".trash/all.md\n"
    notes.vault.purge(everything=True, yes=True)
    assert os.listdir(notes.root / ".trash") == []


@pytest.mark.parametrize(
    ("attributes", "pattern"), [(".gitattributes", "journal/**"), ("journal/.gitattributes", "*.md")]
)
def test_no_plain_text_of_an_encrypted_page_reaches_git(notes, attributes, pattern):
    encrypted_journal(notes, attributes, pattern)
    report = notes.vault.sweep(commit=True)
    assert (report.commit.pages, report.problems) == (("journal/day.md",), ())
    assert notes.git("status", "--porcelain") == ""
    assert "walnut" not in everything_in_git(notes)
    notes.vault.restore("day")
    assert SECRET in notes.read("journal/day.md")
    assert "walnut" not in everything_in_git(notes)


def test_a_trash_that_is_encrypted_too_is_committed(notes):
    encrypted_journal(notes, pattern="**/journal/**")
    notes.vault.sweep(commit=True)
    assert notes.git("ls-files", ".trash") == ".trash/journal/day.md\n"
    assert "walnut" not in everything_in_git(notes)


@pytest.mark.parametrize("read", ["queued", "committed"])
def test_an_encrypted_page_that_another_clone_reads_comes_back(notes, read):
    encrypted_journal(notes)
    other = pair(notes)
    encrypt(other)
    (other.root / "journal/day.md").unlink()
    other.git("checkout", ".")
    other.vault.show("day") if read == "queued" else other.vault.touch("day")
    notes.vault.sweep(commit=True)
    if not pull(other, notes):
        settle(other)
    other.vault.sweep(commit=True)
    assert SECRET in other.read("journal/day.md")
    assert "walnut" not in everything_in_git(other)


def test_a_page_of_another_repository_does_not_enter_this_one(notes):
    inner = Notes(notes.root / "private")
    (inner.root / ".mem/config.toml").unlink()
    inner.page("diary.md", SECRET, age=100)
    inner.commit(age=100)
    notes.commit(age=100)
    assert [page.path for page in notes.vault.sweep().trashed] == ["private/diary.md"]
    assert "walnut" not in everything_in_git(notes)


def test_a_place_that_git_still_tracks_is_not_used(notes):
    notes.page("x.md")
    notes.vault.forget("x")
    notes.write(".gitignore", "/x.md\n")
    notes.commit()
    notes.vault.purge("x", yes=True)
    notes.page("x.md", SECRET)
    notes.vault.forget("x")
    assert "walnut" not in everything_in_git(notes)


def test_where_git_cannot_be_asked_nothing_is_published(notes):
    notes.write(".gitignore", "/x.md\n")
    notes.commit()
    notes.page("x.md", SECRET)
    notes.mem("forget", "x", env={"PATH": ""})
    assert "walnut" not in everything_in_git(notes)


def test_a_page_stays_where_its_name_would_go_into_the_user_s_own_file(notes):
    notes.write(".gitignore", "/secret.md\n")
    notes.write(".trash/.gitignore", "*.png\n")
    notes.page("secret.md", age=100)
    notes.page("plain.md", age=100)
    notes.commit(age=100)
    for dry_run in (True, False):
        report = notes.vault.sweep(dry_run=dry_run)
        assert [page.path for page in report.trashed] == ["plain.md"]
        assert [problem.path for problem in report.problems] == ["secret.md"]
    assert "git would publish it" in notes.mem("forget", "secret", "--dry-run", code=1).stderr
    assert notes.has("secret.md")


def test_doctor_finds_an_archived_page_whose_folder_became_private(notes):
    notes.configure('[[rules]]\nmatch = "*"\ntier = "episodic"\nwhen_cold = "archive"\n')
    for name in ("journal/day.md", "plain.md", "Archive/journal/mine.md"):
        notes.write(name, "Text.\n", age=100)
    notes.vault.sweep()
    notes.git("init", "-q")
    assert exposures(notes) == []
    notes.write(".gitignore", "/journal/\n")
    assert exposures(notes) == [("exposed", "Archive/journal/day.md", True)]


def test_doctor_finds_what_is_exposed_already(notes):
    encrypted_journal(notes)
    for name in ("private/diary.md", "closed/a.md", "plain.md"):
        notes.page(name, age=100)
    notes.vault.sweep()
    (notes.root / ".trash/journal/.gitignore").unlink()
    notes.write(".gitignore", "/private/\n")
    (notes.root / "closed").chmod(0o700)
    assert exposures(notes) == [
        ("exposed", f".trash/{name}", True) for name in ("closed/a.md", "journal/day.md", "private/diary.md")
    ]
    notes.commit()
    notes.vault.restore("a", "day", "diary")
    notes.commit()
    assert exposures(notes) == [
        ("exposed-in-history", f".trash/{name}", False) for name in ("journal/day.md", "private/diary.md")
    ]
