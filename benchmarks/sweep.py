"""The sweep beside a plain loop and beside the floor, each as a whole process."""

import argparse
import os
import shutil
from functools import partial

from readers import add_editors
from timing import MEM, baseline, medians, print_head, print_row, run, vault, workspace
from vaults import SHAPES, generate


def dry_runs(folder, pages, shape, repeat):
    """Every hold is on, and the editors' files are of a real size."""
    root, home = vault(folder, pages, shape), folder / f"home-{shape}-{pages}"
    if not home.exists():
        add_editors(root, home)
    os.environ |= dict.fromkeys(("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), str(home))

    def mem(*command, program=MEM, cache="cache"):
        os.environ["XDG_CACHE_HOME"] = str(folder / cache)
        return run(program, *command, "--json", "--vault", root)

    def no_cache():
        shutil.rmtree(folder / "cache", ignore_errors=True)
        return mem("sweep", "--dry-run")

    slow = medians({"loop": lambda: baseline("loop", root), "cold": no_cache}, min(repeat, 3))
    cases = {
        "floor": lambda: baseline("floor", root),
        "warm": lambda: mem("sweep", "--dry-run"),
        "status": lambda: mem("status"),
    }
    if options.against:
        cases["other"] = lambda: mem("sweep", "--dry-run", program=options.against, cache="other-cache")
    medians(cases, 1)
    timings = slow | medians(cases, repeat)
    loop, cold, floor, warm, status, *other = (timing.seconds for timing in timings.values())
    print_row(
        f"{pages:,} {shape}",
        f"{loop:.2f} s",
        f"{floor:.2f} s",
        f"{warm:.2f} s, {loop / warm:.1f}x",
        f"{cold:.2f} s, {loop / cold:.1f}x",
        f"{timings['warm'].megabytes:.0f} / {timings['cold'].megabytes:.0f} MB",
        f"{status:.2f} s",
        *(f"{seconds:.2f} s" for seconds in other),
    )


def with_trash(folder, pages, repeat):
    """Half of the pages in the trash, beside none."""
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    roots = {shape: vault(folder, pages, shape) for shape in ("usual", "trash")}
    for command in (("sweep", "--dry-run"), ("status",), ("doctor",)):
        cases = {
            shape: partial(run, MEM, *command, "--json", "--vault", root) for shape, root in roots.items()
        }
        medians(cases, 1)
        usual, trash = (timing.seconds for timing in medians(cases, repeat).values())
        print(f"{' '.join(command)}, {pages:,} pages, half trashed: {trash:.2f} s, {trash / usual:.2f}x")


def real_sweep(folder, pages):
    root = folder / "all-cold"

    def afresh(work):
        shutil.rmtree(root, ignore_errors=True)
        generate(root, pages, cold=1)
        run(MEM, "sweep", "--dry-run", "--vault", root)
        run("sync")
        return work()

    cases = {
        "moves": lambda: afresh(lambda: baseline("moves", root)),
        "sweep": lambda: afresh(lambda: run(MEM, "sweep", "--yes", "--json", "--vault", root)),
    }
    moves, sweep = (timing.seconds for timing in medians(cases, 3).values())
    print(f"\nTrashing {pages:,} pages: {sweep:.2f} s, {sweep / moves:.2f} times the moves ({moves:.2f} s).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--folder", help="keep the generated vaults here")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["usual", "unhashed"])
    parser.add_argument("--against", metavar="MEM", help="another mem program, to time in the same run")
    parser.add_argument("--repeat", type=int, default=7)
    parser.add_argument("--real", type=int, default=10_000, help="pages in the real sweep; 0 skips it")
    parser.add_argument("--trash", action="store_true", help="also time a large trash beside none")
    options = parser.parse_args()
    with workspace(options.folder) as place:
        heads = ("pages", "loop", "floor", "warm", "no cache", "memory", "status", "the other mem, warm")
        print_head(*heads[: None if options.against else -1])
        for size in options.pages:
            for shape in options.shapes:
                dry_runs(place, size, shape, options.repeat)
        for size in options.pages if options.trash else ():
            with_trash(place, size, options.repeat)
        if options.real:
            real_sweep(place, options.real)
