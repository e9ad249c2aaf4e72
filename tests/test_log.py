"""What went, what came back, and what is purged next."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from ai_memory_cli import Vault
from ai_memory_cli.core.local import log

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def events(notes, **options):
    return [(event.action, event.path, event.reason) for event in notes.vault.log(**options).events]


def test_the_log_tells_a_page_s_whole_story_and_none_of_its_text(notes):
    notes.page("a.md", "# Zanzibar", age=100)
    notes.vault.sweep()
    notes.vault.restore("a")
    notes.vault.forget("a")
    notes.wait(2)
    notes.write(".trash/a.md", notes.read(".trash/a.md") + "More.\n")
    notes.vault.sweep()
    notes.vault.forget("a")
    notes.wait(10)
    notes.vault.purge("a", yes=True, dry_run=True)
    notes.vault.purge("a", yes=True)
    assert events(notes)[::-1] == [
        ("trashed", "a.md", "cold"),
        ("restored", "a.md", None),
        ("trashed", "a.md", "forgotten"),
        ("revived", "a.md", "changed"),
        ("trashed", "a.md", "forgotten"),
        ("purged", "a.md", "forgotten"),
    ]
    assert notes.json("log", "--since", "7d")["events"] == [
        {"at": "2026-06-13T12:00:00Z", "action": "purged", "path": "a.md", "reason": "forgotten"}
    ]
    local = [file for file in (notes.root / ".mem/local").iterdir() if file.is_file()]
    assert not any(b"Zanzibar" in file.read_bytes() for file in local)
    notes.mem("log", "--clear")
    assert not any(file.exists() and b"a.md" in file.read_bytes() for file in local)


def test_the_log_and_status_say_what_is_purged_in_two_weeks(notes):
    for name in ("soon.md", "later.md"):
        notes.page(name)
        notes.vault.forget(name)
        notes.wait(10)
    notes.wait(150)
    assert [entry.path for entry in notes.vault.log().purged_soon] == ["soon.md"]
    assert notes.vault.status().trash.purged_soon == notes.vault.log().purged_soon
    for command in ("log", "status"):
        assert "1 page will be purged in the next two weeks, from 2026-11-28" in notes.mem(command).stdout


def test_what_the_first_release_trashed_is_in_the_log(tmp_path):
    shutil.copytree(Path(__file__).parent / "frozen/0.1.0/vault", tmp_path / "old")
    found = Vault(tmp_path / "old").log().events
    assert sorted(event.path for event in found) == ["swept.md", "twice.md", "twice.md"]
    assert {event.action for event in found} == {"trashed"}


@needs_git
def test_another_clone_sees_each_event_once(notes, tmp_path):
    for name in ("back.md", "moved.md", "gone.md", "waiting.md"):
        notes.page(name, name, age=100)
    notes.write(".trash/theirs.md", "Another app's.")
    notes.commit(age=100)
    other = notes.clone(tmp_path / "other")
    notes.vault.sweep()
    notes.commit()
    notes.wait(3)
    notes.vault.restore("back")
    notes.vault.restore("moved", to="elsewhere")
    notes.vault.purge("gone", yes=True)
    (notes.root / ".trash/theirs.md").unlink()
    notes.commit()
    other.git("pull", "-q")
    assert len(events(notes)) == 7
    assert sorted(other.vault.log().events) == sorted(notes.vault.log().events)


@needs_git
def test_a_sweep_into_a_trash_that_git_ignores_is_seen_by_its_commit(notes, tmp_path):
    notes.write(".gitignore", ".trash/")
    notes.page("x.md", age=100)
    notes.commit(age=100)
    other = notes.clone(tmp_path / "other")
    notes.vault.sweep(commit=True)
    other.git("pull", "-q")
    assert (events(notes), events(other)) == ([("trashed", "x.md", "cold")], [("trashed", "x.md", None)])


def test_the_log_is_bounded_by_age_and_by_size(notes):
    root, file = str(notes.root), notes.root / ".mem/local/log.jsonl"
    log.append(root, [log.Logged(0, "purged", "ancient.md", None)])
    log.append(root, [log.Logged(log.KEPT * 2, "purged", "recent.md", None)])
    assert [event.path for event in log.load(root)] == ["recent.md"]
    log.append(root, [log.Logged(log.KEPT * 2, "purged", f"{'x' * 900}{n}.md", None) for n in range(5000)])
    assert log.MAX_BYTES / 2 < file.stat().st_size <= log.MAX_BYTES
    assert log.load(root)[-1].path.endswith("x4999.md")


@pytest.mark.parametrize(
    "junk",
    [b'{"at": 1, "act', b"\xff\0", b"[1]", b"[" * 100_000, b'{"at": 1e99, "action": "purged", "path": "y"}'],
    ids=range(5),
)
def test_a_damaged_line_loses_no_other(notes, junk):
    notes.write(".mem/local/log.jsonl", junk)
    notes.page("x.md")
    notes.vault.forget("x")
    notes.vault.restore("x")
    assert [action for action, _, _ in events(notes)] == ["restored", "trashed"]


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_a_name_in_a_private_folder_is_hidden_from_other_users(notes):
    notes.page("open/plan.md")
    notes.page("diary/secret.md").parent.chmod(0o700)
    notes.vault.forget("plan", "secret")
    assert len(events(notes)) == 2
    logs = (notes.root / ".mem/local").glob("log*")
    readable = b"".join(file.read_bytes() for file in logs if file.stat().st_mode & stat.S_IROTH)
    assert (b"plan.md" in readable, b"secret" in readable) == (True, False)


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")
def test_what_root_sweeps_the_owner_can_look_up(notes):
    notes.page("diary/x.md", age=100).parent.chmod(0o700)
    for path in (notes.root, *notes.root.rglob("*")):
        os.chown(path, 1234, 1234)
    notes.vault.sweep()
    assert [file.stat().st_uid for file in (notes.root / ".mem/local").glob("log*")] == [1234]


def test_a_postponed_purge_is_not_announced_for_the_next_sweep(notes):
    notes.page("old.md", age=200)
    notes.vault.sweep()
    notes.wait(days=200)
    assert notes.vault.sweep().postponed
    assert "next purge postponed" in notes.mem("status").stdout
    for command in (["status"], ["log"], ["explain", "old"]):
        assert "purged once the vault is in use" in notes.mem(*command).stdout


def test_the_trash_is_listed_with_its_days(notes):
    assert "The trash is empty" in notes.mem("trash").stderr
    notes.page("old.md", age=200)
    notes.vault.sweep()
    assert notes.mem("trash").stdout.splitlines()[1].split() == ["2026-06-01", "cold", "2026-11-28", "old.md"]
