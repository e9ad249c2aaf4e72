"""Leaving: `eject` and `git uninstall`."""

import json
import os
import random
import shutil

import pytest

from ai_memory_cli import GitBusyError, Vault
from ai_memory_cli.core.cache.database import cache_folder

from .crontabs import private_crontab
from .notes import Notes, ago, theirs

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="there is no git")
SHAPES = [
    "Plain.\n",
    "",
    "\ufeffNo line end, and a mark",
    "Windows.\r\nLines.\r\n",
    "---\ntitle: x  # a comment\ntags:\n  - a\n---\nText.\n",
    "---\r\n  indented: 1\r\n---",
    "---\n\nProse between rules.\n\n---\n",
    "title:: Logseq\n\n- A block\n",
    "---\nupdated_at: 2020-01-02\ncreated_at: 1577836800\n---\n",
    f"---\ntitle: x\ncreated_at: {ago(300)}\nupdated_at: {ago(200)}\n---\n",
    "---\ntitle: x\npinned: false\n---\n",
    "---\ntier: episodic\n---\n",
    "---\nsalience: .9\nPinned: no\nsession: 3\nmarked_as: read\n---\n",
]
ONLY_GIT_CAN_TELL = [
    "---\n---\nAn empty header.\n",
    "---\ncontent_hash: Theirs\n---\n",
    "---\nupdated_at:\naccess_count: 2\n---\n",
]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    return private_crontab(tmp_path / "bin", monkeypatch)


