"""Stopping a command at each of its file operations."""

import errno
import os
import shutil
import sys
from contextlib import contextmanager, suppress

from ai_memory_cli import MemError
from ai_memory_cli.core.disk import files

OPERATIONS = (
    "open",
    "os.ch",
    "os.mkdir",
    "os.re",
    "os.rmdir",
    "os.scandir",
    "os.utime",
    "subprocess.",
    "test.",
)
_hooks = []
sys.addaudithook(lambda event, arguments: _hooks and _hooks[0](event, arguments))


@contextmanager
def before_each_operation(root, act, monkeypatch, but=None):
    """Python's audit events name the file operations. Two that raise none are given one."""

    def hook(event, arguments):
        is_inside = event.startswith(OPERATIONS) and any(str(root) in str(each) for each in arguments)
        if (is_inside or event == "test.sync") and event != but:
            _hooks.clear()
            try:
                act()
            finally:
                _hooks.append(hook)

    def audited(event, function):
        return lambda *arguments: (sys.audit(event, *arguments), function(*arguments))[1]

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", audited("test.sync", lambda descriptor: None))
        patch.setattr(files, "_rename_with", audited("test.rename", files._rename_with))
        _hooks.append(hook)
        try:
            yield
        finally:
            _hooks.clear()


class State:
    """A folder at one instant. Two are equal if they differ only in times and in random names."""

    def __init__(self, root):
        self.root, found = root, sorted(root.rglob("*"))
        self.folders = [path for path in found if path.is_dir()]
        self.files = {path: (path.read_bytes(), path.stat()) for path in found if path.is_file()}
        self.key = tuple(
            (path.parent if path.parent.name in ("tmp", "turns") else path, path.suffix, data)
            for path, (data, _) in self.files.items()
        )

    def put_back(self):
        shutil.rmtree(self.root, onerror=lambda remove, path, _: (os.chmod(path, 0o700), remove(path)))
        for folder in (self.root, *self.folders):
            folder.mkdir()
        for path, (data, status) in self.files.items():
            path.write_bytes(data)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def at_each_operation(root, command, act, monkeypatch, but=None):
    """Runs the command anew for each operation, with `act` before that one. Yields whether it succeeded."""
    start = State(root)
    for turn in range(1000):
        countdown, done = iter(range(turn, -1000, -1)), False
        hook = before_each_operation(root, lambda left=countdown: next(left) or act(), monkeypatch, but)
        with hook, suppress(MemError):  # any other exception would reach the user as a traceback
            done = not getattr(command(), "problems", ())
        if next(countdown) >= 0:  # the command ended before its turn came
            break
        yield done
        start.put_back()
    assert 1 < turn < 999


def saves(root, command, editor, monkeypatch):
    """Only Linux can swap two files. Elsewhere a save between the last check and the rename is lost."""
    but = None if sys.platform == "linux" else "os.rename"
    return at_each_operation(root, command, editor, monkeypatch, but)


def crashes(root, command, monkeypatch):
    """Puts in place, in turn, each state that `kill -9` could leave."""
    states = {}

    def keep():
        state = State(root)
        states.setdefault(state.key, state)

    with before_each_operation(root, keep, monkeypatch):
        command()
    keep()
    assert len(states) > 1
    for state in states.values():
        state.put_back()
        yield


def full_disks(root, command, monkeypatch):
    """Fails each operation in turn. None is skipped, since the same files can come with another cache."""
    return at_each_operation(root, command, no_space, monkeypatch)


def no_space():
    raise OSError(errno.ENOSPC, "No space left on device")
