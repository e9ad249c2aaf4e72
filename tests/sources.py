"""Other memory tools' files, built from their documented formats."""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import timedelta

from .notes import NOW, ago

WORKSPACE, SHOP, GLOBAL = (uuid.UUID(int=number << 100 | number) for number in (1, 2, 3))


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def json_lines(file, *values):
    return write(file, "\n".join(value if type(value) is str else json.dumps(value) for value in values))


def fill(connection, table, rows):
    columns = list(dict.fromkeys(name for row in rows for name in row))
    connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns)})")
    for row in rows:
        connection.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )
    connection.commit()


def database(file, **tables):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        for table, rows in tables.items():
            fill(connection, table, rows)
    return file


def micros(days):
    return int((NOW - timedelta(days=days)).timestamp()) * 10**6 + 1234


def sql_time(days):
    return ago(days).replace("T", " ").removesuffix("Z")


def ai_memory(folder, note="Use the queue.", repo=None):
    shop = folder / "wiki" / str(WORKSPACE) / str(SHOP)
    write(shop.parent / "_meta.md", "---\nworkspace: default\n---\n")
    write(shop / "_meta.md", "---\nproject: shop\n---\n")
    for name in ("index.md", "log-2026-01.md", "_pending/a.md", "_lint/b.md"):
        write(shop / name, "No memory.")
    header = (
        f"tier: episodic\ntags: [ops]\ngenerated:\n  by: process\n  at: {ago(180)}\nsources:\n- resource: s"
    )
    write(
        shop / "sessions/one.md", f"---\n{header}\n---\n# First session\n\nSee [[_global:_rules/style.md]].\n"
    )
    write(shop / "sessions/old.md", f"---\ntier: episodic\ngenerated:\n  at: {ago(200)}\n---\nLong ago.\n")
    write(shop / "sessions/evicted.md", "---\ntier: episodic\n---\nGone there.\n")
    write(shop / "decisions/queue.md", f"---\ntier: semantic\nkind: decision\n---\n{note}\n")
    write(shop / "_slots/focus.md", "Checkout.\n")
    write(shop.parent / str(GLOBAL) / "_rules/style.md", "---\ntier: procedural\npinned: true\n---\nTabs.\n")

    def page(number, path, days, **more):
        times = {"created_at": micros(days + 1), "updated_at": micros(days)}
        return (
            {"id": bytes([number]) * 16, "project_id": SHOP.bytes, "path": path, "is_latest": 1}
            | times
            | more
        )

    database(
        folder / "db/memory.sqlite",
        projects=[
            {"id": SHOP.bytes, "name": "shop", "repo_path": repo and str(repo)},
            {"id": GLOBAL.bytes, "name": "_global"},
        ],
        pages=[
            page(1, "sessions/one.md", 180, access_count=12, last_accessed_at=micros(2), salience=1.5),
            page(2, "sessions/one.md", 300, is_latest=0, access_count=99),
            page(3, "sessions/evicted.md", 400, is_latest=0, superseded_at=micros(5)),
            page(4, "decisions/queue.md", 30, title="The queue", expires_at=micros(-10)),
            page(
                5, "notes/row.md", 3, tier="semantic", body="Only a row.", frontmatter_json='{"tags":["db"]}'
            ),
        ],
        page_access=[
            {"page_id": bytes([1]) * 16, "actor": actor, "count": 6} for actor in ("claude", "codex")
        ],
    )
    return folder


def engram_memories(note="Deploys go out on Tuesday."):
    def memory(number, content, days=10, **more):
        times = {"created_at": sql_time(days), "updated_at": sql_time(days)}
        return (
            {"id": number, "content": content, "category": "task", "importance": 5, "is_latest": 1}
            | times
            | more
        )

    return [
        memory(1, note),
        memory(2, "The office is in the east wing.", 300, is_static=1, importance=8),
        memory(3, "An old version.", is_latest=0),
        memory(4, "A forgotten one.", is_forgotten=1),
        memory(5, "An archived one.", is_archived=1),
        memory(6, "A passing remark.", 200, forget_after=sql_time(-5)),
    ]


ENGRAM_LINKS = [
    {"source_id": 1, "target_id": target, "similarity": 0.8, "type": "extends"} for target in (2, 4)
]


def engram(folder, note="Deploys go out on Tuesday."):
    export = {"version": "engram-v4", "memories": engram_memories(note), "links": ENGRAM_LINKS}
    return write(folder / "engram-export.json", json.dumps(export, indent=2))


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "service", "observations": observations}


def relation(source, label, target):
    return {"type": "relation", "from": source, "to": target, "relationType": label}


def mcp_memory(folder, note="Runs on port 8080"):
    return json_lines(
        folder / "memory.jsonl",
        entity("Shop API", note),
        entity("C++"),
        entity("C#", "Is used by billing"),
        relation("Shop API", "written_in", "C++"),
        relation("Shop API", "calls", "Nowhere"),
        entity("Shop API", note, "Has two replicas"),
    )


def mem0(folder, note="Prefers short answers"):
    results = [
        {"id": "a", "memory": note, "created_at": "2025-01-01T02:00:00.123456-08:00", "updated_at": None},
        {"id": "b", "memory": "Is debugging", "created_at": ago(100), "run_id": "r1", "categories": ["work"]},
        {"id": "c", "memory": "Has a coupon", "expiration_date": "2026-07-01", "metadata": {"note": note}},
    ]
    return write(folder / "memories.json", json.dumps({"results": results}, indent=2))


def claude_memory(folder, note="Run the tests first.", project="-nowhere-shop"):
    memory = folder / "projects" / project / "memory"
    write(memory / "MEMORY.md", "# Memory\n\n- [Testing](testing.md) - how to test\n")
    header = f"name: Testing\ndescription: How\nmetadata: \n  type: feedback\n  modified: {ago(300)}"
    write(memory / "testing.md", f"---\n{header}\n---\n\n{note} See [[deploys]].\n")
    write(
        memory / "deploys.md",
        '---\nname: Deploys: the rule\ndescription: "When"\ntype: project\n---\nTuesdays.\n',
    )
    write(memory / "plain.md", "No front matter.\n")
    return folder


BUILDERS = {
    "ai-memory": ai_memory,
    "engram": engram,
    "mcp-memory": mcp_memory,
    "mem0": mem0,
    "claude-memory": claude_memory,
}
