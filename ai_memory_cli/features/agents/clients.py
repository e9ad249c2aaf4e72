"""What differs from one client to the next, as each one's documentation gives it."""

import os
from typing import NamedTuple

from ...core.values.errors import UsageError
from ...notes.transcript import ANSWERED, ASKED, CHANGED, SUMMARY

SERVER = "mem"  # its name in a client's settings
TOML_SERVERS, JSON_SERVERS = "mcp_servers", "mcpServers"
# Codex waits one second for its servers, then begins without their tools. On a slow machine mem needs more.
GRACE, GRACE_MS = "mcp_optional_startup_grace_ms", 5000
GRACE_LINE = f"{GRACE} = {GRACE_MS}  # added by `mem connect`"
AT_PROMPT, NO_CAPTURE = "--at-prompt", "--no-capture"  # options of `mem hook`


class Hook(NamedTuple):
    event: str
    gives: dict[str, str]  # kind of entry → the event's field that holds its text
    matcher: str | None = None


class Client(NamedTuple):
    name: str
    title: str
    folder: str  # under the home folder
    hooks_file: str
    servers_file: str
    start: str  # the event at a session's start
    recording: tuple[Hook, ...]
    transcripts: str = ""  # a pattern for its own records of sessions, in its folder
    briefs_at: str = ""  # the event of a prompt, where the briefing must wait for the first one
    timeout: int = 10  # in the client's unit
    next_step: str = "Start a new session."
    comments: bool = False  # whether its JSON may have them

    def path(self, file: str) -> str:
        home = os.path.expanduser("~")
        if self.name == "gemini":
            home = os.environ.get("GEMINI_CLI_HOME") or home
        moved = os.environ.get(_MOVED_BY.get(self.name, ""))
        folder = moved or (home if file == ".claude.json" else os.path.join(home, self.folder))
        return os.path.abspath(os.path.join(os.path.expanduser(folder), file))


_MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}
_PROMPT = Hook("UserPromptSubmit", {ASKED: "prompt"})
_STOP = Hook("Stop", {ANSWERED: "last_assistant_message"})
_TOOL = {CHANGED: "tool_input"}

CLIENTS = {
    client.name: client
    for client in (
        Client(
            name="claude",
            title="Claude Code",
            folder=".claude",
            hooks_file="settings.json",
            servers_file=".claude.json",
            start="SessionStart",
            recording=(
                _PROMPT,
                Hook("PostToolUse", _TOOL, "Edit|MultiEdit|Write|NotebookEdit"),
                _STOP,
                Hook("PostCompact", {SUMMARY: "compact_summary"}),
            ),
            transcripts="projects/*/*.jsonl",
        ),
        Client(
            name="codex",
            title="Codex",
            folder=".codex",
            hooks_file="hooks.json",
            servers_file="config.toml",
            start="SessionStart",
            recording=(_PROMPT, Hook("PostToolUse", _TOOL, "apply_patch"), _STOP),
            transcripts="*sessions/**/rollout-*.jsonl",
            next_step="Start a new session, and trust the hooks in /hooks: until then Codex skips them.",
        ),
        Client(
            name="gemini",
            title="Gemini CLI",
            folder=".gemini",
            hooks_file="settings.json",
            servers_file="settings.json",
            start="SessionStart",
            recording=(
                Hook("BeforeAgent", {ASKED: "prompt"}),
                Hook("AfterTool", _TOOL, "^(write_file|replace)$"),
                Hook("AfterAgent", {ASKED: "prompt", ANSWERED: "prompt_response"}),
            ),
            transcripts="tmp/*/chats/session-*.json*",
            # It would join a briefing from the start to the first prompt, and drop both on resuming.
            briefs_at="BeforeAgent",
            timeout=10_000,
            next_step="Start a new session, and trust its folder: elsewhere Gemini CLI skips mem.",
            comments=True,
        ),
        Client(
            name="cursor",
            title="Cursor",
            folder=".cursor",
            hooks_file="hooks.json",
            servers_file="mcp.json",
            start="sessionStart",
            recording=(
                Hook("beforeSubmitPrompt", {ASKED: "prompt"}),
                Hook("afterFileEdit", {CHANGED: "file_path"}),
                Hook("afterAgentResponse", {ANSWERED: "text"}),
            ),
        ),
    )
}


def client_named(name: str) -> Client:
    if name.lower() not in CLIENTS:
        raise UsageError(f"`{name}` is not a client that mem knows. Give one of {', '.join(CLIENTS)}.")
    return CLIENTS[name.lower()]
