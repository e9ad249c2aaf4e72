"""Where added text goes, which page a writing command takes, and what people's own notation keeps."""

import os
from datetime import UTC, datetime

import pytest

from ai_memory_cli import NotFoundError
from ai_memory_cli.core.pages.read import parse_page

from .test_pages import editor

OLD = 200
DRAWING = "---\nexcalidraw-plugin: parsed\n---\n\n"
SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
BOARD = "---\nkanban-plugin: board\n---\n\n## Todo\n\n- [ ] a\n\n\n## Done\n\n- [x] b\n"


def note(text, path="a/x.md"):
    return parse_page(path, text.encode()).note


@pytest.mark.parametrize(
    ("old", "under", "text", "new"),
    [
        ("## Log\n- a\n\n## End\n", "log", "- b", "## Log\n- a\n- b\n\n## End\n"),
        ("## Log\n## End\n", "## Log", "b", "## Log\n\nb\n\n## End\n"),
        ("é\r\n# 📝 Log\r\n\r\n---\r\nFooter", "Log", "b", "é\r\n# 📝 Log\r\n\r\nb\r\n\r\n---\r\nFooter"),
        ("Log\n===\n```\n# no\n```\n# End\n", "Log", "b", "Log\n===\n```\n# no\n```\n\nb\n\n# End\n"),
        ("\ufeff---\n# Log\na: 1\n---\n", "Log", "b", "\ufeff---\n# Log\na: 1\n---\n\n## Log\n\nb\n"),
        ("a", "### Log", "b", "a\n\n### Log\n\nb\n"),
        ("## Log\ra\r## End", "Log", "b", "## Log\ra\r\rb\r\r## End"),
        (f"{BOARD}\n\n{SETTINGS}", None, "- [ ] c", f"{BOARD}- [ ] c\n\n\n{SETTINGS}"),
        (
            f"{BOARD}\n***\n\n## Archive\n{SETTINGS}",
            None,
            "c",
            f"{BOARD}- [ ] c\n\n***\n\n## Archive\n{SETTINGS}",
        ),
        (f"{BOARD}\n{SETTINGS}", "Todo", "c", f"{BOARD}\n{SETTINGS}".replace("] a\n", "] a\n- [ ] c\n")),
        (
            "---\nexcalidraw-plugin: parsed\n---\n\n%%\n# Excalidraw Data\n%%",
            None,
            "b",
            "---\nexcalidraw-plugin: parsed\n---\n\nb\n\n%%\n# Excalidraw Data\n%%",
        ),
        ("## Log\nTo do:\n- \n\n## End\n", "Log", "- b", "## Log\nTo do:\n- \n- b\n\n## End\n"),
        ("## Log\r\n- a\r\n\t-\r\n- c\r\n", "Log", "- b", "## Log\r\n- a\r\n\t-\r\n- c\r\n- b\r\n"),
        ("## C#\n- a\n## C ##\n- c\n", "C", "- b", "## C#\n- a\n## C ##\n- c\n- b\n"),
        ("## C\n- a\n## C#\n- c\n", "C#", "- b", "## C\n- a\n## C#\n- c\n- b\n"),
        (
            f"## Doing (3)\n- [ ] a\n\n{SETTINGS}",
            "Doing",
            "b",
            f"## Doing (3)\n- [ ] a\n- [ ] b\n\n{SETTINGS}",
        ),
        *(
            (f"{DRAWING}{data}", None, "b", f"{DRAWING}b\n\n{data}")
            for data in ("%%\n## Drawing\n```json\n{}\n```\n%%", "## Text Elements\na ^x\n%%\n## Drawing\n%%")
        ),
        ("End with `%% kanban:settings`.\n", None, "b", "End with `%% kanban:settings`.\n\nb\n"),
    ],
)
def test_where_text_goes(notes, old, under, text, new):
    notes.write("x.md", old)
    line = notes.vault.append("x", text, under=under).line
    assert notes.read("x.md") == new
    assert new.splitlines()[line - 1].endswith(text)


