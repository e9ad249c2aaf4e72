"""Writing, reading and changing pages."""

import os
from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import rule

from ai_memory_cli import MemError

from ..hooks import Session
from ..notes import theirs
from ..sources import json_lines
from ..test_consolidate import OTHERS, RELOAD
from .model import PATHS, Model

BY_HAND = {
    "no tier": "Text [[a]]\n",
    "tiered": "\ufeff---\r\nzone: no  # why\r\nTier: Episodic\r\n---\r\nText\r\n",
    "expired": "---\ntier: semantic\nexpires_at: 2026-06-20\n---\nText [[c]]\n",
    "unreadable": "---\ntier: episodic\ntitle: a: b\n---\nText\n",
}


class Pages(Model):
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

    @rule(by=st.sampled_from(["hook", "import", "session", "close"]))
    def write_as_agent(self, by):
        def hook(mark):
            Session(self.notes, "claude", self.folder, mark[-4:]).turn(mark, "Done.")

        def imported(mark):
            source = json_lines(self.folder / "mem0.jsonl", {"id": mark, "memory": f"Text\n{mark}"})
            assert len(self.vault.import_from("mem0", source).imported) == 1
            assert self.vault.import_from("mem0", source).imported == ()

        def session(mark):
            self.vault.new("Title", mark, path=f"{mark[-4:]}.md", tier="working", session="s")
            ended = self.vault.end_session("s") if by == "session" else self.vault.close(session="s")
            assert len(ended.pages) == 1

        self.add(None, "new", {"hook": hook, "import": imported, "session": session, "close": session}[by])

    @rule(path=PATHS, by=st.sampled_from(["append", "update", "today", "edit"]))
    def add_text(self, path, by):
        if by == "today":
            path = f"daily/{self.notes.now.astimezone():%Y-%m-%d}.md"
            self.add(path, "new", self.vault.today)
        if not (page := self.at(path)) or page.kind == "unreadable":
            return
        if by == "update":
            self.vault.update(path, "Added.", self.vault.read(path, track=False).content_hash, append=True)
        elif by == "edit":
            self.vault.edit(path, lambda _: self.notes.write(path, self.notes.read(path) + "\nAdded.\n"))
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
        before = self.git_status(), self.markdown()
        with suppress(MemError):
            self.vault.show(path)
        self.vault.opened(path)
        self.vault.sweep(dry_run=True)
        self.vault.status()
        assert (self.git_status(), self.markdown()) == before

    @rule(path=PATHS, pin=st.booleans())
    def pin(self, path, pin):
        if page := self.at(path):
            with suppress(MemError):
                (self.vault.pin if pin else self.vault.unpin)(path)
                page.pinned = pin

    @rule(path=PATHS, by=st.sampled_from(["touch", "keep", "salience", "ttl", "wrong"]))
    def change_keys(self, path, by):
        self.new(path, None)
        if (page := self.at(path)).kind in ("no tier", "told", "unreadable"):
            return
        self.notes.wait(minutes=2)  # reads within a minute count as one
        before = self.notes.info(path)
        command = {
            "touch": lambda: self.vault.touch(path),
            "keep": lambda: self.vault.keep(path),
            "salience": lambda: self.vault.set(path, salience=2),
            "ttl": lambda: self.vault.set(path, ttl="30d"),
            "wrong": lambda: self.vault.feedback(path, "wrong"),
        }[by]
        assert self.changed_by(command)[1] <= {path}
        after = self.notes.info(path)
        assert after.access_count == before.access_count + (by == "touch") or by == "keep"
        if by == "keep":
            assert after.reason not in ("cold", "expired")
        elif by == "salience":
            assert after.salience == 2
        elif by == "ttl":
            assert (after.expires_at - self.notes.now).days == 30
            page.kind = "expired"
        elif by == "wrong":
            assert after.salience == 0.25
            page.weakened = True

    @rule()
    def consolidate(self):
        """It writes the drafts that it announced, once, and no other file."""
        for number, text in enumerate([*RELOAD, *OTHERS[:2]]):
            path = f"log/{number}.md"
            self.add(path, "new", lambda mark, at=path, text=text: self.notes.page(at, f"{text}\n\n{mark}"))
        preview, changed = self.changed_by(self.vault.consolidate)
        assert not changed
        done, changed = self.changed_by(lambda: self.vault.consolidate(write=True))
        assert changed == set(done.written)
        assert len(changed) == sum(not cluster.draft for cluster in preview.clusters)
        assert any("log/0.md" in cluster.pages and cluster.draft for cluster in done.clusters)
        assert self.vault.consolidate(write=True).written == ()
        drafts = {path: self.notes.read(path).replace("serial-", "") for path in done.written}
        for path in drafts:
            (self.notes.root / path).unlink()
        for path, text in drafts.items():  # each gets a serial number of its own
            self.add(path, "promoted", lambda mark, at=path, text=text: self.notes.write(at, text + mark))
