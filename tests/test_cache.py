"""The cache is never stale, never needed, and spares the parsing."""

import os
import sqlite3
import stat
import subprocess
import sys
import time

import pytest

from ai_memory_cli import Vault
from ai_memory_cli.core.disk import parallel

from .notes import on_posix


@pytest.fixture
def cache(notes, tmp_path):
    notes.page("cold.md", age=100)
    notes.page("warm.md")
    time.sleep(0.05)  # a file is not trusted in the moment it was written
    notes.vault.list()
    [file] = (tmp_path / "cache").rglob("*.sqlite")
    return file


def pages_read(notes):
    totals = [0]
    Vault(notes.root, progress=lambda label, done, total: totals.append(total)).list()
    return totals[-1]


def test_an_unchanged_page_is_not_read_again(notes, cache):
    assert pages_read(notes) == 0
    notes.configure("[decay]\nhalf_life_days = 500")
    assert pages_read(notes) == 0
    assert notes.vault.sweep(dry_run=True).kept == {"warm": 2}
    notes.page("warm.md", "Other.")
    assert pages_read(notes) == 1


def test_an_edit_that_keeps_size_and_time_is_seen(notes, cache):
    file = notes.root / "cold.md"
    before = file.stat()
    file.write_text(file.read_text().replace("episodic", "semantic"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    (notes.root / "warm.md").rename(notes.root / "moved.md")
    assert notes.reasons() == {"cold.md": "protected-tier", "moved.md": "warm"}


@on_posix
def test_the_cache_is_private(cache):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, cache.parent)] == [0o600, 0o700]


def run_sql(statement):
    def damage(file):
        db = sqlite3.connect(file)
        db.executescript(statement)
        db.close()

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b"not a database" * 500),
        lambda file: file.write_bytes(file.read_bytes()[:20_000]),
        lambda file: file.write_bytes(file.read_bytes()[:40_000] + b"\xff" * 120_000),
        lambda file: (file.unlink(), file.mkdir()),
        lambda file: (file.unlink(), file.parent.rmdir(), file.parent.write_text("")),
        run_sql("PRAGMA user_version = 7"),
        run_sql("DROP TABLE pages"),
        run_sql("UPDATE pages SET record = x'ff00'"),
    ],
    ids=["gone", "junk", "cut", "scrambled", "folder", "no folder", "outdated", "no table", "bad record"],
)
def test_a_bad_cache_changes_no_result(notes, cache, damage):
    before = notes.vault.list(), notes.vault.sweep(dry_run=True)
    damage(cache)
    assert (notes.vault.list(), notes.vault.sweep(dry_run=True)) == before
    assert len(notes.vault.sweep().trashed) == 1


def test_many_pages_are_read_in_parallel_with_the_same_result(notes, monkeypatch):
    for number in range(parallel.WORTH_FORKING + 1):
        notes.page(f"{number}.md", f"[[{number + 1}]]" if number % 3 else "", age=number % 120)
    forked = notes.json("list")
    assert len(forked["pages"]) == parallel.WORTH_FORKING + 1
    monkeypatch.setattr(parallel, "WORTH_FORKING", 10**9)
    notes.vault.reindex()
    assert notes.json("list") == forked


def test_a_warm_dry_run_loads_nothing_it_does_not_need(notes, cache):
    command = [sys.executable, "-X", "importtime", "-m", "ai_memory_cli", "sweep", "--dry-run", "--json"]
    log = subprocess.run(command, cwd=notes.root, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    heavy = (
        "rich numpy onnxruntime mcp watchdog fsrs tomlkit yaml pyromark filelock pathspec dateutil crontab"
    )
    assert "sqlite3" in loaded
    assert loaded.isdisjoint(heavy.split())
