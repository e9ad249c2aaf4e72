"""Importing what other memory tools, and the agents' clients, have stored."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.importers as here

    from . import commands, importing
else:
    here = OnDemand(__name__)

Imported = here.importing.Imported

COMMANDS = {"Setting up": {"import": here.commands.import_from}}


class Methods:
    import_from = here.importing.import_from
