"""`mem connect`, on settings files in a home folder of the test's own."""

import json
import os
import subprocess
import sys
import tomllib
from copy import deepcopy
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_cli import MemError
from ai_memory_cli.features.agents.connect import leave
from ai_memory_cli.features.agents.settings_file import blanked, with_value, without_value

from .faults import crashes
from .hooks import CLIENTS, Session, repository
from .notes import Notes

needs_server = pytest.mark.skipif(not find_spec("mcp"), reason="no `mcp` extra")
THEIR_HOOKS = """{
\t"permissions": {"allow": ["Bash(ls)", "Read"], "limit": 1.50, "name": "Zo\\u00eb, Zoë"},
\t"hooks": {
\t\t"Stop": [{"hooks": [{"type": "command", "command": "say 'done"}]}]
\t}
}
"""
THEIR_SERVERS = (
    '\ufeff{\r\n  "mcpServers": {\r\n    "db": {"command": "npx", "args": ["-y", "db"]}\r\n  }\r\n}'
)
THEIRS = {
    "claude": {".claude/settings.json": THEIR_HOOKS, ".claude.json": THEIR_SERVERS},
    "codex": {
        ".codex/hooks.json": THEIR_HOOKS,
        ".codex/config.toml": '# mine\nmodel = "x"  # fast\n\n[mcp_servers.db]\na = 1\n\n[tui]\na = 1\n',
    },
    "gemini": {".gemini/settings.json": THEIR_HOOKS},
    "cursor": {
        ".cursor/hooks.json": '{"version": 1, "hooks": {"afterFileEdit": [{"command": "./format.sh"}]}}',
        ".cursor/mcp.json": THEIR_SERVERS,
    },
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "user").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    return home


