"""Every command, through each face that has it, on vaults of several shapes.

A command-line figure is the whole process over its floor: bare Python for those marked *,
which need one page only, and for the rest one that also stats every page. The other figures are milliseconds.

Other scripts time the rest: hooks and `consolidate` in agents.py, `embed` in search_speed.py, `web` in
web.py, and the commands that need git in history.py and git_age.py.
"""

import argparse
import asyncio
import os
import shlex
import shutil
import time

from mcp import Client, StdioServerParameters
from timing import MEM, baseline, print_head, print_row, run, workspace
from vaults import SHAPES, generate, page_path

from ai_memory_cli import Vault

PAGE, QUERY = "PAGE", "bade kilo"
# Command line → the Python call, and the MCP tool with its arguments. Each builds on those above it.
CASES = {
    "* new Title --body Text": (
        lambda v, p: v.new("Title", "Text"),
        "remember",
        {"title": "T", "body": "Text"},
    ),
    "* touch PAGE": (lambda v, p: v.touch(p),),
    "* set PAGE --salience 1.5": (lambda v, p: v.set(p, salience=1.5),),
    "* feedback PAGE helpful": (
        lambda v, p: v.feedback(p, "helpful"),
        "feedback",
        {"page": PAGE, "signal": "helpful"},
    ),
    "* forget PAGE": (lambda v, p: v.forget(p), "forget", {"page": PAGE}),
    "restore PAGE": (lambda v, p: v.restore(p), "restore", {"page": PAGE}),
    "* pin PAGE": (lambda v, p: v.pin(p), "pin", {"page": PAGE}),
    "* unpin PAGE": (lambda v, p: v.unpin(p),),
    "* edit PAGE": (lambda v, p: v.edit(p, str),),
    "* today Text": (lambda v, p: v.today("Text"),),
    "* append PAGE Text": (lambda v, p: v.append(p, "Text"),),
    "* opened PAGE": (lambda v, p: v.opened(f"{v.root}/{p}"),),
    "* connect claude --dry-run": (lambda v, p: v.connect("claude", dry_run=True),),
    "* import mem0 EXPORT --dry-run": (lambda v, p: v.import_from("mem0", f"{v.root}.jsonl", dry_run=True),),
    "* config": (lambda v, p: v.config(),),
    "* schedule": (lambda v, p: v.schedule(),),
    "show PAGE": (lambda v, p: v.show(p), "read", {"page": PAGE}),
    "explain PAGE": (lambda v, p: v.explain(p),),
    "links PAGE": (lambda v, p: v.links(p),),
    "sweep --dry-run": (lambda v, p: v.sweep(dry_run=True),),
    "status": (lambda v, p: v.status(), "status", {}),
    "list -n 20": (lambda v, p: v.list(limit=20),),
    "list --cold": (lambda v, p: v.list(cold=True),),
    "list --tag topic-3": (lambda v, p: v.list(tag="topic-3"),),
    "list --since 1d": (lambda v, p: v.list(since="1d"),),
    "list --orphans": (lambda v, p: v.list(orphans=True),),
    "list": (lambda v, p: v.list(),),
    f"search '{QUERY}'": (lambda v, p: v.search(QUERY), "search", {"query": QUERY}),
    f"context '{QUERY}'": (lambda v, p: v.context(QUERY), "context", {"query": QUERY}),
    "context": (lambda v, p: v.context(), "context", {}),
    "trash": (lambda v, p: v.trash(),),
    "log": (lambda v, p: v.log(),),
    "tags": (lambda v, p: v.tags(),),
    "review": (lambda v, p: v.at_risk(),),
    "purge": (lambda v, p: v.purge(),),
    "sync": (lambda v, p: v.sync(),),
    "sweep --yes": (lambda v, p: v.sweep(yes=True),),
    "session end s": (lambda v, p: v.end_session("s"),),
    "adopt PAGE --dry-run": (lambda v, p: v.adopt(p, "episodic", dry_run=True),),
    "doctor": (lambda v, p: v.doctor(),),
    "restore --all --dry-run": (lambda v, p: v.restore(everything=True, dry_run=True),),
    "eject --dry-run": (lambda v, p: v.eject(dry_run=True),),
    "init": (lambda v, p: v.init(),),
    "reindex": (lambda v, p: v.reindex(),),
}
FACES = ("command line", "Python", "MCP")


async def measure(root, shape, rounds, every_face):
    """(face, command) → figure. Each face and round has a page of its own.

    Noise only ever adds time, so the quickest round of a command stands against the quickest of its floor.
    """
    vault, figures = Vault(root), {}
    vault.search(QUERY, track=False)
    server = StdioServerParameters(command=MEM, args=["mcp", "--vault", str(root)], env=dict(os.environ))
    async with Client(server) as client:

        async def through(face, line, page, floors):
            call, *tool = CASES[line]
            if face == "command line":
                filled = line.lstrip("* ").replace(PAGE, str(root / page)).replace("EXPORT", f"{root}.jsonl")
                floors.append(
                    (baseline("floor") if line.startswith("*") else baseline("floor", root)).seconds
                )
                return run(MEM, *shlex.split(filled), "--json", "--vault", root).seconds
            start = time.perf_counter()
            if face == "Python":
                call(vault, page)
            else:
                result = await client.call_tool(
                    tool[0], {k: page if v == PAGE else v for k, v in tool[1].items()}
                )
                assert not result.is_error, result.content
            return (time.perf_counter() - start) * 1000

        for line, case in CASES.items():
            for index, face in enumerate(FACES[: 2 if len(case) == 1 else 3] if every_face else FACES[:1]):
                pages = (page_path(shape, 2 * (index * rounds + turn)) for turn in range(rounds))
                floors = []
                quickest = min([await through(face, line, page, floors) for page in pages])
                figures[face, line] = quickest / min(floors, default=1)
    return figures


def report(folder, size, shapes, rounds, every_face):
    columns = []
    for shape in shapes:
        root = generate(folder / f"commands-{shape}", size, shape)
        root.with_suffix(".jsonl").write_text('{"id": "m1", "memory": "One fact."}\n')
        os.sync()
        try:
            columns.append(asyncio.run(measure(root, shape, rounds, every_face)))
        finally:
            shutil.rmtree(root)
            shutil.rmtree(folder / "cache")
    for face in FACES if every_face else FACES[:1]:
        print_head(f"{size:,} pages, {face}", *shapes)
        for line in (line for own, line in columns[0] if own == face):
            digits = 1 if face == "command line" else 0
            print_row(
                line.replace("* ", "\\* "), *(f"{column[face, line]:,.{digits}f}" for column in columns)
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[1_000, 100_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cli", action="store_true", help="time the command line only")
    options = parser.parse_args()
    with workspace(None) as place:
        os.environ |= {"VISUAL": "true", "HOME": str(place)}
        for pages in options.pages:
            report(place, pages, options.shapes, options.rounds, not options.cli)
