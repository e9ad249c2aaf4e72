"""The socket, and the table of addresses."""

import mimetypes
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...api import MemError, Vault
from .actions import Actions, endpoint
from .guard import Guard
from .site import Site
from .views import Views

LOOPBACK = "127.0.0.1"


class Server:
    """Listening from the moment that it is made, so `address` can be opened before `run` is called."""

    def __init__(self, vault: Vault, *, port: int = 0, read_only: bool = False) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = (error.strerror or "").partition(" (while")[0]
            raise MemError(f"Cannot listen on port {port}: {cause}. Try another port.") from None
        port = self._socket.getsockname()[1]
        site = Site(vault, secrets.token_urlsafe(24), read_only)
        self.address = f"http://{LOOPBACK}:{port}{site.url('/')}"
        config = uvicorn.Config(
            Guard(_application(site), site),
            log_level="error",
            access_log=False,  # it would hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._socket, suppress(KeyboardInterrupt):
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _application(site: Site) -> Starlette:
    # Windows' registry may say otherwise, and a browser would refuse them.
    for ending, kind in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(kind, ending)
    views, actions = Views(site), Actions(site.vault)
    routes = [
        Route("/", views.map),
        Route("/map.json", views.map_data),
        Route("/backtest.json", views.backtest),
        Route("/triage", views.triage),
        Route("/preview", views.preview),
        Route("/page", views.page),
        Route("/file", views.file),
        Route("/search", views.search),
        Route("/trash", views.trash),
        Route("/read", endpoint(actions.read), methods=["POST"]),
        Route("/choose", endpoint(actions.choose), methods=["POST"]),
        Route("/undo", endpoint(actions.undo), methods=["POST"]),
        Route("/unpin", endpoint(actions.unpin), methods=["POST"]),
        Route("/restore", endpoint(actions.restore), methods=["POST"]),
        Route("/half-life", endpoint(actions.save_half_life), methods=["POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    failures = dict.fromkeys((MemError, HTTPException, Exception), site.failure)
    return Starlette(routes=routes, exception_handlers=failures)
