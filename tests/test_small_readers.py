"""Damaged input for the readers of git's rules and log, the crontab, and this machine's records."""

import os
import random
import shutil
from contextlib import suppress
from datetime import time
from unittest.mock import patch

import pytest

from ai_memory_cli import MemError
from ai_memory_cli.core.git import history, privacy
from ai_memory_cli.features.schedule import schedule, schedulers

from .sources import write
from .test_readers_fuzz import damaged


def git_rules(notes):
    """Where there is no repository, mem reads these files itself."""
    samples = [
        (".gitignore", b"# mine\n/private/\n!private/b.md\n**/[a-c]*.md\ndaily/**\n"),
        (".gitattributes", b'[attr]crypt filter=git-crypt\n"daily/a b.md" crypt\n*.md -filter\n'),
    ]

    def check(name, data):
        write(notes.root / name, data)
        guard = privacy.Guards(str(notes.root)).of("daily/a b.md")
        assert guard in (None, privacy.IGNORED) or privacy.is_filter(guard)
        (notes.root / name).unlink()

    return samples, check


def git_log(notes):
    """Git writes the layout. Only the subjects and the paths are other people's text."""
    samples = [("log", b"mem sweep: trash 1 page\ndaily/a.md\n.trash/daily/a~2.md\nArchive/daily/a.md")]

    def check(_, data):
        subject, *paths = data.replace(b"\0", b"").split(b"\n")
        paths = [path + b".md" for path in paths]
        rows = [b":100644 000000 1 0 D\0", b":000000 100644 0 2 A\0"]
        changes = b"".join(rows[number % 2] + path + b"\0" for number, path in enumerate(paths))
        with patch.object(history, "git", return_value=b"\0@abc 1 2 " + subject + b"\0\n" + changes):
            [commit] = history.commits(str(notes.root))
        assert commit.subject == os.fsdecode(subject)
        named = {path for change in commit.changes for path in (change.path, change.source) if path}
        assert named == {history.nfc(os.fsdecode(path)) for path in paths}

    return samples, check


def crontab(notes):
    job = schedulers.Cron(str(notes.root))
    ours = f"17 * * * * mem sweep --vault '{notes.root}' {job.marker}"
    samples = [("crontab", os.fsencode(f"MAILTO=''\n# mine\n@daily backup 'a b' %x\n{ours}"))]

    def check(_, data):
        lines = os.fsdecode(data).split("\n")
        with patch.object(schedulers, "_crontab", return_value=lines) as table, patch("shutil.which"):
            job.vaults()
            if line := job.current():
                assert schedule._period(line) > 0
            if job.install(time(4, 17), ["mem", "sweep"], dry_run=False):
                [written] = table.call_args.args
                theirs = [line for line in lines if job.marker not in line]
                assert [line for line in written if job.marker not in line] == theirs

    return samples, check


def local_records(notes):
    notes.page("old.md", age=200)
    notes.page("kept.md", "Text.")
    notes.vault.sweep()
    notes.vault.show("kept")
    local = notes.root / ".mem/local"
    files = {file.name: file.read_bytes() for file in sorted(local.iterdir()) if file.name != "lock"}

    def check(name, data):
        shutil.rmtree(local)
        for each, whole in files.items():
            write(local / each, data if each == name else whole)
        with suppress(MemError):
            notes.vault.status()
            notes.vault.log()
            notes.vault.sweep()
        assert notes.has("kept.md") and notes.has(".trash/old.md")

    return [*files.items()], check


# Each takes a vault, and gives named samples and the check of one.
READERS = {"git-rules": git_rules, "git-log": git_log, "crontab": crontab, "local-records": local_records}


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_raises_nothing_and_loses_nothing(notes, reader):
    if os.name == "nt" and reader in ("git-log", "crontab"):
        pytest.skip("Windows takes no stray bytes in a name, and has no cron")
    samples, check = READERS[reader](notes)
    rng = random.Random(reader)
    for name, data in samples:
        check(name, data)
        for _ in range(10):
            check(name, damaged(rng, data))