def write(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def contents(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return {file.relative_to(home).as_posix(): file.read_bytes().decode() for file in files}


def parsed(home, name):
    return (tomllib if name.endswith(".toml") else json).loads((home / name).read_text("utf-8-sig"))


@pytest.mark.parametrize("client", CLIENTS)
@needs_server
def test_it_can_be_previewed_repeated_and_undone_to_the_byte(notes, home, client):
    write(home, THEIRS[client])
    assert len(notes.vault.connect(client, dry_run=True).changed) == len(THEIRS[client])
    assert contents(home) == THEIRS[client]
    notes.vault.connect(client)
    connected = contents(home)
    assert connected.keys() == THEIRS[client].keys()
    assert all(connected[name] != text for name, text in THEIRS[client].items())
    assert not notes.vault.connect(client).changed and contents(home) == connected
    notes.vault.connect(client, remove=True)
    assert contents(home) == THEIRS[client]


@pytest.mark.skipif(sys.platform == "win32", reason="the clients' shells differ there")
@pytest.mark.parametrize("client", CLIENTS)
@needs_server
def test_the_registered_commands_work_from_any_folder(tmp_path, home, client):
    notes = Notes(tmp_path / "Zoë's $notes")
    notes.vault.connect(client)
    hooks_file, servers_file = ([*THEIRS[client]] * 2)[:2]
    server = parsed(home, servers_file)["mcp_servers" if client == "codex" else "mcpServers"]["mem"]
    assert os.access(server["command"], os.X_OK) and server["args"][-3:] == [
        "mcp",
        "--vault",
        str(notes.root),
    ]
    session = Session(notes, client, repository(tmp_path / "shop"), "one")
    event = session.payload(
        "UserPromptSubmit UserPromptSubmit BeforeAgent beforeSubmitPrompt", prompt="Hullo"
    )
    [group] = parsed(home, hooks_file)["hooks"][json.loads(event)["hook_event_name"]]
    [handler] = [group] if client == "cursor" else group["hooks"]
    assert handler["timeout"] == (10_000 if client == "gemini" else 10)
    subprocess.run(handler["command"], shell=True, input=event.encode(), cwd=home, check=True)
    assert "Hullo" in session.start()


def test_without_the_extra_only_the_hooks_are_registered(notes, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    done = notes.vault.connect("claude")
    assert done.hooks and not done.server and "`mcp` extra" in done.next_step
    assert not notes.vault.connect("claude").changed and list(contents(home)) == [".claude/settings.json"]
    assert notes.vault.connect("claude", remove=True).changed and parsed(home, ".claude/settings.json") == {}


def test_no_capture_leaves_only_the_start_and_the_command_says_what_is_recorded(notes, home):
    said = notes.mem("connect", "claude").stdout
    assert "agent-sessions" in said and "settings.json" in said and "<private>" in said
    assert notes.json("connect", "claude", "--no-capture")["records_to"] is None
    assert list(parsed(home, ".claude/settings.json")["hooks"]) == ["SessionStart"]


@pytest.mark.parametrize(
    "text",
    ['{"a": 1,}', '// mine\n{"a": 1}', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}', '{"a":1,"a":2}'],
)
def test_settings_that_cannot_be_parsed_are_left_alone_with_their_fellow(notes, home, text):
    write(home, files := {".claude/settings.json": text, ".claude.json": "{}"})
    with pytest.raises(MemError, match=r"settings\.json was left alone"):
        notes.vault.connect("claude")
    assert contents(home) == files


@pytest.mark.parametrize(
    "text",
    [
        '// Mine.\n{\n  // The look.\n  "url": "https://a/*b*/", /* "a": { */\n  "a": 1 // last\n}\n// End }',
        '{\r\n\t"a": 1 /* one */ ,\r\n\t"b": /* two */ 2\r\n\t// "c": 3\r\n}\r\n',
        '{"hooks": {"BeforeAgent": [ // first\n {"hooks": []} // only\n]}, "mcpServers": {"a": {} // on\n}}',
        "{ // Nothing yet.\n}",
    ],
)
def test_gemini_keeps_each_comment_on_its_line_and_gets_its_file_back_to_the_byte(notes, home, text):
    write(home, files := {".gemini/settings.json": text})
    assert notes.vault.connect("gemini").hooks and not notes.vault.connect("gemini").changed
    [connected] = contents(home).values()
    assert "SessionStart" in json.loads(blanked(connected))["hooks"]
    assert all(
        line.replace(",", "") in connected.replace(",", "") for line in text.split("\n") if "/" in line
    )
    notes.vault.connect("gemini", remove=True)
    assert contents(home) == files


def test_a_hook_of_mems_leaves_a_group_that_it_shares_and_odd_groups_stay(notes, home):
    theirs = [{"hooks": 1}, 2, {"hooks": [{"command": "say done"}]}]
    shared = {"hooks": [{"command": f"mem hook claude --vault={notes.root.as_posix()}"}, *theirs[2]["hooks"]]}
    write(home, {".claude/settings.json": json.dumps({"hooks": {"Stop": [*theirs[:2], shared]}})})
    assert notes.vault.connect("claude").hooks.count("Stop") == 1
    notes.vault.connect("claude", remove=True)
    assert parsed(home, ".claude/settings.json") == {"hooks": {"Stop": theirs}}


def test_a_comment_inside_what_mem_takes_out_stays(notes, home):
    notes.vault.connect("gemini")
    [(name, text)] = contents(home).items()
    write(home, {name: text.replace('"BeforeAgent": [', '"BeforeAgent": [ // why')})
    notes.vault.connect("gemini", remove=True)
    assert contents(home) == {name: "{\n  // why\n}\n"}


@pytest.mark.parametrize("remove", [False, True])
def test_no_copy_of_the_settings_that_a_kill_left_outlives_the_next_run(notes, home, monkeypatch, remove):
    write(home, theirs := THEIRS["claude"] | {".claude.json.backup": "{}"})
    copies = 0
    for _ in crashes(home, lambda: notes.vault.connect("claude"), monkeypatch):
        copies += len(contents(home)) - len(theirs)
        notes.vault.connect("claude", remove=remove)
        assert contents(home).keys() == theirs.keys()
    assert copies


@needs_server
def test_a_server_made_by_hand_keeps_its_options_and_a_strangers_is_not_replaced(notes, home):
    mine = {"command": "mem", "args": ["mcp", "--read-only", "--vault", "/old"], "env": {"A": "1"}}
    write(home, {".claude.json": json.dumps({"mcpServers": {"mem": mine}})})
    notes.vault.connect("claude")
    server = parsed(home, ".claude.json")["mcpServers"]["mem"]
    assert server["args"][-3:] == ["--vault", str(notes.root), "--read-only"] and server["env"] == {"A": "1"}
    write(home, {".claude.json": '{"mcpServers": {"mem": {"command": "npx", "args": ["other"]}}}'})
    with pytest.raises(MemError, match="another program"):
        notes.vault.connect("claude")


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "[tui]\na = 1",
        "#:schema a.json\nmcp_optional_startup_grace_ms = 5000\n",
        "[tui]\r\na = 1\r\n",
        "mcp_servers.db.a = 1\n[tui]\n",
        "mcp_servers = {db = {command = 'db'}}\n[tui]\n",
    ],
)
@needs_server
def test_codex_settings_of_any_shape_stay_valid(notes, home, settings):
    write(home, {".codex/config.toml": settings})
    notes.vault.connect("codex")
    assert "mcp" in parsed(home, ".codex/config.toml")["mcp_servers"]["mem"]["args"]
    written = contents(home)[".codex/config.toml"]
    assert written.count("\r") == written.count("\n") * ("\r" in settings)
    notes.vault.connect("codex", remove=True)
    assert parsed(home, ".codex/config.toml") == tomllib.loads(settings)


@needs_server
def test_a_client_has_one_vault_and_only_that_vault_disconnects_it(notes, home, tmp_path):
    other = Notes(tmp_path / "other")
    other.vault.connect("claude")
    other.vault.connect("codex")
    assert notes.vault.connect("claude").other_vaults == (str(other.root),)
    write(home, {".gemini/settings.json": "// not plain JSON"})
    assert leave(other.vault, False) == [("clients", "codex")]
    assert len(parsed(home, ".claude/settings.json")["hooks"]["Stop"]) == 1
    assert leave(notes.vault, False) == [("clients", "claude")]
    assert parsed(home, ".claude/settings.json") == parsed(home, ".claude.json") == {}


@pytest.mark.skipif(sys.platform == "win32", reason="no symlinks or modes")
@needs_server
def test_a_symlink_stays_one_and_the_clients_own_variable_is_followed(notes, home, monkeypatch):
    write(home, {"dotfiles/claude.json": "{}", "work/.claude.json": "{}"})
    (home / "dotfiles/claude.json").chmod(0o640)
    (home / "work/settings.json").symlink_to(home / "dotfiles/claude.json")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    notes.vault.connect("claude")
    assert "hooks" in parsed(home, "dotfiles/claude.json") and parsed(home, "work/.claude.json")
    assert (home / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o640


@needs_server
def test_doctor_sees_a_connection_break(notes, home):
    def found():
        return [finding for finding in notes.vault.doctor().findings if finding.kind == "agents"]

    notes.vault.connect("claude")
    assert not found()
    settings = parsed(home, ".claude.json")
    settings["mcpServers"]["mem"]["command"] = str(home / "gone/mem")
    write(home, {".claude.json": json.dumps(settings)})
    assert "gone" in found()[0].message
    notes.vault.connect("claude")
    assert not found()
    write(home, {".claude/settings.json": contents(home)[".claude/settings.json"][:-3]})
    assert "settings.json" in found()[0].message


_VALUES = st.recursive(
    st.none() | st.integers(2, 9) | st.text('a",:{}\n\\', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
_OBJECTS = st.dictionaries(st.sampled_from("abc"), _VALUES)


def places(value, place=()):
    items = value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
    for key, item in items:
        yield (*place, key), value
        yield from places(item, (*place, key))


@given(
    _OBJECTS,
    _VALUES,
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from([(",", ":"), (" , ", " : ")]),
    st.sampled_from(["", ' // a "}', " /* a, ] */"]),
)
def test_an_edit_of_json_changes_one_value_and_keeps_every_comment(old, new, indent, separators, comment):
    text = json.dumps(old, indent=indent, separators=separators).replace("\n", f"{comment}\n")

    def read(edited):
        assert not comment or edited.count(comment.strip()) == text.count(comment)
        return json.loads(edited.replace(comment.strip(), ""))

    added = with_value(text, ("z", "y", 0), new)
    assert read(added) == old | {"z": {"y": [new]}} and without_value(added, ("z",)) == text
    assert read(with_value(text, ("a",), new)) == old | {"a": new}
    for place, _ in places(old):
        left = deepcopy(old)
        del dict(places(left))[place][place[-1]]
        assert read(without_value(text, place)) == left


@needs_server
@pytest.mark.parametrize(
    "theirs",
    [
        'mcp_servers.db.command = "db"\nmodel = "x"\n[tui]\na = 1',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\na = 1\n[mcp_servers.b]\ncommand = "b"\n# mine\n[z]\n',
        'mcp_servers = { db = { command = "db" } }\nmodel = "x"\n',
        "[mcp_servers]\n# none yet\n",
    ],
    ids=["dotted", "scattered", "inline", "empty"],
)
def test_codex_gets_its_server_and_loses_nothing_however_its_tables_are_written(
    notes, tmp_path, monkeypatch, theirs
):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (file := tmp_path / "config.toml").write_bytes(theirs.encode())
    notes.vault.connect("codex")
    values = tomllib.loads(file.read_text("utf-8"))
    assert values.pop("mcp_optional_startup_grace_ms") == 5000
    assert "mcp" in values["mcp_servers"].pop("mem")["args"] and values == tomllib.loads(theirs)
    notes.vault.connect("codex", remove=True)
    assert file.read_bytes() == theirs.encode()


def test_a_file_of_one_line_gets_a_steady_indent():
    text = '{"hooks": {"Stop": []}}'
    for event in ("Stop", "SessionStart", "PostToolUse"):
        text = with_value(text, ("hooks", event, 0), {"hooks": [{"command": "mem"}]})
    assert max(len(line) - len(line.lstrip()) for line in text.splitlines()) == 12
