"""A year of nightly `sweep --commit`, with an absence of three months, a wrong clock and a second clone.

To live it on real notes, through the real command: YEAR_VAULT=path/to/notes pytest -s tests/test_year.py
"""

import os
import random
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ai_memory_cli import BrakeError

from .clones import attempt, pair, save, settle
from .notes import MEM, stamp

REAL = os.environ.get("YEAR_VAULT")
WINDOW, AWAY, FAST, SLOW, PROTECTED = 180, range(150, 240), 270, 30, 130  # days
STEP = 1 if REAL else 5


def files(notes, *, trashed):
    found = (file.relative_to(notes.root).as_posix() for file in notes.root.rglob("*.md"))
    homes = {path.removeprefix(".trash/") for path in found if path.startswith(".trash/") == trashed}
    return {path for path in homes if "/." not in f"/{path}"}


def linked_names(notes):
    """By a plain reading of wikilinks, which shares nothing with mem's."""
    texts = (re.sub(r"(?s)```.*?```|`[^`\n]*`", "", notes.read(path)) for path in files(notes, trashed=False))
    return {name.casefold() for text in texts for name in re.findall(r"\[\[([^]|#]+)\]\]", text)}


def sweep(notes, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", stamp(notes.now))
    if REAL:
        command = [*MEM, "sweep", "-q", "--commit", "--vault", notes.root]
        done = subprocess.run(command, env=notes.env(), capture_output=True, encoding="utf-8")
        assert done.returncode in (0, 3), done.stderr
        return done.returncode == 0
    with suppress(BrakeError):
        return not notes.vault.sweep(commit=True).failed
    return False


def test_a_year_purges_only_what_nothing_spoke_for_and_on_time(notes, monkeypatch):
    rng = random.Random(os.environ.get("YEAR_SEED", "1"))
    if REAL:
        shutil.copytree(REAL, notes.root, dirs_exist_ok=True)
    for number in range(40):
        notes.page(f"{'shelf' if number < 5 else 'old'}/page-{number}.md", f"Page {number}.", age=2 * number)
    notes.page("hub.md", "Links.", pinned=True)
    notes.page("mistake.md", "To be forgotten.", tier="semantic")
    notes.vault.adopt("*", "episodic")
    other = pair(notes)
    trashed_on, seen, late = {}, Counter(), set()

    for day in range(STEP, 366, STEP):
        for clone in (notes, other):
            clone.wait(STEP)
        if day not in AWAY:
            target = Path(rng.choice(sorted(files(notes, trashed=False) | trashed_on.keys()))).stem
            notes.write(f"daily/day-{day}.md", f"Day {day}. " + f"[[{target}]]" * (rng.random() < 0.3))
            other.vault.show(rng.choice(sorted(files(other, trashed=False))))
            if day % 25 == 0:
                notes.write("hub.md", notes.read("hub.md") + f"[[{target}]]\n")
            save(notes)
        if day == PROTECTED:
            notes.vault.adopt("shelf/", "semantic")
        if day == SLOW:
            notes.wait(-2000)
            notes.vault.forget("mistake")
            notes.wait(2000)
        before, linked = files(notes, trashed=True), linked_names(notes)
        if day == FAST:
            notes.wait(3650)
            sweep(notes, monkeypatch)
            notes.wait(-3650)
            assert files(notes, trashed=True) >= before
        if not sweep(notes, monkeypatch):
            seen["braked"] += 1
            if day not in AWAY:  # someone is there to look at the list and agree
                notes.vault.sweep(yes=notes.vault.sweep(dry_run=True), commit=True)
        after, live = files(notes, trashed=True), files(notes, trashed=False)
        assert day in AWAY or f"daily/day-{day}.md" in live
        for path in before - after - live:
            assert day - trashed_on[path] >= WINDOW, path
            assert day not in range(AWAY.start + 30, AWAY.stop + 7), path
            assert Path(path).stem.casefold() not in linked or path == "mistake.md", path
            assert not path.startswith("shelf/"), path
            seen["purged"] += 1
        seen["revived"] += len(before & live)
        if day % 10 == 0 and day not in AWAY:
            other.vault.sync(commit=True)
            for clone, source in ((notes, other), (other, notes)):
                save(source)
                save(clone)
                if not attempt(clone, "pull", "-q", "--no-rebase", source.root, "main"):
                    settle(clone)
        trashed_on = {path: trashed_on.get(path, day) for path in files(notes, trashed=True)}
        if day > AWAY.stop + 7:
            overdue = {path for path, at in trashed_on.items() if day - at > WINDOW + STEP}
            spared = {entry.path for entry in notes.vault.trash().pages if entry.spared} if overdue else set()
            # A page whose last linker has gone tonight is purged by the next sweep.
            assert not late & (late := overdue - spared - files(notes, trashed=False)), day

    print(dict(seen), f"{len(live)} live, {len(trashed_on)} in the trash, {len(spared)} of them spared")
    assert seen["purged"] > 20 and seen["revived"] and seen["braked"]
    assert not notes.has(".trash/mistake.md") and notes.has("shelf/page-4.md")
