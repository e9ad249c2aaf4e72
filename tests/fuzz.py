"""Fuzz the front matter reader and splicer: `python -m tests.fuzz -max_total_time=600`. It needs atheris.

Each finding becomes a row in test_front_matter.py.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ai_memory_cli"]):
    from ai_memory_cli import to_json
    from ai_memory_cli.domain.links import index_keys, names
    from ai_memory_cli.domain.page import Defaults, Keys, Page
    from ai_memory_cli.domain.settings import MODELS, Settings
    from ai_memory_cli.domain.times import maybe_datetime
    from ai_memory_cli.retention.age import FileTimes, last_edit
    from ai_memory_cli.retention.events import count_read
    from ai_memory_cli.retention.model import model_for
    from ai_memory_cli.store.flat import read_flat
    from ai_memory_cli.store.pages import parse_page

from .test_front_matter import READABLE, UNREADABLE

NOW = 1_800_000_000
CHANGES = {"pinned": True, "tier": None, "expires_at": None, "access_count": 7, "session": "a: b"}


def one_input(data):
    file = parse_page("a/x.md", data)
    if not (document := file.document):
        return
    note = file.note
    "".join((note.title, *note.tags, *note.aliases, *names(note), *index_keys(note.links))).encode()
    if not document.foreign and (flat := read_flat(document.block)):
        assert flat[0] == {key: entry.value for key, entry in document.entries.items()}
    page = Page(note, note.keys, Defaults(), *last_edit(note, FileTimes(NOW)))
    for name in MODELS:
        model = model_for(settings := Settings(model=name))
        curve = model.curve(page := count_read(page, NOW, settings))
        assert model.score(curve, NOW) >= 0
        to_json(maybe_datetime(max(model.cold_at(curve), 0)))
    actors = (*(note.keys.accessed_by or ()), "\0 new")
    if note.unwritable:
        return
    written = document.with_keys(page.keys._replace(**CHANGES, accessed_by=actors, content_hash=note.digest))
    assert (written.body, written.bom) == (document.body, document.bom)
    assert written.their_block() == document.their_block()


if __name__ == "__main__":
    ours = "---\n" + "".join(
        f"{key}: {'2026-01-02T03:04:05Z' if '_at' in key else 1}\n" for key in Keys._fields[1:]
    )
    seeds = [
        *READABLE.values(),
        *UNREADABLE,
        ours + "---\n",
        "---\naccessed_by:\n- a\ndate: 4 May 2020\n---\n",
    ]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        atheris.Setup([*sys.argv, "-timeout=2", corpus], one_input)
        atheris.Fuzz()
