"""Which pages feed a Dataview, Bases or Tasks query."""

import pytest

from ai_memory_cli.core.pages.read import parse_page
from ai_memory_cli.core.values.page import Page
from ai_memory_cli.core.values.settings import Rule, Settings
from ai_memory_cli.sweep.queries import feeding

DAYS = {
    "Daily/song.md": "Song:: Blue in Green\n",
    "Daily/sleep.md": "---\nHours Slept: 7\ntype: day\n---\nText.\n",
    "Daily/task.md": "- [ ] Call Bo\n",
    "Daily/blank.md": "Song::\n",
    "Dailyish/song.md": "Song:: So What\n",
}
BASE = "filters:\n  {}:\n    - {}\nviews:\n  - type: table\n    order:\n      - note.Song\n"


def fed(language, query, when_cold):
    settings = Settings(rules=(Rule(match="*", tier="episodic", when_cold=when_cold),))
    notes = [parse_page(path, text.encode()).note for path, text in DAYS.items()]
    pages = [Page(note, note.keys, settings.defaults_for(note), 0, "") for note in notes]
    asker = parse_page("Index.md", f"```{language}\n{query}\n```\n".encode()).note
    return " ".join(sorted({page.path[6:-3] for page, _ in feeding([asker], pages)}))


@pytest.mark.parametrize(
    ("language", "query", "if_trashed", "if_archived"),
    [
        ("dataview", 'TABLE Song FROM "Daily" WHERE Song', "song", "song"),
        ("dataview", 'table hours-slept\nfrom #day and "Daily/"\nsort file.name', "sleep", "sleep"),
        ("dataview", 'TASK FROM "Daily" WHERE !completed', "task", "task"),
        ("dataview", 'TABLE song FROM "Daily" OR "Archive/Daily"', "song", ""),
        ("dataview", 'TABLE song WHERE contains(file.folder, "Daily/x")', "", ""),
        ("dataview", 'TABLE song WHERE contains(file.path, "Daily/")', "song", ""),
        ("dataview", 'TABLE song WHERE file.folder = "Daily"', "song", "song"),
        ("dataview", 'LIST FROM "Daily"', "", ""),
        ("dataview", 'TABLE song FROM !"Daily" AND -"Dailyish"', "", ""),
        ("dataview", 'TABLE song FROM #music WHERE album = "Daily"', "", ""),
        ("dataviewjs", "dv.table(['a'], dv.pages('\"Daily\"').map(p => [p.Song]))", "song", "song"),
        ("dataviewjs", 'dv.taskList(dv.pages("\\"Daily\\"").file.tasks)', "task", "task"),
        ("base", BASE.format("and", 'file.inFolder("Daily")'), "song", "song"),
        ("base", BASE.format("not", 'file.inFolder("Daily")'), "", ""),
        ("base", BASE.format("and", "'!file.inFolder(\"Daily\")'"), "", ""),
        ("tasks", "not done\npath includes Daily", "task", ""),
        ("tasks", "not done\nroot includes Daily/", "task", "task"),
        ("tasks", "not done\npath does not include Daily", "", ""),
    ],
)
def test_a_page_feeds_a_query_by_its_folder_and_a_field(language, query, if_trashed, if_archived):
    assert (fed(language, query, "trash"), fed(language, query, "archive")) == (if_trashed, if_archived)


def test_a_new_query_brings_back_only_the_trashed_pages_that_it_reads(notes):
    notes.page("Daily/song.md", "Song:: Blue in Green\n", age=200)
    notes.page("inbox/song.md", "Song:: So What\n", age=200)
    assert len(notes.vault.sweep().trashed) == 2
    notes.write("Songs.md", '```dataview\nTABLE Song FROM "daily"\n```\n')
    assert [(page.path, page.returns) for page in notes.vault.sweep().revived] == [
        ("Daily/song.md", "queried")
    ]
