"""How each reader's time grows on input made to slow it: `python benchmarks/growth.py [READER...]`.

Each input is one piece repeated. With 8 times the input, a linear reader takes 8 times as long, and a
quadratic one 64 times. Redaction has its own script.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ai_memory_cli import MemError, Vault
from ai_memory_cli.domain import transcript
from ai_memory_cli.store.clients.events import parse_event
from ai_memory_cli.store.clients.table import CLIENTS
from ai_memory_cli.store.dialects import canvas_links
from ai_memory_cli.store.editors import logseq, obsidian, vim
from ai_memory_cli.store.pages import parse_page

SMALL = 24_000  # characters. Eight times that is still under the limit for front matter
BRACKETS = ["[", "[[", "[[a|", "[[a]", "[a](", "](", "((", "(a", "[[a [[b]] ", "[[@]] ", "[a]: b\n", "[^a]"]
TAGS = ["<", "<a href=", 'href="', "<code>", "<h1>", "<!--", "{{< ref ", "{% link a ", "link( ", "file://"]
BLOCKS = [
    "`",
    "`a``",
    "```\n",
    "```ad-a\n",
    "    a\n",
    ">",
    "- ",
    "*a",
    "#a",
    "&",
    "a:: ",
    "\n",
    " ",
    "{doc}`a",
]
TASKS = ["- [ ] @\n", "- TODO ", "  - [ ] a", "SCHEDULED: ", "due:: @ ", "2027-", "- [x] 1 May 20@\n", "1 "]
HEADERS = ["k@: a\n", " ", "[", "- a\n", "#\n", '"', "a: [[b]]\n", "k@:: a\n", "k@ = 1\n", "\r", "&a "]
JSON = ["[", '{"a":', '"', "\\", '"a@.md",', " ", '"file":', '{"type":"markdown","a":[]},']
EVENTS = ["<private>", "<private ", "</private>", "<analysis>", "\r", " ", "## Asked, a\n", "password="]


def page(text: str) -> None:
    parse_page("a.md", text.encode())


def header(text: str) -> None:
    for opening, closing in (("---\n", "\n---\n"), ("---\na: ", "\n---\n"), ("+++\n", "\n+++\n"), ("", "")):
        page(opening + text + closing)


def editors(text: str) -> None:
    canvas_links("a.canvas", text)
    for source in (*obsidian.sources("."), *logseq.sources("."), vim.sources()[0]):
        for whole in (text, f'{{"lastOpenFiles": [{text}0], "left": [{text}0]}}'):
            with suppress(ValueError, RecursionError):
                source.read(whole.encode())


def hook(text: str) -> None:
    fields = {"hook_event_name": "PostCompact", "compact_summary": text}
    for kind, said in parse_event(CLIENTS["claude"], json.dumps(fields).encode()).texts:
        transcript.entry(kind, said, 0)


def importer(text: str) -> None:
    """As one record's text, and as a whole file."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        for content in (json.dumps({"id": "a", "memory": text}), text):
            source.write_text(content, "utf-8")
            with suppress(MemError):
                Vault(folder).import_from("mem0", source, dry_run=True)


READERS: dict[str, tuple[Callable[[str], None], list[str]]] = {
    "header": (header, HEADERS),
    "links": (page, BRACKETS + TAGS + BLOCKS),
    "tasks": (page, TASKS),
    "editors": (editors, [*JSON, '|4,1,1,1,1,"', "> a\n", ">1", ":favorites [", ";"]),
    "hooks": (hook, EVENTS),
    "importers": (importer, [*JSON, '{"id": "@", "memory": "Some text that is worth keeping, @"}\n']),
}


def seconds(read: Callable[[str], None], piece: str, size: int) -> float:
    """`@` in a piece is its number."""
    text = "".join(
        piece.replace("@", str(number)) for number in range(size // (len(piece) + piece.count("@") * 4))
    )
    start = time.process_time()
    read(text)
    return time.process_time() - start


def main() -> None:
    for name in sys.argv[1:] or READERS:
        read, pieces = READERS[name]
        read("a")
        for piece in pieces:
            small, large = seconds(read, piece, SMALL), seconds(read, piece, 8 * SMALL)
            print(f"{name:10}{piece[:24]!r:30}{large:8.3f} s{large / max(small, 1e-4):7.1f}x", flush=True)


if __name__ == "__main__":
    main()
