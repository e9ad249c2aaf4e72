"""How fast `mem search` is, as a whole process.

python benchmarks/search_speed.py qmd NOTES [--qmd PROGRAM]   beside qmd, on copies of a folder of notes
python benchmarks/search_speed.py scale [--pages N ...]       beside a warm dry run, on generated pages
"""

import argparse
import os
import shutil
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from timing import MEM, medians, print_head, print_row, run, vault, workspace
from vaults import SHAPES

QUERIES = (
    "graph view",
    "how do I publish my notes with github pages",
    "template",
    "rename a note and update its links",
    "keyboard shortcuts",
)


def copy_notes(source, root, pages):
    """Each line of prose gets its copy's number, so that neither tool can share work between copies."""
    files = sorted(source.rglob("*.md"))
    for number, file in zip(range(pages), cycle(files), strict=False):
        copy = number // len(files)
        lines = file.read_text(encoding="utf-8", errors="replace").split("\n")
        text = "\n".join(f"{line} {copy}" if line.endswith(".") else line for line in lines)
        target = root / f"copy-{copy}" / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(f"{text}\n{copy}\n", encoding="utf-8")


def searching(root, queries, *options):
    """A case that asks the next query each time."""
    asked = cycle(queries)
    return lambda: run(MEM, "search", next(asked), "--json", "--vault", root, *options)


def beside_qmd(folder, options):
    root, home = folder / "notes", folder / "qmd-home"
    if not root.exists():
        copy_notes(options.notes, root, options.pages)
        time.sleep(2)  # until mem trusts the files' stamps

    def qmd(*command):
        return run("env", "-u", "XDG_CACHE_HOME", f"HOME={home}", options.qmd, *command)

    def first_index():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        return qmd("collection", "add", root, "--name", "notes")

    keyword, asked = searching(root, QUERIES, "--mode", "keyword"), cycle(QUERIES)

    def first_search():
        shutil.rmtree(folder / "cache", ignore_errors=True)
        return keyword()

    first = medians({"qmd": first_index, "mem": first_search}, 3)
    cases = {
        "update": lambda: qmd("update"),
        "search": lambda: qmd("search", next(asked), "-n", 10, "--json"),
        "keyword": keyword,
    }
    if options.hybrid:
        embedding = run(MEM, "embed", "--vault", root)
        print(f"`mem embed` took {embedding.seconds:.0f} s and {embedding.megabytes:.0f} MB.")
        cases["hybrid"] = searching(root, QUERIES, "--mode", "hybrid")
    update, search, keyword, *hybrid = (timing.seconds for timing in medians(cases, options.repeat).values())
    print_head("mem", "seconds", "qmd", "seconds", "mem is faster by")
    for ours, own, theirs, other in (
        ("first search, with its index", first["mem"].seconds, "first index", first["qmd"].seconds),
        ("keyword search", keyword, "`update` and `search`", update + search),
        ("keyword search", keyword, "`search` alone", search),
        *(("hybrid search", own, "`update` and `search`", update + search) for own in hybrid),
    ):
        print_row(ours, f"{own:.2f}", theirs, f"{other:.2f}", f"{other / own:.1f}x")


def at_scale(folder, pages, options):
    root = vault(folder, pages, options.shape)
    sample = (file.read_text() for file, _ in zip(root.rglob("*.md"), range(200), strict=False))
    words = [word for word, _ in Counter(" ".join(sample).split()).most_common() if word.isalpha()]
    shutil.rmtree(folder / "cache", ignore_errors=True)
    first = searching(root, [words[500]], "--no-track")()
    cases = {
        "dry run": lambda: run(MEM, "sweep", "--dry-run", "--json", "--vault", root),
        "rare": searching(root, [f"{words[900]} {words[1500]}"], "--no-track"),
        "mixed": searching(root, [" ".join(words[n] for n in (20, 60, 150, 400, 900))], "--no-track"),
        "common": searching(root, [" ".join(words[15:18])], "--no-track"),
        "filtered": searching(root, [words[20]], "--no-track", "--tag", "no-such-tag"),
    }
    dry, *searches = (timing.seconds for timing in medians(cases, options.repeat).values())
    cells = (f"{seconds:.2f} s, {seconds / dry:.1f}x" for seconds in searches)
    print_row(f"{pages:,}", f"{first.seconds:.1f} s, {first.megabytes:.0f} MB", f"{dry:.2f} s", *cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", help="a folder that keeps the vaults for the next run")
    parser.add_argument("--repeat", type=int, default=15)
    kinds = parser.add_subparsers(dest="kind", required=True)
    peer, scale = kinds.add_parser("qmd"), kinds.add_parser("scale")
    peer.add_argument("notes", type=Path)
    peer.add_argument("--qmd", default="qmd")
    peer.add_argument("--hybrid", action="store_true", help="also embed the notes, which takes minutes")
    peer.add_argument("--pages", type=int, default=6500)
    scale.add_argument("--pages", type=int, nargs="+", default=[100, 10_000, 100_000])
    scale.add_argument("--shape", choices=SHAPES, default="usual")
    options = parser.parse_args()
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # keep the model
    with workspace(options.keep) as folder:
        if options.kind == "qmd":
            return beside_qmd(folder, options)
        kinds = (
            "two rare words",
            "five mixed words",
            "three common words",
            "a common word, filtered to none",
        )
        print_head("pages", "first search", "warm dry run", *kinds)
        for pages in options.pages:
            at_scale(folder, pages, options)
    return None


if __name__ == "__main__":
    main()
