"""Where the client is working: its first root, else the folder that it names or started the server in."""

import os
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsRequest, ListRootsResult

_PATIENCE = 5  # seconds


async def _roots(ctx: Context) -> ListRoots | ListRootsResult:
    """Asked at every call, since they change as the user opens another folder."""
    if ctx.client_capabilities and ctx.client_capabilities.roots is not None:
        if not ctx.session.can_send_request:  # from protocol 2026-07-28 the question travels in a result
            return ListRoots()
        # The SDK could ask here too, but would fail the tool if the client gave no answer, or a bare path.
        with suppress(MCPError, ValueError):
            given: ListRootsResult = await ctx.session.send_request(
                ListRootsRequest(), ListRootsResult, _PATIENCE
            )
            return given
    return ListRootsResult(roots=[])


async def _folder(given: Annotated[ListRootsResult, Resolve(_roots)]) -> str | None:
    """None where the server was started in a folder that says nothing of the work."""
    if given.roots:
        return url2pathname(urlsplit(str(given.roots[0].uri)).path)
    if os.path.isdir(named := os.environ.get("MEM_PROJECT_DIR", "")):
        return named
    with suppress(OSError):  # the folder has been deleted
        here = os.getcwd()
        if here not in (os.path.dirname(here), os.path.realpath(os.path.expanduser("~"))):
            return here
    return None


Folder = Annotated[str | None, Resolve(_folder)]
