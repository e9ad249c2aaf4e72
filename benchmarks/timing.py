"""Timing whole processes, side by side."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vaults import NOW, generate

MEM = str(Path(sys.executable).with_name("mem"))
HERE = Path(__file__).parent


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


@contextmanager
def workspace(given: str | None):
    """Where vaults are generated. A given folder keeps them for the next run."""
    with tempfile.TemporaryDirectory(prefix="mem-benchmark-") as temporary:
        folder = Path(given or temporary).resolve()
        os.environ |= {"XDG_CACHE_HOME": str(folder / "cache"), "MEM_NOW": NOW.isoformat()}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy is compiled once
        yield folder


def vault(folder: Path, pages: int, shape: str = "usual") -> Path:
    root = folder / f"{shape}-{pages}"
    if not root.exists():
        generate(root, pages, shape)
        os.sync()
    return root


def run(*command) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def baseline(name: str, *arguments) -> Timing:
    return run(sys.executable, HERE / "baselines.py", name, *arguments)


def medians(cases, repeat: int) -> dict[str, Timing]:
    """Each case in turn, round after round, so that a busy moment falls on all alike."""
    rounds = [{name: case() for name, case in cases.items()} for _ in range(repeat)]
    return {
        name: Timing(
            statistics.median(r[name].seconds for r in rounds), max(r[name].megabytes for r in rounds)
        )
        for name in cases
    }


def print_row(*cells) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*cells) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