def test_in_logseq_it_is_a_child_of_the_heading(notes):
    notes.write("logseq/config.edn", "{}")
    notes.write("pages/x.md", "- ## Log\n\t- a\n- Other")
    for under in ("Log", "New", "New"):
        notes.vault.append("pages/x", "b\nc", under=under)
    child = "\t- b\n\t  c\n"
    assert notes.read("pages/x.md") == f"- ## Log\n\t- a\n{child}- Other\n- ## New\n{child}{child}"


def test_the_day_s_heading_is_a_default(notes):
    notes.configure('[daily]\nheading = "Log"\ntemplate = "Day"')
    notes.write("Day.md", "## Log\n\n## Tasks\n\n---\nFooter\n")
    notes.mem("today", "a")
    path = notes.json("today", "--under", "Tasks", "b")["path"]
    notes.mem("append", path, "c", "--under", "Log")
    assert notes.read(path) == "## Log\n\na\n\nc\n\n## Tasks\n\nb\n\n---\nFooter\n"


def test_what_an_editor_saves_over_goes_back_under_its_heading(notes):
    notes.write("x.md", old := "## Log\n\n## End\n")

    def slow(file):
        notes.vault.append("x", "a", under="Log")
        file.write_bytes(old.encode())

    notes.vault.edit("x", slow)
    assert notes.read("x.md") == "## Log\n\na\n\n## End\n"


@pytest.mark.parametrize("text", ["## Todo\n", "Ask for more.\n\n# Todo\n", "# Todo\n\n# Done\n"])
def test_a_command_that_writes_takes_no_section_for_a_page(notes, text):
    notes.write("salary-review.md", text)
    for command in (["append", "todo", "x"], ["forget", "todo"], ["pin", "todo"], ["edit", "todo"]):
        assert "No page `todo`" in notes.mem(*command, code=1, env=editor("")).stderr
    assert notes.read("salary-review.md") == text
    assert notes.vault.show("todo").path == "salary-review.md"


def test_forgetting_a_page_twice_takes_no_other_of_its_name(notes):
    for path in ("Ideas.md", "Projects/Ideas.md"):
        notes.page(path)
    notes.vault.forget("Ideas.md")
    with pytest.raises(NotFoundError, match="in the trash"):
        notes.vault.forget("Ideas.md")
    assert notes.has("Projects/Ideas.md")


def test_today_says_when_sweeps_have_stopped(notes):
    notes.vault.adopt("kept/", tier="semantic")
    notes.page("kept/a.md", age=OLD)
    notes.vault.sweep()
    assert notes.vault.today("a").notices == ()
    (notes.root / "kept").rename(notes.root / "renamed")
    notes.mem("sweep", code=3)
    assert "stopped" in notes.mem("today", "b").stderr


def test_new_takes_its_body_from_stdin_for_a_dash(notes):
    notes.mem("new", "Note", "--body", "-", stdin="The text.\n")
    assert notes.read("note.md").endswith("\nThe text.\n")


def test_a_note_that_was_only_written_gets_no_keys(notes):
    notes.vault.adopt("daily/")
    path = notes.vault.today(editor=lambda file: file.write_bytes(b"Typed.\n")).path
    notes.vault.edit(path, lambda file: file.write_bytes(b"Retyped.\n"))
    notes.vault.today("More.")
    notes.vault.sweep()
    assert notes.read(path) == "Retyped.\n\nMore.\n"


@pytest.mark.parametrize("mark", '!?<*i"→')
def test_a_task_with_any_mark_keeps_its_page(notes, mark):
    notes.page("x.md", f"- [{mark}] renew the passport", age=OLD)
    assert notes.reasons() == {"x.md": "open-task"}


