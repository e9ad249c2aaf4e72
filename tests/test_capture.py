"""today and append, and the ways into a page: `new` in a subfolder, `edit` at a line."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from ai_memory_cli import MemError, SettingsError, UsageError
from ai_memory_cli.cli.editor import command
from ai_memory_cli.core.values.day_formats import format_day, from_logseq

from .notes import MEM, NOW
from .test_pages import editor

DAY = NOW.astimezone()
NOTE = f"daily/{DAY:%Y-%m-%d}.md"


def unmade(notes):
    (notes.root / ".mem/config.toml").unlink()
    return notes


def test_today_makes_the_note_and_adds_to_it(notes):
    first = notes.json("today", "Rang", "the", "bank.")
    assert first == {"path": NOTE, "created": True, "changed": True, "line": 1, "notices": []}
    assert notes.mem("today", "- [ ] milk, please -q -h").stdout == f"Added to {NOTE}:3\n"
    notes.mem("today", stdin="\ufeff- [ ] eggs\n\n")
    assert notes.read(NOTE) == "Rang the bank.\n\n- [ ] milk, please -q -h\n- [ ] eggs\n"


def test_the_words_of_a_list_item_keep_their_order(notes):
    notes.mem("today", "- [ ]", "ring", "--under", "Tasks", "Ann", "-q", "- and", "Bob")
    notes.mem("append", NOTE, "- [x]", "post", "it")
    assert notes.read(NOTE) == "## Tasks\n\n- [ ] ring Ann - and Bob\n- [x] post it\n"


@pytest.mark.parametrize("command", ["new X", "append x", "append x -", "today"])
def test_piped_text_loses_its_bom(notes, command):
    if command.startswith("append"):
        notes.write("x.md", "First.\n")
    notes.mem(*command.split(), stdin="\ufeff# Café\n")
    text = notes.read(NOTE if command == "today" else "x.md")
    assert "# Café" in text.splitlines() and "\ufeff" not in text


@pytest.mark.skipif(os.name == "nt", reason="Windows takes its zone from the system")
def test_the_day_is_the_local_one(notes):
    notes.now = datetime(2026, 12, 16, 2, tzinfo=UTC)
    assert notes.json("today", "x", env={"TZ": "PST8"})["path"] == "daily/2026-12-15.md"


def test_given_nothing_they_open_the_editor(notes):
    assert "no terminal" in notes.mem("today", code=2).stderr
    assert not notes.has("daily")
    notes.mem("today", env=editor("open(file, 'a').write('One.')"))
    assert notes.json("append", NOTE, env=editor("open(file, 'a').write('Two.')"))["changed"]
    assert notes.read(NOTE) == "One.Two."


def test_they_load_no_parser_and_no_cache(notes):
    notes.configure('model = "decay"')  # only the cache can tell whether blank settings were lost
    notes.vault.new("Inbox")
    for arguments in (["today", "x"], ["append", "inbox", "x"]):
        run = [sys.executable, "-X", "importtime", *MEM[1:], *arguments]
        done = subprocess.run(run, cwd=notes.root, capture_output=True, text=True, check=True)
        assert not {"yaml", "sqlite3", "rich", "tomlkit"} & set(done.stderr.split())


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        ("a", "b", "a\n\nb\n"),
        ("a\n\n\n", "b", "a\n\n\nb\n"),
        ("\ufeffa\r\n", "b\nc", "\ufeffa\r\n\r\nb\r\nc\r\n"),
        ("- a\r- b\r", "- c", "- a\r- b\r- c\r"),
        ("---\nx: 1\n---", "b", "---\nx: 1\n---\n\nb\n"),
        ("1. a\n   more", "2. b", "1. a\n   more\n2. b\n"),
        ("- a\n", "    code", "- a\n\n    code\n"),
        ("", "---\ntier: episodic\n---", "---\n---\n---\ntier: episodic\n---\n"),
    ],
)
def test_append_keeps_every_byte_and_the_page_s_line_ends(notes, old, text, new):
    notes.write("x.md", old)
    line = notes.vault.append("x", text).line
    assert notes.read("x.md") == new
    assert new.splitlines()[line - 1] == text.splitlines()[0]
    assert notes.info("x.md").tier is None


def test_what_cannot_be_added_changes_nothing(notes):
    notes.write("x.md", "a\n")
    notes.write("wide.md", "a\n".encode("utf-16"))
    notes.write("old.md", b"caf\xe9\n")
    before = notes.snapshot()
    bad = [("x", " \n"), ("x", "a\0"), ("x", "\udce9"), ("x", "a" * 2**24), ("wide", "b"), ("old", "b")]
    for page, text in [*bad, ("missing", "b"), ("../x", "b")]:
        with pytest.raises(MemError):
            notes.vault.append(page, text)
    with pytest.raises(UsageError):
        notes.vault.today("")
    for folder in ("..", ".git", ".trash"):
        notes.vault.config("daily.folder", folder)
        with pytest.raises(SettingsError, match=r"daily\.folder"):
            notes.vault.today("b")
    notes.configure("")
    assert notes.snapshot() == before


@pytest.mark.parametrize("kind", ["by a rule", "by hand", "by mem"])
def test_an_append_is_an_edit(notes, kind):
    notes.vault.adopt("a/")
    if kind == "by a rule":
        notes.write("a/x.md", "# A title\n")
    else:
        notes.page("a/x.md", "# A title")
    if kind == "by mem":
        notes.vault.set("x", salience=0.9)
    notes.wait(100)
    assert notes.vault.append("A title", "More.").path == "a/x.md"
    assert (notes.info("a/x.md").updated_at, notes.vault.sweep().trashed) == (notes.now, ())


def test_appends_at_once_all_arrive(notes):
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda number: notes.vault.today(f"- {number}").created, range(40)))
    assert sorted(notes.read(NOTE).splitlines()) == sorted(f"- {number}" for number in range(40))
    assert made.count(True) == 1


@pytest.mark.parametrize("reloads", [False, True])
def test_an_open_editor_s_save_loses_no_append(notes, reloads):
    notes.vault.today("Old.")

    def slow(file):
        buffer = file.read_bytes()
        notes.vault.today("Meanwhile.")
        file.write_bytes(b"Typed.\n" + (file.read_bytes() if reloads else buffer))

    assert len(notes.vault.today(editor=slow).notices) == (0 if reloads else 1)
    assert notes.read(NOTE) == "Typed.\nOld.\n\nMeanwhile.\n"
    assert not any((notes.root / ".mem/local/editing").iterdir())


def test_init_takes_obsidian_s_place_and_template(notes):
    said = {"folder": "My Days/", "format": "YYYY/MM/[Day] DD", "template": "Forms/Day"}
    unmade(notes).write(".obsidian/daily-notes.json", "\ufeff" + json.dumps(said))
    notes.write("Forms/Day.md", "# {{title}} of {{date:YYYY}}\n")
    assert "mem adopt 'My Days/' --archive" in notes.mem("init").stdout.replace('"', "'")
    (notes.root / ".obsidian/daily-notes.json").unlink()
    path = notes.vault.today("Text.").path
    assert path == f"My Days/{DAY:%Y/%m/Day %d}.md"
    assert notes.read(path) == f"# Day {DAY:%d} of 2026\n\nText.\n"
    notes.vault.adopt("My Days/")
    assert notes.vault.init().daily_pattern is None


@pytest.mark.parametrize(
    ("files", "folder", "pattern"),
    [
        ({}, "daily/", "daily/"),
        ({".obsidian/daily-notes.json": '{"folder": "dai'}, "daily/", "daily/"),
        ({".obsidian/daily-notes.json": '{"folder": "daily", "format": 7}'}, "daily/", "daily/"),
        ({".obsidian/daily-notes.json": '{"folder": "../out"}'}, "daily/", "daily/"),
        ({"in/.obsidian/daily-notes.json": '{"folder": "Days"}'}, "in/Days/", "in/Days/"),
        ({"../.obsidian/daily-notes.json": '{"folder": "notes/Days"}'}, "Days/", "Days/"),
        ({".obsidian/app.json": "{}", "2020-01-02.md": ""}, "", f"/{'[0-9]' * 4}{'-[0-9][0-9]' * 2}.md"),
    ],
)
def test_init_writes_the_place_only_where_it_differs(notes, files, folder, pattern):
    for path, text in files.items():
        notes.write(path, text)
    assert unmade(notes).vault.init().daily_pattern == pattern
    assert ("[daily]" in notes.read(".mem/config.toml")) == (folder != "daily/")
    path = notes.vault.today("x").path
    assert (path, notes.vault.adopt(pattern).matched >= 1) == (f"{folder}{DAY:%Y-%m-%d}.md", True)


def test_damaged_settings_of_obsidian_s_are_named(notes):
    notes.write(".obsidian/daily-notes.json", '{"folder": "Days",}')
    done = notes.vault.today("x")
    assert (done.path, "daily-notes.json is not valid JSON" in done.notices[0]) == (NOTE, True)


def test_a_logseq_page_gets_a_bullet_and_no_header(notes):
    config = '{:a "x;y" :journals-directory "days"\n ;; :journal/file-name-format "dd-MM-yyyy"\n}'
    notes.write("logseq/config.edn", config)
    notes.vault.adopt("days/")
    path = notes.vault.today("One\ntwo").path
    notes.vault.append(path, "- Three")
    notes.vault.today(editor=lambda file: file.write_bytes(file.read_bytes() + b"- Four"))
    notes.vault.today("Five")
    notes.vault.sweep()
    assert (path, notes.read(path)) == (f"days/{DAY:%Y_%m_%d}.md", "- One\n  two\n- Three\n- Four\n- Five\n")


def test_a_template_outside_the_vault_is_not_read(notes):
    notes.write("../secret.md", "Secret.")
    notes.vault.config("daily.template", "../secret")
    assert notes.vault.today("x").notices
    assert notes.read(NOTE) == "x\n"


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("YYYY-MM-DD ddd", "2027-01-02 Sat"),
        ("dddd, MMMM Do YY", "Saturday, January 2nd 27"),
        ("YYYY/[Q]Q/M.D [Day] DDDD", "2027/Q1/1.2 Day 002"),
        ("gggg-[W]ww GGGG-[W]WW-E", "2027-W01 2026-W53-6"),
        ("YYYY年MM月DD日 h:mm A", "2027年01月02日 3:04 PM"),
        (from_logseq("EEEE, MMM do, yyyy 'day' dd E"), "Saturday, Jan 2nd, 2027 day 02 Sat"),
    ],
)
def test_day_formats(format, expected):
    assert format_day(datetime(2027, 1, 2, 15, 4), format) == expected


def test_new_writes_in_the_current_folder(notes):
    notes.write("a/b/x.md", "")
    assert notes.json("new", "Y", cwd=notes.root / "a/b")["path"] == "a/b/y.md"
    assert notes.json("new", "Y", "--path", "c/", cwd=notes.root / "a")["path"] == "c/y.md"
    assert notes.json("new", "Y", cwd=notes.root / ".mem")["path"] == "y.md"


def test_new_supersedes_and_names_a_project(notes):
    notes.page("old.md")
    assert notes.json("new", "Newer", "--supersedes", "old", "--project", "global")["project"] == "global"
    assert "superseded_by: newer.md\n" in notes.read("old.md")


def test_no_title_makes_a_name_that_windows_reserves(notes):
    paths = [notes.vault.new(title).path for title in ("Aux", "COM1", "Auxiliary")]
    assert paths == ["aux-2.md", "com1-2.md", "auxiliary.md"]


def test_edit_opens_at_a_line(notes):
    notes.page("a/x.md")
    notes.page("call.md", "# Call at 10:30")
    assert notes.mem("edit", "a/x.md:5", env=editor("print(file)")).stdout.startswith("+5\n")
    calls = []
    for name in ("x:7", "Call at 10:30"):
        notes.vault.edit(name, lambda file, *line: calls.append((file.name, *line)))
    assert calls == [("x.md", 7), ("call.md",)]
    assert notes.vault.show("a/x.md:5:2").path == "a/x.md"


def test_each_editor_is_told_the_line_in_its_own_way():
    code = r'"C:\Program Files\VS Code\Code.exe" --wait'
    assert command(code, "x.md", 3, windows=True) == [code[1:-8], "--wait", "--goto", "x.md:3"]
    assert command("/opt/hx", "{a} b.md", 3, windows=False) == ["/opt/hx", "{a} b.md:3"]
    assert command("emacs -nw", "x.md", 3) == ["emacs", "-nw", "+3", "x.md"]
    assert command("notepad", "x.md", 3) == ["notepad", "x.md"]
