"""The names that import from the top package: `Vault`, what its methods return, and what they raise."""

from .app.agents.connect import Connected
from .app.agents.importing import Imported
from .app.agents.remember import Remembered, Similar
from .app.agents.sessions import Ended
from .app.backtest.backtest import Backtest, Folder, Outcome, PolicyOutcome
from .app.backtest.tune import TooLittleHistoryError, Tuned
from .app.core.selection import Filters
from .app.pages.append import Appended
from .app.pages.contents import Address, Target
from .app.pages.examine import PageAnywhere
from .app.pages.links import BrokenLink, Links
from .app.pages.list import Listing
from .app.pages.map import MapPage, VaultMap
from .app.pages.new import Written
from .app.pages.show import Shown
from .app.pages.tags import Tag, Tags
from .app.pages.update import Excerpt, Updated
from .app.results import Changes, PageInfo, TrashEntry, to_json
from .app.search.context import Pack, Part
from .app.search.embed import Embedded
from .app.search.search import Hit, Results, TrashHit
from .app.sweep.commit import Commit, GitBusyError
from .app.sweep.explain import Explanation, HoldInfo, Point
from .app.sweep.purge import PartialViewError, Purged
from .app.sweep.report import BrakeError, SweepReport, Trashed
from .app.sweep.status import Band, Status, TrashSummary, Week
from .app.sweep.sync import SyncReport
from .app.trash.choose import Chosen, Step, Undone
from .app.trash.forget import Forgotten
from .app.trash.list import Trash
from .app.trash.log import Event, Log
from .app.trash.restore import Restored
from .app.upkeep.adopt import Adopted
from .app.upkeep.checks.finding import Finding
from .app.upkeep.doctor import Checkup
from .app.upkeep.eject import Ejected
from .app.upkeep.git import DriverInstalled, DriverRemoved, Resolved
from .app.upkeep.init import Initialised
from .app.upkeep.reindex import Indexed
from .app.upkeep.schedule import Schedule
from .app.upkeep.watch import PageChange, Update, Watcher
from .consolidate.results import Cluster, Consolidation, Duplicates
from .domain.errors import (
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
from .domain.page import Read
from .domain.settings import DecaySettings, FsrsSettings
from .index.models import DamagedModelError, ModelError
from .retention.decay import decay_score
from .retention.fsrs import fsrs_score
from .store.clients.settings_file import ClientSettingsError
from .store.crontab import CronError
from .store.git.lives import NoHistoryError
from .store.git.repository import GitError
from .vault import Vault
