"""Keeping the index current while pages change."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.watch as here

    from . import commands, watch
else:
    here = OnDemand(__name__)

PageChange = here.watch.PageChange
Update = here.watch.Update
Watcher = here.watch.Watcher

COMMANDS = {"Upkeep": {"watch": here.commands.watch}}


class Methods:
    watch = here.watch.watch
