"""Fuzz every reader, five minutes each: `python -m tests.fuzz [READER] [--seconds N]`. It needs atheris.

A reader fails if it raises, breaks a property or is slow. The input is saved as `crash-*` or `timeout-*`, and
becomes a row in that reader's tests.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ai_memory_cli"]):
    from ai_memory_cli import to_json
    from ai_memory_cli.core.pages.header import read_flat
    from ai_memory_cli.core.pages.read import parse_page
    from ai_memory_cli.core.scores.age import FileTimes, last_edit
    from ai_memory_cli.core.scores.events import count_read
    from ai_memory_cli.core.scores.model import model_for
    from ai_memory_cli.core.values.links import index_keys, names
    from ai_memory_cli.core.values.page import SESSIONS, Defaults, Keys, Page
    from ai_memory_cli.core.values.settings import MODELS, Settings
    from ai_memory_cli.core.values.times import maybe_datetime

    from . import test_archive_links, test_import_sessions, test_queries, transcripts
    from . import test_daily_notes as daily
    from . import test_readers_fuzz as checks
    from . import test_reading_properties as properties
    from . import test_small_readers as small
    from . import test_turns as turns

from .made_up_secrets import made_up
from .notes import Notes
from .sources import BUILDERS, write
from .test_front_matter import READABLE, UNREADABLE

NOW = 1_800_000_000
CHANGES = {"pinned": True, "tier": None, "expires_at": None, "access_count": 7, "session": "a: b"}
FOREIGN = [
    '+++\ntitle = "a"\ntags = ["b"]\ndate = 2020-01-02\n+++\n',
    '{\n"title": "a",\n"tags": ["b"]\n}\n',
    "---\n{tier: episodic, a: [b]}\n---\n",
    "title:: [[a]]\nalias:: b, c\n\n- Text\n",
    "Title: a\nTags: b\n\nText\n",
    "% a\n% b\n",
    "#+TITLE: a\n",
    "<!--\n.. title: a\n-->\n",
]
LINKS = [
    "[[a#b|c]] ![d](../e%20f.md) [g][h] #i ((abcdef-1))\n\n[h]: <j k.md>\n",
    '<a href=a.html> {{< ref "b.md" >}} obsidian://open?file=c `= [[d]]` {doc}`e <f>`',
    "```ad-note\n[[a]]\n```\n\n    - [[b [[c]]]] [d]([[e]]) [[file:f.md][g]]\n",
    '{"nodes": [{"file": "a.md", "text": "[[b]]"}]}',
]
TASKS = [
    "- [ ] a 📅 2027-08-14\n  1. [x] b [due:: 14 Aug 2027]\n> - [/] c 14.08.2027\n",
    "- TODO a\n  SCHEDULED: <2027-08-14 Sat>\n- DONE August 14th, 2027 8/14/2027 2027-W33 20270814\n",
    "---\ndue: 2027年8月14日\nwhen: [2027-08, Aug 2027]\n---\n",
]


def check_header(data):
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


def check_prose(data):
    text = data.decode("utf-8", "replace")
    properties.test_any_text_gives_a_note_that_the_cache_can_hold.hypothesis.inner_test(text)
    properties.test_the_index_hides_no_link_that_would_reach_a_page.hypothesis.inner_test(text, text, "a")
    to_json(maybe_datetime(properties.read(text).due))


def one_of(samples, check):
    """For a reader of several files or clients. An input's first byte says which it stands in for."""
    seeds = [bytes([number]) + data for number, (_, data) in enumerate(samples)]
    return seeds, lambda data: data and check(samples[data[0] % len(samples)][0], data[1:])


def header(folder):
    ours = "".join(f"{key}: {'2026-01-02T03:04:05Z' if '_at' in key else 1}\n" for key in Keys._fields[1:])
    others = [f"---\n{ours}---\n", "---\naccessed_by:\n- a\ndate: 4 May 2020\n---\n"]
    return [*READABLE.values(), *UNREADABLE, *FOREIGN, *others], check_header


def editors(folder):
    notes = Notes(folder / "notes")

    def check(file, data):
        write(file, data)
        checks.check_editors(notes)
        file.unlink()
        shutil.rmtree(notes.root / ".mem/local", ignore_errors=True)

    return one_of([*checks.editors_files(notes).items()], check)


def daily_notes(folder):
    notes = Notes(folder / "notes")
    files = daily.daily_files(notes)

    def check(file, data):
        for each, whole in files.items():
            write(each, data if each == file else whole)
        daily.check_daily_note(notes)

    return one_of([*files.items()], check)


