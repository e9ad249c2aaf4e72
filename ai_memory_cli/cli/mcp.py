"""mcp."""

import signal
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from ..domain.errors import MemError
from .call import Call
from .output import warn


def mcp(
    call: Call,
    read_only: Annotated[bool, typer.Option("--read-only", help="Leave out the tools that write.")] = False,
) -> None:
    """Serve the vault to an agent over MCP, on stdin and stdout.

    The client starts this: see `mem connect`. Its name is the actor, unless --actor gives another.

    \b
    mem mcp --vault ~/notes --read-only
    """
    vault = call.vault
    if not find_spec("mcp"):
        raise MemError("The server needs the `mcp` extra. In mem's own folder, run: pip install '.[mcp]'")
    from ..mcp_server import serve  # an extra

    if sys.stdin.isatty():
        warn(f"Serving {vault.root} to an MCP client on stdin and stdout.")
    vault.cwd = vault.progress = None  # a client starts its servers in any folder, and shows no progress
    # The SDK would wait for stdin to close, and a kill loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve(vault, actor=call.actor, read_only=read_only)