@pytest.mark.parametrize("from_template", [False, True])
def test_a_task_that_is_rolled_forward_keeps_its_newest_note(notes, from_template):
    for day in range(1, 6):
        notes.page(f"2025-01-0{day}.md", f"Day {day}.\n\n- [ ] Ring the bank", age=OLD + day)
    if from_template:
        notes.configure('daily.template = "Day"')
        notes.write("Day.md", "- [ ] Ring the bank\n", age=900)
    notes.vault.sweep()
    assert list(notes.reasons()) == ["Day.md" if from_template else "2025-01-05.md"]
    notes.page("2025-01-05.md", "- [x] Ring the bank")
    assert notes.vault.sweep().revived == ()


def test_a_task_is_kept_in_its_own_words():
    text = "- [!] **Ring** [[Tom]] & [read](a.md) 📅 2027-09-01\n- [>] moved\n- [1] Smith, 2020"
    assert note(text).tasks == ("Ring [[Tom]] & [read](a.md) 📅 2027-09-01",)


@pytest.mark.parametrize("name", ["Dune (book)", "(a) Dune (1965) notes", "Dune [2]"])
def test_a_link_with_brackets_and_spaces_keeps_its_page(notes, name):
    notes.page(f"o/{name}.md", age=OLD)
    notes.page("source.md", f"See [it](o/{name}.md) (later).")
    assert notes.reasons()[f"o/{name}.md"] == "linked"


@pytest.mark.parametrize("file", ["Pasted image 20260115103000.png", "Recording 2026-01-15.3gp"])
def test_a_date_in_an_attachment_s_name_is_no_link_to_the_day(notes, file):
    notes.page("2026-01-15.md", age=100)
    notes.write(file, "")
    notes.page("source.md", f"![[{file}]]")
    assert (notes.reasons()["2026-01-15.md"], notes.vault.links("source").attachments) == ("cold", (file,))


def test_a_colour_in_a_style_sheet_is_no_tag():
    picture = "<svg><style>\n.a { fill: #abc }\n\n.b { fill: #def }\n</style></svg>"
    assert note(f"#a\n\n{picture}\n\n#b").tags == ("a", "b")


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("[[x y]] [[d/z|label]] #tag obsidian://open?file=d/x", {"wiki"}),
        ("[x](x) [y](d/x%20y) [[../z]] <a href='x.html'>x</a> [r]\n\n[r]: r", {"relative"}),
        ("[[x]] [x](x)", {"relative"}),
        ("[x](/d/x.md) [[/d/x]] file:///notes/x.md", {"rooted"}),
    ],
)
def test_a_link_has_its_form(text, forms):
    assert {link.form for link in note(text).links} == forms


def test_queries_and_fields():
    text = "---\nMood: good\nno:\n---\n**Song**:: Hey\nNone::\n- [km:: 5]\n\n> ```dataview\n> LIST\n> ```"
    assert (note(text).fields, note(text).queries) == (("mood", "song", "km"), ("dataview\nLIST\n",))


@pytest.mark.skipif(os.name == "nt", reason="Windows takes its zone from the system")
def test_a_date_is_the_user_s_own_day(notes):
    notes.now = datetime(2026, 6, 1, 18, tzinfo=UTC)  # 03:00 on the 2nd in Tokyo
    notes.page("x.md")
    notes.vault.forget("x")
    notes.wait(hours=8)
    notes.mem("restore", "--since", "2026-06-02", env={"TZ": "JST-9"})
    assert notes.has("x.md")


@pytest.mark.parametrize("line", ["- [ ]\xa0Ring Tom", "- [*] Ring Tom*", "- [_] Ring Tom_"])
def test_a_task_that_markdown_renders_oddly_keeps_its_page(notes, line):
    notes.page("old.md", line, age=OLD)
    assert notes.reasons() == {"old.md": "open-task"}


def test_an_agent_s_append_goes_where_a_person_s_does(notes):
    notes.write("x.md", f"{BOARD}\n{SETTINGS}")
    notes.vault.update("x", "c", notes.vault.show("x").content_hash, append=True)
    assert notes.read("x.md") == f"{BOARD}- [ ] c\n\n{SETTINGS}"
