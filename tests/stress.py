"""Too long for CI: `python -m tests.stress kill|race|full-disk FOLDER`. It needs Linux or macOS.

`full-disk` fills the file system that FOLDER is on, so give it a small one of its own:
`mount -t tmpfs -o size=2m tmpfs FOLDER`.
"""

import argparse
import os
import random
import re
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ai_memory_cli import MemError

from .notes import Notes, theirs

PAGES, DAYS = 60, 12
rng = random.Random(1)


def build(root):
    """Cold pages, read pages, a trash, and a journal that is archived. Returns each page's text by name."""
    shutil.rmtree(root, ignore_errors=True)
    notes = Notes(root, '[[rules]]\nmatch = "journal/**"\ntier = "episodic"\nwhen_cold = "archive"\n')
    notes.write("people/ann.md", "Ann.\n")
    for number in range(DAYS):
        text = f"Met [Ann](../people/ann.md), as on [another day](day-{number // 2}.md). " * 20
        notes.write(f"journal/day-{number}.md", text, age=300)
    for number in range(PAGES):
        notes.page(f"{number % 3}/{number}.md", f"Page {number}. " * 200, age=100, mine="yes  # kept")
    notes.vault.forget(*(f"0/{number}.md" for number in range(0, PAGES, 3)))
    for number in range(1, PAGES, 3):
        notes.vault.show(f"1/{number}.md")
    return notes, pages(root)


def pages(root):
    files = list(root.rglob("*.md"))
    assert len(files) == len({file.name for file in files}), "a page is doubled"
    return {file.name: as_written(theirs(file.read_bytes())) for file in files}


def as_written(data):
    """With the links as they are outside the archive."""
    return data.replace(b"../../journal/", b"").replace(b"../../", b"../")


def commands(vault):
    live = [f"{number % 3}/{number}.md" for number in range(PAGES) if number % 3]
    return [
        lambda: vault.sweep(yes=True),
        lambda: vault.sync(backfill=True),
        lambda: vault.pin(*live),
        lambda: vault.forget(*live),
        lambda: vault.promote(*live),
        lambda: vault.undo(vault.choose("trash", *(path for path in live if path[0] == "2"))),
        lambda: vault.restore(everything=True),
        lambda: vault.sweep(yes=True) and vault.restore("journal/"),
        lambda: vault.restore(*(f"0/{number}.md" for number in range(0, PAGES, 3))),
    ]


def check(notes, before):
    assert pages(notes.root) == before, "a page is lost or torn"
    assert notes.vault.sweep(yes=True).problems == ()
    assert pages(notes.root) == before
    assert all(b"access_count: 1\n" in file.read_bytes() for file in notes.root.glob("**/1/*.md")), (
        "a read is lost"
    )
    for file in notes.root.glob("**/journal/*.md"):
        links = re.findall(r"\]\((.+?)\)", file.read_text())
        assert all((file.parent / link).exists() for link in links), "a link is broken"
    assert not list(notes.root.glob(".mem/local/tmp/*")), "a temporary file stays"


def in_child(work):
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    except BaseException:
        os._exit(1)


def kill(folder, rounds):
    """Counts only the kills that land while the command is running."""
    durations, killed = {}, 0
    while killed < rounds:
        notes, before = build(folder / "vault")
        index = rng.randrange(len(choices := commands(notes.vault)))
        start, pid = time.perf_counter(), in_child(choices[index])
        if index in durations:
            time.sleep(rng.uniform(0, durations[index]))
            os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert code in (0, -signal.SIGKILL)
        durations.setdefault(index, time.perf_counter() - start)
        killed += bool(code)
        check(notes, before)
    return f"{killed} kills"


def full_disk(folder, rounds):
    assert shutil.disk_usage(folder).total < 2**26, "FOLDER must be on a file system of under 64 MB"
    outcomes = Counter()
    for _ in range(rounds):
        notes, before = build(folder / "vault")
        filler = folder / "filler"
        filler.write_bytes(bytes(max(0, shutil.disk_usage(folder).free - rng.randrange(0, 16_384))))
        try:
            outcomes["partly done" if rng.choice(commands(notes.vault))().problems else "done"] += 1
        except MemError:
            outcomes["refused"] += 1
        filler.unlink()
        check(notes, before)
    return dict(outcomes)


def race(folder, rounds):
    """An editor saves every page once, at random moments of a sweep. Each save must end up in a live page."""
    saves = 0
    for _ in range(rounds):
        notes, _ = build(folder / "vault")
        notes.vault.sync()
        buffers = {file: file.read_bytes() + b"Typed.\n" for file in notes.root.glob("[12j]*/*.md")}
        pid = in_child(lambda vault=notes.vault: vault.sweep(yes=True))
        for file in rng.sample(sorted(buffers), len(buffers)):
            time.sleep(rng.uniform(0, 0.003))
            target = rng.choice([file, file.with_suffix(".swp")])
            target.write_bytes(buffers[file])
            with suppress(FileNotFoundError):
                file.with_suffix(".swp").rename(file)
        assert os.waitpid(pid, 0)[1] == 0
        assert all(file.exists() and file.read_bytes().endswith(b"Typed.\n") for file in buffers), (
            "a save is lost"
        )
        saves += len(buffers)
    return f"{saves} saves"


if __name__ == "__main__":
    trials = {"kill": kill, "race": race, "full-disk": full_disk}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        print("Nothing lost:", trials[options.trial](options.folder, options.rounds))
