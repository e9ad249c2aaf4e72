"""A real vault on disk, with a clock that tests can move."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from ai_memory_cli import Vault
from ai_memory_cli.core.values.page import Keys

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
MEM = [sys.executable, "-m", "ai_memory_cli"]
on_posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes, names or signals")


def needs(program):
    """Skip the test from here on, on a system that lacks this program."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def symlink(target, link):
    """Windows allows it only to some users, and Wine reports success and makes none."""
    with suppress(OSError) if os.name == "nt" else nullcontext():
        os.symlink(target, link)
    if not os.path.islink(link):
        pytest.skip("this system makes no symlinks")


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def ago(days):
    return stamp(NOW - timedelta(days=days))


class Notes:
    def __init__(self, root, settings=""):
        self.root, self.now = Path(root), NOW
        self.configure(settings)
        self.vault = self.as_actor(None)

    def as_actor(self, actor):
        return Vault(self.root, actor=actor, clock=lambda: self.now)

    def configure(self, settings):
        self.write(".mem/config.toml", settings)

    def wait(self, days=0, **more):
        self.now += timedelta(days=days, **more)

    def use(self, days):
        """Let some days pass in which someone reads a page every week."""
        if not self.has("in-use.md"):
            self.write("in-use.md", "A page with no tier.\n")
        for step in [7] * int(days // 7) + [days % 7]:
            self.wait(step)
            self.vault.show("in-use.md")

    def write(self, path, content, age=0):
        """A file as an editor would leave it, `age` days ago."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        moment = (self.now - timedelta(days=age)).timestamp()
        if os.name == "nt" and file.exists() and 0 <= file.stat().st_mtime - moment < 0.001:
            moment = file.stat().st_mtime + 0.00001  # no ctime shows a save there, so its own time must
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(file, (moment, moment))
        return file

    def page(self, path, body="Some text.", age=0, tier="episodic", **keys):
        """A page last edited `age` days ago. Other keys are written as given."""
        keys = {"tier": tier, "updated_at": stamp(self.now - timedelta(days=age))} | keys
        header = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        return self.write(path, f"---\n{header}---\n{body}\n", age)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def has(self, path):
        return (self.root / path).exists()

    def snapshot(self):
        """Every file's bytes, but for git's and this machine's own state."""
        files = {
            file.relative_to(self.root).as_posix(): file for file in self.root.rglob("*") if file.is_file()
        }
        return {
            path: f.read_bytes() for path, f in files.items() if not path.startswith((".git/", ".mem/local/"))
        }

    def info(self, path, **options):
        return {page.path: page for page in self.vault.list(**options).pages}[path]

    def reasons(self):
        return {page.path: page.reason for page in self.vault.list().pages}

    def env(self, **more):
        return os.environ | {"MEM_NOW": stamp(self.now)} | more

    def mem(self, *arguments, code=0, stdin="", cwd=None, env=None):
        """Run the real program in the vault, and check its exit code."""
        command = [*MEM, *map(str, arguments)]
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.env(**env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.mem(*arguments, "--json", **options).stdout)

    def git(self, *arguments, age=0):
        needs("git")
        moment = stamp(self.now - timedelta(days=age))
        env = self.env(GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, age=0):
        if not self.has(".git"):
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "notes", age=age)

    def clone(self, folder):
        self.git("clone", "-q", ".", folder)
        other = Notes(folder, self.read(".mem/config.toml"))
        other.now = self.now
        return other


_OURS = re.compile(rb"^ *(%s):.*\n" % "|".join(Keys._fields).encode(), re.MULTILINE | re.IGNORECASE)


def theirs(data):
    """A file's bytes without mem's one-line keys, or a header that held nothing else. It shares no parser."""
    return re.sub(rb"\A(\xef\xbb\xbf)?---\r?\n---(\r?\n|\Z)", rb"\1", _OURS.sub(b"", data))
