"""The server as an agent's memory: projects kept apart, secrets kept out, and work that is called off."""

import json
import subprocess

import pytest
from mcp.types import ErrorData, ListRootsResult, Root

from ai_memory_cli.core.local.lock import vault_lock

from .client import connect
from .hooks import repository
from .made_up_secrets import made_up
from .notes import MEM


def paths(result, key="hits"):
    return {page["path"] for page in result[key]}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_sees_its_project_and_what_is_shared(notes, tmp_path, mode):
    shop, billing = repository(tmp_path / "a/my shop"), repository(tmp_path / "b/billing")
    notes.page("mine.md", "The deploy of my kitchen.", project="Kitchen")
    notes.page("plain.md", "A deploy is a release.")
    open_folder = [billing]

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=open_folder[0].as_uri())])

    with connect(notes.root, notes.env(), mode=mode, roots=roots, cwd=tmp_path) as agent:
        theirs = agent("remember", title="Deploy", body="Deploy with the blue script.")
        agent("remember", title="Style", body="Announce each deploy.", project="global")
        agent("remember", title="Handoff", body="The deploy is half done.", tier="working", session="s")
        open_folder[0] = shop
        ours = agent("remember", title="Deploy", body="Deploy with the blue script.")
        assert theirs["project"].startswith("billing@") and ours["project"].startswith("my-shop@")
        assert ours["similar"] == []
        seen = {"deploy-2.md", "style.md", "mine.md", "plain.md"}
        assert paths(agent("search", query="deploy")) == paths(agent("recent"), "pages") == seen
        assert paths(agent("context"), "parts") == seen
        assert paths(agent("search", query="deploy", project="billing")) == {"deploy.md", "handoff.md"}
        assert len(agent("search", query="deploy", project="all")["hits"]) == 6
        assert agent("read", page="deploy")["path"] == "deploy-2.md"
        assert agent("read", page="deploy.md")["project"] == theirs["project"]
        assert agent("close", session="s")["pages"] == agent("close")["pages"] == []
        assert agent("consolidate")["duplicates"] == []
        agent.refused("remember", title="x", body="y", supersedes="deploy.md")
        agent.refused("remember", title="x", body="y", project="billing")
    assert paths(notes.json("context", "--vault", notes.root, cwd=shop), "parts") == seen
    assert len(notes.json("context")["parts"]) == 6


def test_without_roots_the_project_is_the_folder(notes, tmp_path):
    shop = repository(tmp_path / "shop")

    async def broken(context):
        return ErrorData(code=-32601, message="no roots after all")

    with connect(notes.root, notes.env(), cwd=shop, mode="legacy", roots=broken) as agent:
        assert agent("remember", title="A", body="a")["project"].startswith("shop@")
    with connect(notes.root, notes.env(MEM_PROJECT_DIR=str(shop))) as agent:
        assert paths(agent("recent"), "pages") == {"a.md"}


def test_no_tool_writes_a_secret_and_a_lesson_is_drafted_once(notes, tmp_path):
    line, secret = made_up()["stripe"]
    for number in range(3):
        notes.page(
            f"{number}.md", "You must reload nginx after renewing the certificate, or it serves the old one."
        )
    with connect(notes.root, notes.env()) as agent:
        page = agent("remember", title=secret, body=line, tags=[secret, "pay"], session=secret)
        assert (page["redacted"], page["tags"]) == (["stripe-key"], ["pay"])
        digest = agent("read", page=page["path"])["content_hash"]
        assert agent("update", page=page["path"], body=line, content_hash=digest, append=True)["redacted"]
        [cluster] = agent("consolidate")["clusters"]
        agent("remember", title="Reload", body="Reload it.", tier="procedural", sources=cluster["pages"])
        assert [cluster["draft"] for cluster in agent("consolidate")["clusters"]] == ["reload.md"]
    for file in tmp_path.rglob("*"):
        assert secret[8:].lower() not in file.name.lower()
        assert file.is_dir() or secret[8:].lower().encode() not in file.read_bytes().lower()


def test_a_write_that_is_cancelled_while_it_waits_does_not_happen(notes):
    notes.page("a.md")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "x", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*MEM, "mcp"], cwd=notes.root, **pipes) as server:

        def send(method, params, **id):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}), file=server.stdin)

        def answered(tool, id):
            send("tools/call", {"name": tool, "arguments": {"page": "a.md"}}, id=id)
            while (reply := json.loads(server.stdout.readline())).get("id") != id:
                assert "result" not in reply
            return not reply["result"].get("isError")

        send("initialize", hello, id=0)
        server.stdout.readline()
        with vault_lock(str(notes.root), 1):
            send("tools/call", {"name": "forget", "arguments": {"page": "a.md"}}, id=1)
            assert answered("read", 2)
            send("notifications/cancelled", {"requestId": 1})
            assert answered("read", 3)
        assert answered("read", 4)
        server.stdin.close()  # the server ends only once its threads have
    assert notes.has("a.md")
