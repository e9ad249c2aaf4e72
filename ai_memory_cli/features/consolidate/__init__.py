"""Finding what pages repeat, by their words, and the sessions that no lesson has been drawn from."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.consolidate as here

    from . import commands, consolidate
else:
    here = OnDemand(__name__)

Cluster = here.consolidate.Cluster
Consolidation = here.consolidate.Consolidation
Duplicates = here.consolidate.Duplicates
UncitedSession = here.consolidate.UncitedSession

COMMANDS = {"Agents": {"consolidate": here.commands.consolidate}}


class Methods:
    consolidate = here.consolidate.consolidate
