"""A vault shared with a clone that runs 0.1.0 or 0.2.0, which are taken from this project's history."""

import os
import subprocess
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest

from ai_memory_cli.core.pages.document import Document

from .clones import LONG, keys_of, pull, save, settle
from .crontabs import private_crontab
from .notes import Notes, needs, theirs

RELEASES = {"0.1.0": "44a13a7", "0.2.0": "f6ab37c"}


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return checked_out("0.1.0", tmp_path_factory)


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    return checked_out("0.2.0", tmp_path_factory)


def checked_out(version, tmp_path_factory):
    needs("git")
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", "-o", folder / "source.zip", RELEASES[version], "ai_memory_cli"]
    if subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True).returncode:
        pytest.skip(f"this copy's history lacks {RELEASES[version]}, which is {version}")
    with zipfile.ZipFile(folder / "source.zip") as archive:
        archive.extractall(folder)
    return folder


def running(release, notes):
    """The same vault, where `mem` and git's merge driver are the release's."""
    old = Notes(notes.root, notes.read(".mem/config.toml"))
    old.env = lambda **more: Notes.env(old, PYTHONPATH=str(release), **more)
    return old


def texts(notes):
    files = list(notes.root.rglob("*.md"))
    assert len(files) == len({file.name for file in files}), "a page is in two places"
    return {file.stem: theirs(file.read_bytes()) for file in files}


def trash(notes):
    return {file.stem for file in notes.root.glob(".trash/**/*.md")}


def test_clones_that_read_sweep_and_merge_lose_nothing(notes, release, tmp_path):
    new = notes
    for name in ("cold", "both", "edited", "corrected", "wrong", "task"):
        new.page(f"{name}.md", LONG.replace("page", name) + "- [ ] Ring back\n" * (name == "task"), age=70)
    new.page("forgotten.md", LONG)
    new.vault.sync()
    save(new)
    old = running(release, new.clone(tmp_path / "old"))
    assert "0.1.0" in old.mem("--version").stdout
    new.vault.git_install()
    old.mem("git", "install")

    def exchange(first, second):
        assert pull(first, second) and pull(second, first)
        assert first.snapshot() == second.snapshot()
        assert texts(first) == wanted

    for name in ("both", "edited", "forgotten"):
        new.vault.show(name)
    new.vault.remember("Correction", "It is port 81.", supersedes="corrected", project="global")
    new.vault.feedback("wrong", "wrong")
    new.vault.forget("forgotten")
    new.vault.sync()
    for clone in (old, new):
        clone.wait(20)
    for name in ("both", "corrected", "wrong"):
        old.mem("show", name)
    old.write("edited.md", old.read("edited.md") + "Typed in the old clone.\n")
    old.mem("sweep")
    assert trash(old) == {"cold", "task"}  # it knows nothing of tasks
    wanted = texts(new) | texts(old)
    exchange(old, new)  # by 0.1.0's driver

    for _ in range(2):
        for clone in (old, new):
            clone.wait(1)
        old.wait(hours=1)
        old.mem("show", "both")
        old.mem("sweep")
        new.vault.show("both")
        new.vault.sweep()
        exchange(new, old)  # by today's
    assert "cold" in trash(new) and "task" not in trash(new)
    both = keys_of(new, "both.md")
    assert (both.access_count, both.opened_at) == (6, new.now.timestamp())
    assert keys_of(new, "corrected.md").superseded_by == "correction.md"
    assert keys_of(new, "wrong.md").marked_as == "wrong"

    old.mem("sweep")
    exchange(new, old)
    new.vault.sweep()
    assert new.git("status", "--porcelain") == "", "the two undo each other's writes"


@pytest.mark.skipif(os.name == "nt", reason="0.1.0 had no schedule on Windows")
def test_what_the_release_set_up_goes_on_working(notes, release, tmp_path, monkeypatch):
    table = private_crontab(tmp_path / "bin", monkeypatch)
    for name in ("cold", "read"):
        notes.page(f"{name}.md", age=100)
    save(notes)
    old = running(release, notes)
    old.mem("git", "install")
    old.mem("schedule", "--install", "--commit")
    old.mem("show", "read")
    assert not notes.vault.git_install().changed

    [line] = table.read_text("utf-8").splitlines()
    subprocess.run(line.split(maxsplit=5)[5], shell=True, check=True, env=notes.env())
    assert (trash(notes), keys_of(notes, "read.md").access_count) == ({"cold"}, 1)
    assert notes.git("status", "--porcelain") == ""
    notes.vault.schedule(install=True)
    assert len(table.read_text("utf-8").splitlines()) == 1


