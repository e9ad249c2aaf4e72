"""The sweep and its trash: which pages go, which come back, and which are deleted."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.sweep as here

    from . import commands, commit, plan, restore, results, sweep, trash, trash_commands
else:
    here = OnDemand(__name__)

Changes = here.results.Changes
PageInfo = here.results.PageInfo
TrashEntry = here.results.TrashEntry
SideEffects = here.results.SideEffects
LostLink = here.results.LostLink
LeftBehind = here.results.LeftBehind
Commit = here.results.Commit
GitBusyError = here.commit.GitBusyError
PartialViewError = here.trash.PartialViewError
Purged = here.trash.Purged
BrakeError = here.plan.BrakeError
SweepReport = here.plan.SweepReport
Archived = here.plan.Archived
Trashed = here.plan.Trashed
SyncReport = here.sweep.SyncReport
Forgotten = here.trash.Forgotten
Trash = here.trash.Trash
Restored = here.restore.Restored

COMMANDS = {
    "Every day": {"sweep": here.commands.sweep, "restore": here.trash_commands.restore},
    "Forgetting": {
        "trash": here.trash_commands.trash,
        "forget": here.trash_commands.forget,
        "purge": here.trash_commands.purge,
    },
    "Upkeep": {"sync": here.commands.sync},
}


class Methods:
    sweep = here.sweep.sweep
    sync = here.sweep.sync
    forget = here.trash.forget
    trash = here.trash.list_trash
    restore = here.restore.restore
    purge = here.trash.purge