def tree(notes):
    """Every file and folder, but for git's own."""
    paths = (path for path in notes.root.rglob("*") if ".git" not in path.parts)
    return {path.relative_to(notes.root).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def untouched(notes, shapes):
    shutil.rmtree(notes.root / ".mem")
    for number, text in enumerate(shapes * 2):
        notes.write(f"a/{number % 3}/{number}.md", text, age=50)
    notes.write(".trash/obsidian's.md", "Deleted in another app.\n")
    return tree(notes)


def a_year(notes, after_sweep=lambda: None):
    notes.vault.init()
    notes.vault.adopt("a/")
    notes.vault.config("sweep.purge", False)
    chance = random.Random(0)
    for month in range(12):
        notes.vault.config("model", "fsrs" if month == 8 else "decay")
        live = sorted(page.path for page in notes.vault.list().pages)
        for path in chance.sample(live, len(live) // 4):
            notes.as_actor("me").show(path)
        notes.wait(30)
        notes.vault.sweep(yes=True)
        after_sweep()


@needs_git
def test_after_a_year_git_sees_no_change(notes):
    before = untouched(notes, SHAPES + ONLY_GIT_CAN_TELL)
    notes.commit(age=50)
    first, config = notes.git("rev-parse", "HEAD").strip(), notes.read(".git/config")
    notes.vault.git_install()
    a_year(notes, lambda: notes.git("status", "--porcelain") and notes.commit())
    shutil.rmtree(notes.root / ".mem/local")  # as in another clone
    done = notes.json("eject", "--yes")
    assert len(done["restored"]) > 10
    assert done["removed"] == ["git", "cache", ".mem"]
    assert (tree(notes), notes.git("diff", first)) == (before, "")
    assert (notes.read(".git/config"), notes.has(".git/info/attributes")) == (config, False)
    assert not os.path.exists(cache_folder())


def test_without_git_this_machine_s_record_tells_whose_keys_are_whose(notes):
    before = untouched(notes, SHAPES)
    a_year(notes)
    assert len(notes.vault.eject(yes=True).cleaned) > 20
    assert tree(notes) == before


@pytest.mark.parametrize(
    "header",
    ["", "pinned: false\ntitle: x\n", "title: x\nsalience: 1\n", f"created_at: {ago(9)}\n", "session: 'a'\n"],
)
def test_with_no_record_the_order_and_spelling_of_keys_tell(notes, header):
    text = f"---\n{header}---\nText.\n" if header else "Text.\n"
    notes.write("x.md", text)
    notes.vault.set("x", tier="semantic", salience=1)
    notes.vault.show("x")
    notes.vault.sync(backfill=True)
    notes.vault.new("Made", "Mine.", tags="a")
    shutil.rmtree(notes.root / ".mem")
    notes.vault.eject(yes=True)
    assert notes.read("x.md") == text
    assert notes.read("made.md") == "---\ntitle: Made\ntags:\n- a\n---\n\nMine.\n"


def test_a_session_s_page_stays_without_mem_s_keys(notes):
    notes.vault.init()
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(notes.root.parent)}
    notes.mem("hook", "claude", stdin=json.dumps(event | {"prompt": "Mend the boiler."}))
    notes.vault.eject(yes=True)
    [page] = filter(None, tree(notes).values())
    assert b"Mend the boiler." in page
    assert theirs(page) == page


@needs_git
def test_what_the_user_changed_since_stays(notes):
    for name in "xy":
        notes.write(f"{name}.md", f"---\ntitle: {name}\ntier: episodic\n---\n" + f"Text of {name}.\n" * 30)
    notes.commit()
    notes.vault.touch("x", "y")
    notes.commit()
    notes.git("mv", "x.md", "z.md")
    notes.commit()
    notes.write("y.md", notes.read("y.md").replace("episodic", "semantic"))
    notes.write("z.md", notes.read("z.md").replace("\n---\n", "\nnew: 1\npinned: yes\n---\nMore.\n"))
    shutil.rmtree(notes.root / ".mem/local")
    notes.vault.eject(yes=True)
    assert notes.read("y.md").startswith("---\ntitle: y\ntier: semantic\n---\nText")
    assert notes.read("z.md").startswith("---\ntitle: x\ntier: episodic\nnew: 1\npinned: yes\n---\nMore.\n")


def test_it_asks_first_and_a_dry_run_says_what_it_will_do(notes):
    for text in ("First.\n", "Second.\n"):
        notes.write("x.md", text)
        notes.vault.forget("x")
        notes.wait(1)
    before = tree(notes)
    assert "--yes" in notes.mem("eject", code=2).stderr
    preview = notes.vault.eject(dry_run=True)
    assert "Would restore 2 pages" in notes.mem("eject", "--dry-run").stdout
    assert tree(notes) == before
    assert notes.vault.eject(yes=True) == preview._replace(dry_run=False)
    assert tree(notes) == {"x.md": b"Second.\n", "x~2.md": b"First.\n"}
    assert not any(notes.vault.eject(yes=True))


@pytest.mark.parametrize("settings", ["not toml", 'ignore = ["x.md"]'])
def test_no_setting_stands_in_its_way(notes, settings):
    notes.write("x.md", "Text.\n")
    notes.vault.adopt("*")
    notes.vault.pin("x")
    notes.configure(settings)
    notes.mem("eject", "--yes")
    assert tree(notes) == {"x.md": b"Text.\n"}


def test_a_page_that_cannot_be_cleaned_leaves_mem_for_another_try(notes):
    notes.write("x.md", "Text.\n")
    notes.write("theirs.md", "---\na: b: c\n---\n")
    notes.vault.pin("x")
    good = notes.read("x.md")
    notes.write("x.md", good.replace("---\n", "---\na: b: c\n", 1))
    assert [problem["path"] for problem in notes.json("eject", "--yes", code=1)["problems"]] == ["x.md"]
    notes.write("x.md", good)
    assert notes.vault.eject(yes=True).cleaned == ("x.md",)
    assert not notes.has(".mem")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for crontab is a shell script")
def test_another_vault_keeps_its_own(notes, tmp_path, table):
    other = Notes(tmp_path / "other")
    other.vault.init()
    line = other.vault.schedule(install=True).line
    other.vault.connect("codex")
    caches = sorted(os.listdir(cache_folder()))
    notes.vault.init()
    notes.vault.schedule(install=True)
    notes.vault.connect("claude")
    done = notes.vault.eject(yes=True)
    assert (done.removed, done.clients) == (("schedule", "cache", ".mem"), ("claude",))
    assert (table.read_text(), sorted(os.listdir(cache_folder()))) == (f"{line}\n", caches)
    assert not other.vault.connect("codex", dry_run=True).changed


@needs_git
def test_git_uninstall_leaves_what_others_use(notes):
    notes.write("x.md", "")
    notes.commit()
    notes.write(".git/info/attributes", "*.png binary\n")
    config, inner = notes.read(".git/config"), Vault(Notes(notes.root / "inner").root)
    notes.vault.git_install()
    inner.git_install()
    assert inner.git_uninstall(dry_run=True).changed
    assert inner.git_uninstall().changed
    assert not notes.vault.git_install().changed
    assert [notes.json("git", "uninstall")["changed"] for _ in range(2)] == [True, False]
    assert (notes.read(".git/config"), notes.read(".git/info/attributes")) == (config, "*.png binary\n")
    (notes.root / ".git/rebase-merge").mkdir()
    with pytest.raises(GitBusyError):
        notes.vault.eject(yes=True)
