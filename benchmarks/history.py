"""The figures in docs/choosing-settings.md: python benchmarks/history.py [FOLDER]

FOLDER holds `*.log.gz` files. Each lists a vault's commits, oldest first: a line `@<author's epoch>`, then
its rows of `git log --name-status`. Without one, only the speed is measured.
"""

import gzip
import os
import random
import subprocess
import sys
import time
from bisect import bisect_left
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ai_memory_cli import MemError, Vault
from ai_memory_cli.core.pages.document import Document
from ai_memory_cli.core.values.page import Keys

LOG = ["git", "log", "--reverse", "--date-order", "--no-merges", "-M100%", "--raw", "-z", "--format=%at"]
RUNS = 5


def read_commits(log):
    commits = []
    for line in gzip.decompress(log.read_bytes()).decode().splitlines():
        if line.startswith("@"):
            commits.append((int(line[1:]), []))
        elif line:
            commits[-1][1].append(line.split("\t"))
    return commits


def made_up_commits(count=10_000, pages=2_000):
    """Five years. A commit adds a page or edits up to three, and recent pages are the likeliest."""
    dice, paths, commits = random.Random(0), [], []
    for number in range(count):
        if number % (count // pages) == 0:
            paths.append(f"folder{dice.randrange(20)}/page{number}.md")
            rows = [["A", paths[-1]]]
        else:
            chosen = {paths[-int(len(paths) ** dice.random())] for _ in range(dice.randint(1, 3))}
            rows = [["M", path] for path in sorted(chosen)]
        commits.append((1_600_000_000 + number * 5 * 365 * 86400 // count, rows))
    return commits


def plain_text(path, number, at):
    return f"{path} as of commit {number}\n"


def text_from_mem(path, number, at):
    """300 words under mem's keys. Every other commit only counts reads."""
    document = Document(f"{path} {number - number % 2}\n" + "word " * 300)
    keys = Keys("episodic", 1.0, False, at, at, number, at, content_hash=document.digest)
    return document.with_keys(keys).text


def build(folder, commits, write=plain_text):
    stream, texts = [], {}
    for number, (at, rows) in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter b <b@example.com> {at} +0000\ndata 0\n")
        for status, *paths in rows:
            text = write(paths[-1], number, at)
            if status[0] in "DR":
                text = texts.pop(paths[0], text)
                stream.append(f"D {paths[0]}\n")
            if status != "D":
                texts[paths[-1]] = text
                stream.append(f"M 100644 inline {paths[-1]}\ndata {len(text.encode())}\n{text}\n")
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
    return Vault(folder)


def show(name, policy):
    print(f"  {name:42} size {policy.size:.3f}  missed {policy.miss_rate:.3f}")


def compare_models(vault):
    found = vault.backtest(all_pages=True)
    print(f"  {found.pages} pages, {found.returns} returns, {found.since:%Y-%m} to {found.until:%Y-%m}")
    for policy in found.policies:
        show(policy.name + (f", {policy.days:.0f} days" if policy.days else ""), policy)

    def decay_with(half_life):
        vault.config("half_life_days", half_life)
        return vault.backtest(all_pages=True).policies[0]

    days = bisect_left(range(4096), found.policies[1].size, 1, key=lambda days: decay_with(days).size)
    show(f"decay at the size of fsrs, half-life {days}", decay_with(days))


def try_tuning(vault, label):
    for rate in ("2%", "5%", "10%"):
        try:
            tuned = vault.tune(rate, all_pages=True)
            show(f"tuned for {rate} on {label}, half-life {tuned.half_life_days}", tuned.held_out)
        except MemError as error:
            print(f"  tuned for {rate} on {label}: {error.code}")


def time_commands(folder):
    """Whole processes, in turns, so that the machine's load falls on all alike."""
    mem = [sys.executable, "-m", "ai_memory_cli"]
    commands = {"git log": LOG} | {
        f"mem {words}": [*mem, *words.split(), "--vault", "."]
        for words in ("backtest", "backtest --all", "tune")
    }
    seconds = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - start)
    log = median(seconds.pop("git log"))
    print(f"  {'git log':20} {log:.2f} s")
    for name, runs in seconds.items():
        took = median(runs)
        print(f"  {name:20} {took:.2f} s, {took / (3 * log + 1):.2f} of (3 × git log + 1 s)")


def main(logs):
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for log in logs:
            name, commits = log.name.removesuffix(".log.gz"), read_commits(log)
            print(name)
            vault = build(f"{scratch}/{name}", commits)
            try_tuning(vault, "all")
            try_tuning(build(f"{scratch}/{name}-young", commits[: len(commits) // 2]), "half")
            compare_models(vault)
        for write in (plain_text, text_from_mem):
            print(f"10,000 commits, {write.__name__.replace('_', ' ')}")
            vault = build(f"{scratch}/{write.__name__}", made_up_commits(), write)
            vault.adopt("*", "episodic")
            time_commands(vault.root)


if __name__ == "__main__":
    main(sorted(Path(sys.argv[1]).glob("*.log.gz")) if sys.argv[1:] else [])
