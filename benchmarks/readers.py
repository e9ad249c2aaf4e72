"""An import beside the bare safe writes of its pages, and a warm dry run with and without editors' files."""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import msgpack
from timing import MEM, medians, print_head, print_row, run, vault, workspace

# The pages' bytes come in one file. Each is written, flushed and renamed into place.
BARE_WRITES = """
import os, sys
folder = sys.argv[1]
for number, data in enumerate(open(sys.argv[2], "rb").read().split(b"\\0")):
    with open(f"{folder}/temporary", "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.rename(f"{folder}/temporary", f"{folder}/{number}.md")
"""
WORDS = [
    "the",
    "deploy",
    "queue",
    "cache",
    "runs",
    "on",
    "Tuesday,",
    "key",
    "task",
    "billing",
    "needs",
    "a",
    "test",
]


def export(folder, kind, count):
    rng = random.Random(1)

    def record(number):
        text, at = " ".join(rng.choices(WORDS, k=40)), f"2026-0{rng.randint(1, 5)}-14 08:30:00"
        return {
            "engram": {
                "id": number + 1,
                "content": text,
                "category": "task",
                "created_at": at,
                "updated_at": at,
            },
            "mem0": {"id": f"m{number}", "memory": text, "user_id": "me", "created_at": at},
            "mcp-memory": {"type": "entity", "name": f"Thing {number}", "observations": [text]},
        }[kind]

    file = folder / f"{kind}.jsonl"
    file.write_text("\n".join(json.dumps(record(number)) for number in range(count)), encoding="utf-8")
    return file


def imports(folder, kind, count, repeat):
    source, pages = export(folder, kind, count), folder / "pages"

    def mem():
        root = Path(tempfile.mkdtemp(dir=folder))
        os.sync()
        timing = run(MEM, "import", kind, source, "--vault", root)
        pages.write_bytes(b"\0".join(page.read_bytes() for page in root.rglob("*.md")))
        return timing

    def bare():
        os.sync()
        return run(sys.executable, "-c", BARE_WRITES, tempfile.mkdtemp(dir=folder), pages)

    ours, floor = (timing.seconds for timing in medians({"mem": mem, "bare": bare}, repeat).values())
    print_row(kind, f"{count:,}", f"{floor:.2f} s", f"{ours:.2f} s, {ours / floor:.2f}x")


def add_editors(root, home):
    """26 recent notes, 20 tabs, 200 bookmarks, and both vims' files with 100 notes and a long history."""
    files = sorted(root.rglob("*.md"))[:200]
    paths = [file.relative_to(root).as_posix() for file in files]
    tabs = [{"type": "leaf", "state": {"type": "markdown", "state": {"file": path}}} for path in paths[:20]]
    (root / ".obsidian").mkdir()
    layout = json.dumps({"main": {"children": tabs}, "lastOpenFiles": paths[:26]}, indent=2)
    for name in ("workspace.json", "workspace-mobile.json"):
        (root / ".obsidian" / name).write_text(layout, encoding="utf-8")
    items = [{"type": "file", "path": path} for path in paths]
    (root / ".obsidian/bookmarks.json").write_text(json.dumps({"items": items}), encoding="utf-8")
    marks = "".join(f'|4,39,1,0,1700000000,"{file}"\n' for file in files[:100])
    (home / "nvim/shada").mkdir(parents=True)
    (home / ".viminfo").write_text(':write\n|2,0,1700000000,,"write"\n' * 2000 + marks, encoding="utf-8")
    entries = [4, 1700000000, 8, [0, "write"]] * 10_000
    entries += [part for file in files[:100] for part in (8, 1700000000, 0, {"f": str(file)})]
    (home / "nvim/shada/main.shada").write_bytes(b"".join(map(msgpack.packb, entries)))


def editors(folder, pages, repeat):
    plain, root = vault(folder, pages), Path(tempfile.mkdtemp(dir=folder))
    empty, home = (Path(tempfile.mkdtemp(dir=folder)) for _ in range(2))
    shutil.copytree(plain, root, dirs_exist_ok=True)
    add_editors(root, home)

    def dry_run(where, home):
        os.environ |= dict.fromkeys(("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), str(home))
        return run(MEM, "sweep", "--dry-run", "--json", "--vault", where)

    cases = {"without": lambda: dry_run(plain, empty), "with": lambda: dry_run(root, home)}
    medians(cases, 1)
    without, with_them = (timing.seconds for timing in medians(cases, repeat).values())
    print_row(f"{pages:,}", f"{without:.3f} s", f"{with_them:.3f} s, {with_them / without:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--folder", help="where the vaults go. Flushing costs what its disk makes it cost")
    options = parser.parse_args()
    with workspace(options.folder) as folder:
        print_head("source", "records", "bare safe writes", "mem import")
        for kind in ("engram", "mem0", "mcp-memory") if options.records else ():
            imports(folder, kind, options.records, options.repeat)
        print_head("pages", "warm dry run", "with editors' files")
        if options.pages:
            editors(folder, options.pages, options.repeat)


if __name__ == "__main__":
    main()
