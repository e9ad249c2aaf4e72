"""The socket, the table of addresses, and the guard that every request must pass.

The token is in each address and never in a cookie: a browser sends a cookie for 127.0.0.1 to every
port there, and on behalf of any page.
"""

import mimetypes
import re
import socket
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest, token_urlsafe

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...api import MemError, Vault
from .actions import Actions, endpoint
from .views import Views

LOOPBACK = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, since an ssh tunnel has its own
_HEADERS = {
    "Cache-Control": "no-store",  # no note stays on disk, and a reload shows the files as they are
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_POLICY = (
    "default-src 'none'; script-src 'self' {}; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Server:
    """Listening from the moment that it is made, so `address` can be opened before `run` is called."""

    def __init__(self, vault: Vault, *, port: int = 0, read_only: bool = False) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = (error.strerror or "").partition(" (while")[0]
            raise MemError(f"Cannot listen on port {port}: {cause}. Try another port.") from None
        self._views = views = Views(vault, token_urlsafe(24), read_only)
        self.address = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}{views.url('/')}"
        config = uvicorn.Config(
            BaseHTTPMiddleware(_application(views), self._guard),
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

    async def _guard(self, request: Request, answer: RequestResponseEndpoint) -> Response:
        refusal = self._refusal(request)
        response = PlainTextResponse(refusal, 403) if refusal else await answer(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Content-Security-Policy", _POLICY.format(self._views.imports_hash))
        return response

    def _refusal(self, request: Request) -> str | None:
        host, looking = request.headers.get("host", ""), request.method in ("GET", "HEAD")
        if not _OWN_HOST.fullmatch(host):
            return "mem answers only at 127.0.0.1 and localhost."
        if not compare_digest(request.query_params.get("token", "").encode(), self._views.token.encode()):
            return "Open the whole address that `mem web` printed. It is a new one at each start."
        # A browser names the origin of every write, and of a GET only when another site asks.
        if request.headers.get("origin") not in (f"http://{host}", *([None] if looking else [])):
            return "mem answers only its own pages."
        if self._views.read_only and not looking:
            return "This server is read-only. Start `mem web` without --read-only to change pages."
        return None


def _application(views: Views) -> Starlette:
    # Windows' registry may say otherwise, and a browser would refuse them.
    for ending, kind in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(kind, ending)
    actions = Actions(views.vault)
    routes = [
        Route("/", views.map),
        Route("/map.json", views.map_data),
        Route("/notice.json", views.notice),
        Route("/backtest.json", views.backtest),
        Route("/triage", views.triage),
        Route("/preview", views.preview),
        Route("/page", views.page),
        Route("/file", views.file),
        Route("/search", views.search),
        Route("/archive", views.archive),
        Route("/trash", views.trash),
        Route("/read", endpoint(actions.read), methods=["POST"]),
        Route("/choose", endpoint(actions.choose), methods=["POST"]),
        Route("/undo", endpoint(actions.undo), methods=["POST"]),
        Route("/unpin", endpoint(actions.unpin), methods=["POST"]),
        Route("/restore", endpoint(actions.restore), methods=["POST"]),
        Route("/half-life", endpoint(actions.save_half_life), methods=["POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    failures = dict.fromkeys((MemError, HTTPException, Exception), views.failure)
    return Starlette(routes=routes, exception_handlers=failures)
