"""The SDK's own client, driving the real `mem mcp` as a subprocess."""

import json
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from .notes import MEM


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def result(self, tool, **arguments):
        return self.portal.call(partial(self.client.call_tool, tool, arguments))

    def __call__(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        if tool == "context":
            assert result.structured_content is None
            return result.meta["mem/pack"] | {"text": result.content[0].text.removesuffix("No pages match.")}
        if tool not in ("search", "recent"):
            assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refused(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result
        assert result.content[0].text == result.structured_content["error"]["message"]
        return result.structured_content["error"]


@contextmanager
def connect(root, env, *options, name="test-agent", mode="auto", cwd=None, roots=None):
    """By default the server starts in the file system's root, which is no project."""
    arguments = [*MEM[1:], "mcp", "--vault", str(root), *options]
    server = StdioServerParameters(command=MEM[0], args=arguments, env=dict(env), cwd=cwd or root.anchor)
    client = Client(
        server, client_info=Implementation(name=name, version="1"), mode=mode, list_roots_callback=roots
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
