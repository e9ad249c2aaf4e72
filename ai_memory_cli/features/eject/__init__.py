"""Taking mem out of a vault."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.eject as here

    from . import commands, eject
else:
    here = OnDemand(__name__)

Ejected = here.eject.Ejected

COMMANDS = {"Setting up": {"eject": here.commands.eject}}


class Methods:
    eject = here.eject.eject
