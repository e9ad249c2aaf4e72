"""A vault of markdown notes that forgets on purpose. `api.py` lists the names that import from here."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.values.version import __version__ as __version__

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """On first use, since a hook and the merge driver start often and need none of them."""
        if name == "__all__":
            return [name for name in dir(import_module(".api", __name__)) if name[0] != "_"]
        return getattr(import_module(".vault" if name == "Vault" else ".api", __name__), name)
