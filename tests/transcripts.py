"""Each client's own transcript of a session, in the shape that the client writes."""

import json
from datetime import timedelta
from hashlib import sha256

from .hooks import TOOL_OUTPUT

CLIENTS = ("claude", "codex", "gemini")


def write_transcript(home, client, session, folder, start, turns):
    """A turn is a prompt, an answer and the files changed, and takes five minutes. Returns the file."""
    name, records = _BUILDERS[client](session, folder, start, turns)
    (file := home / f".{client}" / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    if client == "gemini":
        (file.parent.parent / ".project_root").write_text(str(folder), "utf-8")
    return file


def _timed(start, turns):
    for number, turn in enumerate(turns):
        yield f"{start + timedelta(minutes=5 * number):%Y-%m-%dT%H:%M:%S}.250Z", number, *turn


def _claude(session, folder, start, turns):
    records = [{"type": "file-history-snapshot", "snapshot": {}}]

    def say(role, content, **more):
        message = {"role": role, "content": content}
        common = {"sessionId": session, "cwd": str(folder), "timestamp": time, "isSidechain": False}
        records.append({"type": role, "message": message, **common, **more})

    def call(id, path, **result):
        say("assistant", [{"type": "tool_use", "id": id, "name": "Edit", "input": {"file_path": str(path)}}])
        say("user", [{"type": "tool_result", "tool_use_id": id, "content": TOOL_OUTPUT, **result}])

    for time, number, prompt, answer, *paths in _timed(start, turns):  # noqa: B007
        say("user", "<command-name>/model</command-name>\n<command-args></command-args>")
        say("user", "<local-command-stdout>Set the model</local-command-stdout>")
        command, _, arguments = prompt.partition(" ")
        typed = f"<command-name>{command}</command-name>\n<command-args>{arguments}</command-args>"
        say("user", typed if prompt.startswith("/") else prompt)
        say("user", [{"type": "text", "text": "The command's long instructions."}], isMeta=True)
        say("user", "A subagent's task.", isSidechain=True)
        say("assistant", [{"type": "text", "text": "A remark on the way."}])
        call(f"failed-{number}", folder / "refused.py", is_error=True)
        for path in paths:
            call(f"{number}-{path}", folder / path)
        say("assistant", [{"type": "thinking", "thinking": "Hmm."}])
        say("assistant", [{"type": "text", "text": answer}])
    return f"projects/{folder.name}/{session}.jsonl", records


def _codex(session, folder, start, turns):
    records = [{"type": "session_meta", "payload": {"id": session, "cwd": str(folder), "source": "cli"}}]
    for time, _, prompt, answer, *paths in _timed(start, turns):
        injected = {"type": "message", "role": "user", "content": [{"text": "# AGENTS.md instructions"}]}
        items = [
            {"type": "UserMessage", "content": [{"type": "text", "text": prompt}]},
            {"type": "AgentMessage", "content": [{"type": "Text", "text": "A remark on the way."}]},
            {"type": "FileChange", "changes": {str(folder / "refused.py"): {}}, "status": "declined"},
            {"type": "FileChange", "changes": {str(folder / p): {} for p in paths}, "stdout": TOOL_OUTPUT},
        ]
        events = [{"type": "item_completed", "item": item} for item in items]
        events.append({"type": "task_complete", "last_agent_message": answer})
        records.append({"timestamp": time, "type": "response_item", "payload": injected})
        records += [{"timestamp": time, "type": "event_msg", "payload": event} for event in events]
    return f"sessions/{start:%Y/%m/%d}/rollout-{session}.jsonl", records


def _gemini(session, folder, start, turns):
    records = [{"sessionId": session, "projectHash": sha256(bytes(folder)).hexdigest(), "kind": "main"}]

    def say(id, kind, content, **more):
        records.append({"id": f"{id}{number}", "timestamp": time, "type": kind, "content": content, **more})
        records.append({"$set": {"lastUpdated": time}})

    for time, number, prompt, answer, *paths in _timed(start, turns):  # noqa: B007
        say("context", "user", [{"text": "<session_context>\nThe folder's files.\n</session_context>"}])
        say("prompt", "user", [{"text": prompt}, {"text": "<hook_context>More.</hook_context>"}])
        say("remark", "gemini", "A remark on the way.")
        calls = [{"name": "replace", "args": {"file_path": path}, "status": "success"} for path in paths]
        calls.append({"name": "replace", "args": {"file_path": "refused.py"}, "status": "error"})
        say("remark", "gemini", "A remark on the way.", toolCalls=calls)
        say("result", "user", [{"functionResponse": {"response": {"output": TOOL_OUTPUT}}}])
        say("answer", "gemini", answer)
    return f"tmp/{folder.name}/chats/session-{session}.jsonl", records


_BUILDERS = {"claude": _claude, "codex": _codex, "gemini": _gemini}
