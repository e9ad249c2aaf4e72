"""How well `search` ranks, and what its relevance floor lets through, beside plain FTS5 BM25.

    python benchmarks/search_quality.py SET... [--mode keyword|hybrid] [--keep FOLDER]

A set is JSON, plain or gzipped: `{pages: {path: text}, queries: [[question, [path]]]}`, or LoCoMo's own file.
`SET:turkish` runs it with `search.languages` set. Every question is asked.

For the floor, a vault holds half of a set's pages, and questions about the rest have no answer in it.
It holds the first half, and then alternate pages, which leaves it the neighbours of each missing page.
"""

import argparse
import gzip
import json
import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from math import log2
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import locomo
from timing import print_head, print_row, workspace

from ai_memory_cli import Vault

MODES = ("keyword", "hybrid")
MOST_TO_HALVE = 1000  # pages. Half of a larger set still has pages that answer in all but their label


class Collection(NamedTuple):
    """What goes into one vault, and what is asked of it."""

    pages: dict[str, str]
    queries: list[tuple[str, set[str]]]
    now: datetime = datetime(2030, 1, 1, tzinfo=UTC)


class Answer(NamedTuple):
    wanted: set[str]
    found: list[str]
    is_strong: bool = False  # whether any hit is
    reads: int = 0

    @property
    def ndcg(self):
        gain = sum(1 / log2(rank + 2) for rank, path in enumerate(self.found[:10]) if path in self.wanted)
        return gain / sum(1 / log2(rank + 2) for rank in range(min(10, len(self.wanted))))

    @property
    def recall(self):
        return len(self.wanted.intersection(self.found[:5])) / len(self.wanted)


def load(file):
    data = file.read_bytes()
    data = json.loads(gzip.decompress(data) if file.suffix == ".gz" else data)
    if isinstance(data, list):
        return [Collection(*locomo.conversation(sample, f"c{n}")) for n, sample in enumerate(data)]
    return [Collection(data["pages"], [(question, set(paths)) for question, paths in data["queries"]])]


def halves(collection):
    paths = sorted(collection.pages, key=lambda path: (len(path), path))  # p2 before p10
    for name, kept in (("first half", paths[: len(paths) // 2]), ("alternate pages", paths[::2])):
        queries = [(question, wanted.intersection(kept)) for question, wanted in collection.queries]
        yield name, Collection({path: collection.pages[path] for path in kept}, queries)


def plain_bm25(collection):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, text, tokenize = 'porter unicode61')"
        )
        db.executemany("INSERT INTO pages VALUES (?, ?)", collection.pages.items())
        for question, wanted in collection.queries:
            match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            rows = db.execute("SELECT path FROM pages(?) ORDER BY rank LIMIT 10", (match,)) if match else ()
            yield Answer(wanted, [path for (path,) in rows])


def search(collection, root, language, mode):
    if not root.exists():
        for path, text in collection.pages.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
    (root / ".mem").mkdir(exist_ok=True)
    settings = f'[search]\nlanguages = ["{language}"]\n' if language else ""
    (root / ".mem/config.toml").write_text(settings, encoding="utf-8")
    vault = Vault(root, clock=lambda: collection.now)
    if mode == "hybrid":
        vault.embed()
    for question, wanted in collection.queries:
        hits = vault.search(question, mode=mode, track=False).hits
        is_strong, reads = any(not hit.weak for hit in hits), sum(hit.top for hit in hits)
        yield Answer(wanted, [hit.path for hit in hits], is_strong, reads)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", metavar="SET")
    parser.add_argument("--mode", choices=MODES, help="default: both")
    parser.add_argument("--keep", help="a folder that keeps the vaults and their vectors for the next run")
    options = parser.parse_args()
    modes = [options.mode] if options.mode else MODES
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # keep the model
    floors = []
    with workspace(options.keep) as folder:
        print_head("set", "questions", "ranking", "nDCG@10", "recall@5", "a strong hit", "reads a search")
        for given in options.sets:
            file, language = re.fullmatch(r"(.+?)(?::([a-z]+))?", given).groups()
            collections, name = load(Path(file)), Path(file).name.partition(".")[0]
            label = f"{name}, {language}" if language else name
            for mode in ("plain BM25", *modes):
                answers = [
                    answer
                    for n, own in enumerate(collections)
                    for answer in (
                        search(own, folder / f"{name}-{n}", language, mode)
                        if mode in MODES
                        else plain_bm25(own)
                    )
                ]
                print_row(label, len(answers), mode, *ranking_cells(answers, has_floor=mode in MODES))
            if len(collections) == 1 and len(collections[0].pages) <= MOST_TO_HALVE:
                for cut, half in halves(collections[0]):
                    for mode in modes:
                        answers = list(search(half, folder / f"{name}, {cut}", language, mode))
                        floors.append((label, cut, mode, *floor_cells(answers)))
    print()
    print_head("set", "in the vault", "mode", "answerable, with a strong hit", "unanswerable, with a read")
    for row in floors:
        print_row(*row)


def ranking_cells(answers, *, has_floor):
    return (
        f"{mean(answer.ndcg for answer in answers):.3f}",
        f"{mean(answer.recall for answer in answers):.3f}",
        f"{mean(answer.is_strong for answer in answers):.0%}" if has_floor else "",
        f"{mean(answer.reads for answer in answers):.1f}" if has_floor else "",
    )


def floor_cells(answers):
    return (
        f"{mean(answer.is_strong for answer in answers if answer.wanted):.1%}",
        f"{mean(answer.reads > 0 for answer in answers if not answer.wanted):.1%}",
    )


if __name__ == "__main__":
    main()
