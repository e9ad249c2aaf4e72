"""The hooks beside their floors, and the server beside the command line.

python benchmarks/agents.py hooks [--pages 100 10000] [--sessions 200]
python benchmarks/agents.py server [--pages 10000]
python benchmarks/agents.py against OTHER_MEM      processor time of the hooks and of the server's start
python benchmarks/agents.py import SESSIONS.json.gz [--count 1000]
"""

import argparse
import asyncio
import gzip
import itertools
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from mcp import Client, StdioServerParameters
from timing import HERE, MEM, print_head, print_row, run, vault, workspace

from ai_memory_cli import Vault
from ai_memory_cli.features.agents.hook import handle_event

ROUNDS = 30


def hooks(folder: Path, options) -> None:
    """Medians of whole processes, taken in turn: by the clock, and in brackets by CPU time."""
    (project := folder / "shop").mkdir()
    said = "The token check passes, and the retry loop now waits between tries. See https://example.com/a. "

    def event(name: str, session: object, **fields) -> bytes:
        common = {"hook_event_name": name, "session_id": str(session), "cwd": str(project)}
        return json.dumps(common | fields).encode()

    def timed(command, stdin=b"") -> tuple[float, float]:
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, input=stdin, capture_output=True, check=True)
        assert b"mem hook:" not in done.stderr, done.stderr
        return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used

    floors = {"prompt": "Typer", "edit": "Typer", "answer": "Typer", "start": "dry run"}
    print_head("pages", "Typer", "dry run", *(f"{name} / {floor}" for name, floor in floors.items()))
    for pages in options.pages:
        root, rounds = vault(folder, pages), []
        for session in range(options.sessions):
            handle_event(str(root), "claude", event("Stop", session, last_assistant_message=said * 20))
        hook = [MEM, "hook", "claude", "--vault", root]
        for turn in range(ROUNDS // 2):
            edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{turn}.py"}}
            cases = {
                "Typer": ([sys.executable, HERE / "baselines.py", "typer"],),
                "dry run": ([MEM, "sweep", "--dry-run", "--vault", root],),
                "prompt": (hook, event("UserPromptSubmit", "long", prompt=f"{turn}. {said * 3}")),
                "edit": (hook, event("PostToolUse", "long", **edit)),
                "answer": (hook, event("Stop", "long", last_assistant_message=f"{turn}. {said * 20}")),
                "start": (hook, event("SessionStart", "next")),
            }
            rounds.append({name: timed(*case) for name, case in cases.items()})
        clock, cpu = ({name: statistics.median(r[name][n] for r in rounds) for name in cases} for n in (0, 1))
        times = (f"{clock[name] * 1000:.0f} ms ({cpu[name] * 1000:.0f})" for name in ("Typer", "dry run"))
        ratios = (f"{clock[a] / clock[b]:.2f}x ({cpu[a] / cpu[b]:.2f})" for a, b in floors.items())
        print_row(f"{pages:,}", *times, *ratios)


def against(folder: Path, options) -> None:
    """Two programs, each with a vault of 1,000 pages and 50 sessions that it recorded itself."""
    (project := folder / "shop").mkdir()
    said = "The token check passes, and the retry loop now waits between tries. See https://example.com/a. "
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "x", "version": "1"}}
    roots, times = {}, {}
    for number, mem in enumerate((options.other, MEM)):
        roots[mem] = shutil.copytree(vault(folder, 1000), folder / f"copy-{number}")

    def timed(mem, case, arguments, message) -> None:
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        stdin = f"{json.dumps(message)}\n".encode()
        done = subprocess.run([mem, *arguments, "--vault", roots[mem]], input=stdin, capture_output=True)
        assert not (done.returncode or done.stderr), done.stderr
        times.setdefault(case, {}).setdefault(mem, []).append(
            sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
        )

    for turn, mem in itertools.product(range(65), roots):
        cases = {"answer": ("Stop", {"last_assistant_message": f"{turn}. {said * 20}"})}
        if turn >= 50:
            edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{turn}.py"}}
            first = {"prompt": ("UserPromptSubmit", {"prompt": f"{turn}. {said * 3}"})}
            cases = first | {"edit": ("PostToolUse", edit)} | cases | {"start": ("SessionStart", {})}
        for case, (name, fields) in cases.items():
            session = "next" if case == "start" else str(min(turn, 50))
            event = {"hook_event_name": name, "session_id": session, "cwd": str(project)} | fields
            timed(mem, case, ["hook", "claude"], event)
        if turn >= 60:
            timed(
                mem, "server", ["mcp"], {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
            )
    print_head("", "the other", "this one")
    for case, both in times.items():
        print_row(case, *(f"{statistics.median(own[-15:]) * 1000:.0f} ms" for own in both.values()))


def importing(folder: Path, options) -> None:
    """The sessions, repeated a second apart, as Claude Code's transcripts."""
    sessions = json.loads(gzip.decompress(options.sessions.read_bytes()))["sessions"]
    (source := folder / "claude/projects/shop").mkdir(parents=True)
    for number in range(options.count):
        lap, records = number // len(sessions), []
        for at, kind, text in sessions[number % len(sessions)]["events"]:
            call = {"type": "tool_use", "name": "Edit", "input": {"file_path": text}}
            records.append(
                {
                    "type": "assistant" if kind in ("stop", "edit") else "user",
                    "message": {"content": [call] if kind == "edit" else text},
                    "isCompactSummary": kind == "compact",
                    "timestamp": datetime.fromtimestamp(at + lap, UTC).isoformat(),
                    "cwd": str(folder),
                }
            )
        (source / f"{number}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    root = vault(folder, 100)
    for label in ("first import", "again"):
        print_row(label, f"{run(MEM, 'import', 'claude-sessions', source, '--vault', root).seconds:.1f} s")


async def searches(root: Path, mode: str) -> None:
    """Each query through both faces in turn. Reads are counted, as they are by default."""
    rng = random.Random(mode)
    pages = sorted(root.glob("folder-*/*.md"))
    server = StdioServerParameters(command=MEM, args=["mcp", "--vault", str(root)], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, **arguments):
            start = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return time.perf_counter() - start, result.structured_content

        assert (await call("search", query="warm"))[1]["mode"] == mode
        cli, warm, fresh, remember = [], [], [], []
        for _ in range(ROUNDS):
            query = " ".join(rng.sample(rng.choice(pages).read_text().split()[-200:-10], 3))
            cli.append(run(MEM, "search", query, "--json", "--vault", root).seconds)
            warm.append((await call("search", query=query))[0])
        for number in range(ROUNDS // 3):
            (root / "fresh.md").write_text(word := f"zebra{mode}{number}x")
            seconds, found = await call("search", query=word, track=False)
            assert found["hits"][0]["path"] == "fresh.md"
            fresh.append(seconds)
            seconds, page = await call("remember", title=word, body=rng.choice(pages).read_text()[-400:])
            remember.append(seconds)
            (root / page["path"]).unlink()
        (root / "fresh.md").unlink()
        tools = (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)
    cli, warm, fresh, remember = (statistics.median(own) * 1000 for own in (cli, warm, fresh, remember))
    times = (f"{ms:.0f} ms" for ms in (cli, warm, fresh, remember))
    print_row(mode, *times, f"{cli / warm:.1f}x", len(tools.encode()))


def server(folder: Path, options) -> None:
    root = vault(folder, options.pages)
    print_head("mode", "CLI", "server", "after a write", "remember", "CLI / server", "schema bytes")
    asyncio.run(searches(root, "keyword"))
    Vault(root).embed()
    asyncio.run(searches(root, "hybrid"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    hooked = commands.add_parser("hooks")
    hooked.add_argument("--pages", type=int, nargs="+", default=[100, 10_000])
    hooked.add_argument("--sessions", type=int, default=200)
    hooked.set_defaults(measure=hooks)
    first = commands.add_parser("server")
    first.add_argument("--pages", type=int, default=10_000)
    first.set_defaults(measure=server)
    compared = commands.add_parser("against")
    compared.add_argument("other")
    compared.set_defaults(measure=against)
    imported = commands.add_parser("import")
    imported.add_argument("sessions", type=Path)
    imported.add_argument("--count", type=int, default=1000)
    imported.set_defaults(measure=importing)
    options = parser.parse_args()
    with workspace(None) as folder:
        options.measure(folder, options)


if __name__ == "__main__":
    main()
