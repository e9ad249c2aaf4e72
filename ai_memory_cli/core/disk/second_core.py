"""Running one short job on another core. A pool of processes would take longer to start than it saves."""

import os
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def can_fork() -> bool:
    """Forking is safe only on Linux and with one thread. Spawning would import the caller's script again."""
    return sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


def both(here: Callable[[], T], there: Callable[[], T]) -> list[T]:
    """The results of the two, which run at once."""
    import pickle

    assert sys.platform == "linux"
    reading, writing = os.pipe()
    with open(reading, "rb") as answer:
        with open(writing, "wb") as pipe:
            try:
                child = os.fork()
            except OSError:  # no room for another process
                child = None
            if child == 0:
                try:
                    answer.close()  # so that it cannot wait for ever on a parent that was killed
                    pipe.write(pickle.dumps(there()))
                    pipe.flush()
                finally:
                    os._exit(0)
        first = here()
        data = answer.read()
    if child:
        os.waitpid(child, 0)
    try:
        return [first, pickle.loads(data)]
    except (EOFError, pickle.UnpicklingError):  # the child did not finish
        return [first, there()]
