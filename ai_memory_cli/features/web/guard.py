"""What every request must pass, and what every answer carries.

The token is in each address and never in a cookie: a browser sends a cookie for 127.0.0.1 to every
port there, and on behalf of any page.
"""

import re
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .site import Site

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
    "default-src 'none'; script-src 'self' {imports}; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site = app, site
        self.headers = _HEADERS | {"Content-Security-Policy": _POLICY.format(imports=site.imports_hash)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self.headers.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> str | None:
        host, looking = request.headers.get("host", ""), request.method in ("GET", "HEAD")
        if not _OWN_HOST.fullmatch(host):
            return "mem answers only at 127.0.0.1 and localhost."
        if not compare_digest(request.query_params.get("token", "").encode(), self.site.token.encode()):
            return "Open the whole address that `mem web` printed. It is a new one at each start."
        # A browser names the origin of every write, and of a GET only when another site asks.
        if request.headers.get("origin") not in (f"http://{host}", *([None] if looking else [])):
            return "mem answers only its own pages."
        if self.site.read_only and not looking:
            return "This server is read-only. Start `mem web` without --read-only to change pages."
        return None
