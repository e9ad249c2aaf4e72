"""The archive from end to end: what moves, what it is safe from, and what comes back."""

import importlib
import shutil
import subprocess
from pathlib import Path

import pytest

from ai_memory_cli import MemError

from .notes import needs

RULE = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\n'
ARCHIVING = RULE + 'when_cold = "archive"\n'


@pytest.fixture
def journal(notes):
    notes.configure(ARCHIVING)
    return notes


def archived(notes):
    report = notes.vault.sweep(yes=True)
    assert not (report.failed or report.trashed)
    return sorted(page.path for page in report.archived)


def pages(notes):
    return {path: data for path, data in notes.snapshot().items() if not path.startswith(".mem/")}


@pytest.mark.parametrize("style", ["wiki", "relative", "logseq"])
def test_a_journal_keeps_its_links_and_eject_leaves_no_trace(style, tmp_path, monkeypatch):
    needs("git")
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    (root := tmp_path / "journal").mkdir()
    found = importlib.import_module("archive").live_through(root, style, days=168, every=7)
    assert found["broken"] == found["lost"] == found["left by eject"] == []
    assert found["links"] > 300 and found["moved"] >= 0.7 * found["old"]


def test_adopt_archives_a_cold_page_by_a_plain_rename(notes):
    notes.write("daily/2025-01-05.md", "mood:: fine\n\n- A day.\n", age=200)
    notes.write("index.md", "[[2025-01-05]] [[daily/2025-01-05]] [it](2025-01-05.md)\n")
    said = notes.mem("adopt", "daily/", "--archive").stdout
    assert "go to the archive when cold" in said and "1 would be cold today" in said
    assert notes.vault.config()["rules"] == [{"match": "daily/", "tier": "episodic", "when_cold": "archive"}]
    [moved] = notes.json("sweep")["archived"]
    assert notes.read(moved["archive_path"]) == "mood:: fine\n\n- A day.\n"
    [listed] = notes.json("list", "--archived")["pages"]
    assert (listed["path"], listed["reason"]) == ("Archive/daily/2025-01-05.md", "archived")
    assert listed["archived"] and not listed["pinned"]
    assert [page["path"] for page in notes.json("list", "--no-archived")["pages"]] == ["index.md"]
    assert "Keep (archived)" in notes.mem("explain", "2025-01-05").stdout


@pytest.mark.parametrize(
    "later",
    [
        'model = "decay"\n',
        RULE,
        RULE + 'when_cold = "trash"\n',
        '[[rules]]\ntag = "day"\ntier = "episodic"\n',
        '[archive]\nfolder = "Old/Days"\n' + RULE,
        '[archive]\nfolder = "Old"\n' + ARCHIVING,
        '[sweep]\ntiers = ["episodic", "semantic"]\n[[rules]]\nmatch = "*"\ntier = "semantic"\n',
    ],
)
def test_no_later_settings_take_an_archived_page(journal, later):
    journal.write("daily/a.md", "A #day.\n", age=200)
    journal.page("daily/b.md", age=200)
    assert archived(journal) == ["daily/a.md", "daily/b.md"]
    before = pages(journal)
    journal.configure(later)
    for _ in range(2):
        journal.wait(400)
        journal.vault.show("Archive/daily/a.md")
        assert archived(journal) == []
    assert pages(journal) == before
    journal.mem("restore", "--all")
    assert pages(journal) == {path.removeprefix("Archive/"): data for path, data in before.items()}


@pytest.mark.parametrize("folder", ["Archive", "archive"])
def test_the_users_own_archive_comes_to_no_harm(journal, folder):
    for path in ("daily/taken.md", "daily/free.md", f"{folder}/daily/taken.md", f"{folder}/daily/mine.md"):
        journal.write(path, f"Written at {path}.\n", age=200)
    before = pages(journal)
    assert archived(journal) == ["daily/free.md"]
    assert journal.has(f"{folder}/daily/free.md")
    assert f"{folder}/daily/taken.md is taken" in journal.mem("explain", "daily/taken.md").stdout
    journal.mem("restore", "--all")
    assert pages(journal) == before
    journal.wait(200)
    assert archived(journal) == ["daily/free.md"]
    journal.vault.eject(yes=True)
    assert journal.snapshot() == before


