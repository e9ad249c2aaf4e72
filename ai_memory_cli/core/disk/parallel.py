"""Spreading work over the machine's cores. A pool from `multiprocessing` takes too long to start."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import cycle
from typing import BinaryIO, TypeVar

T = TypeVar("T")
R = TypeVar("R")
BATCH, WORTH_FORKING, MAX_WORKERS = 500, 2000, 8


def cores() -> int:
    """Forking is safe only on Linux and with one thread. Spawning would import the caller's script again."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    return 1


def in_batches(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> Iterator[tuple[int, R]]:
    """Each batch's result in order, with the number of items done so far."""
    starts = range(0, len(items), BATCH)
    jobs = [partial(work, items[start : start + BATCH]) for start in starts]
    done = (min(start + BATCH, len(items)) for start in starts)
    if len(items) < WORTH_FORKING or cores() == 1:
        yield from zip(done, (job() for job in jobs), strict=True)
        return
    with forked(jobs, cores()) as results:
        yield from zip(done, results, strict=True)


@contextmanager
def forked(jobs: Sequence[Callable[[], R]], workers: int) -> Iterator[Iterator[R]]:
    """Start the jobs in other processes, and give their results in order.

    A worker inherits the vault's lock. It ends when its pipe closes, so it outlives a killed parent by at
    most one job.
    """
    import fcntl
    import pickle

    def result(job: Callable[[], R], pipe: BinaryIO) -> R:
        try:
            return pickle.load(pipe)  # type: ignore[no-any-return]
        except (EOFError, pickle.UnpicklingError):  # the worker failed. Here its error can be raised
            return job()

    assert sys.platform == "linux"
    pipes: list[BinaryIO] = []
    with ExitStack() as children, ExitStack() as opened:
        for number in range(workers):
            reading, writing = os.pipe()
            with suppress(OSError):  # in a pipe of the usual size, a worker would mostly wait for its reader
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
            pipes.append(opened.enter_context(open(reading, "rb")))
            with open(writing, "wb") as out, suppress(OSError):  # there may be no room for a process
                if child := os.fork():
                    children.callback(os.waitpid, child, 0)
                    continue
                try:
                    opened.close()
                    for job in jobs[number::workers]:
                        out.write(pickle.dumps(job()))
                        out.flush()
                finally:
                    os._exit(0)
        yield map(result, jobs, cycle(pipes))
