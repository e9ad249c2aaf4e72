"""Finding a vault's folder, and mem's own program. A hook does this before anything else is loaded."""

import os
import sys
import sysconfig
from collections.abc import Iterator

from ..values.paths import CONFIG


def nearest_vault(folder: str) -> str | None:
    """This folder, or the first above it, that has settings."""
    return next((above for above in upwards(folder) if os.path.isfile(os.path.join(above, CONFIG))), None)


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    name = "."
    while name:
        yield folder
        folder, name = os.path.split(folder)


def program() -> list[str]:
    """The command by which cron or an agent's client starts this mem. It may not have the user's PATH."""
    script = os.path.join(sysconfig.get_path("scripts"), "mem.exe" if sys.platform == "win32" else "mem")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "ai_memory_cli"]
