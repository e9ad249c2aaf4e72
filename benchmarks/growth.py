"""How each reader's cost grows with its input: `python benchmarks/growth.py [--limits] [READER...]`.

Each input is one piece repeated. With 8 times the input, a linear reader takes 8 times as long, and a
quadratic one 64 times. By default the inputs are many, small, and made to be slow. With `--limits` they are
few, and 1% under each reader's limit. A line then gives the limit, the CPU time and the peak memory, each
against an eighth of that input, and the time to refuse an input 1% over the limit. It needs a POSIX system.
"""

import argparse
import io
import json
import multiprocessing
import os
import resource
import sqlite3
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgpack

from ai_memory_cli import MemError, Vault
from ai_memory_cli.core.editors import records
from ai_memory_cli.core.editors.look import Look
from ai_memory_cli.core.editors.settings import MAX_BYTES
from ai_memory_cli.core.pages.header import MAX_HEADER_BYTES
from ai_memory_cli.core.pages.markdown import canvas_links
from ai_memory_cli.core.pages.read import parse_page, read_page
from ai_memory_cli.core.values.page import MAX_PAGE_BYTES
from ai_memory_cli.features.agents.clients import CLIENTS
from ai_memory_cli.features.agents.hook import MAX_EVENT_BYTES, parse_event
from ai_memory_cli.features.importers.importing import read_source
from ai_memory_cli.features.importers.reading import MAX_RECORDS, MAX_SOURCE_BYTES
from ai_memory_cli.notes import transcript
from ai_memory_cli.notes.secrets import Redacted, redact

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
    for opening, ending in (("---\n", "\n---\n"), ("---\na: ", "\n---\n"), ("+++\n", "\n+++\n"), ("", "")):
        page(opening + text + ending)


def editors(text: str) -> None:
    canvas_links("a.canvas", text)
    for source in (*records.obsidian_files("."), *records.logseq_files("."), records.vim_files()[0]):
        for whole in (text, f'{{"lastOpenFiles": [{text}0], "left": [{text}0]}}'):
            with suppress(ValueError, RecursionError):
                source.read(whole.encode())


def hook(text: str) -> None:
    fields = {"hook_event_name": "PostCompact", "compact_summary": text}
    for kind, said, _ in parse_event(CLIENTS["claude"], json.dumps(fields).encode()).said:
        transcript.entry(kind, said, 0)


def secrets(text: str) -> None:
    redact(text)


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
    "redaction": (secrets, ["sk-", "eyJ-", "://a:", "password=", 'token="', "curl ", "bearer a"]),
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


def on_slow_input(name: str) -> None:
    read, pieces = READERS[name]
    read("a")
    for piece in pieces:
        small, large = seconds(read, piece, SMALL), seconds(read, piece, 8 * SMALL)
        print(f"{name:10}{piece[:24]!r:30}{large:8.3f} s{large / max(small, 1e-4):7.1f}x", flush=True)


class Large(NamedTuple):
    """A file of `limit` bytes. `read` says whether it was read, and not refused."""

    reader: str
    name: str
    read: Callable[[Path], object]
    limit: int
    file: str
    piece: str
    opening: str = ""
    closing: str = ""
    pack: Callable[[Path], None] | None = None  # turns the pieces, a line each, into a file that is not text


def read_as_page(file: Path) -> bool:
    return not read_page(str(file.parent), file.name).note.problem


def read_as_editors(file: Path) -> bool:
    return bool(Look(os.environ["HOME"]).records)


def read_as_event(file: Path) -> bool:
    event = parse_event(CLIENTS["claude"], file.read_bytes())
    return bool([transcript.entry(kind, said, 0) for kind, said, _ in event.said])


def read_for_secrets(file: Path) -> Redacted:
    return redact(file.read_text("utf-8"))


def read_as_source(kind: str, file: Path) -> bool:
    """Writing the pages is left out: `readers.py` times that."""
    return bool(read_source(kind, file.parent if file.suffix == ".md" and kind != "mem0" else file))


def as_shada(file: Path) -> None:
    """A mark takes as many bytes as its line did."""
    names = file.read_bytes().splitlines()
    file.write_bytes(b"".join(b"\x08\x01\x00" + msgpack.packb({"f": name[7:]}) for name in names))


def as_archive(file: Path) -> None:
    """Each line is a page, less the 512 bytes of its member's header."""
    with file.rename(file.with_name("lines")).open("rb") as lines, tarfile.open(file, "w") as archive:
        for number, line in enumerate(lines):
            member = tarfile.TarInfo(f"{number}.md")
            member.size = len(line) - tarfile.BLOCKSIZE
            archive.addfile(member, io.BytesIO(line))


def as_database(file: Path) -> None:
    with file.rename(file.with_name("lines")).open("rb") as lines, closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE memories (id INTEGER PRIMARY KEY, content)")
        database.executemany("INSERT INTO memories (content) VALUES (?)", ([line.decode()] for line in lines))
        database.commit()


