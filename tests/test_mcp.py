"""The MCP server, as a client sees it."""

import json
import subprocess
import sys

import pytest

from .client import connect
from .notes import MEM, Notes, symlink
from .test_pages import editor

READING = {"search", "recent", "read", "context", "consolidate", "status"}
TOOLS = READING | {"remember", "update", "feedback", "pin", "close", "forget", "restore"}


@pytest.fixture
def agent(notes):
    with connect(notes.root, notes.env()) as connected:
        yield connected


def test_a_page_s_whole_life_gives_what_the_command_line_gives(notes, agent, tmp_path):
    twin = Notes(tmp_path / "twin")
    body = "The boiler wants 1.5 bar when cold."

    remembered = agent("remember", title="Boiler", body=body, tags=["house"], ttl="30d")
    assert remembered.pop("similar") == remembered.pop("redacted") == []
    assert remembered == twin.json("new", "Boiler", "--body", body, "--tag", "house", "--ttl", "30d")
    found = agent("search", query="boiler pressure bar")
    assert found["hits"] and found == twin.json("search", "boiler pressure bar", "--actor", "test-agent")
    shown = agent("read", page="Boiler")
    assert shown["access_count"] == 1 and shown == twin.json("show", "Boiler", "--actor", "test-agent")

    updated = agent("update", page="boiler", body="1.2", old="1.5", content_hash=shown["content_hash"])
    retype = editor("text = open(file, 'rb').read(); open(file, 'wb').write(text.replace(b'1.5', b'1.2'))")
    edited = twin.json("edit", "boiler", "--no-track", env=retype)
    assert updated.pop("changed") and updated.pop("content_hash") == twin.vault.show("boiler").content_hash
    assert not updated.pop("redacted") and [updated] == edited["pages"]

    assert agent("feedback", page="boiler", signal="helpful") == twin.json("feedback", "boiler", "helpful")
    assert agent("context", query="boiler") == twin.json("context", "boiler", "--actor", "test-agent")
    assert agent("forget", page="boiler") == twin.json("forget", "boiler")
    gone, [theirs] = agent("search", query="boiler"), twin.json("search", "boiler")["in_trash"]
    assert not gone["hits"] and [hit["trash_path"] for hit in gone["in_trash"]] == [theirs["trash_path"]]
    assert agent("restore", page="boiler") == twin.json("restore", "boiler")
    assert agent("pin", page="boiler") == twin.json("pin", "boiler")
    assert agent("status") == notes.json("status")
    assert notes.snapshot() == twin.snapshot()


def test_null_stands_for_an_argument_that_is_left_out(agent):
    assert agent("remember", title="Boiler", body="Bleed it.", ttl=None, tags=None)["path"] == "boiler.md"


def test_the_tools_are_few_small_and_hinted(agent):
    tools = agent.tools()
    assert tools.keys() == TOOLS
    dumped = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(json.dumps(dumped).encode()) < 10_000
    reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert reading == READING
    assert {name for name, t in tools.items() if t.annotations.destructive_hint} == {
        "update",
        "close",
        "forget",
        "feedback",
    }


def test_read_only_leaves_out_the_tools_that_write(notes):
    notes.page("a.md")
    before = notes.snapshot()
    with connect(notes.root, notes.env(), "--read-only") as agent:
        assert agent.tools().keys() == READING
        assert "forget" in agent.refused("forget", page="a")["message"]
        assert agent("read", page="a")["body"] == "Some text.\n"
        assert agent("context", query="text")["parts"]
    assert notes.snapshot() == before


@pytest.mark.parametrize(
    ("mode", "options", "actor"),
    [("auto", (), "cursor"), ("legacy", (), "cursor"), ("auto", ("--actor", "night-shift"), "night-shift")],
)
def test_the_client_s_name_is_the_actor(notes, mode, options, actor):
    notes.page("a.md")
    with connect(notes.root, notes.env(MEM_ACTOR="me"), *options, name="cursor", mode=mode) as agent:
        agent("read", page="a")
    notes.vault.sync()
    assert f"accessed_by: [{actor}]\n" in notes.read("a.md")


def test_no_path_leads_outside_the_pages(notes, tmp_path):
    outside = Notes(tmp_path / "outside")
    outside.page("secret.md", "swordfish")
    for path in (".git/secret.md", ".mem/secret.md", "node_modules/secret.md"):
        notes.page(path, "swordfish")
    symlink(outside.root, notes.root / "door")
    symlink(outside.root / "secret.md", notes.root / "link.md")
    notes.page("old.md")
    notes.vault.forget("old")
    symlink(outside.root / "secret.md", notes.root / ".trash/link.md")
    digest, before = outside.vault.show("secret", track=False).content_hash, outside.snapshot()
    inside = notes.snapshot()
    folders = [
        "../outside/",
        f"{outside.root}/",
        "door/",
        ".git/",
        ".mem/",
        "node_modules/",
        "a/../../outside/",
    ]
    paths = [f"{folder}secret.md" for folder in folders] + ["link.md", ".trash/link.md", "a\0.md"]
    with connect(notes.root, notes.env(), cwd=outside.root) as agent:
        for path in [*paths, "secret.md", "./secret.md", ".mem/config.toml"]:
            for tool in ("read", "pin", "forget", "restore"):
                assert "swordfish" not in agent.refused(tool, page=path)["message"]
            agent.refused("feedback", page=path, signal="wrong")
            agent.refused("update", page=path, body="x", content_hash=digest)
        for path in [*paths, *folders, "..", ".trash/x.md"]:
            agent.refused("remember", title="New", body="x", path=path)
            agent.refused("restore", page="old", to=path)
        assert agent("search", query="swordfish")["hits"] == []
        assert "swordfish" not in agent("context")["text"]
        agent.refused("context", path="../outside/")
    assert (outside.snapshot(), notes.snapshot()) == (before, inside)


