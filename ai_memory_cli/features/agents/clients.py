"""What differs from one client to the next, as each one's documentation gives it."""

import os
from typing import NamedTuple

from ...core.values.errors import UsageError
from ...notes.transcript import ANSWERED, ASKED, CHANGED, SUMMARY

AT_PROMPT, NO_CAPTURE = "--at-prompt", "--no-capture"  # options of `mem hook`
_MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}


class Client(NamedTuple):
    name: str
    title: str
    hooks_file: str
    servers_file: str
    recorded: dict[str, dict[str, str]]  # event → kind of entry → the event's field that holds its text
    editing_tools: str = ""  # a pattern for the names of those that change files
    transcripts: str = ""  # a pattern for its own records of sessions, in its folder
    start: str = "SessionStart"  # the event at a session's start
    briefs_at: str = ""  # the event of a prompt, where the briefing must wait for the first one
    timeout: int = 10  # in the client's unit
    next_step: str = "Start a new session."

    def path(self, file: str) -> str:
        home = os.path.expanduser("~")
        if self is GEMINI:
            home = os.environ.get("GEMINI_CLI_HOME") or home
        moved = os.environ.get(_MOVED_BY.get(self.name, ""))
        folder = moved or (home if file == ".claude.json" else os.path.join(home, f".{self.name}"))
        return os.path.abspath(os.path.join(os.path.expanduser(folder), file))


_TURN = {
    "UserPromptSubmit": {ASKED: "prompt"},
    "PostToolUse": {CHANGED: "tool_input"},
    "Stop": {ANSWERED: "last_assistant_message"},
}
CLAUDE = Client(
    name="claude",
    title="Claude Code",
    hooks_file="settings.json",
    servers_file=".claude.json",
    recorded=_TURN | {"PostCompact": {SUMMARY: "compact_summary"}},
    editing_tools="Edit|MultiEdit|Write|NotebookEdit",
    transcripts="projects/*/*.jsonl",
)
CODEX = Client(
    name="codex",
    title="Codex",
    hooks_file="hooks.json",
    servers_file="config.toml",
    recorded=_TURN,
    editing_tools="apply_patch",
    transcripts="*sessions/**/rollout-*.jsonl",
    next_step="Start a new session, and trust the hooks in /hooks: until then Codex skips them.",
)
GEMINI = Client(
    name="gemini",
    title="Gemini CLI",
    hooks_file="settings.json",
    servers_file="settings.json",
    recorded={
        "BeforeAgent": {ASKED: "prompt"},
        "AfterTool": {CHANGED: "tool_input"},
        "AfterAgent": {ASKED: "prompt", ANSWERED: "prompt_response"},
    },
    editing_tools="^(write_file|replace)$",
    transcripts="tmp/*/chats/session-*.json*",
    # It would join a briefing from the start to the first prompt, and drop both on resuming.
    briefs_at="BeforeAgent",
    timeout=10_000,
    next_step="Start a new session, and trust its folder: elsewhere Gemini CLI skips mem.",
)
CURSOR = Client(
    name="cursor",
    title="Cursor",
    hooks_file="hooks.json",
    servers_file="mcp.json",
    recorded={
        "beforeSubmitPrompt": {ASKED: "prompt"},
        "afterFileEdit": {CHANGED: "file_path"},
        "afterAgentResponse": {ANSWERED: "text"},
    },
    start="sessionStart",
)
CLIENTS = {client.name: client for client in (CLAUDE, CODEX, GEMINI, CURSOR)}


def client_named(name: str) -> Client:
    if name.lower() not in CLIENTS:
        raise UsageError(f"`{name}` is not a client that mem knows. Give one of {', '.join(CLIENTS)}.")
    return CLIENTS[name.lower()]