def test_the_first_move_pins_the_archive_for_older_versions_only(journal):
    journal.write("daily/a.md", "A day.\n", age=200)
    archived(journal)
    assert 'match = "/Archive/**"\npinned = true' in journal.read(".mem/config.toml")
    journal.vault.adopt("inbox/")
    journal.vault.adopt("inbox/", remove=True)
    journal.vault.adopt("daily/", remove=True)
    assert journal.read(".mem/config.toml").count("[[rules]]") == 1
    assert "/Archive/**" in journal.read(".mem/config.toml") and journal.vault.config()["rules"] == []
    journal.configure(RULE)
    archived(journal)
    assert "/Archive/**" in journal.read(".mem/config.toml")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("index.md", "[it](daily/a.md)"),
        ("notes/index.md", "[it](../daily/a.md#Morning)"),
        ("notes/index.md", "[it](/daily/a.md)"),
        ("notes/index.md", '<a href="../daily/a.md">it</a>'),
        ("notes/index.md", "[[../daily/a]]"),
        ("Archive/mine.md", "[it](../daily/a.md)"),
        ("board.canvas", '{"nodes": [{"type": "file", "file": "daily/a.md"}]}'),
    ],
)
def test_a_link_that_would_break_holds_the_page_and_those_that_it_links_to(journal, path, text):
    journal.write("daily/a.md", "[before](b.md)\n", age=200)
    journal.write("daily/b.md", "[[c]]\n", age=200)
    journal.write("daily/c.md", "A day.\n", age=200)
    journal.write(path, text)
    assert archived(journal) == ["daily/c.md"]
    assert journal.vault.explain("daily/a.md").linked_from == path
    assert journal.vault.explain("daily/b.md").reason == "linked"


def test_a_link_by_name_must_not_change_its_meaning(journal):
    for path in ("daily/plan.md", "other/x/plan.md", "daily/a.md"):
        journal.write(path, "![[map.png]]\n" if path == "daily/a.md" else "Text.\n", age=200)
    journal.write("index.md", "[[plan]]\n")
    journal.write("daily/img/map.png", "this one")
    journal.write("img/map.png", "another")
    assert archived(journal) == []
    assert [journal.info(path).reason for path in ("daily/a.md", "daily/plan.md")] == ["unmovable", "linked"]


def test_a_relative_link_to_a_file_with_namesakes_holds_nothing(journal):
    """An editor calls each pasted picture `image.png`, and puts it beside the page."""
    for month in ("01", "02"):
        journal.write(f"daily/{month}/day.md", "![](image.png) [list](list.md)\n", age=200)
        journal.write(f"daily/{month}/list.md", "Text.\n", age=200)
        journal.write(f"daily/{month}/image.png", month)
    assert len(archived(journal)) == 4
    assert journal.read("Archive/daily/02/day.md") == "![](../../../daily/02/image.png) [list](list.md)\n"


def test_pages_archived_on_different_nights_keep_their_links(journal):
    journal.write("daily/a.md", "[next](b.md) ![](../x.png)\n", age=100)
    journal.write("daily/b.md", "[next](./c.md)\n", age=60)
    journal.write("daily/c.md", "Today.\n")
    journal.write("x.png", "pixels")
    before = pages(journal)
    assert archived(journal) == ["daily/a.md"]
    assert journal.read("Archive/daily/a.md") == "[next](../../daily/b.md) ![](../../x.png)\n"
    journal.wait(40)
    assert archived(journal) == ["daily/b.md"]
    assert journal.read("Archive/daily/a.md") == "[next](b.md) ![](../../x.png)\n"
    journal.vault.restore("b")
    assert journal.read("Archive/daily/a.md") == "[next](../../daily/b.md) ![](../../x.png)\n"
    assert archived(journal) == []
    journal.wait(100)
    assert archived(journal) == ["daily/b.md", "daily/c.md"]
    journal.vault.restore("a")
    assert pages(journal) == before


def test_eject_gives_back_a_page_that_was_archived_and_then_forgotten(journal):
    journal.write("daily/a.md", "![](../x.png)\n", age=200)
    before = pages(journal)
    archived(journal)
    journal.vault.forget("Archive/daily/a.md")
    journal.vault.eject(yes=True)
    assert journal.snapshot() == before


def test_a_renamed_archive_is_still_known(journal):
    journal.write("daily/a.md", "![](../x.png)\n", age=200)
    before = pages(journal)
    archived(journal)
    (journal.root / "Archive").rename(journal.root / "Attic")
    journal.vault.config("archive.folder", "Attic")
    assert archived(journal) == []
    journal.vault.restore(everything=True)
    assert pages(journal) == before


@pytest.mark.parametrize("rule", [RULE, ARCHIVING])
@pytest.mark.parametrize(("old", "new"), [("Archive", "Old/Attic"), ("Archive/daily", "Old/daily")])
def test_an_archive_that_was_renamed_without_a_word_stops_the_sweep(journal, rule, old, new):
    journal.write("daily/a.md", "A day.\n", age=200)
    archived(journal)
    journal.configure(rule)
    (journal.root / "Old").mkdir()
    (journal.root / old).rename(journal.root / new)
    before = pages(journal)
    with pytest.raises(MemError, match=r"archive\.folder.*Old/"):
        journal.vault.sweep()
    assert pages(journal) == before
    done = journal.vault.sweep(yes=True)
    assert len(done.trashed + done.archived) == 1


