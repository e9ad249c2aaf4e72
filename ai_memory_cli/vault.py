"""`Vault`: every command as a method. `basics.py` and each feature's `__init__.py` list them."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.run.base import Base
from .features import FEATURES

_MODULES = ("basics", *(f"features.{name}" for name in FEATURES))
PARTS = tuple(import_module(f"{__package__}.{module}") for module in _MODULES)

if TYPE_CHECKING:  # a type checker cannot follow the table
    from . import basics
    from .features import agents, backtest, consolidate, eject, importers, merge, schedule, watch, web

    class _Methods(
        basics.Methods,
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
