"""Three clones live through 300 days, and are checked against a model that knows nothing of files or git."""

import os
import random
import re
from collections import defaultdict

import pytest

from .clones import LONG, attempt, keys_of, pair, settle
from .notes import stamp

WINDOW = 120
SETTINGS = f"""
[decay]
half_life_days = 12
mu = 0.15
hard_delete_after_days = {WINDOW}

[[rules]]
match = "tiny/"
tier = "episodic"
"""
PATHS = [f"{folder}/{number}.md" for folder in ("long", "tiny") for number in range(9)]


def page_at(notes, place):
    """A path may hold several pages in turn. Each has a name of its own in its text."""
    return re.search(r"\w+/\d take \d+", notes.read(place))[0]


class Model:
    """Each counted read is an event, and a pull passes events on."""

    def __init__(self):
        self.counted = defaultdict(set)  # page → times
        self.queued = defaultdict(list)

    def fold(self, page):
        for at in self.queued.pop(page, ()):
            if all(at >= other + 60 for other in self.counted[page]):
                self.counted[page].add(at)

    def learn(self, other):
        for page, times in other.counted.items():
            self.counted[page] |= times


class World:
    def __init__(self, notes, seed, monkeypatch):
        self.random, self.monkeypatch = random.Random(seed), monkeypatch
        notes.configure(SETTINGS)
        self.used_at = {}
        for path in PATHS:
            self.create(notes, path)
        self.clones = [notes, pair(notes, "second"), pair(notes, "third")]
        self.models = [Model() for _ in self.clones]
        self.edits = defaultdict(list)
        self.seen = defaultdict(int)

    def create(self, notes, path):
        page = f"{path.removesuffix('.md')} take {len(self.used_at)}"
        self.used_at[page] = notes.now
        if path.startswith("tiny"):
            notes.write(path, f"{page}\n")
        else:
            notes.page(path, LONG.replace("page", f"page called {page}"))

    def wait(self, **time):
        for clone in self.clones:
            clone.wait(**time)
        for role in ("AUTHOR", "COMMITTER"):
            self.monkeypatch.setenv(f"GIT_{role}_DATE", stamp(clone.now))

    def step(self):
        who = self.random.randrange(3)
        notes, model = self.clones[who], self.models[who]
        action = self.random.choices(["show", "touch", "edit", "sweep", "pull"], [2, 2, 2, 3, 2])[0]
        if action == "sweep":
            return self.sweep(who)
        if action == "pull":
            return self.pull(who, (who + self.random.choice((1, 2))) % 3)
        path = self.random.choice(PATHS[who::3] if action == "edit" else PATHS)  # each edits its own
        if not notes.has(path):
            if action == "edit" and self.random.random() < 0.5:
                self.create(notes, path)
                self.seen["reused"] += 1
                notes.commit()
            return None
        page = page_at(notes, path)
        self.used_at[page] = notes.now
        if action == "show":
            notes.vault.show(path)
            model.queued[page].append(notes.now.timestamp())
        elif action == "touch":
            notes.as_actor(f"clone {who}").touch(path)
            model.fold(page)
            model.counted[page].add(notes.now.timestamp())
        else:
            self.edits[page].append(f"Edit {len(self.edits[page])} of {page}.\n")
            notes.write(path, notes.read(path) + self.edits[page][-1])
        return None if action == "show" else notes.commit()

    def sweep(self, who):
        notes = self.clones[who]
        report = notes.vault.sweep(yes=True, commit=True)
        assert report.commit.left_out == ()
        for problem in report.problems:  # a page that is wanted back, and whose path a new one has
            assert "its path is taken" in problem.message
            self.seen["stranded"] += 1
        for what in ("trashed", "revived", "purged"):
            self.seen[what] += len(getattr(report, what))
        for page in self.used_at:
            self.models[who].fold(page)

    def pull(self, who, source):
        notes = self.clones[who]
        if not attempt(notes, "pull", "-q", "--no-rebase", self.clones[source].root, "main"):
            self.seen["resolved"] += len(settle(notes))
        self.models[who].learn(self.models[source])


class RebasingWorld(World):
    """Clones rebase on one shared repository, and push to it."""

    def __init__(self, notes, seed, monkeypatch):
        super().__init__(notes, seed, monkeypatch)
        self.hub, self.pushed = notes.root.parent / "hub.git", Model()
        notes.git("clone", "-q", "--bare", ".", self.hub)

    def pull(self, who, source):
        notes = self.clones[who]
        if not attempt(notes, "pull", "-q", "--rebase", self.hub, "main"):
            self.seen["resolved"] += len(settle(notes))
        notes.git("push", "-q", self.hub, "main")
        self.models[who].learn(self.pushed)
        self.pushed.learn(self.models[who])


@pytest.mark.parametrize("seed", os.environ.get("SIMULATION_SEEDS", "merge-1 rebase-1 merge-5").split())
def test_three_clones_converge(notes, monkeypatch, seed):
    """For more: SIMULATION_SEEDS="merge-2 rebase-2" pytest tests/test_git_simulation.py"""
    world = (RebasingWorld if seed.startswith("rebase") else World)(notes, seed, monkeypatch)
    for _ in range(300 * 2):
        world.wait(hours=12)
        world.step()
    for who in range(3):
        world.wait(seconds=0.25)  # as cron starts them: in one second
        world.sweep(who)
    for who, source in ((1, 2), (2, 1), (0, 2)):
        world.pull(who, source)
    world.sweep(0)
    world.pull(0, 1)
    for who in (1, 2):
        world.pull(who, 0)
        world.sweep(who)

    assert notes.snapshot() == world.clones[1].snapshot() == world.clones[2].snapshot()
    print(dict(world.seen))
    assert world.seen["trashed"] and world.seen["revived"] and world.seen["reused"]
    places = defaultdict(list)
    for place in notes.snapshot():
        if place.endswith(".md"):
            places[page_at(notes, place)].append(place)
    counts, expected = {}, {}
    for page, used_at in world.used_at.items():
        if page not in places:
            assert (notes.now - used_at).days > WINDOW
            continue
        [place] = places[page]
        assert notes.read(place).endswith("".join(world.edits[page]))
        counts[page] = keys_of(notes, place).access_count or 0
        expected[page] = len(world.models[0].counted[page])
    assert counts == expected