def test_a_namesake_of_an_archived_page_stops_no_sweep(journal):
    journal.write("daily/a.md", "A day.\n", age=200)
    archived(journal)
    journal.write("work/daily/a.md", "A day at work.\n", age=200)
    assert [page.path for page in journal.vault.sweep().archived] == ["work/daily/a.md"]


def test_a_journal_that_cannot_move_does_not_stall_in_silence(journal):
    for number in range(21):  # as `git restore .` leaves it after a sweep
        journal.write(f"daily/{number}.md", "A day.\n", age=200)
        journal.write(f"Archive/daily/{number}.md", "A day.\n", age=200)
    assert journal.vault.sweep().problems[0].message == "Archive/daily/0.md is taken"
    assert "cannot move 21 cold pages" in journal.mem("status").stdout
    assert "Archive/daily/0.md is taken" in journal.mem("doctor").stdout


def test_a_page_does_not_leave_the_folder_that_its_editor_sees(journal):
    journal.write("graph/logseq/config.edn", "{}")
    journal.write("graph/daily/a.md", "A day.\n", age=200)
    assert archived(journal) == []
    journal.vault.config("archive.folder", "graph/Old")
    assert archived(journal) == ["graph/daily/a.md"]


@pytest.mark.parametrize("folder", ["../out", "/abs", ".hidden", ".", "a/../b", "a:b", ""])
def test_the_archive_must_be_a_visible_folder_in_the_vault(notes, folder):
    with pytest.raises(MemError, match=r"archive\.folder"):
        notes.vault.config("archive.folder", folder)


def test_an_open_task_is_quoted_and_holds_for_180_days(journal):
    journal.write("daily/a.md", "- [ ] renew the passport\n", age=170)
    assert archived(journal) == []
    assert 'the open task "renew the passport"' in journal.mem("explain", "a").stdout
    journal.wait(11)
    assert archived(journal) == ["daily/a.md"]


def test_a_query_holds_the_pages_that_feed_it(journal):
    journal.write("daily/a.md", "Song:: So What\n", age=200)
    journal.write("daily/b.md", "No music.\n", age=200)
    journal.write("Songs.md", '```dataview\nTABLE Song FROM "daily" WHERE Song\n```\n')
    assert archived(journal) == ["daily/b.md"]
    assert journal.info("daily/a.md").reason == "queried"
    journal.vault.config("sweep.keep_queried", False)
    assert archived(journal) == ["daily/a.md"]


def test_the_dry_run_gathers_dated_notes_and_names_what_is_lost(notes):
    notes.configure("[sweep]\nkeep_linked = false\n" + RULE)
    for day in range(1, 21):
        notes.write(f"daily/2025/2025-01-{day:02}.md", "![[shared.png]] ![[only.pdf]]\n", age=200)
    notes.write("daily/ideas.md", "Undated.\n", age=150)
    notes.write("index.md", "[[2025-01-07]] ![](files/shared.png)\n")
    notes.write("files/shared.png", "x")
    notes.write("files/only.pdf", "x" * 2500)
    said = notes.mem("sweep", "--dry-run").stdout
    run = "19 dated notes, cold and never read: daily/2025/2025-01-01.md to daily/2025/2025-01-20.md"
    assert said.index("daily/ideas.md") < said.index(run)
    assert "index.md  links to  daily/2025/2025-01-07.md" in said
    assert "2.5 kB  files/only.pdf" in said and "shared.png" not in said


def test_a_clone_with_0_2_0_goes_on_working_and_leaves_archived_sessions(notes, tmp_path):
    needs("git")
    command = ["git", "archive", "-o", tmp_path / "old.zip", "f6ab37c", "ai_memory_cli"]
    if subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True).returncode:
        pytest.skip("this copy's history lacks 0.2.0")
    shutil.unpack_archive(tmp_path / "old.zip", tmp_path / "old")
    notes.page("agent-sessions/shop/a.md", age=200, session="a", project="shop@3f2a1c9b")
    assert archived(notes) == ["agent-sessions/shop/a.md"]
    notes.vault.adopt("*")
    notes.page("scrap.md", age=200)
    notes.wait(400)
    old = {"PYTHONPATH": str(tmp_path / "old"), "XDG_CACHE_HOME": str(tmp_path / "old-cache")}
    report = notes.json("sweep", "--yes", env=old)
    assert "archived" not in report and [page["path"] for page in report["trashed"]] == ["scrap.md"]
