"""One owner's years with a vault. It uses only mem's public names, so it runs on any release."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ai_memory_cli import MemError, Vault

from .oracle import Oracle, home_of, in_trash, places, texts

# Pages go cold in 33 days and are purged after 60, so two years hold many whole lives.
_SETTINGS = "[decay]\nhalf_life_days = 14\nhard_delete_after_days = 60\n"
_YEARS = 2
# A stand-in for git-crypt: its filter's name, and the mark that starts its files.
_FILTER = {"clean": r"printf '\0GITCRYPT\0'; tr a-z n-za-m", "smudge": "tail -c +11 | tr a-z n-za-m"}
_FILTER = {step: command.replace("a-z n-za-m", "a-zA-Z n-za-mN-ZA-M") for step, command in _FILTER.items()}


class Life:
    def __init__(self, folder: Path, seed, *, archive=True):
        self.random, self.archive = random.Random(seed), archive
        self.folder, self.home, self.laptop = folder, folder / "home", folder / "laptop"
        # After the real time, so that a file which git has just written can be told, and given the date.
        self.now = datetime(2040, 1, 1, 12, tzinfo=UTC)
        self.clock_error = timedelta()
        self.oracle = Oracle(lambda: self.now)
        self.events, self.story = Counter(), []
        self.count, self.linked, self.backup = 0, set(), {}
        self.encrypted, self.ignored = "diary", "private"
        self.obstacle, self.hidden = None, ()  # why nothing may be deleted now, and texts out of sight

    # The tools: files, git and mem.

    def write(self, path, text, root=None):
        file = (root or self.home) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
        os.utime(file, (self.now.timestamp(),) * 2)
        self.oracle.owner_was_here()

    def new_page(self, folder, text="", root=None):
        self.count += 1
        word = f"{'secret' if folder in (self.encrypted, self.ignored) else 'word'}{self.count}x"
        lines = "".join(f"Line {line} of page {self.count}, {self.random.random()}.\n" for line in range(8))
        self.write(f"{folder}/page-{self.count}.md", f"{word} {text}\n{lines}", root)
        return word

    def set_clocks(self):
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "MEM_NOW"):
            os.environ[name] = (self.now + self.clock_error).isoformat()

    def git(self, *arguments, root=None, check=True):
        self.set_clocks()
        self.oracle.owner_was_here()
        root = root or self.home
        command = ["git", "-c", "core.editor=true", "-c", "gc.auto=0", *map(str, arguments)]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert not (check and done.returncode), f"{command}: {done.stdout}{done.stderr}"
        if arguments[0] not in ("add", "commit", "config", "rev-list"):
            for file in (root / path for path in self.oracle.look(root)):
                if abs(file.stat().st_mtime - time.time()) < 3600:
                    os.utime(file, (self.now.timestamp(),) * 2)
        return done.stdout if check else done.returncode == 0

    def commit(self, root=None):
        self.git("add", "-A", root=root)
        self.git("commit", "-qm", "Notes", root=root, check=False)

    def mem(self, command, *arguments, root=None, attended=True, **options):
        """A refusal is always allowed here. The end of a life checks that the work was done all the same."""
        root = root or self.home
        self.set_clocks()
        self.story.append(f"{self.now:%F} {root.name}: {command} {arguments or ''} {options or ''}")
        obstacle = self.obstacle if root == self.home else None
        if attended:
            self.oracle.owner_was_here()
        with self.oracle.watching(
            root, command, attended=attended, obstacle=obstacle, hidden=self.hidden * bool(obstacle)
        ):
            try:
                return getattr(Vault(root), command)(*arguments, **options)
            except MemError as error:
                self.story[-1] += f" refused: {error}"
                self.events[f"{command} refused"] += 1

    def cron(self, root=None):
        self.mem("sweep", root=root, attended=False, commit=self.random.random() < 0.7)

    def pick(self, *, trashed, root=None):
        pages = [path for path in texts(root or self.home) if "page-" in path and in_trash(path) == trashed]
        return self.random.choice(sorted(pages)) if pages else None

    def link_to_any(self):
        name = Path(home_of(self.pick(trashed=self.random.random() < 0.7) or "page-1.md")).stem
        self.linked.add(name)
        return f"[[{name}]]"

    def wait(self, days):
        self.now += timedelta(days=days, minutes=self.random.randrange(60))

    def nights(self, count=2):
        """The owner goes on writing, and cron sweeps."""
        for _ in range(count):
            self.new_page("inbox")
            self.wait(self.random.randint(5, 14))
            self.cron()

    @contextmanager
    def blocked(self, obstacle, hidden=()):
        self.obstacle, self.hidden = obstacle, tuple(hidden)
        yield
        if self.random.random() < 0.5 and "branch" not in obstacle:  # there, only cron must hold back
            self.mem("purge")
        self.obstacle, self.hidden = None, ()

    def agree(self):
        """The owner has changed the rules, looks at the list, and says yes."""
        self.mem("sweep", yes=True)

    def unlock(self, root):
        for step, command in _FILTER.items():
            self.git("config", f"filter.git-crypt.{step}", command, root=root)

    def check_out_again(self, folder):
        shutil.rmtree(self.home / folder)
        self.git("checkout", "-q", "--", folder)

    def write_privacy_rules(self):
        self.write(".gitignore", f"/{self.ignored}/\n")
        self.write(".gitattributes", f"/{self.encrypted}/** filter=git-crypt\n")

    def clone(self):
        shutil.rmtree(self.laptop, ignore_errors=True)
        self.commit()
        subprocess.run(["git", "clone", "-qn", self.home, self.laptop], check=True)
        self.unlock(self.laptop)
        self.git("checkout", "-q", "main", root=self.laptop)
        self.mem("git_install", root=self.laptop)

    # The whole life.

    def live(self):
        self.begin()
        end = self.now + timedelta(days=365 * _YEARS)
        events = [getattr(self, name) for name in sorted(vars(Life)) if name.startswith("event_")]
        while self.now < end:
            for event in self.random.sample(events, 2):
                self.story.append(f"{self.now:%F} {event.__name__}")
                self.events[event.__name__] += 1
                event()
            self.nights(1)
        self.end_calmly()

    def begin(self):
        self.write(".mem/config.toml", _SETTINGS)
        self.write("index.md", "A page with no tier.\n")
        self.write_privacy_rules()
        self.git("init", "-q", "-b", "main")
        self.unlock(self.home)
        self.write(f"{self.encrypted}/index.md", "---\npinned: true\n---\n")
        self.oracle.precious.add(self.new_page("inbox/recipes"))
        for folder in ("inbox", self.encrypted, self.ignored):
            self.new_page(folder)
            self.mem("adopt", f"{folder}/", "episodic")
        self.mem("adopt", "inbox/recipes/", "semantic")
        self.oracle.precious.add(self.new_page("Archive"))  # the owner's own folder of that name
        self.oracle.precious.add(self.new_page("journal"))
        if self.archive:
            self.mem("adopt", "journal/", archive=True)
        self.mem("git_install")
        self.clone()
        self.agree()

    def end_calmly(self):
        """A backlog, and then nothing unusual, and nobody says yes to anything."""
        for _ in range(30):
            self.new_page("inbox")
        old = set(places(texts(self.home)))
        for _ in range(15):
            self.write("index.md", f"In use on {self.now}.\n")
            self.wait(12)
            self.cron()
        self.oracle.check_the_job_was_done(self.home, old, self.linked)
        self.commit()
        for root in (self.home, self.laptop):
            self.oracle.check_nothing_leaked(root)

    # What people do with their notes.

    def event_write(self):
        for folder in ("inbox", "inbox", self.encrypted, self.ignored):
            self.new_page(folder, self.link_to_any() if self.random.random() < 0.3 else "")
        self.oracle.precious.add(self.new_page("journal", self.link_to_any()))

    def event_read(self):
        self.mem("show", self.pick(trashed=False))

    def event_link(self):
        self.write("index.md", (self.home / "index.md").read_text("utf-8") + self.link_to_any())

    def event_click_a_dead_link(self):
        """Obsidian makes an empty note at the link's path."""
        if (path := self.pick(trashed=True)) and path.startswith(".trash/inbox/"):
            self.linked.add(name := Path(home_of(path)).stem)
            self.write(f"about-{name}.md", f"See [[{name}]].\n")
            if not (self.home / home_of(path)).exists():
                self.write(home_of(path), "")

    def event_forget(self):
        words = places({(path := self.pick(trashed=False)): texts(self.home)[path]}).keys()
        if not words & self.oracle.precious:
            self.oracle.forgotten |= words
            self.mem("forget", path)

    def event_restore(self):
        if path := self.pick(trashed=True):
            self.mem("restore", path)

    def event_restore_from_the_archive(self):
        if paths := sorted(path for path in texts(self.home) if path.startswith("Archive/journal/")):
            self.mem("restore", self.random.choice(paths))

    def event_purge(self):
        self.mem("purge")

    def event_commit(self):
        self.commit()

    def event_back_up(self):
        self.backup |= {path: (self.home / path).read_bytes() for path in texts(self.home) if in_trash(path)}

    def event_put_the_backup_back(self):
        """Only what is missing, and in a folder that git may see, since the owner will commit it."""
        present = places(texts(self.home)).keys() | places(texts(self.laptop)).keys()
        for path, data in self.backup.items():
            words = places({path: data.decode()}).keys()
            is_missing = words and not words & present and not (self.home / path).exists()
            if is_missing and path.startswith(".trash/inbox/"):
                self.write(path, data.decode())
        self.oracle.look(self.home)

    # Renames, and changes to the rules.

    def event_drop_a_rule_for_a_while(self):
        rules = (self.home / ".mem/config.toml").read_text("utf-8")
        self.mem("adopt", "inbox/", remove=True)
        self.nights()
        self.write(".mem/config.toml", rules)
        self.agree()

    def event_rename_a_protected_folder_for_a_while(self):
        os.rename(self.home / "inbox/recipes", self.home / "inbox/Cooking")
        with self.blocked("a rule that protects matched nothing"):
            self.nights()
        os.rename(self.home / "inbox/Cooking", self.home / "inbox/recipes")

    def event_rename_a_private_folder(self):
        self.event_exchange()
        kind = self.random.choice(("encrypted", "ignored"))
        old, new = getattr(self, kind), f"{kind}-{self.count}"
        self.new_page(old)
        os.rename(self.home / old, self.home / new)
        setattr(self, kind, new)
        self.write_privacy_rules()
        rules = (self.home / ".mem/config.toml").read_text("utf-8")
        self.write(".mem/config.toml", rules.replace(f'"{old}/"', f'"{new}/"'))
        self.agree()
        self.event_exchange()

    # Git.

    def event_leave_an_old_branch_checked_out(self):
        self.commit()
        commit = self.random.choice(self.git("rev-list", "main").split())
        self.oracle.on_main = False
        self.git("checkout", "-qf", *self.random.choice((["--detach"], ["-B", "old"])), commit)
        with self.blocked("it was on another branch"):
            for _ in range(2):
                self.mem("show", "index.md")
                self.wait(10)
                self.cron()
        self.oracle.on_main = True
        self.git("checkout", "-qf", "main")

    def event_stop_in_a_rebase(self):
        """The commit that is still to be applied has a link."""
        self.commit()
        self.write(f"pending-{self.count}.md", text := self.link_to_any())
        self.commit()
        self.git(
            "-c",
            "sequence.editor=printf 'break\\n' | cat - \"$1\" >.git/todo; mv .git/todo",
            "rebase",
            "-qi",
            "HEAD~",
        )
        with self.blocked("a rebase was under way", [text]):
            self.mem("show", "index.md")
            self.wait(10)
            self.cron()
        self.git("rebase", "--abort")

    def event_lock_the_encrypted_folder(self):
        index = self.home / self.encrypted / "index.md"
        self.write(index, index.read_text("utf-8") + self.link_to_any())
        self.commit()
        self.git("config", "--remove-section", "filter.git-crypt")
        self.check_out_again(self.encrypted)
        with self.blocked("a folder was locked"):
            self.nights()
        self.unlock(self.home)
        self.check_out_again(self.encrypted)

    def event_work_on_the_laptop(self):
        self.new_page("inbox", root=self.laptop)
        self.mem("show", self.pick(trashed=False, root=self.laptop), root=self.laptop)
        self.cron(self.laptop)

    def event_exchange(self):
        with self.oracle.exchanging(self.home, self.laptop):
            merged = self.pull(self.laptop, self.home) and self.pull(self.home, self.laptop)
        if not merged:
            self.events["gave up on a merge"] += 1
            self.clone()

    def pull(self, root, source):
        for clone in (root, source):
            self.commit(clone)
        how = self.random.choice(("merge", "rebase"))
        command = ["pull", "-q", "--rebase" if how == "rebase" else "--no-rebase", source, "main"]
        for _ in range(20):
            if self.git(*command, root=root, check=False):
                return True
            with suppress(MemError):
                if (resolved := Vault(root).git_resolve()).problems or not resolved.kept:
                    break
            command = [how, "--continue"]
        self.git(how, "--abort", root=root, check=False)
        return False

    # Absence, agents and clocks.

    def event_go_away(self):
        """Cron goes on, and so may an agent. The owner may look in once."""
        agent, visit = self.random.random() < 0.6, self.random.randrange(10)
        for fortnight in range(self.random.randint(3, 7)):
            self.wait(14)
            if agent:
                self.hook()
            if fortnight == visit:
                self.mem("today", "Looked in.")
            self.cron()

    def hook(self):
        self.set_clocks()
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(self.now), "cwd": str(self.folder)}
        command = [sys.executable, "-m", "ai_memory_cli", "hook", "claude", "--vault", self.home]
        sent = json.dumps(event | {"prompt": "Why does the build fail on the second run?"})
        assert not subprocess.run(command, input=sent, capture_output=True, text=True).stderr

    def event_sweep_by_a_wrong_clock(self):
        self.clock_error = timedelta(days=self.random.choice((-1, 1)) * self.random.randint(400, 4000))
        if self.clock_error.days < 0:
            self.event_forget()
        self.cron()
        self.clock_error = timedelta()
