"""The settings, the cache, clones, and leaving."""

import shutil
from math import floor, log2

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ai_memory_cli import UsageError, Vault
from ai_memory_cli.core.cache.database import cache_folder

from ..notes import theirs
from .model import RULES, Model, remove, with_git

CONFIG = ".mem/config.toml"


class Upkeep(Model):
    has_model = False  # for search by meaning

    @rule(by=st.sampled_from(["delete", "reindex", "init", "clear_log"]))
    def start_afresh(self, by):
        """Promise 1, first half."""
        before = self.vault.list(), self.vault.status(), self.vault.trash()
        command = (lambda: shutil.rmtree(cache_folder())) if by == "delete" else getattr(self.vault, by)
        assert not self.changed_by(command)[1]
        assert (self.vault.list(), self.vault.status(), self.vault.trash()) == before

    def check_setting(self, command, *keys):
        """Returns the command's result. It may change no page, and no setting but these."""
        before = self.vault.config()
        result, changed = self.changed_by(command)
        assert changed <= {CONFIG} and RULES in self.notes.read(CONFIG)
        assert {key for key, value in self.vault.config().items() if value != before[key]} <= set(keys)
        return result

    @rule()
    def change_model(self):
        self.model = "fsrs" if self.model == "decay" else "decay"
        assert (
            self.check_setting(lambda: self.vault.config("model", self.model), "model")["model"] == self.model
        )

    @with_git
    @rule()
    def tune(self):
        """From here on, sweeps are held to the new half-life."""

        def tune(apply):
            return self.vault.tune("20%", all_pages=True, apply=apply)

        def refused():
            with pytest.raises(UsageError, match="no half-life"):
                tune(True)

        if self.model == "fsrs":
            self.check_setting(refused)
            return
        preview = self.check_setting(lambda: tune(False))
        done = self.check_setting(lambda: tune(True), "decay.lambda", "decay.half_life_days")
        assert done == preview._replace(applied=True)
        assert self.vault.config()["decay.half_life_days"] == done.half_life_days
        self.decay_days = floor(done.half_life_days * log2(5))

    @with_git
    @rule(backfill=st.booleans())
    def commit_and_clone(self, backfill):
        """Promise 1, second half."""
        self.vault.sync(backfill=backfill and self.model == "fsrs")
        self.commit()
        clone = self.notes.clone(self.folder / "clone")
        assert clone.vault.list() == self.vault.list()
        remove(clone.root)

    @precondition(lambda self: self.has_model and len(self.pages) > 5)  # each time loads the model
    @rule()
    def embed(self):
        """It changes no file and no score, and does its work once."""
        before = self.vault.list()
        assert not self.changed_by(self.vault.embed)[1]
        assert self.vault.embed().embedded == 0 and self.vault.list() == before

    @rule()
    def eject_a_copy(self):
        """Leaving loses no page, and none of its text."""
        copy = shutil.copytree(self.notes.root, self.folder / "copy", ignore=shutil.ignore_patterns(".git"))
        Vault(copy, clock=lambda: self.notes.now).eject(yes=True)
        left = [file.read_bytes() for file in copy.rglob("*.md")]
        assert sorted(map(theirs, left)) == sorted(page.text for page in self.pages.values())
        shutil.rmtree(copy)
