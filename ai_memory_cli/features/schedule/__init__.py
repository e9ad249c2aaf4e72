"""A daily sweep, by cron or Task Scheduler."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.schedule as here

    from . import commands, schedule, schedulers
else:
    here = OnDemand(__name__)

Schedule = here.schedule.Schedule
CronError = here.schedulers.CronError

COMMANDS = {"Setting up": {"schedule": here.commands.schedule}}
CHECK = here.schedule.check
IS_DUE = here.schedule.is_due
LEAVE = here.schedule.leave


class Methods:
    schedule = here.schedule.schedule
    sweep_if_due = here.schedule.sweep_if_due
