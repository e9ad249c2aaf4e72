"""What mem writes to other programs' files: clients' settings, the crontab and git's."""

from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from ..clones import attempt, conflicts
from ..test_connect import THEIRS, write
from .model import Model, remove, with_git

THEIR_JOBS = "MAILTO=me\n# 100% mine\n5 4 * * * backup  --all\n"
THEIR_ATTRIBUTES = "*.png binary\n"


class Outside(Model):
    """The home folder is the test's own. `crontab` is a stand-in's table, or None where there can be none."""

    crontab = None

    def __init__(self):
        super().__init__()
        self.home, self.clients = Path.home(), dict(THEIRS)  # the text of each client's files
        self.home.mkdir(exist_ok=True)
        for files in THEIRS.values():
            write(self.home, files)
        self.job, self.has_driver = "", False
        if self.crontab:
            self.crontab.write_text(THEIR_JOBS, "utf-8")

    def client_files(self, client):
        return {name: (self.home / name).read_bytes().decode() for name in THEIRS[client]}

    def previewed(self, command):
        """Its result. A dry run changes nothing and says the same, and a second run finds nothing to do."""
        preview = command(dry_run=True)
        self.only_what_was_asked_for_is_outside()
        done, changed = self.changed_by(command)
        assert done == preview._replace(dry_run=False) and not changed
        assert not command().changed
        return done

    @rule(client=st.sampled_from(sorted(THEIRS)), capture=st.booleans())
    def connect(self, client, capture):
        done = self.previewed(lambda **how: self.vault.connect(client, capture=capture, **how))
        self.clients[client] = files = self.client_files(client)
        hooks = "".join(files.values()).count(f"hook {client} --vault")
        assert hooks == len(done.hooks) and (
            hooks > 2 if capture else hooks == (2 if client == "gemini" else 1)
        )

    @rule(client=st.sampled_from(sorted(THEIRS)))
    def disconnect(self, client):
        client = next((name for name in THEIRS if self.clients[name] != THEIRS[name]), client)
        self.previewed(lambda **how: self.vault.connect(client, remove=True, **how))
        self.clients[client] = THEIRS[client]

    @precondition(lambda self: self.crontab)
    @rule(time=st.sampled_from([None, "04:17", "23:05"]))
    def schedule(self, time):
        options = {"install": True, "time": time} if time else {"remove": True}
        done = self.previewed(lambda **how: self.vault.schedule(**options, **how))
        job = f"{done.line}\n" if time else ""
        assert done.changed == (job != self.job)
        assert not time or (job.startswith(f"{int(time[3:])} ") and f"--due {time}" in job)
        self.job = job

    @with_git
    @rule()
    def git_install(self):
        if not self.notes.has(".git/info/attributes"):
            self.notes.write(".git/info/attributes", THEIR_ATTRIBUTES)
        if not self.has_driver:
            self.their_git = self.git_settings()
        done, changed = self.changed_by(self.vault.git_install)
        assert done.changed != self.has_driver and not changed
        assert self.notes.git("check-attr", "merge", "daily/a.md").endswith("merge: mem\n")
        self.has_driver = True

    @with_git
    @rule()
    def git_uninstall(self):
        self.git_install()
        assert self.previewed(self.vault.git_uninstall).changed
        assert self.git_settings() == self.their_git
        self.has_driver = False

    def git_settings(self):
        return self.notes.read(".git/info/attributes"), self.notes.git("config", "--local", "--list")

    @with_git
    @rule(how=st.sampled_from(["--no-rebase", "--rebase"]), edited=st.booleans())
    def git_resolve(self, how, edited):
        """A page that is trashed here and read there stays, with both sides' reads. No other page changes."""
        path = f"both/{self.serial}.md"
        self.add(path, "new", lambda mark: self.notes.page(path, mark))
        page = self.at(path)
        self.commit()
        other = self.notes.clone(self.folder / "other")
        other.vault.touch(path)
        if edited:
            other.write(path, other.read(path) + "More.\n")
            page.text += b"More.\n"
        other.commit()
        self.vault.touch(path)
        self.vault.forget(path)
        self.notes.git("commit", "-qam", "notes")  # without the trash, so that git sees no move
        assert not attempt(self.notes, "pull", "-q", how, other.root, "main")
        preview, changed = self.changed_by(lambda: self.vault.git_resolve(dry_run=True))
        assert not changed
        done, changed = self.changed_by(self.vault.git_resolve)
        assert done == preview._replace(dry_run=False) and (done.kept, done.problems) == ((path,), ())
        assert changed == {path, f".trash/{path}"} and not conflicts(self.notes)
        assert attempt(self.notes, done.operation, "--continue")
        assert self.notes.info(path).access_count == 2
        remove(other.root)

    @invariant()
    def only_what_was_asked_for_is_outside(self):
        assert {client: self.client_files(client) for client in THEIRS} == self.clients
        assert not self.crontab or self.crontab.read_text("utf-8") == THEIR_JOBS + self.job
        assert (self.notes.has(".git") and '"mem"' in self.notes.read(".git/config")) == self.has_driver
