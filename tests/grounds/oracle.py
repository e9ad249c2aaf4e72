"""What may happen to a page's text. It imports nothing from mem, and goes by the disk and the true time.

Each page holds one word that no other has, such as `word12x`. A private page's word is `secret12x`.
"""

import codecs
import re
import subprocess
import tomllib
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from pathlib import PurePosixPath

LOCKED = b"\0GITCRYPT\0"
_WORD = re.compile(r"(?:word|secret)\d+x")
_ABSENCE, _WEEK, _SLACK = timedelta(days=30), timedelta(days=7), timedelta(hours=1)


def texts(root):
    """Every page on the disk, by its path. The oracle has the key to those that are locked."""
    found = {}
    for top in root.iterdir():
        if top.name not in (".git", ".mem"):
            for file in top.rglob("*.md") if top.is_dir() else [top] * (top.suffix == ".md"):
                data = file.read_bytes()
                text = data.removeprefix(LOCKED).decode()
                path = file.relative_to(root).as_posix()
                found[path] = codecs.decode(text, "rot13") if data.startswith(LOCKED) else text
    return found


def places(pages):
    found = defaultdict(list)
    for path, text in pages.items():
        for word in set(_WORD.findall(text)):
            found[word].append(path)
    return dict(found)


def in_trash(path):
    return path.startswith(".trash/")


def home_of(path):
    return re.sub(r"~\d+\.md$", ".md", path.removeprefix(".trash/"))


def links_in(pages):
    return {name for text in pages for name in re.findall(r"\[\[([^]]+)\]\]", text)}


def rule_for(path, settings):
    """The last one that matches. The rules here each name one folder."""
    return ([{}] + [rule for rule in settings.get("rules", []) if path.startswith(rule["match"])])[-1]


def settings_of(root):
    return tomllib.loads((root / ".mem/config.toml").read_text("utf-8"))


class Oracle:
    def __init__(self, clock):
        self.clock = clock
        self.uses = []  # when the owner did anything, on any machine
        self.forgotten, self.precious, self.purged = set(), set(), set()
        self.first_trashed = {}  # by word, in any clone
        self.put_back = {}  # by word: when it was first in a trash again after its last purge
        self.trashed_since = {}  # by clone and word
        self.seen = Counter()
        self.on_main = True

    def owner_was_here(self):
        self.uses.append(self.clock())

    def look(self, root):
        """After anything but a command of mem's: note the pages that have turned up in the trash."""
        pages = texts(root)
        if not self.on_main:  # a look at another branch is no break in a page's time in the trash
            return pages
        trashed = {word for word, paths in places(pages).items() if any(map(in_trash, paths))}
        for word in trashed:
            if (root, word) not in self.trashed_since:
                if word in self.purged:
                    self.put_back.setdefault(word, self.clock())
                self.trashed_since[root, word] = self.put_back.get(word) or self.first_trashed[word]
        for key in [key for key in self.trashed_since if key[0] == root and key[1] not in trashed]:
            del self.trashed_since[key]
        return pages

    @contextmanager
    def watching(self, root, command, *, attended, obstacle, hidden=()):
        """One command of mem's. `obstacle` says why it may delete nothing, and `hidden` texts can link."""
        pages, settings = self.look(root), settings_of(root)
        yield
        before, after = places(pages), places(texts(root))
        linked = links_in([*hidden, *(text for path, text in pages.items() if not in_trash(path))])
        for word, paths in before.items():
            now_at = after.get(word, [])
            assert len(now_at) <= len(paths), f"{command} doubled {paths}: {now_at}"
            if not now_at:
                for path in paths:
                    fault = self._fault(root, word, path, settings, linked, attended) or obstacle
                    assert command in ("sweep", "purge") and not fault, f"{command} deleted {path}: {fault}"
                self.purged.add(word)
                self.put_back.pop(word, None)
                self.seen["purged"] += 1
            elif sum(map(in_trash, now_at)) > sum(map(in_trash, paths)):
                assert word not in self.precious, f"{command} trashed {paths}, which the rules protect"
                (self.put_back if word in self.purged else self.first_trashed).setdefault(word, self.clock())
                self.trashed_since.setdefault((root, word), self.clock())
                self.seen["trashed"] += 1
            elif now_at != paths:
                self.seen["archived" if now_at[0].startswith("Archive/") else "came back"] += 1

    def _fault(self, root, word, path, settings, linked, attended):
        if not in_trash(path):
            return "it was not in the trash"
        window = timedelta(days=settings["decay"]["hard_delete_after_days"])
        if (lain := self.clock() - self.trashed_since.get((root, word), self.clock())) < window - _SLACK:
            return f"it had lain in the trash for only {lain.days} days"
        if word not in self.forgotten:
            if rule_for(home_of(path), settings).get("tier") != "episodic":
                return "today's rules would not take it"
            if PurePosixPath(home_of(path)).stem in linked:
                return "a live page links to it"
        if not (attended or self._owner_is_back()):
            return "nobody had been there for a week"
        return None

    def _owner_is_back(self):
        times = [*self.uses, self.clock()]
        returns = [later for earlier, later in pairwise(times) if later - earlier > _ABSENCE + _SLACK]
        return not returns or self.uses[-1] - returns[-1] >= _WEEK - _SLACK

    @contextmanager
    def exchanging(self, *roots):
        """A pull may take a page from one clone, but not from all, unless it was purged on good grounds."""
        before = {word for root in roots for word in places(texts(root))}
        yield
        after = {word for root in roots for word in places(self.look(root))}
        assert not before - after - self.purged, f"a merge lost {before - after - self.purged}"

    def check_nothing_leaked(self, root):
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        objects = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
        assert b"word" in objects
        assert not (leaked := re.findall(rb"secret\d+x", objects)), f"git has {set(leaked)} in the clear"

    def check_the_job_was_done(self, root, old_words, ever_linked):
        """Each of these pages is long cold, in a vault that has been in use all the while."""
        settings, pages = settings_of(root), texts(root)
        left = places({path: text for path, text in pages.items() if not self._is_renewed_ahead(text)})
        for word in old_words & left.keys():
            for path in left[word]:
                rule = rule_for(home_of(path), settings)
                if rule.get("when_cold") == "archive":
                    raise AssertionError(f"{path} was never archived")
                is_plain = PurePosixPath(home_of(path)).stem not in ever_linked
                assert not (is_plain and rule.get("tier") == "episodic"), f"{path} is still there"

    def _is_renewed_ahead(self, text):
        """A fast clock can date a page's renewal years ahead. That errs towards keeping, and is allowed."""
        return any(day > f"{self.clock():%F}" for day in re.findall(r"(?m)^restored_at: ([\d-]+)", text))
