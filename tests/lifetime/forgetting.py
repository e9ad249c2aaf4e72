"""Into the trash, out of it, and gone."""

from contextlib import closing, suppress

from hypothesis import strategies as st
from hypothesis.stateful import rule

from ai_memory_cli import BrakeError, MemError

from ..notes import theirs
from .model import PATHS, Model, with_git


class Forgetting(Model):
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
        self.check_sweep(lambda: self.vault.sweep(yes=True), yes=True)

    @with_git
    @rule()
    def sweep_and_commit(self):
        self.commit()
        self.check_sweep(lambda: self.vault.sweep(yes=True, commit=True), yes=True)
        assert self.git_status() == ""
        self.commit()

    @rule(by=st.sampled_from(["schedule", "watch"]), days=st.sampled_from([2, 90]))
    def sweep_unattended(self, by, days):
        def scheduled():
            with suppress(BrakeError):
                return self.vault.sweep_if_due("04:17")

        def watched():
            with closing(iter(self.vault.watch(sweep_every="1d"))) as updates:
                return next(update.sweep for update in updates if update.sweep or update.error)

        self.notes.wait(days)
        self.check_sweep(scheduled if by == "schedule" else watched, yes=False)
        assert by == "watch" or self.vault.sweep_if_due("04:17") is None

    def check_sweep(self, sweep, yes):
        """Promises 2, 5, 6 and 7; the preview is what happens; a page edited lately is not old."""
        before, preview = self.files(), self.vault.sweep(dry_run=True, yes=yes)
        if (report := sweep()) is None:
            assert preview.brake and self.files() == before
            return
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
                least = self.decay_days if self.model == "decay" else 80
                assert page.kind == "expired" or page.weakened or (self.notes.now - page.edited).days >= least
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
