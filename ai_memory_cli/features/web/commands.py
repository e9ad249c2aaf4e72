"""The `web` command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Thread, Timer

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import print_json, warn
from ...core.values.errors import MemError


def web(
    call: Call,
    port: int = opt.option("--port N", "Default: any free port.", 0, min=0, max=65535, show_default=False),
    no_open: bool = opt.flag("--no-open", "Print the address, and open no browser."),
    read_only: bool = opt.flag("--read-only", "Change nothing, and count no reads."),
) -> None:
    """See the vault in a browser: a map, triage, pages, search and the trash.

    It listens on this machine alone. The address that it prints holds the key to your notes.

    mem web
    mem web --port 8080 --no-open --read-only
    """
    vault = call.vault
    vault.config()  # broken settings are better told here than in the browser
    if not all(map(find_spec, ("jinja2", "latex2mathml", "nh3", "starlette", "uvicorn"))):
        raise MemError("`mem web` needs the `web` extra. In mem's own folder, run: pip install '.[web]'")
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
    with nullcontext() if no_open else _in_browser(server.address):
        server.run()


@contextmanager
def _in_browser(address: str) -> Iterator[None]:
    """Every account can read a command line, so the browser is given a private file that leads on."""
    import tempfile
    import webbrowser

    # In the home folder, since a browser in a sandbox, as Ubuntu's is, has a /tmp of its own.
    home = Path.home() if os.access(Path.home(), os.W_OK) else None
    handle, name = tempfile.mkstemp(".html", "mem-web-", home)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
    remove = partial(Path(name).unlink, missing_ok=True)
    # Some browsers do not return until they are closed. The timer is for a server that is later killed.
    for thread in (Thread(target=webbrowser.open, args=[Path(name).as_uri()]), Timer(60, remove)):
        thread.daemon = True
        thread.start()
    try:
        yield
    finally:
        remove()
