"""Where the `mem` program starts."""

import sys
from importlib import import_module

from ..features import FEATURES


def main() -> None:
    # An agent's hook runs at every prompt, so a feature may answer, and exit, before Typer is loaded.
    for name in FEATURES:
        if shortcut := getattr(import_module(f"ai_memory_cli.features.{name}"), "SHORTCUT", None):
            shortcut(sys.argv[1:])
    from .main import main as run_command

    run_command()
