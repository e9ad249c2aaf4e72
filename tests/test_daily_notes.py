"""The day's note is the one that Obsidian or Logseq would make, and their names for days are read back."""

import json
import os
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from ai_memory_cli import MemError
from ai_memory_cli.core.editors.look import Look
from ai_memory_cli.core.editors.settings import EditorSettings
from ai_memory_cli.core.values.day_formats import format_day, from_logseq, read_day
from ai_memory_cli.notes.templates import fill

from .sources import write
from .test_readers_fuzz import ROUNDS, damaged

MOMENT = datetime(2027, 3, 1, 15, 4, 9)
OLD = 200
PERIODIC, TEMPLATER = "plugins/periodic-notes/data", "plugins/templater-obsidian/data"
# How the settings that 0.2.0's `init` wrote end.
OLD_INIT = 'model = "decay"\n# also: pinned, half_life_days, keeps_links\n\n[daily]\nfolder = "Old"\n'
LOGSEQ_FORMATS = [
    *("do MMM yyyy", "do MMMM yyyy", "MMM do, yyyy", "MMMM do, yyyy"),
    *(
        f"{weekday}, {day}"
        for weekday in ("E", "EEE", "EEEE")
        for day in ("dd-MM-yyyy", "dd.MM.yyyy", "MM/dd/yyyy", "yyyy/MM/dd")
    ),
    *("dd-MM-yyyy", "dd.MM.yyyy", "MM/dd/yyyy", "MM-dd-yyyy", "MM_dd_yyyy", "yyyy/MM/dd", "yyyy-MM-dd"),
    *("yyyy-MM-dd EEEE", "yyyy_MM_dd", "yyyyMMdd", "yyyy年MM月dd日"),
]


@pytest.fixture
def notes(notes):
    notes.now = MOMENT.astimezone(UTC)
    return notes


def obsidian(notes, files, folder=".obsidian", age=0):
    for name, said in files.items():
        notes.write(f"{folder}/{name}.json", json.dumps(said), age=age)


def daily(notes, **said):
    obsidian(notes, {"daily-notes": said})


def today(notes):
    return notes.vault.today("x").path


def test_a_change_in_the_editor_is_followed_until_the_user_chooses(notes):
    (notes.root / ".mem/config.toml").unlink()
    daily(notes, folder="Old")
    notes.vault.init()
    daily(notes, folder="New")
    assert (today(notes), notes.vault.config("daily.folder")) == (
        "New/2027-03-01.md",
        {"daily.folder": "New"},
    )
    notes.vault.config("daily.folder", "Old")
    assert today(notes) == "Old/2027-03-01.md"


def test_a_copied_setting_that_was_edited_by_hand_is_the_users(notes):
    (notes.root / ".mem/config.toml").unlink()
    daily(notes, folder="Old")
    notes.vault.init()
    notes.configure(notes.read(".mem/config.toml").replace('folder = "Old"', 'folder = "Mine"'))
    obsidian(notes, {"daily-notes": {"folder": "New"}}, age=-1)
    assert today(notes) == "Mine/2027-03-01.md"


@pytest.mark.parametrize("saved_again", ["never", "before the change", "after the change"])
def test_what_an_older_init_copied_does_not_win(notes, saved_again):
    notes.write(".mem/config.toml", OLD_INIT, age=9)
    obsidian(notes, {"daily-notes": {"folder": "Old"}}, age=10)
    if saved_again == "before the change":
        notes.vault.adopt("inbox/")
    daily(notes, folder="New")
    if saved_again == "after the change":
        notes.vault.adopt("inbox/")
    os.utime(notes.root / ".mem/config.toml", (2e9, 2e9) if saved_again != "never" else (1e9, 1e9))
    assert today(notes) == "New/2027-03-01.md"


def test_what_the_user_chose_with_an_older_mem_wins(notes):
    obsidian(notes, {"daily-notes": {"folder": "Theirs"}}, age=10)
    notes.write(".mem/config.toml", OLD_INIT, age=9)
    assert today(notes) == "Old/2027-03-01.md"
    notes.vault.adopt("inbox/")
    obsidian(notes, {"daily-notes": {"folder": "New"}}, age=-9000)
    assert today(notes) == "Old/2027-03-01.md"


SETS = [{"id": name, "day": {"enabled": True, "folder": name}} for name in ("Home", "Work")]


