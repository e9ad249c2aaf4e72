"""A real sweep beside a script that rewrites, flushes and moves as many files; and the other bulk moves."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import MEM, print_head, print_row, workspace
from vaults import generate

SCRIPT = """
import os, sys
from pathlib import Path
root = Path(sys.argv[1])
for page in list(root.glob("folder-*/*.md")):
    data = page.read_bytes().replace(b"\\n---\\n", b"\\ntrashed_at: 2027-01-01T00:00:00Z\\n---\\n", 1)
    with open(temporary := root / "temporary", "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(temporary, page)
    (place := root / ".trash" / page.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
    os.rename(page, place)
"""
ARCHIVING = '[[rules]]\nmatch = "folder-*/**"\ntier = "episodic"\nwhen_cold = "archive"\n'
IDENTITY = {f"GIT_{role}_{part}": "mem" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def timed(*command) -> tuple[float, float]:
    """Seconds by the clock, and of CPU with those of its children."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert not process.returncode, command
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def cold_vault(root: Path, pages: int) -> Path:
    """Every page is cold, and none links to another, so that all of them go."""
    for file in generate(root, pages, cold=1).glob("folder-*/*.md"):
        file.write_text(re.sub(r"content_hash: .*\n|See .*\]\]\.\n", "", file.read_text()))
        os.utime(file, (1e9, 1e9))
    return root


def fresh(source: Path, *, archive: bool = False, in_git: bool = False) -> Path:
    """A copy with a warm cache, as a nightly sweep finds it."""
    shutil.rmtree(root := source.with_name("copy"), ignore_errors=True)
    shutil.copytree(source, root)
    (root / ".mem/config.toml").write_text(ARCHIVING * archive)
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2025-01-01T00:00:00Z")
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "notes"]) if in_git else ():
        subprocess.run(["git", "-C", root, *step], check=True, env=os.environ | dates)
    time.sleep(2)  # the cache does not trust a file that has only just changed
    timed(MEM, "--vault", root, "sweep", "--dry-run")
    os.sync()
    return root


def mem(root: Path, *arguments: str, pages: int, leaves: str) -> tuple[float, float]:
    seconds = timed(MEM, "--vault", root, *arguments)
    assert len(list(root.glob(f"{leaves}folder-*/*.md"))) == pages, arguments
    return seconds


def against_the_script(source: Path, pages: int, repeat: int) -> None:
    rounds = [
        (
            timed(sys.executable, "-c", SCRIPT, fresh(source)),
            mem(fresh(source), "sweep", "--yes", pages=pages, leaves=".trash/"),
        )
        for _ in range(repeat)
    ]
    print_head(f"trashing {pages:,} pages", "the script", "mem sweep", "ratio")
    for index, name in enumerate(("seconds", "CPU seconds")):
        script, sweep = (statistics.median(each[side][index] for each in rounds) for side in (0, 1))
        print_row(name, f"{script:.2f}", f"{sweep:.2f}", f"{sweep / script:.2f}")


def bulk_moves(source: Path, pages: int) -> dict[str, tuple[float, float]]:
    found = {}
    for name, top in {"trash": ".trash/", "archive": "Archive/"}.items():
        root = fresh(source, archive=name == "archive")
        found[f"sweep to the {name}"] = mem(root, "sweep", "--yes", pages=pages, leaves=top)
        found[f"restore --all from the {name}"] = mem(root, "restore", "--all", pages=pages, leaves="")
        root = fresh(source, archive=name == "archive", in_git=True)
        found[f"sweep --commit to the {name}"] = mem(
            root, "sweep", "--yes", "--commit", pages=pages, leaves=top
        )
        found[f"eject from the {name}, in git"] = mem(root, "eject", "--yes", pages=pages, leaves="")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trashed", type=int, default=5000, help="pages beside the script; 0 leaves it out")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2000, 20_000], help="for the other moves")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    os.environ |= IDENTITY | {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "gc.auto",
        "GIT_CONFIG_VALUE_0": "0",
    }
    with workspace(None) as folder:
        if options.trashed:
            against_the_script(cold_vault(folder / "first", options.trashed), options.trashed, options.repeat)
        sizes = {size: bulk_moves(cold_vault(folder / str(size), size), size) for size in options.sizes}
    if sizes:
        print_head("milliseconds a page (CPU)", *(f"{size:,} pages" for size in sizes))
        for name in sizes[options.sizes[0]]:
            cells = ((seconds * 1000 / size for seconds in sizes[size][name]) for size in sizes)
            print_row(name, *(f"{clock:.2f} ({cpu:.2f})" for clock, cpu in cells))


if __name__ == "__main__":
    main()
