"""Everyday commands in a vault of a usual size, where most of their time is start-up."""

import argparse
import os
from functools import partial

from timing import MEM, baseline, medians, print_head, print_row, run, vault, workspace

COMMANDS = ("sweep --dry-run", "search kumapi", "status", "today Rang the plumber")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=1000)
    parser.add_argument("--against", metavar="MEM", help="another mem program, to time in the same run")
    parser.add_argument("--repeat", type=int, default=15)
    options = parser.parse_args()
    with workspace(None) as folder:
        os.environ["HOME"] = str(folder)
        plain = vault(folder / "plain", options.pages)  # the loop could not read the note that `today` writes
        cases = {
            "bare Python": partial(baseline, "floor"),
            "bare Python, and a stat of each page": partial(baseline, "floor", plain),
            "an empty Typer command": partial(baseline, "typer"),
            "the loop": partial(baseline, "loop", plain),
        }
        for name, program in {"mem": MEM, "the other mem": options.against}.items():
            for command in COMMANDS if program else ():
                root = vault(folder / name / command.split()[0], options.pages)
                cases[f"{name} {command}"] = partial(run, program, *command.split(), "--vault", root)
        medians(cases, 2)
        times = {name: timing.seconds for name, timing in medians(cases, options.repeat).items()}
        print_head(f"{options.pages:,} pages", "time", "times bare Python", "times as fast as the loop")
        for name, time in times.items():
            ratios = (time / times["bare Python"], times["the loop"] / time)
            print_row(name, f"{time * 1000:.0f} ms", *(f"{ratio:.1f}" for ratio in ratios))