@pytest.mark.parametrize(
    ("on", "said", "folder"),
    [
        ([], {"daily": {"enabled": True, "folder": "Periodic"}}, "Core"),
        (["periodic-notes"], {"daily": {"enabled": True, "folder": "Periodic"}}, "Periodic"),
        (["periodic-notes"], {"daily": {"enabled": False, "folder": "Periodic"}}, "Core"),
        (["periodic-notes"], {"activeCalendarSet": "Work", "calendarSets": SETS}, "Work"),
        (["periodic-notes"], {"calendarSets": SETS}, "Home"),
        (["periodic-notes"], {"daily": {"enabled": True, "folder": "My\xa0days"}}, "My days"),
    ],
)
def test_periodic_notes_counts_while_it_is_on(notes, on, said, folder):
    obsidian(notes, {"daily-notes": {"folder": "Core"}, "community-plugins": on, PERIODIC: said})
    assert today(notes) == f"{folder}/2027-03-01.md"


@pytest.mark.parametrize(
    ("on", "folder"),
    [({"daily-notes": False}, "journals"), (["graph"], "journals"), (["daily-notes"], "Core"), ({}, "Core")],
)
def test_daily_notes_counts_unless_it_is_off(notes, on, folder):
    obsidian(notes, {"daily-notes": {"folder": "Core"}, "core-plugins": on})
    notes.write("logseq/config.edn", "{}")
    assert today(notes).startswith(f"{folder}/")


def test_a_card_stays_out_of_a_board_s_archive_in_any_language(notes):
    board = "---\nkanban-plugin: board\n---\n\n## Offen\n\n- [ ] a\n{}\n***\n\n## Archiv\n\n- [x] b\n"
    notes.write("board.md", board.format(""))
    notes.vault.append("board.md", "new")
    assert (notes.root / "board.md").read_text("utf-8") == board.format("- [ ] new\n")


@pytest.mark.parametrize("name", [".obsidian-desktop", ".laptop"])
def test_the_settings_folder_last_used_counts(notes, name):
    obsidian(notes, {"daily-notes": {"folder": "Stale"}, "workspace": {}}, age=9)
    obsidian(notes, {"daily-notes": {"folder": "Days"}, "workspace": {}, "core-plugins": {}}, name)
    assert today(notes) == "Days/2027-03-01.md"


@pytest.mark.parametrize(("begun", "folder"), [("other.md", ""), ("daily/2027-01-01.md", "daily/")])
def test_obsidian_s_default_is_the_root_unless_mem_has_begun_elsewhere(notes, begun, folder):
    obsidian(notes, {"core-plugins": {"daily-notes": True}})
    notes.write(begun, "")
    assert today(notes) == f"{folder}2027-03-01.md"


def test_a_graph_that_is_copied_into_the_vault_does_not_take_over(notes):
    notes.write("daily/2027-01-01.md", "")
    notes.write("Imported/logseq/config.edn", "{}")
    assert today(notes) == "daily/2027-03-01.md"


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("yyyy-MM-DD", "2027-03-01"),
        ("LL", "March 1, 2027"),
        ("ll [ll] l LT", "Mar 1, 2027 ll 3/1/2027 3:04 PM"),
        ("DDDo DDD Qo Wo do Mo", "60th 60 1st 9th 1st 3rd"),
        ("kk Hmmss SSS N YYYYYY yy gggg", "15 150409 000 AD +002027 2027 2027"),
        (r"\YYYY-MM \D g", "YYYY-03 D g"),
    ],
)
def test_a_format_is_written_as_moment_writes_it(format, name):
    assert format_day(MOMENT, format) == name


@pytest.mark.parametrize(
    "format",
    [
        *("YYYY/MM-MMMM/DD", "YY-MM-DD", "DDMMYYYY", "LL", "YYYY-DDDD", "gggg/[W]ww/ddd", "GGGG-[W]WW-E"),
        *map(from_logseq, LOGSEQ_FORMATS),
    ],
)
def test_what_a_format_writes_it_reads(format):
    for day in (datetime(2026, 12, 20, tzinfo=UTC) + timedelta(step) for step in range(0, 400, 6)):
        assert read_day(f"a/{format_day(day, format)}", format) == day.timestamp()
    assert read_day("a/Minutes", format) is None


@pytest.mark.parametrize(
    ("format", "name", "other_day"),
    [
        ("YYYY-MM-DD dddd", "2027-03-01 Montag", "2027-03-02 Dienstag"),
        ("YYYY/MMMM/DD", "2027/März/01", "2027/Februar/01"),
        ("D MMMM YYYY", "1 марта 2027", "1 мая 2027"),
        ("Do MMM YYYY", "1er mars 2027", "1er févr. 2027"),
        ("LL", "1. März 2027", "1. Mai 2027"),
    ],
)
def test_a_note_that_is_named_in_another_language_is_the_days(notes, format, name, other_day):
    daily(notes, folder="Days", format=format)
    for each in (name, other_day):
        notes.write(f"Days/{each}.md", "")
    assert today(notes) == f"Days/{name}.md"


