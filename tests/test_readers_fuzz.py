"""Damaged files and events, and stitched secrets. `python -m tests.fuzz` runs these checks for longer."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import msgpack
import pytest

from ai_memory_cli.core.editors.look import Look
from ai_memory_cli.core.pages.read import parse_page
from ai_memory_cli.core.values.errors import MemError
from ai_memory_cli.core.values.paths import is_page_path
from ai_memory_cli.features.agents.hook import handle_event
from ai_memory_cli.features.agents.pages import waiting
from ai_memory_cli.notes.secrets import Redacted, redact

from .hooks import CLIENTS, Session
from .made_up_secrets import made_up
from .notes import Notes
from .sources import BUILDERS, write

ROUNDS = 25
VALUES = [
    b"null",
    b"[]",
    b"{}",
    b"[[1]]",
    b'{"a":1}',
    b"-1",
    b"1e999",
    b"NaN",
    b"9" * 30,
    b"true",
    b'""',
    b"*a",
]
VALUES += [
    b'"../../x.md"',
    b'"/x.md"',
    b'"\\ud83d.md"',
    b'"\\u0000.md"',
    b'"0001-01-01"',
    b"2026-13-45",
    b"&a [*a]",
]
_VALUE = re.compile(rb'"[^"\n]*"(?!:)|\d+|\[[^][]*\]|(?<=: ).+')


def damaged(rng, data):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.randrange(4)
        if (values := list(_VALUE.finditer(data))) and rng.random() < 0.6:
            (start, end), new = rng.choice(values).span(), rng.choice(VALUES)
        else:
            new = rng.choice([b"", rng.randbytes(end - start), data[start:][:40] * 2, b"\n", b"\0"])
        data = data[:start] + new + (data[end:] if rng.random() < 0.9 else b"")
    return data


def editors_files(notes):
    """One whole file of each kind, by its place."""
    home, page = Path(os.environ["HOME"]), str(notes.page("a.md"))
    tabs = {"children": [{"state": {"type": "markdown", "state": {"file": "a.md"}}}]}
    workspace = {"main": tabs, "left": tabs, "lastOpenFiles": ["a.md", "b.md"]}
    viminfo = f"|4,39,1,0,1700000000,>9\n|<{json.dumps(page)}\n> {page}\n\t*\t1700000002\t0\n"
    shada = [1, 1, 1, {}, 8, 1700000000, 9, {"f": page}, 10, 1700000001, 9, {"f": page, "l": 2}]
    return {
        notes.root / ".obsidian/workspace.json": json.dumps(workspace).encode(),
        notes.root
        / ".obsidian/bookmarks.json": b'{"items": [{"items": [{"type": "file", "path": "a.md"}]}]}',
        notes.root / "logseq/config.edn": b'{:a {:b [1]} ; c\n :favorites ["a" "b\\"c"]}',
        home / ".viminfo": viminfo.encode(),
        Path(os.environ["XDG_STATE_HOME"], "nvim/shada/main.shada"): b"".join(map(msgpack.packb, shada)),
    }


def check_editors(notes):
    """Returns the editors whose files could be read."""
    look = Look(str(notes.root))
    assert all(is_page_path(opening.path) for opening in look.openings)
    assert notes.vault.list().problems == ()
    return {source.editor for source, _ in look.records}


def check_import(root, kind, path):
    """Returns how many pages it gave."""
    notes = Notes(root)
    with suppress(MemError):
        notes.vault.import_from(kind, path)
    listing = notes.vault.list()
    assert listing.problems == ()
    assert all(page.path.startswith(f"imported/{kind}/") and page.tier for page in listing.pages)
    shutil.rmtree(root)
    return len(listing.pages)


def hook_events(notes):
    """A session's events from each client, as (client, bytes)."""
    events = []
    for client in CLIENTS:
        session = Session(notes, client, notes.root.parent / "shop", "s1")
        session.send = lambda *names, own=session, **fields: events.append(
            (own.client, own.payload(*names, **fields).encode())
        )
        session.start()
        session.turn("Fix <private>this</private>\n## Asked, then\n---", "Done.", "a.py")
        session.compact("<analysis>a</analysis><summary>So far</summary>")
    return events


def check_event(notes, client, data):
    """Returns how many sessions have a page."""
    with suppress(MemError):
        json.loads(handle_event(str(notes.root), client, data, notes.now.timestamp()) or "0")
    assert not waiting(str(notes.root)), "an event is stuck"
    pages = [parse_page(file.name, file.read_bytes()).note for file in notes.root.rglob("*.md")]
    assert all(page.keys.tier == "episodic" and not page.keys.pinned for page in pages)
    return len(pages)


def check_redaction(text):
    once = redact(text)
    assert bool(once.kinds) == (once.text != text)
    assert redact(once.text) == Redacted(once.text, ()), text


def test_no_editors_file_is_an_error_or_gives_a_path_outside_the_vault(notes):
    rng, files, seen = random.Random(1), editors_files(notes), set()
    for _ in range(ROUNDS * 2):
        for file, data in files.items():
            write(file, damaged(rng, data))
        for state in notes.root.glob(".mem/local/editors-*.json"):
            write(state, damaged(rng, state.read_bytes()) if rng.random() < 0.3 else state.read_bytes())
        seen |= check_editors(notes)
    assert {"obsidian", "logseq", "vim"} <= seen


def test_a_damaged_event_gives_an_error_or_a_page_that_mem_can_read(notes):
    rng, events = random.Random(1), hook_events(notes)
    pages = [check_event(notes, client, damaged(rng, data)) for client, data in events * 4]
    assert pages[-1]


@pytest.mark.parametrize("odd", [rb"\ud800", rb"\u0000"])
@pytest.mark.parametrize("after", [b"shop", b"s1", b"a.py"])
def test_a_character_that_no_path_can_hold_loses_no_event(notes, after, odd):
    for client, data in hook_events(notes):
        handle_event(str(notes.root), client, data.replace(after, after + odd), notes.now.timestamp())
    [page] = notes.root.rglob("*.md")
    assert b"a.py" in page.read_bytes()


@pytest.mark.parametrize("kind", BUILDERS)
def test_a_damaged_source_gives_an_error_or_pages_that_mem_can_read(tmp_path, kind):
    rng, path = random.Random(kind), BUILDERS[kind](tmp_path / "source")
    files = {file: file.read_bytes() for file in sorted((tmp_path / "source").rglob("*")) if file.is_file()}
    imported = 0
    for _ in range(ROUNDS):
        for file, data in files.items():
            write(
                file,
                damaged(rng, data) if rng.random() < (0.2 if "db" in file.parts else 0.9) else data,
            )
        imported += check_import(tmp_path / "notes", kind, path)
    assert imported


def test_redacting_twice_changes_nothing_more():
    rng, pieces = random.Random(1), [piece for pair in made_up().values() for piece in pair]
    glue = [*" \n\"'`:=@/\\[]().,;&-_", "token", "password", "://", " is ", "Bearer ", "--password "]

    def part():
        piece = rng.choice(pieces)
        cut = rng.randrange(len(piece))
        return rng.choice([piece, piece[:cut], piece[cut:], *rng.choices(glue, k=3)])

    for _ in range(ROUNDS * 40):
        check_redaction("".join(part() for _ in range(rng.randint(1, 6))))
