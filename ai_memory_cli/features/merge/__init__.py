"""Merging clones in git: the driver for mem's keys, and the conflicts that moved pages cause."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.merge as here

    from . import check, commands, driver_setup, git
else:
    here = OnDemand(__name__)

DriverInstalled = here.git.DriverInstalled
DriverRemoved = here.git.DriverRemoved
Resolved = here.git.Resolved

COMMANDS = {"Setting up": {"git": here.commands.GROUP}}
CHECK = here.check.check
LEAVE = here.driver_setup.leave


class Methods:
    git_install = here.git.git_install
    git_uninstall = here.git.git_uninstall
    git_resolve = here.git.git_resolve