def test_a_new_note_is_named_in_the_language_of_the_others(notes):
    daily(notes, folder="Days", format="YYYY-MM-DD dddd")
    for name in ("2027-02-26 Friday", "2027-02-27 Samstag", "2027-02-28 Sonntag"):
        notes.write(f"Days/{name}.md", "")
    assert today(notes) == "Days/2027-03-01 Montag.md"


def test_an_archived_day_gets_no_second_note(notes):
    notes.write("Archive/daily/2027-03-01.md", "Planned.\n")
    done = notes.vault.today("x")
    assert (done.path, "in the archive" in done.notices[0]) == ("Archive/daily/2027-03-01.md", True)
    assert notes.vault.append("daily/2027-03-01.md", "y").path == done.path
    assert not notes.has("daily")


@pytest.mark.parametrize("format", ["YYYY/MM-MMMM/DD", "YY-MM-DD", "DDMMYYYY"])
def test_search_finds_the_note_that_today_made(notes, format):
    daily(notes, folder="Days", format=format)
    path = notes.vault.today("Rang the bank.").path
    notes.wait(1)
    notes.vault.append(path, "And again.")
    assert [hit.path for hit in notes.vault.search("yesterday").hits] == [path]


def test_dates_to_come_and_links_go_by_the_format(notes):
    for name in ("27-08-14", "26-01-05", "26-01-06"):
        notes.page(f"Days/{name}.md", age=OLD)
    notes.page("source.md", "[[2026-01-05]]")
    assert notes.reasons()["Days/27-08-14.md"] == "cold"
    daily(notes, folder="Days", format="YY-MM-DD")
    assert list(map(notes.reasons().get, ("Days/27-08-14.md", "Days/26-01-05.md", "Days/26-01-06.md"))) == [
        *("upcoming", "linked", "cold")
    ]


@pytest.mark.parametrize("format", [*LOGSEQ_FORMATS, "dd.MM.yy"])
def test_a_logseq_link_keeps_the_journal_that_it_means(notes, format):
    notes.write("logseq/config.edn", f'{{:journal/page-title-format "{format}"}}')
    for day in ("2023_01_05", "2023_05_01"):
        notes.page(f"journals/{day}.md", age=OLD)
    notes.page("pages/source.md", f"- [[{format_day(datetime(2023, 1, 5), from_logseq(format))}]]")
    assert [notes.reasons()[f"journals/2023_{day}.md"] for day in ("01_05", "05_01")] == ["linked", "cold"]


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{yesterday}} {{ tomorrow }} {{date}} {{time}}", "28.02.27 02.03.27 01.03.27 15:04"),
        ("{{date+7d:MM-DD}} {{date-1M}} {{time+30m}} {{other}}", "03-08 01.02.27 15:34 {{other}}"),
        ("<% tp.file.title %> <%tp.date.now()%> <% tp.date.now('dddd', -1) %>", "01.03.27 2027-03-01 Sunday"),
        ('<% tp.date.now("MM-DD", "P-1M", tp.file.title, "DD.MM.YY") %>', "02-01"),
        ('<% tp.date.tomorrow("D") %> <% tp.date.weekday("D", 6) %><% tp.file.cursor(1) %>', "2 6"),
        ("<% moment(tp.file.title, 'DD.MM.YY').subtract(1, 'days').format('ll') %>", "Feb 28, 2027"),
        ("<% tp.file.creation_date() -%>\n!\n <%_ 'a' _%> \n!", "2027-03-01 15:04!a!"),
        ("<%+ tp.file.last_modified_date() %>", "<%+ tp.file.last_modified_date() %>"),
    ],
)
def test_a_template_is_filled_in(template, text):
    assert fill(template, "01.03.27", MOMENT, "DD.MM.YY") == (text, [])


def test_code_is_left_out_with_a_notice(notes):
    daily(notes, folder="Days", template="Day")
    code = (
        "<%* await tp.file.move('x') %>\n---\nday: <% tp.file.title %>\n---\n<% tp.web.daily_quote() %>Hi\n"
    )
    notes.write("Forms/Day.md", code)
    done = notes.vault.today("x")
    assert notes.read(done.path) == "---\nday: 2027-03-01\n---\nHi\n\nx\n"
    assert "tp.file.move" in done.notices[0] and "and 1 more" in done.notices[0]


