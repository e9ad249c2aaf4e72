"""The names that import from the top package: `Vault`, what its methods return, and what they raise."""

# Every feature has its own `Methods` and `COMMANDS`, which the stars below bring along.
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
from .doctor.doctor import Checkup, Finding
from .notes.append import Appended
from .notes.create import Written
from .notes.info import Changes, PageInfo
from .notes.links import BrokenLink, Links
from .notes.list import Listing, Tag, Tags
from .notes.show import Explanation, HoldInfo, PageAnywhere, Point, Shown
from .notes.update import Excerpt, Updated
from .review.choose import Chosen, Step, Undone
from .review.log import Event, Log
from .review.status import Band, Status, TrashSummary, Week
from .search.context import Pack, Part
from .search.embed import DamagedModelError, Embedded, ModelError
from .search.search import Hit, Results, TrashHit
from .setup.adopt import Adopted
from .setup.init import Indexed, Initialised
from .sweep.commit import GitBusyError
from .sweep.plan import Archived, BrakeError, SweepReport, Trashed
from .sweep.restore import Restored
from .sweep.results import Commit, LeftBehind, LostLink, SideEffects, TrashEntry
from .sweep.sweep import SyncReport
from .sweep.trash import Forgotten, PartialViewError, Purged, Trash
from .vault import Vault

# Each feature's `__init__.py` names its own results and errors.
if TYPE_CHECKING:
    from .features.agents import *
    from .features.backtest import *
    from .features.consolidate import *
    from .features.eject import *
    from .features.importers import *
    from .features.merge import *
    from .features.schedule import *
    from .features.watch import *
    from .features.web import *
else:
    globals().update(
        (name, load(value))
        for part in Vault.parts
        for name, value in vars(part).copy().items()  # loading a module adds its name to its folder
        if isinstance(value, OnDemand) and name.upper() != name != name.lower()
    )
    del OnDemand, load, TYPE_CHECKING
