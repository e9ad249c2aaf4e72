"""Where the `mem` program starts. A hook runs at every prompt, so it turns off before Typer is loaded."""

import os
import sys

from . import hook


def main() -> None:
    if hook.is_hook(sys.argv[1:]):
        hook.run(sys.argv[1:])
        os._exit(0)  # a normal exit would flush stdout again, and fail if the client has gone
    from .main import main as run_command

    run_command()
