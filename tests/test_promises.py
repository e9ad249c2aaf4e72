"""Random sequences of everything that happens to a vault, against a model of what must hold."""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from ai_memory_cli import MemError, Vault
from ai_memory_cli.index.database import cache_folder

from .crontabs import private_crontab
from .hooks import Session
from .notes import Notes, theirs
from .sources import json_lines

PATHS = st.sampled_from(["a.md", "b.md", "daily/a.md", "daily/c.md", "keep/d.md"])
RULES = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\n[[rules]]\nmatch = "keep/"\npinned = true\n'
BY_HAND = {
    "no tier": "Text [[a]]\n",
    "tiered": "\ufeff---\r\nzone: no  # why\r\nTier: Episodic\r\n---\r\nText\r\n",
    "expired": "---\ntier: semantic\nexpires_at: 2026-06-20\n---\nText [[c]]\n",
    "unreadable": "---\ntier: episodic\ntitle: a: b\n---\nText\n",
}


@dataclass
class Expected:
    text: bytes  # without mem's keys
    kind: str
    edited: object
    pinned: bool = False
    trashed: object = None


class Lifetime(RuleBasedStateMachine):
    """Each page carries a serial number in its text, which follows it through moves."""

    @initialize(model=st.sampled_from(["decay", "fsrs"]))
    def make_vault(self, model):
        self.folder = Path(tempfile.mkdtemp())
        self.notes = Notes(self.folder / "notes", f'model = "{model}"\ndaily.folder = "daily"\n{RULES}')
        self.vault, self.pages, self.serial = self.notes.vault, {}, 0
        self.committed = {}
        self.notes.git("init", "-q")

    def teardown(self):
        shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)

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

    @rule(path=PATHS, ttl=st.sampled_from([None, "30d"]))
    def new(self, path, ttl):
        self.add(
            path, "expired" if ttl else "new", lambda mark: self.vault.new("Title", mark, path=path, ttl=ttl)
        )

    @rule(path=PATHS, kind=st.sampled_from(sorted(BY_HAND)))
    def write_by_hand(self, path, kind):
        self.add(path, kind, lambda mark: self.notes.write(path, BY_HAND[kind] + mark))

    @rule(path=PATHS, old=PATHS)
    def supersede(self, path, old):
        if (page := self.at(old)) and page.kind != "unreadable":
            self.add(path, "new", lambda mark: self.vault.remember("Title", mark, path=path, supersedes=old))
            page.kind = "told" if page.kind == "no tier" else page.kind

    @rule(by=st.sampled_from(["hook", "import", "session"]))
    def write_as_agent(self, by):
        def hook(mark):
            Session(self.notes, "claude", self.folder, mark[-4:]).turn(mark, "Done.")

        def imported(mark):
            source = json_lines(self.folder / "mem0.jsonl", {"id": mark, "memory": f"Text\n{mark}"})
            assert len(self.vault.import_from("mem0", source).imported) == 1
            assert self.vault.import_from("mem0", source).imported == ()

        def session(mark):
            self.vault.new("Title", mark, path=f"{mark[-4:]}.md", tier="working", session="s")
            assert len(self.vault.end_session("s").pages) == 1

        self.add(None, "new", {"hook": hook, "import": imported, "session": session}[by])

    @rule(path=PATHS, by=st.sampled_from(["append", "update", "today"]))
    def add_text(self, path, by):
        if by == "today":
            path = f"daily/{self.notes.now.astimezone():%Y-%m-%d}.md"
            self.add(path, "new", self.vault.today)
        if not (page := self.at(path)) or page.kind == "unreadable":
            return
        if by == "update":
            self.vault.update(path, "Added.", self.vault.read(path, track=False).content_hash, append=True)
        else:
            self.vault.today("Added.") if by == "today" else self.vault.append(path, "Added.")
        text = theirs(self.notes.read(path).encode())
        assert text.startswith(page.text) and text.removeprefix(page.text).strip() == b"Added."
        page.text, page.edited = text, self.notes.now

    @rule(path=PATHS, choice=st.sampled_from(["keep", "pin", "promote", "trash"]))
    def decide_and_undo(self, path, choice):
        def state():  # not ages, as each write moves a file's time on a little
            return self.markdown(), {p.path: (p.reason, p.access_count) for p in self.vault.list().pages}

        before = state()
        try:
            chosen = self.vault.choose(choice, *[path][: self.notes.has(path)])
        except MemError:
            return
        assert self.vault.undo(chosen).problems == ()
        assert state() == before

    @rule(path=PATHS)
    def promote(self, path):
        if (page := self.at(path)) and page.kind != "unreadable":
            self.vault.promote(path)
            page.kind = "expired" if page.kind == "expired" else "promoted"

    @rule()
    def adopt_and_take_back(self):
        before = self.notes.snapshot()
        self.vault.adopt("*.md", pin=True)
        self.vault.adopt("*.md", remove=True)
        assert self.notes.snapshot() == before

    @rule(path=PATHS, in_trash=st.booleans())
    def edit_by_hand(self, path, in_trash):
        if page := self.at(path := ".trash/" * in_trash + path):
            self.notes.write(path, self.notes.read(path) + " more")
            page.text, page.edited, page.trashed = page.text + b" more", self.notes.now, None

    @rule(path=PATHS, to=PATHS, from_trash=st.booleans())
    def rename(self, path, to, from_trash):
        if (page := self.at(path := ".trash/" * from_trash + path)) and not self.notes.has(to):
            os.renames(self.notes.root / path, self.notes.root / to)
            page.trashed = None

    @rule(path=PATHS)
    def read_and_preview(self, path):
        """Promise 3."""
        before = self.git_status()
        with suppress(MemError):
            self.vault.show(path)
        self.vault.opened(path)
        self.vault.sweep(dry_run=True)
        self.vault.status()
        assert self.git_status() == before

    def git_status(self):
        return self.notes.git("status", "--porcelain", "-uall"), self.markdown()

    @rule(path=PATHS, pin=st.booleans())
    def pin(self, path, pin):
        if page := self.at(path):
            with suppress(MemError):
                (self.vault.pin if pin else self.vault.unpin)(path)
                page.pinned = pin

    @rule(path=PATHS)
    def forget(self, path):
        if page := self.at(path):
            with suppress(MemError):
                self.vault.forget(path)
                page.trashed = self.notes.now
            assert self.notes.has(path) == (self.is_pinned(page, path) or page.kind == "unreadable")

    def is_pinned(self, page, path):
        return page.pinned or path.startswith("keep/")

    @rule(
        which=PATHS
        | st.sampled_from(["daily/", "*.md", {"last": True}, {"since": "60d"}, {"everything": True}])
    )
    def restore(self, which):
        with suppress(MemError):
            done = self.vault.restore(**which) if isinstance(which, dict) else self.vault.restore(which)
            for serial, (path, data) in self.files().items():
                if path in done.from_git:  # as it was at some commit
                    self.pages[serial] = self.committed[serial, theirs(data)]
                    self.pages[serial].pinned = b"pinned: true" in data
            for entry in done.restored:
                self.at(entry.path).trashed = None

    @rule(days=st.sampled_from([1, 45, 90, 200]), then_sweep=st.booleans())
    def wait(self, days, then_sweep):
        self.notes.wait(days)
        if then_sweep:
            self.sweep()

    @rule()
    def sweep(self):
        """Promises 2, 5, 6 and 7; the preview is what happens; a page edited lately is not old."""
        before, preview = self.files(), self.vault.sweep(dry_run=True, yes=True)
        report = self.vault.sweep(yes=True)
        for step in ("trashed", "purged", "revived"):
            assert [page.path for page in getattr(report, step)] == [
                page.path for page in getattr(preview, step)
            ]
        after = self.forget_purged(before, window=180)
        for serial, (path, data) in after.items():
            page, (old_path, old_data) = self.pages[serial], before[serial]
            left_alone = page.kind == "no tier" and not old_path.startswith(("daily/", ".trash/"))
            if left_alone or page.kind == "unreadable":
                assert (path, data) == (old_path, old_data)
            if path != old_path and path.startswith(".trash/"):
                assert not self.is_pinned(page, old_path) and page.kind != "promoted"
                assert page.kind == "expired" or (self.notes.now - page.edited).days >= 80
                page.trashed = self.notes.now
            elif path != old_path:
                page.trashed = None

    @rule(early=st.booleans())
    def purge(self, early):
        before = self.files()
        self.vault.purge(everything=early, yes=True)
        self.forget_purged(before, window=0 if early else 180)

    def forget_purged(self, before, window):
        after = self.files()
        for serial in before.keys() - after.keys():
            page = self.pages.pop(serial)
            assert before[serial][0].startswith(".trash/")
            assert (self.notes.now - page.trashed).days >= window
        return after

    @rule()
    def delete_cache(self):
        """Promise 1, first half."""
        before = self.vault.list(), self.vault.status(), self.vault.trash()
        shutil.rmtree(cache_folder())
        assert (self.vault.list(), self.vault.status(), self.vault.trash()) == before

    @rule()
    def commit_and_clone(self):
        """Promise 1, second half."""
        self.vault.sync()
        self.notes.git("add", "-A")
        self.notes.git("commit", "-qm", "notes", "--allow-empty")
        self.committed |= {(serial, page.text): replace(page) for serial, page in self.pages.items()}
        clone = self.notes.clone(self.folder / "clone")
        assert clone.vault.list() == self.vault.list()
        shutil.rmtree(clone.root)

    @rule()
    def eject_a_copy(self):
        """Leaving loses no page, and none of its text."""
        copy = shutil.copytree(self.notes.root, self.folder / "copy", ignore=shutil.ignore_patterns(".git"))
        Vault(copy, clock=lambda: self.notes.now).eject(yes=True)
        left = [file.read_bytes() for file in copy.rglob("*.md")]
        assert sorted(map(theirs, left)) == sorted(page.text for page in self.pages.values())
        shutil.rmtree(copy)

    @invariant()
    def every_page_is_whole_and_in_one_place(self):
        """Promises 4 and 7."""
        assert {serial: theirs(data) for serial, (_, data) in self.files().items()} == {
            serial: page.text for serial, page in self.pages.items()
        }


def test_the_promises_hold_whatever_happens(tmp_path, monkeypatch):
    private_crontab(tmp_path / "bin", monkeypatch)  # `eject` looks for a schedule
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    examples = int(os.environ.get("LIFETIMES", 30))
    run_state_machine_as_test(Lifetime, settings=settings(max_examples=examples, stateful_step_count=40))
