"""The vault in a browser. The pages parse a request, call `Vault`, and render."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.web as here

    from . import commands, contents, map
else:
    here = OnDemand(__name__)

Address = here.contents.Address
Target = here.contents.Target
MapPage = here.map.MapPage
VaultMap = here.map.VaultMap

COMMANDS = {"Forgetting": {"web": here.commands.web}}


class Methods:
    map = here.map.vault_map
    properties = here.contents.properties
    targets = here.contents.targets
    attachment = here.contents.attachment