def hooks(folder):
    notes = Notes(folder / "notes")

    def check(client, data):
        if checks.check_event(notes, client, data) > 3:
            shutil.rmtree(notes.root / SESSIONS)

    return one_of(checks.hook_events(notes), check)


def importers(folder):
    paths = {kind: build(folder / kind) for kind, build in BUILDERS.items()}
    files = {
        file: file.read_bytes() for kind in paths for file in (folder / kind).rglob("*") if file.is_file()
    }

    def check(file, data):
        kind = file.relative_to(folder).parts[0]
        write(file, data)
        checks.check_import(folder / "notes", kind, paths[kind])
        write(file, files[file])

    return one_of(sorted(files.items()), check)


def sessions(folder):
    start, turns = Notes(folder / "notes").now, test_import_sessions.TURNS[::2]
    files = {
        client: transcripts.write_transcript(folder, client, "one", folder / "shop", start, turns)
        for client in transcripts.CLIENTS
    }

    def check(client, data):
        write(files[client], data)
        test_import_sessions.check_transcript(folder / "vault", client, files[client])

    return one_of([(client, file.read_bytes()) for client, file in files.items()], check)


def redaction(folder):
    lines = [line for line, _ in made_up().values()]
    return lines, lambda data: checks.check_redaction(data.decode("utf-8", "replace"))


def shown_notes(folder):
    from .web import SYNTAX, check_shown  # it needs the `web` extra

    notes = Notes(folder / "notes")
    notes.write("a.md", "# A\n\nText. ^b\n")
    return ["".join(SYNTAX), *SYNTAX], lambda data: check_shown(notes.vault, data.decode("utf-8", "replace"))


def small_reader(name):
    """One of those in `test_small_readers.py`."""

    def target(folder):
        samples, check = small.READERS[name](Notes(folder / "notes"))
        return one_of(samples, check)

    return target


# Each takes an empty folder, and gives whole inputs to start from and the check of one input.
READERS = {
    "header": header,
    "links": lambda folder: (LINKS, check_prose),
    "tasks": lambda folder: (TASKS, check_prose),
    "archive": lambda folder: ([*LINKS, "[a](next.md) [b]: ../c.md"], test_archive_links.check_any_page),
    "queries": lambda folder: (
        ['TABLE Song FROM "Daily"', test_queries.BASE.format("not", 'file.inFolder("Daily")')],
        lambda data: [
            test_queries.fed(kind, data.decode(errors="replace").replace("\0", ""), "archive")
            for kind in ("base", "dataview")
        ],
    ),
    "editors": editors,
    "daily-notes": daily_notes,
    "hooks": hooks,
    "importers": importers,
    "sessions": sessions,
    "redaction": redaction,
    "turns": lambda folder: (turns.HEADINGS, lambda data: turns.check_cuts(data.decode("utf-8", "replace"))),
    "shown-notes": shown_notes,
    **{name: small_reader(name) for name in small.READERS},
}


def mutated(data, most, seed):
    """Changed bytes seldom leave JSON whole, or make the words that a pattern looks for."""
    rng = random.Random(seed)
    if rng.random() < 0.5:
        return atheris.Mutate(data, most)
    if rng.random() < 0.5:
        return checks.damaged(rng, data)[:most]
    at = rng.randrange(len(data) + 1)
    return (data[:at] + rng.choice(properties.PIECES).encode() + data[at:])[:most]


def fuzz(reader, seconds, folder):
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        os.environ[name] = str(folder / "home")
    seeds, check = READERS[reader](folder)
    for number, seed in enumerate(seeds):
        write(folder / f"corpus/{number}", seed if isinstance(seed, bytes) else seed.encode())
    arguments = [sys.argv[0], f"-max_total_time={seconds}", "-timeout=20", str(folder / "corpus")]
    with atheris.instrument_imports(include=["ai_memory_cli"]):  # commands load their code on first use
        atheris.Setup(arguments, check, custom_mutator=mutated)
        atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", nargs="?", choices=READERS)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.folder:
        fuzz(options.reader, options.seconds, options.folder)
    failed = []
    for reader in [options.reader] if options.reader else READERS:
        with tempfile.TemporaryDirectory() as folder:  # libFuzzer ends its process, and cleans nothing up
            own = [reader, f"--seconds={options.seconds}", f"--folder={folder}"]
            if subprocess.run([sys.executable, "-m", "tests.fuzz", *own]).returncode:
                failed.append(reader)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
