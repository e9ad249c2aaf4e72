"""web."""

import threading
from importlib.util import find_spec
from typing import Annotated

import typer

from ...cli.call import Call
from ...cli.output import print_json, warn
from ...core.values.errors import MemError


def web(
    call: Call,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", show_default=False, help="Default: any free port.")
    ] = 0,
    no_open: Annotated[
        bool, typer.Option("--no-open", help="Print the address, and open no browser.")
    ] = False,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Change nothing, and count no reads.")
    ] = False,
) -> None:
    """See the vault in a browser: a map, triage, pages, search and the trash.

    It listens on this machine alone. The address that it prints holds the key to your notes.

    \b
    mem web
    mem web --port 8080 --no-open --read-only
    """
    vault = call.vault
    vault.config()  # broken settings are better told here than in the browser
    if not all(map(find_spec, ("jinja2", "nh3", "starlette", "uvicorn"))):
        raise MemError("`mem web` needs the `web` extra. In mem's own folder, run: pip install '.[web]'")
    import webbrowser

    from .server import Server  # an extra

    vault.cwd = vault.progress = None  # the browser's paths are from the root
    vault.stay_fresh()
    server = Server(vault, port=port, read_only=read_only)
    if call.json:
        print_json({"url": server.address})
    else:
        print(server.address)
    print(end="", flush=True)  # whoever reads a pipe is waiting for that line
    if not call.quiet:
        warn(f"Serving {vault.root}{', read-only' if read_only else ''}. Ctrl-C stops it.")
    if not no_open:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
