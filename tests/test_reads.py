"""Reads are queued, count at once, and are written later."""

import os
import subprocess
import sys
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .notes import MEM, NOW, Notes, stamp


def queue_file(notes):
    [file] = (notes.root / ".mem/local").glob("reads*")
    return file


def test_a_read_counts_at_once_and_leaves_git_clean(notes):
    notes.page("x.md", age=100)
    notes.commit(age=100)
    assert notes.mem("show", "x").stdout == "Some text.\n"
    notes.wait(1)
    assert notes.vault.sweep(dry_run=True).kept == {"warm": 1}
    assert notes.git("status", "--porcelain") == ""
    bare = {"MEM_NOW": stamp(notes.now), "HOME": str(notes.root.parent)}
    done = subprocess.run([*MEM, "sweep", "-q", "--vault", notes.root], env=bare, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "access_count: 1\n" in notes.read("x.md")


def test_what_is_no_read(notes):
    notes.page("x.md")
    notes.page("plain.md", tier=None)
    notes.mem("show", "x", "--no-track")
    notes.vault.show("plain")
    notes.vault.explain("x")
    notes.vault.list()
    assert notes.vault.status().queued_reads == 0


def test_reads_within_a_minute_count_once_but_name_their_actors(notes):
    notes.page("x.md")
    for actor, seconds in (("a", 59), ("b", 1), (None, 0), ("a", 0)):
        notes.as_actor(actor).show("x")
        notes.wait(seconds=seconds)
    assert notes.vault.sync().reads == 2
    assert "accessed_by: [a, b]\n" in notes.read("x.md")
    notes.vault.touch("x")
    assert notes.info("x.md").access_count == 3


def test_any_write_folds_that_page_alone(notes):
    for name in "xy":
        notes.page(f"{name}.md")
        notes.vault.show(name)
    notes.vault.pin("x")
    assert "access_count: 1" in notes.read("x.md")
    assert "access_count" not in notes.read("y.md")
    assert (notes.vault.status().queued_reads, notes.info("y.md").access_count) == (1, 1)


def test_a_read_follows_a_renamed_page(notes):
    file = notes.page("x.md", age=100)
    notes.vault.show("x")
    file.rename(notes.root / "y.md")
    assert notes.vault.sweep().kept == {"warm": 1}
    assert "access_count: 1" in notes.read("y.md")


def test_reads_wait_for_a_page_that_is_unreadable_or_away(notes):
    good = notes.page("x.md").read_text()
    notes.vault.show("x")
    notes.write("x.md", "---\na: b: c\n---\n")
    notes.vault.sync()
    (notes.root / "x.md").unlink()
    notes.vault.sweep()
    notes.write("x.md", good)
    assert notes.info("x.md").access_count == 1


@pytest.mark.parametrize(
    "junk",
    [b'{"path": "x.md", "a', b"\xff\0\0", b"[1]\n", b'{"path": 1, "at": "2026-01-01"}\n', b"[" * 100_000],
    ids=["torn", "binary", "list", "wrong type", "deep"],
)
def test_a_bad_line_costs_no_other_read(notes, junk):
    notes.page("x.md")
    notes.vault.show("x")
    with queue_file(notes).open("ab") as file:
        file.write(junk)
    notes.wait(1)
    notes.vault.show("x")
    assert notes.vault.sync().reads == 2


def test_a_read_succeeds_where_nothing_can_be_written(notes):
    notes.page("x.md")
    notes.write(".mem/local", "a file where the folder should be")
    assert notes.mem("show", "x").stdout == "Some text.\n"


def test_a_read_succeeds_in_a_read_only_vault(notes, unprivileged):
    notes.page("x.md")
    for folder in (notes.root, notes.root / ".mem"):
        folder.chmod(0o555)
    assert unprivileged(notes, "show", "x").stdout == "Some text.\n"
    assert "Cannot write" in unprivileged(notes, "pin", "x").stderr
    assert not notes.has(".mem/local")


@settings(max_examples=25)
@given(
    st.sampled_from(["decay", "fsrs"]),
    st.lists(
        st.tuples(st.integers(0, 90) | st.integers(0, 10**7), st.sampled_from([None, "a", "b"])), max_size=8
    ),
)
def test_a_sync_changes_no_score_even_if_repeated(tmp_path_factory, model, history):
    notes = Notes(tmp_path_factory.mktemp("vault"), f'model = "{model}"\n[decay]\nbreadth_weight = 0.5')
    notes.page("x.md", age=33.3, access_count=2, last_accessed_at=stamp(NOW - timedelta(days=4)))
    for gap, actor in [(0, None), *history]:
        notes.wait(seconds=gap)
        notes.as_actor(actor).show("x")
    notes.wait(3)
    file = queue_file(notes)
    queued, before = file.read_bytes(), (notes.vault.list(model="decay"), notes.vault.list(model="fsrs"))
    for _ in range(2):  # the second time, as after a crash just before the queue was emptied
        file.write_bytes(queued)
        notes.vault.sync()
        assert (notes.vault.list(model="decay"), notes.vault.list(model="fsrs")) == before


KILLED_SYNC = """
import os, sys
from ai_memory_cli import Vault
kill = lambda label, done, total: (label, done) == ("Writing pages", 3) and os.kill(os.getpid(), 9)
Vault(sys.argv[1], progress=kill).sync()
"""


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_a_sync_killed_halfway_changes_no_score(notes, model):
    notes.configure(f'model = "{model}"')
    for name in "abcdef":
        notes.page(f"{name}.md", age=30)
        for _ in range(2):
            notes.vault.show(name)
            notes.wait(1)
    before = notes.vault.list()
    assert abs(subprocess.run([sys.executable, "-c", KILLED_SYNC, notes.root]).returncode) == 9
    assert notes.vault.list() == before
    assert notes.vault.sync().updated == ("d.md", "e.md", "f.md")
    assert notes.vault.list() == before


READER = """
import sys
from datetime import datetime, timedelta
from ai_memory_cli import Vault
for minute in range(40):
    Vault(sys.argv[1], clock=lambda: datetime(2026, 6, 1) + timedelta(minutes=minute)).show(sys.argv[2])
"""


def test_eight_readers_lose_no_read_to_a_sync(notes):
    names = [notes.page(f"{number}.md").name for number in range(8)]
    readers = [subprocess.Popen([sys.executable, "-c", READER, notes.root, name]) for name in names]
    while any(reader.poll() is None for reader in readers):
        assert notes.vault.sync().problems == ()
    assert [reader.returncode for reader in readers] == [0] * 8
    notes.vault.sync()
    assert all("access_count: 40\n" in notes.read(name) for name in names)


def test_a_read_that_races_the_emptying_of_the_queue_is_written_again(notes, monkeypatch):
    notes.page("x.md")
    notes.vault.show("x")
    notes.wait(1)
    real = os.fstat

    def take_queue_away(descriptor):
        if any(os.path.samestat(real(descriptor), f.stat()) for f in notes.root.glob(".mem/local/reads*")):
            monkeypatch.setattr(os, "fstat", real)
            queue_file(notes).rename(notes.root.parent / "taken")
        return real(descriptor)

    monkeypatch.setattr(os, "fstat", take_queue_away)
    notes.vault.show("x")
    assert os.fstat is real
    assert notes.info("x.md").last_accessed_at == notes.now


@pytest.mark.parametrize(
    ("before", "signal", "after"),
    [
        (1, "helpful", 1.25),
        (1.9, "helpful", 2),
        (5, "helpful", 5),
        (1, "not-helpful", 0.75),
        (0.3, "not-helpful", 0.25),
        (0.1, "not-helpful", 0.1),
        (5, "stale", 0.25),
        (0.1, "wrong", 0.1),
    ],
)
def test_feedback_moves_salience_and_never_the_wrong_way(notes, before, signal, after):
    notes.page("x.md", salience=before)
    notes.vault.feedback("x", signal)
    assert notes.info("x.md").salience == after


def test_a_deleted_pages_read_does_not_pass_to_its_twin(notes):
    notes.page("twin.md", age=1)
    file = notes.page("x.md")
    notes.vault.show("x")
    file.unlink()
    assert notes.info("twin.md").access_count == 0


def test_a_queue_that_cannot_be_read_stops_a_sweep_and_no_reader(notes, unprivileged):
    notes.page("x.md", age=100)
    notes.vault.show("x")
    queue_file(notes).chmod(0)
    assert unprivileged(notes, "show", "x").stdout == "Some text.\n"
    assert "queued reads cannot be read" in unprivileged(notes, "sweep").stderr
    assert notes.has("x.md")
