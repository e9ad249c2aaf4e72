"""The names that import from the top package: `Vault`, what its methods return, and what they raise."""

# Every folder has its own `Methods` and `COMMANDS`, which the stars below bring along.
# mypy: disable-error-code="assignment"

from typing import TYPE_CHECKING

from .core.git.repository import GitError
from .core.on_demand import OnDemand, load
from .core.run.lookup import Filters
from .core.scores.fsrs import fsrs_score
from .core.scores.model import decay_score
from .core.values.errors import (
    AmbiguousError,
    ChangedError,
    LockedError,
    MemError,
    NotFoundError,
    NoVaultError,
    PageError,
    Problem,
    SettingsError,
    UsageError,
)
from .core.values.json_values import to_json
from .core.values.page import Read
from .core.values.settings import DecaySettings, FsrsSettings
from .vault import Vault

# Each folder's `__init__.py` names its own results and errors.
if TYPE_CHECKING:
    from .doctor import *
    from .features.agents import *
    from .features.backtest import *
    from .features.consolidate import *
    from .features.eject import *
    from .features.importers import *
    from .features.merge import *
    from .features.schedule import *
    from .features.watch import *
    from .features.web import *
    from .notes import *
    from .review import *
    from .search import *
    from .setup import *
    from .sweep import *
else:
    globals().update(
        (name, load(value))
        for part in Vault.parts
        for name, value in vars(part).copy().items()  # loading a module adds its name to its folder
        if isinstance(value, OnDemand) and name.upper() != name != name.lower()
    )
    del OnDemand, load, TYPE_CHECKING