def test_templater_s_template_for_the_folder_starts_the_note(notes):
    rules = [{"folder": "/", "template": "Any.md"}, {"folder": "Days", "template": "Day.md"}]
    said = {"trigger_on_file_creation": True, "folder_templates": rules}
    obsidian(notes, {"community-plugins": ["templater-obsidian"], TEMPLATER: said})
    daily(notes, folder="Days/Work")
    notes.write("Day.md", "# <% tp.file.title %>\n")
    assert notes.read(today(notes)) == "# 2027-03-01\n\nx\n"


@pytest.mark.parametrize("header", ["", "---\ncreated: {{date}}\n---\n"])
def test_a_pinned_template_pins_no_note(notes, header):
    daily(notes, folder="Days", template="Day")
    notes.write("Day.md", f"{header}Hi\n")
    notes.vault.pin("Day")
    assert notes.read(today(notes)) == header.replace("{{date}}", "2027-03-01") + "Hi\n\nx\n"


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (PERIODIC, {"weekly": {"enabled": True, "template": "Forms/Form"}}),
        (PERIODIC, {"calendarSets": [{"month": {"templatePath": "Forms/Form.md"}}]}),
        (TEMPLATER, {"folder_templates": [{"folder": "Inbox", "template": "Forms/Form.md"}]}),
        (TEMPLATER, {"enabled_templates_hotkeys": ["Forms/Form.md"]}),
        ("daily-notes", {"template": "forms/form"}),
        ("zk-prefixer", {"folder": "Inbox", "template": "Form"}),
        ("plugins/calendar/data", {"weeklyNoteTemplate": "Forms/Form", "otherTemplate": "Inbox"}),
    ],
)
def test_a_template_that_a_plug_in_names_is_kept(notes, file, said):
    for path in ("Forms/Form.md", "Inbox/other.md"):
        notes.page(path, age=OLD)
    obsidian(notes, {file: said})
    assert notes.reasons() == {"Forms/Form.md": "template", "Inbox/other.md": "cold"}


def test_a_logseq_template_is_kept(notes):
    notes.write("logseq/config.edn", "{}")
    notes.page("pages/forms.md", "- Meeting\n  template:: meeting\n\t- Who", age=OLD)
    assert notes.reasons() == {"pages/forms.md": "template"}


def check_daily_note(notes):
    """Whatever the settings and the template say, the text arrives or is refused in words."""
    EditorSettings(notes.vault.root).template_source("a/b.md")
    with suppress(MemError):
        path = notes.vault.today("Arrived.", under="Log").path
        assert "Arrived." in notes.read(path)
        (notes.root / path).unlink()
        return True
    return False


def daily_files(notes):
    """One whole file of each kind that `today` reads, by its place."""
    day = {"enabled": True, "folder": "Days", "format": "YYYY/MMM Do", "templatePath": "Day"}
    said = {
        "community-plugins": ["periodic-notes", "templater-obsidian"],
        "daily-notes": {"folder": "Days", "format": "gggg-[W]ww-ddd LL", "template": "Day"},
        PERIODIC: {"activeCalendarSet": "A", "calendarSets": [{"id": "A", "day": day}]},
        TEMPLATER: {
            "trigger_on_file_creation": True,
            "folder_templates": [{"template": "Day"}],
        },
    }
    template = '---\npinned: true\n---\n## Log\n{{date+1M:LL}} <%_ tp.date.now("D", 1, tp.file.title) -%>'
    files = {notes.root / f".obsidian/{name}.json": json.dumps(each).encode() for name, each in said.items()}
    return files | {notes.root / "Day.md": template.encode()}


def test_damaged_settings_and_templates_never_lose_the_text(notes):
    rng, arrived = random.Random(1), 0
    for _ in range(ROUNDS * 8):
        for file, data in daily_files(notes).items():
            write(file, damaged(rng, data) if rng.random() < 0.4 else data)
        arrived += check_daily_note(notes)
    assert arrived > ROUNDS


def test_settings_and_bookmarks_that_cannot_be_read_are_named(notes):
    for name in ("bookmarks", "templates"):
        notes.write(f".obsidian/{name}.json", '{"items": [')
    notes.write(".obsidian/workspace.json", "")
    root = notes.vault.root
    unreadable = Look(root).unreadable + EditorSettings(root).unreadable
    assert list(map(os.path.basename, unreadable)) == ["bookmarks.json", "templates.json"]
