"""What one page says of itself: its tasks, days, flags, project and tags."""

import pytest

from ai_memory_cli.core.pages.read import parse_page
from ai_memory_cli.core.values.times import day_of, to_datetime


def note(text, path="x.md"):
    return parse_page(path, text.encode()).note


def day(seconds):
    return seconds and f"{to_datetime(seconds):%Y-%m-%d}"


OPEN_TASKS = [
    "- [ ] Order clay",
    "* [ ] Order clay\r\n",
    "1. [ ] Order clay",
    "- [x] Done\n\n- [ ] **Order** clay",
    "> [!todo]\n> - [ ] Order clay",
    "- Studio\n\t- [/] Order clay",
    "- [ ] [[Order clay]]",
    "- [ ] `make clay`",
    "- TODO Order clay",
    "- Studio\n\t- LATER [#A] Order clay\n\t  id:: 1",
    "- DOING Order clay",
]
NO_OPEN_TASKS = [
    "- [x] Order clay",
    "- [-] Order clay",
    "- DONE Order clay",
    "- [ ]\n- [ ] \n- TODO\n- TODO \n- [ ] <!-- a task -->",
    "- [ ] \n  - a point",
    "```\n- [ ] Order clay\n```",
    "Text\n\n```md\n- TODO Order clay\n```",
    "`- [ ] Order clay`",
    "A TODO list, with [ ] boxes",
    "- TODOS are many",
    "- todo later",
]


@pytest.mark.parametrize("text", OPEN_TASKS)
def test_an_open_task(text):
    assert len(note(text).tasks) == 1


@pytest.mark.parametrize("text", NO_OPEN_TASKS)
def test_what_is_no_open_task(text):
    assert note(text).tasks == ()


def test_one_task_has_one_digest_wherever_it_stands():
    texts = ["- [ ] Water  it", "- [x] a\n\n- [ ] Water it\n\n- b", "- [ ] Water it\r\n  - b"]
    assert len({note(text).tasks for text in texts}) == 1
    assert note("- [ ] Water them").tasks != note(texts[0]).tasks


def test_a_task_at_the_end_of_a_very_long_page_counts():
    assert note("text\n" * 220_000 + "- [ ] Fire 2027-08-14").tasks


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("2027-08-14 flight.md", "", "2027-08-14"),
        ("journals/2027_08_14.md", "", "2027-08-14"),
        ("2027/08/14.md", "", "2027-08-14"),
        ("trip.2027.08.14.md", "", "2027-08-14"),
        ("20270814.md", "", "2027-08-14"),
        ("Flight, August 14th, 2027.md", "", "2027-08-14"),
        ("14 Aug 2027.md", "", "2027-08-14"),
        ("2027年8月14日.md", "", "2027-08-14"),
        ("Holiday February 2028.md", "", "2028-02-29"),
        ("2027-12.md", "", "2027-12-31"),
        ("x.md", "---\ntitle: Flight on 2027-08-14\n---\n", "2027-08-14"),
        ("x.md", "---\ndue: 2027-08-14\ndate: 2026-01-01\n---\n", "2027-08-14"),
        ("x.md", "---\nScheduled: 2027-08-14T09:30+02:00\n---\n", "2027-08-14"),
        ("x.md", '---\ndeparture: "[[2027-08-14]]"\n---\n', "2027-08-14"),
        ("x.md", "---\ndates: [2027-08-01, 2027-08-14]\n---\n", "2027-08-14"),
        ("x.md", "---\ndue: 03/04/2027\n---\n", "2027-04-03"),
        ("x.md", "---\ndue: 1818201600000\n---\n", "2027-08-14"),
        ("x.md", "due:: [[Aug 14th, 2027]]\n", "2027-08-14"),
        ("x.md", "- [ ] Fly 📅 2027-08-14", "2027-08-14"),
        ("x.md", "- [x] Book the flight of 14.8.2027", "2027-08-14"),
        ("x.md", "- TODO Fly\n  SCHEDULED: <2027-08-14 Sat>", "2027-08-14"),
        ("x.md", "The lease ends on 2027-08-14.", None),
        ("x.md", "```\n- [ ] Fly 2027-08-14\nDEADLINE: <2027-08-14>\n```", None),
        ("x.md", "---\ncreated: 2027-08-14\nid: 20270814\nurl: https://a.example/2027/08/14\n---\n", None),
        ("x.md", "---\nexpires_at: 2027-08-14\ndue: soon\n---\n", None),
        ("2027-13-45 120270814 page-2027.md", "", None),
        ("Kiln 4e5f20481105ab.md", "", None),
        ("20481105-4e5f-2048-11ab-0123456789ab.md", "", None),
        ("2027-08-14 Kiln 4e5f20481105ab.md", "", "2027-08-14"),
        ("CVE-2031-10.md", "", None),
        ("Driver v2031.10.md", "", None),
        ("x.md", "- [x] Install 10.1.2.2031, 5.10.2048.1, 1.2.20481105 and version 3.12.2031", None),
        ("x.md", "- [x] Pay $2048.10 for #20481105 at [the shop](https://a.example/20481105)", None),
        ("x.md", "---\ncommit: AB20481105EF\n---\n", None),
        ("20270814a.md", "", "2027-08-14"),
        ("trip20270814T0930.md", "", "2027-08-14"),
        ("trip.2027.08.14.0930.md", "", "2027-08-14"),
        ("Kiev14.8.2027.md", "", "2027-08-14"),
        ("v2/2027-08-14.md", "", "2027-08-14"),
    ],
)
def test_the_latest_day_that_a_page_is_about(path, text, expected):
    assert day(note(text, path).due) == expected


def test_a_name_that_leaves_a_choice_gives_no_one_day():
    assert [day(day_of(name)) for name in ("03-04-2026", "14-03-2026", "04-04-2026")] == [
        None,
        "2026-03-14",
        "2026-04-04",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "---\nPublish: true\nstarred: 'Yes'\ndraft: false\npinned: true\nproject: Kiln\n---\n",
        "---\nPublish: True # now\nstarred: on\ndraft:\nproject:\n  - Kiln\n---\n",
        "publish:: true\nstarred:: true\nproject:: [[Kiln]]\n",
        "+++\npublish = true\nstarred = true\ndraft = false\nproject = 'Kiln'\n+++\n",
    ],
)
def test_flags_and_project(text):
    assert (note(text).flags, note(text).project) == (("publish", "starred"), "Kiln")


def test_the_project_is_part_of_the_users_text():
    assert note("---\nproject: a\n---\n").digest != note("---\nproject: b\n---\n").digest


def test_tags_are_whole():
    text = "#हिन्दी #🔥, #👩‍🔬 #cafe\u0301. #会議、次 #a/b-c_d’s #שָׁלוֹם #1🔥 #12 #️⃣ #… #-"
    assert note(text).tags == ("हिन्दी", "🔥", "👩‍🔬", "cafe\u0301", "会議", "a/b-c_d", "שָׁלוֹם", "1🔥")


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("tart", "Serves six.\n\n# Plum tart\n\n# Notes\n", "Plum tart"),
        ("tart", "## Plum tart\n\n### Ingredients\n", "Plum tart"),
        ("tart", "## Ingredients\n\nPlums.\n\n## Method\n", "tart"),
        ("tart", "- ## Ingredients\n  - plums\n", "tart"),
        ("2026-03-04", "## Notes\n", "2026-03-04"),
        ("2026-03-04", "# Moving day\n", "Moving day"),
    ],
)
def test_a_section_s_heading_is_no_title(name, text, title):
    assert parse_page(f"{name}.md", text.encode()).note.title == title