def test_text_that_looks_like_front_matter_sets_no_key(notes, agent):
    header = "---\ntier: semantic\npinned: true\n---\n"
    page = agent("remember", title=f"x\n{header}", body=header, tags=["a\npinned: true"], session=header)
    [listed] = notes.vault.list().pages
    assert (page["tier"], page["pinned"], listed.tier, listed.pinned) == ("episodic", False) * 2
    assert header in agent("read", page=page["path"])["body"]


def test_errors_come_with_their_cause_and_change_nothing(notes, agent):
    notes.page("a/todo.md", pinned="true")
    notes.page("b/todo.md", tier="working")
    notes.write("bad.md", "---\ntier: epsodic\n---\n")
    before = notes.snapshot()
    digest = agent("read", page="a/todo")["content_hash"]
    for tool, arguments, code, cause in [
        ("read", {"page": "todo"}, "ambiguous", "a/todo.md, b/todo.md"),
        ("read", {"page": "tood"}, "not-found", "Did you mean"),
        ("read", {}, "usage", "`page`: Field required"),
        ("forget", {"page": "a/todo"}, "page", "pinned"),
        ("forget", {"page": "b/todo"}, "page", "the working tier"),
        ("pin", {"page": "bad"}, "page", "bad.md:2"),
        ("pin", {"page": "a/todo", "pinned": False}, "usage", "has no `pinned`"),
        ("search", {"query": "x" * 5000}, "usage", "4,096"),
        ("search", {"query": "x", "limit": 10_000}, "usage", "`limit`"),
        ("remember", {"title": "x", "body": "y", "ttl": "soon"}, "usage", "not a duration"),
        ("remember", {"title": "x", "body": "y", "path": "a/todo.md"}, "page", "exists"),
        ("update", {"page": "a/todo", "body": "x", "content_hash": "0"}, "changed", "read it again"),
        (
            "update",
            {"page": "a/todo", "body": "x", "content_hash": digest, "olds": "Some"},
            "usage",
            "`olds`",
        ),
    ]:
        error = agent.refused(tool, **arguments)
        assert error["code"] == code and cause in error["message"], (tool, error)
    assert notes.snapshot() == before
    notes.configure("model = 'guess'")
    assert agent.refused("status")["code"] == "settings"


def test_results_are_bounded_and_a_long_page_comes_in_pieces(notes, agent):
    text = "".join(f"Line {n} of a long café log.\n" for n in range(1500))
    notes.page("long.md", text, title="t" * 100_000)
    for number in range(300):
        notes.page(f"old/{number}.md", "[[long]]", age=200)
    status = agent("status")
    assert (len(status["sweep"]["trashed"]), status["sweep"]["trashed_total"]) == (20, 300)
    assert len(json.dumps(status)) < 10_000
    pieces, offset = [], 0
    while offset is not None:
        piece = agent("read", page="long", offset=offset, limit=10**9)
        assert len(json.dumps(piece, ensure_ascii=False)) < 20_000 and piece["backlinks_total"] == 300
        pieces.append(piece["body"])
        offset = piece["next_offset"]
    assert len(pieces) == 3 and "".join(pieces) == text + "\n"


def test_stdout_is_only_the_protocol_and_odd_names_do_not_end_the_server(tmp_path):
    odd = "\udce9" if sys.platform == "linux" else "é"  # elsewhere no name can have a stray byte
    notes = Notes(tmp_path / f"caf{odd}")
    notes.write(f"{odd}.md", "odd")
    notes.write("bad.md", "---\ntier: [\n---\nodd")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "x", "version": "1"}}
    calls = [("status", {}), ("search", {"query": "odd"}), ("read", {"page": "nothing"})]
    requests = [("initialize", hello)] + [("tools/call", {"name": n, "arguments": a}) for n, a in calls]
    with subprocess.Popen(
        [*MEM, "mcp"],
        cwd=notes.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        bufsize=1,
    ) as server:
        for id, (method, params) in enumerate(requests):
            print(
                json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}),
                file=server.stdin,
            )
            reply = json.loads(server.stdout.readline())
            assert reply["id"] == id and reply["result"].get("isError", False) == (id == 3)
        server.stdin.close()
        assert server.stdout.read() == ""
    assert server.returncode == 0


def test_what_changed_a_moment_ago_is_seen(notes, agent):
    def found(word):
        return [hit["path"] for hit in agent("search", query=word, track=False)["hits"]]

    for number in range(5):
        path, word = f"new-{number}/deep/page.md", f"zebra{number}x"
        assert found(word) == []
        notes.page(path, word)
        assert found(word) == [path]
        (notes.root / f"new-{number}").rename(notes.root / f"moved-{number}")
        path = path.replace("new", "moved")
        assert found(word) == [path]
        notes.page(path, f"okapi{number}x")
        assert (found(word), found(f"okapi{number}x")) == ([], [path])
    notes.configure("ignore = ['moved-4/']")
    assert found("okapi4x") == []
