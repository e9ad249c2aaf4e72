"""Seeing what goes and what went, and choosing what should stay."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.review as here

    from . import choose, commands, log, report_note, review_commands, status
else:
    here = OnDemand(__name__)

Band = here.status.Band
Status = here.status.Status
TrashSummary = here.status.TrashSummary
Week = here.status.Week
Chosen = here.choose.Chosen
Step = here.choose.Step
Undone = here.choose.Undone
Event = here.log.Event
Log = here.log.Log

AFTER_SWEEP = here.report_note.update
LEAVE = here.report_note.leave

COMMANDS = {
    "Every day": {"status": here.commands.status, "review": here.review_commands.review},
    "Forgetting": {"explain": here.commands.explain, "log": here.commands.log},
}


class Methods:
    status = here.status.status
    log = here.log.log
    clear_log = here.log.clear_log
    choose = here.choose.choose
    undo = here.choose.undo
