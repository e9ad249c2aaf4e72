"""How often one `context` call holds the answer to a question about an agent's past sessions.

    python benchmarks/recall.py SESSIONS [--mode keyword|hybrid] [--budget TOKENS] [--keep FOLDER]

SESSIONS is JSON, plain or gzipped: `{sessions: [{id, events: [[epoch, kind, text]]}], questions: [[question,
pattern]]}`, where a kind is `prompt`, `stop`, `edit` or `compact`. Each event goes through Claude Code's
hook, at its own time. A question is a hit if its pattern is in the pack. They are asked just after the last
session, and again after a sweep one year later.
"""

import argparse
import gzip
import json
import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

from timing import print_head, print_row, workspace

from ai_memory_cli import Vault
from ai_memory_cli.features.agents.hook import handle_event

MODES = ("keyword", "hybrid")


def hook_fields(kind, text):
    return {
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": text},
        "stop": {"hook_event_name": "Stop", "last_assistant_message": text},
        "edit": {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": text}},
        "compact": {"hook_event_name": "PostCompact", "compact_summary": text},
    }[kind]


def replay(sessions, root, project):
    root.mkdir(parents=True)
    project.mkdir(exist_ok=True)
    Vault(root).init()
    events = [(*event, session["id"]) for session in sessions for event in session["events"]]
    for at, kind, text, session in sorted(events, key=lambda event: event[0]):
        fields = {"session_id": session, "cwd": str(project)} | hook_fields(kind, text)
        handle_event(str(root), "claude", json.dumps(fields).encode(), at)


def ask(vault, questions, budget):
    packs = [vault.context(question, budget=budget, track=False) for question, _ in questions]
    texts = [" ".join(re.sub(r"(?m)^>", "", pack.text).split()) for pack in packs]
    hits = sum(bool(re.search(pattern, text)) for (_, pattern), text in zip(questions, texts, strict=True))
    return hits, sum(not pack.parts for pack in packs), f"{mean(pack.tokens for pack in packs):.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--mode", choices=MODES, help="default: both")
    parser.add_argument("--budget", type=int, default=2000)
    parser.add_argument("--keep", help="a folder that keeps the recorded sessions and their vectors")
    options = parser.parse_args()
    data = options.sessions.read_bytes()
    data = json.loads(gzip.decompress(data) if options.sessions.suffix == ".gz" else data)
    last = datetime.fromtimestamp(max(e[0] for s in data["sessions"] for e in s["events"]) + 60, UTC)
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # keep the model
    with workspace(options.keep) as folder:
        if not (recorded := folder / "recorded").exists():
            replay(data["sessions"], recorded, folder / "project")
        print_head("mode", "asked", "pages: live, archived", "questions", "hits", "empty packs", "tokens")
        for mode in [options.mode] if options.mode else MODES:
            shutil.rmtree(root := folder / mode, ignore_errors=True)
            shutil.copytree(recorded, root)
            for when, now in (("at once", last), ("a year on", last + timedelta(365))):
                vault = Vault(root, clock=lambda now=now: now)
                if now > last:
                    vault.sweep(yes=True)
                if mode == "hybrid":
                    vault.embed()
                pages = (len(list(root.glob(f"{top}agent-sessions/*.md"))) for top in ("", "Archive/"))
                found = ask(vault, data["questions"], options.budget)
                print_row(mode, when, ", ".join(map(str, pages)), len(data["questions"]), *found)


if __name__ == "__main__":
    main()
