"""Owners and modes: private folders, a group's vault, and a sweep by root."""

import os
import shutil
import stat
import subprocess
import sys

import pytest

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
