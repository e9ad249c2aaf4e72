"""Spreading batches of parsing over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from .second_core import can_fork

T = TypeVar("T")
R = TypeVar("R")
BATCH, WORTH_FORKING, MAX_WORKERS = 500, 2000, 8

_work: Callable[[int], Any]  # set before the fork, so that nothing but numbers and results is pickled


def in_batches(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> Iterator[tuple[int, R]]:
    """Each batch's result in order, with the number of items done so far."""
    starts = range(0, len(items), BATCH)
    done = (min(start + BATCH, len(items)) for start in starts)

    def batch(start: int) -> R:
        return work(items[start : start + BATCH])

    if sys.platform == "linux" and len(items) >= WORTH_FORKING and can_fork():
        yield from zip(done, _forked(batch, starts, len(os.sched_getaffinity(0))), strict=True)
    else:
        yield from zip(done, map(batch, starts), strict=True)


def _forked(batch: Callable[[int], R], starts: range, cores: int) -> Iterator[R]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if multiprocessing.current_process().daemon:
        yield from map(batch, starts)
        return
    global _work
    _work = batch
    pool = ProcessPoolExecutor(min(cores, MAX_WORKERS), multiprocessing.get_context("fork"), _tie_to_parent)
    try:
        yield from pool.map(_call, starts)
    finally:
        pool.shutdown(cancel_futures=True)


def _tie_to_parent() -> None:
    """A worker inherits the vault's lock, so it must not outlive a parent that is killed."""
    import ctypes
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_parent_death_signal = 1  # PR_SET_PDEATHSIG
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    import multiprocessing

    if (parent := multiprocessing.parent_process()) and parent.pid != os.getppid():
        os._exit(1)


def _call(start: int) -> Any:
    return _work(start)
