"""What a vault must hold, whatever has happened to it."""

import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition

from ..notes import Notes, theirs
from ..test_tune import every, import_history

HAS_GIT = bool(shutil.which("git"))
with_git = precondition(lambda self: HAS_GIT)
PATHS = st.sampled_from(["a.md", "b.md", "daily/a.md", "daily/c.md", "keep/d.md"])
RULES = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\n[[rules]]\nmatch = "keep/"\npinned = true\n'


@dataclass
class Expected:
    text: bytes  # without mem's keys
    kind: str
    edited: object
    pinned: bool = False
    trashed: object = None
    weakened: bool = False  # by feedback, so that it goes sooner


def remove(folder):
    """Windows deletes none of git's read-only files."""
    shutil.rmtree(folder, onerror=lambda again, path, _: (os.chmod(path, 0o700), again(path)))


class Model(RuleBasedStateMachine):
    """Each page carries a serial number in its text, which follows it through moves."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.pages, self.committed, self.serial = {}, {}, 0
        self.decay_days = 80  # until an unread page goes cold under that model

    @initialize(model=st.sampled_from(["decay", "fsrs"]))
    def make_vault(self, model):
        self.notes = Notes(self.folder / "notes", f'model = "{model}"\ndaily.folder = "daily"\n{RULES}')
        self.vault, self.model = self.notes.vault, model
        if HAS_GIT:  # pages that were deleted long ago, for `tune` to learn from
            import_history(self.notes, every(100, 3, "past/", pages=15))
            self.notes.git("commit", "-qm", "notes", age=2000)

    def teardown(self):
        remove(self.folder)

    def files(self):
        found = [(data.split(b"serial-")[1][:4], path, data) for path, data in self.markdown().items()]
        assert len(found) == len({serial for serial, _, _ in found}), "a page is in two places"
        return {serial: (path, data) for serial, path, data in found}

    def markdown(self):
        files = [*self.notes.root.glob("[!.]*/**/*.md"), *self.notes.root.glob("*.md")]
        files += self.notes.root.glob(".trash/**/*.md")
        return {file.relative_to(self.notes.root).as_posix(): file.read_bytes() for file in files}

    def at(self, path):
        return next((self.pages[serial] for serial, (own, _) in self.files().items() if own == path), None)

    def add(self, path, kind, write):
        """With no `path`, the command chooses one."""
        if not (path and self.notes.has(path)):
            self.serial += 1
            write(f"serial-{self.serial:04}")
            found, data = self.files()[serial := b"%04d" % self.serial]
            assert path in (None, found)
            self.pages[serial] = Expected(theirs(data), kind, self.notes.now)

    def commit(self):
        self.notes.git("add", "-A")
        self.notes.git("commit", "-qm", "notes", "--allow-empty")
        self.committed |= {(serial, page.text): replace(page) for serial, page in self.pages.items()}

    def git_status(self):
        return self.notes.git("status", "--porcelain", "-uall") if HAS_GIT else ""

    def changed_by(self, command):
        """What the command returns, and the vault's files that it changes."""
        before = self.notes.snapshot()
        result = command()
        return result, {path for path, _ in before.items() ^ self.notes.snapshot().items()}

    @invariant()
    def every_page_is_whole_and_in_one_place(self):
        """Promises 4 and 7."""
        assert {serial: theirs(data) for serial, (_, data) in self.files().items()} == {
            serial: page.text for serial, page in self.pages.items()
        }
