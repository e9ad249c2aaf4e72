"""Merging clones in git: the driver for mem's keys, and the conflicts that moved pages cause."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.merge as here

    from . import commands, install, resolve
else:
    here = OnDemand(__name__)

DriverInstalled = here.install.DriverInstalled
DriverRemoved = here.install.DriverRemoved
Resolved = here.resolve.Resolved

COMMANDS = {"Setting up": {"git": here.commands.GROUP}}
CHECK = here.install.check
LEAVE = here.install.leave


class Methods:
    git_install = here.install.git_install
    git_uninstall = here.install.git_uninstall
    git_resolve = here.resolve.git_resolve