@pytest.mark.parametrize(
    "line", ["superseded_by: b.md", "opened_at: 2026-01-02T03:04:05Z", "marked_as: stale"]
)
def test_our_key_stays_ours_once_the_release_has_hashed_it(line):
    digest = sha256(f"{line}\n\0Text\n".encode()).hexdigest()[:16]
    document = Document(f"---\nupdated_at: 2026-01-01\ncontent_hash: '{digest}'\n{line}\n---\nText\n")
    key = line.partition(":")[0]
    assert getattr(document.keys, key) and document.keys.vouch_for(document.digest)
    written = document.with_keys(document.keys._replace(**{key: None}))
    assert key not in written.text and written.keys.vouch_for(document.digest)


# A journal that this version archives, and that 0.2.0 knows only as episodic.

DAILY = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\n'
DAYS = {
    "long": LONG,
    "linked": f"{LONG}See [the plan](../plan.md).\n",
    "tiny": "Hi.\n",
    "tiered": f"---\ntier: episodic\n---\n{LONG.replace('page', 'day')}",
}


@pytest.fixture
def shared(notes, second_release, tmp_path):
    """A clone of each version. Only this one has heard of the archive yet."""
    notes.write("plan.md", "The plan.\n", age=100)
    for name, text in DAYS.items():
        notes.write(f"daily/{name}.md", text.replace("Line", name), age=100)
    notes.configure(DAILY)
    notes.commit(age=100)
    old = running(second_release, notes.clone(tmp_path / "old"))
    assert "0.2.0" in old.mem("--version").stdout
    notes.vault.git_install()
    old.mem("git", "install")
    notes.vault.adopt("daily/", archive=True)
    return old, notes


def archived(notes):
    return {file.stem for file in notes.root.glob("Archive/**/*.md")}


@pytest.mark.parametrize("rule_stays", [True, False])
def test_the_second_release_leaves_the_archive_alone(shared, rule_stays):
    old, new = shared
    assert len(new.vault.sweep(yes=True).archived) == len(DAYS)
    if not rule_stays:  # 0.2.0 can read the settings again, and its pattern fits Archive/daily/
        new.configure(new.read(".mem/config.toml").replace('when_cold = "archive"', ""))
    assert pull(old, new)
    before = old.snapshot()
    for _ in range(2):
        old.wait(400)
        done = old.mem("sweep", "--yes", code=2 * rule_stays)
        assert ("unknown key" in done.stderr) == rule_stays
    assert old.snapshot() == before


def test_what_the_second_release_trashes_first_reaches_the_archive(shared):
    old, new = shared
    old.mem("sweep", "--yes")
    assert trash(old) == set(DAYS)
    assert pull(new, old)
    for _ in range(2):
        new.wait(1)
        new.vault.sweep(yes=True)
    assert pull(old, new)
    assert (trash(old), archived(old)) == (set(), set(DAYS))


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_pages_that_one_archives_while_the_other_trashes_them_are_kept_once(shared, how):
    old, new = shared
    wanted = texts(new)
    old.mem("sweep", "--yes")
    new.vault.sweep(yes=True)
    if not pull(new, old, how):
        settle(new)
    for _ in range(2):
        new.wait(1)
        new.vault.sweep(yes=True)
    assert not trash(new)
    new.vault.restore(everything=True)
    assert texts(new).keys() == wanted.keys()
    assert all(text.endswith(wanted[name].rpartition(b"---\n")[2]) for name, text in texts(new).items())


def test_where_git_sees_neither_move_both_copies_are_kept(shared):
    old, new = shared
    new.write("daily/short.md", "[Plan](../plan.md)\n", age=100)
    new.git("add", "daily")
    new.git("commit", "-qm", "short", age=100)
    old.git("pull", "-q")
    old.mem("sweep", "--yes")
    new.vault.sweep(yes=True)
    if not pull(new, old):
        settle(new)
    new.use(200)
    new.vault.sweep(yes=True)
    assert new.has("Archive/daily/short.md") and new.read("daily/short.md").endswith("[Plan](../plan.md)\n")
