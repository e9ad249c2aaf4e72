"""Damaged files and stitched secrets, from a fixed seed. Set `FUZZ_ROUNDS=5000` for a longer run."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import msgpack
import pytest

from ai_memory_cli.domain.errors import MemError
from ai_memory_cli.domain.paths import is_page_path
from ai_memory_cli.domain.secrets import Redacted, redact
from ai_memory_cli.store.editors.look import Look

from .made_up_secrets import made_up
from .notes import Notes
from .sources import BUILDERS, write

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 25))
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


def test_no_editors_file_is_an_error_or_gives_a_path_outside_the_vault(notes):
    rng, home, page = random.Random(1), Path(os.environ["HOME"]), str(notes.page("a.md"))
    tabs = {"children": [{"state": {"type": "markdown", "state": {"file": "a.md"}}}]}
    workspace = {"main": tabs, "left": tabs, "lastOpenFiles": ["a.md", "b.md"]}
    viminfo = f"|4,39,1,0,1700000000,>9\n|<{json.dumps(page)}\n> {page}\n\t*\t1700000002\t0\n"
    shada = [1, 1, 1, {}, 8, 1700000000, 9, {"f": page}, 10, 1700000001, 9, {"f": page, "l": 2}]
    files = {
        notes.root / ".obsidian/workspace.json": json.dumps(workspace).encode(),
        notes.root
        / ".obsidian/bookmarks.json": b'{"items": [{"items": [{"type": "file", "path": "a.md"}]}]}',
        notes.root / "logseq/config.edn": b'{:a {:b [1]} ; c\n :favorites ["a" "b\\"c"]}',
        home / ".viminfo": viminfo.encode(),
        Path(os.environ["XDG_STATE_HOME"], "nvim/shada/main.shada"): b"".join(map(msgpack.packb, shada)),
    }
    seen = set()
    for _ in range(ROUNDS * 2):
        for file, data in files.items():
            write(file, damaged(rng, data))
        for state in notes.root.glob(".mem/local/editors-*.json"):
            write(state, damaged(rng, state.read_bytes()) if rng.random() < 0.3 else state.read_bytes())
        look = Look(str(notes.root))
        assert all(is_page_path(opening.path) for opening in look.openings)
        seen |= {source.editor for source, _ in look.records}
        assert notes.vault.list().problems == ()
    assert {"obsidian", "logseq", "vim"} <= seen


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
        notes = Notes(tmp_path / "notes")
        with suppress(MemError):
            imported += len(notes.vault.import_from(kind, path).imported)
        listing = notes.vault.list()
        assert listing.problems == ()
        assert all(page.path.startswith(f"imported/{kind}/") and page.tier for page in listing.pages)
        shutil.rmtree(notes.root)
    assert imported


def test_redacting_twice_changes_nothing_more():
    rng, pieces = random.Random(1), [piece for pair in made_up().values() for piece in pair]
    glue = [*" \n\"'`:=@/\\[]().,;&-_", "token", "password", "://", " is ", "Bearer ", "--password "]

    def part():
        piece = rng.choice(pieces)
        cut = rng.randrange(len(piece))
        return rng.choice([piece, piece[:cut], piece[cut:], *rng.choices(glue, k=3)])

    for _ in range(ROUNDS * 40):
        text = "".join(part() for _ in range(rng.randint(1, 6)))
        once = redact(text)
        assert bool(once.kinds) == (once.text != text)
        assert redact(once.text) == Redacted(once.text, ()), text
