"""Finding a vault's folder. A hook does this before anything else is loaded."""

import os
from collections.abc import Iterator

from ..domain.paths import CONFIG


def nearest_vault(folder: str) -> str | None:
    """This folder, or the first above it, that has settings."""
    return next((above for above in upwards(folder) if os.path.isfile(os.path.join(above, CONFIG))), None)


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    name = "."
    while name:
        yield folder
        folder, name = os.path.split(folder)
