"""Owners and modes: private folders, a group's vault, and a sweep by root."""

import json
import os
import shutil
import stat
import subprocess
import sys

import pytest

from ai_memory_cli.features.agents.pages import Spooled, spool
from ai_memory_cli.notes.transcript import Entry

from .notes import MEM

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no owners or modes of this kind")
FIRST, SECOND, GROUP = 61001, 61002, 61000


def mode(notes, path):
    return stat.S_IMODE((notes.root / path).stat().st_mode)


def owners(notes):
    return {(file.stat().st_uid, file.stat().st_gid) for file in notes.root.rglob("*")}


def give(notes, user, group, folders, pages):
    for file in (notes.root, *notes.root.rglob("*")):
        os.chown(file, user, group)
        file.chmod(folders if file.is_dir() else pages)


@pytest.fixture
def run_as(notes):
    """Run mem as another user of GROUP, who can write only what the modes allow."""
    if os.geteuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("only root, with setpriv, can act as other users")

    def run(user, *arguments):
        # Python and the test's folder may lie under a folder that only root can enter.
        reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={GROUP}", *reading]
        done = subprocess.run(
            [*become, *MEM, *arguments],
            cwd=notes.root,
            env=notes.env(XDG_CACHE_HOME=str(notes.root.parent / f"cache-{user}")),
            capture_output=True,
            encoding="utf-8",
            umask=0o022,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.mark.parametrize("trash_exists", [False, True])
def test_a_private_folder_is_private_in_the_trash_and_after_a_restore(notes, trash_exists):
    notes.page("a/private/x.md", age=100)
    (notes.root / "a").chmod(0o750)
    (notes.root / "a/private").chmod(0o700)
    if trash_exists:
        (notes.root / ".trash/a/private").mkdir(parents=True)
    notes.vault.sweep()
    assert (mode(notes, ".trash/a"), mode(notes, ".trash/a/private")) == (0o750, 0o700)
    shutil.rmtree(notes.root / "a")
    notes.vault.restore("x")
    assert (mode(notes, "a"), mode(notes, "a/private")) == (0o750, 0o700)


def test_a_trash_that_the_user_closed_stays_closed(notes):
    notes.page("a/x.md", age=100)
    notes.root.chmod(0o775)
    for folder in (".trash", ".trash/a"):
        (notes.root / folder).mkdir(mode=0o700)
    notes.vault.sweep()
    assert (mode(notes, ".trash"), mode(notes, ".trash/a")) == (0o700, 0o700)


def test_a_page_stays_if_its_folder_in_the_trash_cannot_be_closed(notes, run_as):
    notes.page("private/x.md", age=100)
    give(notes, FIRST, FIRST, 0o700, 0o644)
    for folder in (".trash", ".trash/private"):
        (notes.root / folder).mkdir()
        (notes.root / folder).chmod(0o777)
    for options in (["--dry-run"], []):
        assert ".trash/private is open to more users" in run_as(FIRST, "sweep", *options).stderr
    assert notes.has("private/x.md")


def test_two_users_share_a_group_s_vault(notes, run_as):
    for name in ("read", "first", "second"):
        notes.page(f"daily/{name}.md", name, age=10)
    give(notes, FIRST, GROUP, 0o2775, 0o644)
    run_as(FIRST, "forget", "first")
    for user in (FIRST, SECOND):
        notes.wait(1)
        run_as(user, "show", "read")
    run_as(SECOND, "forget", "second")
    run_as(SECOND, "restore", "first")
    run_as(SECOND, "sweep")
    run_as(FIRST, "restore", "second")
    assert "access_count: 2\n" in notes.read("daily/read.md")
    assert mode(notes, "daily/read.md") == 0o664  # it is the second's now, and the first can still edit it
    assert {group for _, group in owners(notes)} == {GROUP}


def test_root_leaves_a_user_s_vault_to_that_user(notes, run_as):
    notes.page("daily/old.md", age=100)
    notes.page("daily/read.md")
    give(notes, FIRST, FIRST, 0o755, 0o644)
    notes.vault.sweep()
    notes.vault.show("read")
    notes.vault.new("Made", path="folder/")
    assert owners(notes) == {(FIRST, FIRST)}
    notes.wait(1)
    for command in (["restore", "old"], ["show", "read"], ["sweep"]):
        run_as(FIRST, *command)
    assert "access_count: 2\n" in notes.read("daily/read.md")


def records(notes, readers):
    """All that mem keeps in the vault and that these, the group or all others, may read."""
    files = [file for file in (notes.root / ".mem/local").rglob("*") if file.is_file()]
    return b"".join(file.read_bytes() for file in files if file.stat().st_mode & readers).decode()


def leave_every_record(notes, folder):
    for name in ("gone", "back", "read", "seen"):
        notes.page(f"{folder}/{name}.md", name, age=100 if name in ("gone", "back") else 1)
    notes.vault.sweep()
    notes.page(f"{folder}/link.md", f"[[{folder}/back]]")
    assert notes.vault.sweep().revived
    notes.write(".obsidian/workspace.json", json.dumps({"lastOpenFiles": [f"{folder}/seen.md"]}))
    notes.vault.status()


@pytest.mark.parametrize(
    ("vault", "folder", "group_sees"), [(0o755, 0o700, False), (0o2775, 0o700, False), (0o2775, 0o2770, True)]
)
def test_no_record_names_a_page_to_those_who_cannot_list_its_folder(notes, vault, folder, group_sees):
    (notes.root / "diary").mkdir()
    for path, wanted in (("", vault), (".mem", vault), ("diary", folder)):
        (notes.root / path).chmod(wanted)
    for name in ("open", "diary"):
        leave_every_record(notes, name)
    for name in ("open", "diary"):
        notes.vault.show(f"{name}/read")
    assert "diary" not in records(notes, stat.S_IROTH)
    for name in ("gone", "back", "read", "seen"):
        assert (f"diary/{name}.md" in records(notes, stat.S_IRGRP)) == group_sees
    assert all(f"open/{name}.md" in records(notes, stat.S_IRGRP) for name in ("gone", "read"))
    (notes.root / ".trash/diary/gone.md").unlink()
    notes.page("diary/gone.md", age=100)  # as `git revert` leaves it
    assert notes.vault.sweep().trashed == ()
    assert [notes.info(f"diary/{name}.md").access_count for name in ("read", "seen")] == [1, 1]


def test_the_next_sweep_hides_the_names_in_a_folder_that_has_been_closed(notes):
    leave_every_record(notes, "diary")
    (notes.root / "diary").chmod(0o700)
    notes.vault.clear_log()
    notes.vault.sweep()
    assert "diary" not in records(notes, 0o044)


def test_waiting_turns_and_the_copy_of_private_settings_are_private(notes):
    notes.configure("ignore = ['secret/']")
    (notes.root / ".mem/config.toml").chmod(0o600)
    notes.vault.sweep()
    spool(str(notes.root), Spooled("claude", "1", "kiln", 0, (Entry("prompt", "A secret."),)))
    assert (records(notes, 0o400).count("secret"), records(notes, 0o044).count("secret")) == (2, 0)


def test_one_member_s_private_reads_stop_no_other_and_stay_theirs(notes, run_as, unprivileged):
    notes.page("diary/x.md")
    notes.page("shared.md")
    give(notes, FIRST, GROUP, 0o2775, 0o644)
    os.chown(notes.root / "diary", SECOND, SECOND)
    (notes.root / "diary").chmod(0o700)
    run_as(SECOND, "show", "diary/x.md")
    notes.vault.touch("shared")
    [queued] = notes.root.glob(".mem/local/reads*")
    assert (queued.stat().st_uid, stat.S_IMODE(queued.stat().st_mode)) == (SECOND, 0o600)
    assert "queued reads" not in unprivileged(notes, "list").stderr
    run_as(SECOND, "sync")
    assert "access_count: 1\n" in notes.read("diary/x.md")
