"""Finding what pages repeat, by their words, and drafting a page from it."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.consolidate as here

    from . import commands, consolidate, results
else:
    here = OnDemand(__name__)

Cluster = here.results.Cluster
Consolidation = here.results.Consolidation
Duplicates = here.results.Duplicates

COMMANDS = {"Agents": {"consolidate": here.commands.consolidate}}


class Methods:
    consolidate = here.consolidate.consolidate
