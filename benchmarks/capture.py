"""`today` and `append` over a minimal Typer command, in vaults of several sizes."""

import argparse
import resource
import statistics

from timing import MEM, baseline, print_head, print_row, run, workspace
from vaults import generate

CASES = ("today Text", "append inbox.md Text", "append by-name Text")


def measured(command) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = command().seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--repeat", type=int, default=15)
    options = parser.parse_args()
    print_head("pages", "command", "time over the floor", "CPU time over the floor")
    with workspace(None) as folder:
        for pages in options.pages:
            generate(root := folder / str(pages), pages, "usual")
            run(MEM, "new", "Inbox", "--vault", root)
            run(MEM, "new", "By name", "--path", "deep/", "--vault", root)
            run(MEM, "reindex", "--vault", root)
            cases = {
                case: lambda case=case, root=root: run(MEM, *case.split(), "--vault", root) for case in CASES
            }
            cases["floor"] = lambda: baseline("floor")
            rounds = [{name: measured(case) for name, case in cases.items()} for _ in range(options.repeat)]
            for case in CASES:
                ratios = (statistics.median(r[case][n] / r["floor"][n] for r in rounds) for n in (0, 1))
                print_row(f"{pages:,}", f"`{case}`", *(f"{ratio:.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