def large_inputs() -> Iterator[Large]:
    """For each reader an ordinary input, then one that is slow to read."""
    words = "The key to the shed is on its hook, as [[note @]] says. "
    memory = words * 60
    for name, piece in (("keys", "k@: a\n"), ("links", "k@: '[[a@]]'\n")):
        yield Large("header", name, read_as_page, MAX_HEADER_BYTES, "a.md", piece, "---\n", "---\n")
    for reader, name, piece in (
        ("links", "prose", f"{words * 5}\n\n"),
        ("links", "brackets", "[[a|[a]("),
        ("tasks", "dated tasks", "- [ ] Call about @, due:: 2027-08-14\n"),
    ):
        yield Large(reader, name, read_as_page, MAX_PAGE_BYTES, "a.md", piece)

    editor = partial(Large, "editors", read=read_as_editors, limit=MAX_BYTES)
    obsidians = partial(editor, file=".obsidian/workspace.json")
    yield obsidians("Obsidian", piece='"@.md",', opening='{"lastOpenFiles": [', closing="0]}")
    views = '{"left": ' + '{"type": "markdown", "a": ' * 50 + "["
    yield obsidians("Obsidian, nested", piece='{"file": "@.md"},', opening=views, closing="0]" + "}" * 51)
    yield editor("Logseq", file="logseq/config.edn", piece='"@" ', opening="{:favorites [", closing="]}")
    yield editor("vim", file=".viminfo", piece='|4,39,1,0,1@,"~/@.md"\n')
    shada = partial(editor, file=".local/state/nvim/shada/main.shada", pack=as_shada)
    yield shada("Neovim", piece=".......notes/@.md\n")
    yield shada("Neovim, short marks", piece=".......a\n")

    event = '{"hook_event_name": "PostCompact", "compact_summary": "'
    for name, piece in (("prose", words), ("tags", "<private></private>")):
        yield Large("hooks", name, read_as_event, MAX_EVENT_BYTES, "event", piece, event, '"}')
    for name, piece in (("prose", words), ("secrets", "password=a@ ")):
        yield Large("redaction", name, read_for_secrets, MAX_PAGE_BYTES, "text", piece)

    def source(kind: str, name: str, file: str, piece: str, limit: int = MAX_SOURCE_BYTES) -> Large:
        return Large("importers", f"{kind}, {name}", partial(read_as_source, kind), limit, file, piece)

    def most_records(kind: str, file: str, piece: str) -> Large:
        return source(kind, "tiny records", file, piece, MAX_RECORDS * len(numbered(piece, 0)))

    yield source("mem0", "markdown", "a.md", f"---\nid: @\n---\n{memory}\n")
    yield most_records("mem0", "a.jsonl", '{"memory": "@"}\n')
    export = source("engram", "export", "a.json", f'{{"id": "@", "content": "{memory}"}},')
    yield export._replace(opening='{"memories": [', closing="{}]}")
    yield most_records("engram", "memory.db", "@\n")._replace(pack=as_database)
    yield source("mcp-memory", "entities", "a.jsonl", f'{{"name": "@", "observations": ["{memory}"]}}\n')
    yield most_records("mcp-memory", "a.jsonl", '{"from": "a", "relationType": "b", "to": "@"}\n')
    yield source("ai-memory", "archive", "a.tar", f"{memory}\n")._replace(pack=as_archive)
    yield source("claude-memory", "prose", "a.md", words, MAX_PAGE_BYTES)
    yield source("claude-memory", "index", "MEMORY.md", "- [a](@.md)\n", MAX_PAGE_BYTES)._replace(
        closing="Hi"
    )
    for kind in ("ai-memory", "claude-memory"):
        nested = source(kind, "nested header", "a.md", "[", MAX_HEADER_BYTES)
        yield nested._replace(opening="---\na: ", closing="\n---\nText")


def numbered(piece: str, number: int) -> str:
    return piece.replace("@", f"{number:07}")


def write(large: Large, file: Path, share: float) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    count = int(large.limit * share) // len(numbered(large.piece, 0))
    with file.open("w", encoding="utf-8", newline="") as text:
        text.write(large.opening)
        text.writelines(numbered(large.piece, number) for number in range(count))
        text.write(large.closing)
    if large.pack:
        large.pack(file)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the process's peak, Python itself included
    was_read: bool


def cost(large: Large, file: Path, home: str) -> Cost:
    os.environ.update(HOME=home, XDG_STATE_HOME="", XDG_DATA_HOME="", NVIM_APPNAME="")
    start, was_read = time.process_time(), False
    with suppress(MemError):
        was_read = bool(large.read(file))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.process_time() - start, peak, was_read)


def measured(large: Large, share: float) -> Cost:
    """Writing and reading each have a new process, so that the peak is the reader's alone."""
    forking = multiprocessing.get_context("fork")
    with tempfile.TemporaryDirectory() as home, forking.Pool(1, maxtasksperchild=1) as pool:
        pool.apply(write, (large, file := Path(home, large.file), share))
        return pool.apply(cost, (large, file, home))


def at_the_limit(name: str) -> None:
    for large in large_inputs():
        if large.reader == name:
            eighth, near, past = (measured(large, share) for share in (0.99 / 8, 0.99, 1.01))
            print(
                f"{name:10}{large.name:30}{large.limit / 2**20:7.2f} MiB"
                f"{near.seconds:7.2f} s{near.seconds / max(eighth.seconds, 1e-4):5.1f}x"
                f"{near.megabytes:6.0f} MB{near.megabytes / eighth.megabytes:5.1f}x"
                f"{'' if near.was_read else ', NOT READ'}"
                f"  {'NOT REFUSED' if past.was_read else 'refused'} in {past.seconds:.2f} s",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--limits", action="store_true")
    options = parser.parse_args()
    for name in options.readers or READERS:
        (at_the_limit if options.limits else on_slow_input)(name)


if __name__ == "__main__":
    main()
