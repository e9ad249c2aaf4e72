"""Where the `mem` program starts and ends. Most of a command's time is spent in doing those two things."""

import gc
import os
import sys
from importlib import import_module

from ..features import FEATURES


def main() -> None:
    # A run makes many small objects and next to no cycles, so the collector would only walk them in vain.
    gc.set_threshold(200_000, 50, 100)
    # An agent's hook runs at every prompt, so a feature may answer, and exit, before Typer is loaded.
    for name in FEATURES:
        if shortcut := getattr(import_module(f"ai_memory_cli.features.{name}"), "SHORTCUT", None):
            shortcut(sys.argv[1:])
    from .main import run_command

    # The command has closed its files and flushed its output, so Python need not take every module apart.
    os._exit(run_command())
