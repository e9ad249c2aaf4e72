"""Each client's hook events, built from the schema in its documentation. No client is run."""

import json

from ai_memory_cli.features.agents.hook import handle_event

CLIENTS = ("claude", "codex", "gemini", "cursor")
TOOL_OUTPUT = "what the tool printed"


def repository(folder, origin=None):
    """As much of one as tells projects apart. test_projects.py uses git's own."""
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {origin}\n' if origin else "", "utf-8")
    return folder


class Session:
    """With `real`, every event goes through the real command."""

    def __init__(self, notes, client, folder, name, real=False):
        self.notes, self.client, self.folder, self.name, self.real = notes, client, folder, name, real
        self.prompt = ""

    def payload(self, events, **fields):
        """`events` has the event's name for each client, in the order of CLIENTS."""
        common = {"hook_event_name": events.split()[CLIENTS.index(self.client)], "transcript_path": None}
        if self.client == "cursor":
            common |= {"conversation_id": self.name, "generation_id": "g1", "cursor_version": "2.4.0"}
            common |= {"workspace_roots": [str(self.folder)], "user_email": "someone@example.com"}
        else:
            common |= {"session_id": self.name, "cwd": str(self.folder)}
        return json.dumps(common | fields)

    def send(self, events, **fields):
        payload = self.payload(events, **fields)
        if self.real:
            done = self.notes.mem("hook", self.client, "--vault", self.notes.root, stdin=payload)
            assert not done.stderr
            return done.stdout
        return handle_event(str(self.notes.root), self.client, payload.encode(), self.notes.now.timestamp())

    def start(self, source="startup"):
        if not (printed := self.send("SessionStart SessionStart SessionStart sessionStart", source=source)):
            return ""
        if self.client == "cursor":
            [(key, context)] = json.loads(printed).items()
            assert key == "additional_context"
            return context
        output = json.loads(printed)["hookSpecificOutput"]
        assert output.pop("hookEventName") == "SessionStart" and list(output) == ["additionalContext"]
        return output["additionalContext"]

    def ask(self, prompt):
        self.prompt = prompt
        assert not self.send(
            "UserPromptSubmit UserPromptSubmit BeforeAgent beforeSubmitPrompt", prompt=prompt
        )

    def edit(self, path):
        full = str(self.folder / path)
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-old line\n+new line\n*** End Patch\n"
        fields = {
            "claude": {"tool_name": "Edit", "tool_input": {"file_path": full, "new_string": "new line"}},
            "codex": {"tool_name": "apply_patch", "tool_input": {"command": patch}},
            "gemini": {"tool_name": "replace", "tool_input": {"file_path": full, "new_string": "new line"}},
            "cursor": {"file_path": full, "edits": [{"old_string": "old line", "new_string": "new line"}]},
        }[self.client]
        events = "PostToolUse PostToolUse AfterTool afterFileEdit"
        assert not self.send(events, tool_response={"llmContent": TOOL_OUTPUT}, **fields)

    def answer(self, text):
        fields = {"gemini": {"prompt": self.prompt, "prompt_response": text}, "cursor": {"text": text}}
        own = fields.get(self.client, {"last_assistant_message": text, "stop_hook_active": False})
        assert not self.send("Stop Stop AfterAgent afterAgentResponse", **own)

    def turn(self, prompt, answer, *paths):
        self.ask(prompt)
        for path in paths:
            self.edit(path)
        self.answer(answer)
        self.notes.wait(minutes=5)

    def compact(self, summary):
        """Only Claude Code hands over the summary."""
        own = {"compact_summary": summary} if self.client == "claude" else {}
        assert not self.send("PostCompact PostCompact PreCompress preCompact", trigger="auto", **own)

    def end(self):
        assert not self.send("SessionEnd SessionEnd SessionEnd sessionEnd", reason="other")
