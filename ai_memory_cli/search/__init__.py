"""Finding pages by keyword and by meaning, and packing them for a prompt."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.search as here

    from ..sweep.policy import Verdict
    from . import commands, context, embed, search
    from .index import fulltext
else:
    here = OnDemand(__name__)

Pack = here.context.Pack
Part = here.context.Part
Embedded = here.embed.Embedded
Hit = here.search.Hit
Results = here.search.Results
TrashHit = here.search.TrashHit
DamagedModelError = here.embed.DamagedModelError
ModelError = here.embed.ModelError

BUDGET = 2000  # tokens in a pack, unless another size is asked for

COMMANDS = {
    "Every day": {"search": here.commands.search},
    "Setting up": {"embed": here.commands.embed},
    "Agents": {"context": here.commands.context},
}
SCRUB = here.index.fulltext.scrub_index


def is_hidden(verdict: "Verdict") -> bool:
    """An expired page is out of search and packs, unless it has just been renewed."""
    renewed_at = verdict.page.keys.restored_at
    return verdict.reason == "expired" and not (renewed_at and verdict.page.is_expired(renewed_at))


class Methods:
    search = here.search.search
    embed = here.embed.embed
    context = here.context.context
