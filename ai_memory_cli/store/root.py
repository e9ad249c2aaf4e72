"""Finding a vault's folder. A hook does this before anything else is loaded."""

import os

from ..domain.paths import CONFIG


def nearest_vault(folder: str) -> str | None:
    """This folder, or the first above it, that has settings."""
    while not os.path.isfile(os.path.join(folder, CONFIG)):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder
