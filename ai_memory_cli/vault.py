"""`Vault`: every command as a method. Each folder's `__init__.py` lists the methods that it adds."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.run.base import Base
from .features import FEATURES

_BASICS = ("notes", "search", "review", "sweep", "setup", "doctor")
_FOLDERS = (*_BASICS, *(f"features.{name}" for name in FEATURES))
PARTS = tuple(import_module(f"{__package__}.{folder}") for folder in _FOLDERS)

if TYPE_CHECKING:  # a type checker cannot follow the table
    from . import doctor, notes, review, search, setup, sweep
    from .features import agents, backtest, consolidate, eject, importers, merge, schedule, watch, web

    class _Methods(
        notes.Methods,
        search.Methods,
        review.Methods,
        sweep.Methods,
        setup.Methods,
        doctor.Methods,
        agents.Methods,
        backtest.Methods,
        consolidate.Methods,
        eject.Methods,
        importers.Methods,
        schedule.Methods,
        merge.Methods,
        watch.Methods,
        web.Methods,
    ): ...
else:
    _Methods = type("_Methods", tuple(part.Methods for part in PARTS), {})


class Vault(Base, _Methods):
    """A folder of markdown pages. Methods return frozen values, raise `MemError`, and print nothing.

    It holds no state between calls, so it is always fresh and can be shared between threads.
    """

    parts = PARTS

    def stay_fresh(self) -> None:
        """For a process that stays up: where the system can say that no file has changed, walk none."""
        from .scanner import WatchingScanner  # no other command needs ctypes

        self.scanner = WatchingScanner()
