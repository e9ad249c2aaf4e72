"""Setting a vault up: its settings, and the rules that let pages decay."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.setup as here

    from . import adopt, commands, config_edit, init
else:
    here = OnDemand(__name__)

Adopted = here.adopt.Adopted
Initialised = here.init.Initialised
Indexed = here.init.Indexed

PIN_ARCHIVE = here.config_edit.pin_archive

COMMANDS = {
    "Setting up": {"init": here.commands.init, "adopt": here.commands.adopt, "config": here.commands.config},
    "Upkeep": {"reindex": here.commands.reindex},
}


class Methods:
    init = here.init.init
    config = here.init.config
    reindex = here.init.reindex
    adopt = here.adopt.adopt
