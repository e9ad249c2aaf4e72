"""How another program, such as cron or an agent's client, starts this installation of mem."""

import os
import sys
import sysconfig


def program() -> list[str]:
    """Absolute, since the other program may not have the user's PATH."""
    script = os.path.join(sysconfig.get_path("scripts"), "mem.exe" if sys.platform == "win32" else "mem")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "ai_memory_cli"]
