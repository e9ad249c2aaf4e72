"""What the browser is given: the map's data, and a note's HTML."""
# ruff: noqa: F811  (fixtures are imported)

import json
import random
import re
from collections import Counter
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, strategies

from ai_memory_cli.features.web import map as vault_map
from ai_memory_cli.features.web import note

from .notes import ago
from .web import PIXEL, SYNTAX, check_shown, web  # noqa: F401


@pytest.fixture
def mixed(notes):
    """Sixty pages in three folders, with links, pins, expiries and tasks among them."""
    rng = random.Random(0)
    for number in range(60):
        body = f"[[p{rng.randrange(60)}]]" + (f"\n\n- [ ] call {number}" if number % 17 == 0 else "")
        notes.page(
            f"{'abc'[number % 3]}/p{number}.md",
            body,
            age=rng.uniform(0, 160),
            tier=rng.choice(["episodic"] * 8 + ["semantic", None]),
            pinned="true" if number % 19 == 0 else None,
            expires_at=ago(rng.uniform(-90, 20)) if number % 7 == 0 else None,
        )


def drawn(web, **query):
    return json.loads(web.get("/map.json", **query).text)


def gone(data, day):
    return {dot["path"] for dot in data["dots"] if dot["goes"] is not None and dot["goes"] <= day}


@pytest.mark.parametrize("half_life", ["", 12])
def test_the_map_foretells_what_a_sweep_takes_on_each_day(notes, mixed, web, half_life):
    data = drawn(web, half_life=half_life)
    if half_life:
        notes.vault.config("decay.half_life_days", half_life)
    days = (0, 1, 9, 25, 50, 400)
    for day in days:
        assert gone(data, day) == {page.path for page in notes.vault.sweep(at=f"+{day}d").trashed}
    assert len({len(gone(data, day)) for day in days}) >= 4


def test_a_rough_map_is_exact_for_today(notes, mixed):
    def due(found):
        return {page.path for page in found.pages if page.goes_at == found.at}

    rough, exact = notes.vault.map(rough_past=59), notes.vault.map(rough_past=60)
    assert (rough.rough, exact.rough) == (True, False)
    assert due(rough) == due(exact) != set()
    assert {(p.path, p.reason, p.fades_at) for p in rough.pages} == {
        (p.path, p.reason, p.fades_at) for p in exact.pages
    }


def test_the_map_joins_linked_pages_and_can_show_one_folder(notes, web):
    notes.page("a [1]/from.md", "[[to]] [[far]] [[from]]")
    notes.page("a [1]/deep/to.md")
    notes.page("b/a [1]/far.md")

    def links(data):
        return {tuple(data["dots"][end]["title"] for end in link) for link in data["links"]}

    assert links(drawn(web)) == {("from", "to"), ("from", "far")}
    assert links(drawn(web, folder="a [1]/")) == {("from", "to")}


def test_a_large_map_groups_pages_and_still_counts_each(notes, mixed, web, monkeypatch):
    whole = drawn(web)
    monkeypatch.setattr(vault_map, "MAX_DOTS", 30)
    grouped = drawn(web)
    assert len(grouped["dots"]) < 30 and sum(dot["pages"] for dot in grouped["dots"]) == 60
    assert (grouped["tally"], grouped["bridges"]) == (whole["tally"], whole["bridges"])
    assert drawn(web, folder="a/")["perDot"] == 1


def test_too_many_folders_are_shown_within_their_parents(notes, web, monkeypatch):
    for path in ("a/1/x", "a/1/y/z", "a/2/x", "b/1/x", "b/x", "c/x"):
        notes.page(f"{path}.md")

    def folders(most):
        monkeypatch.setattr(vault_map, "MAX_FOLDERS", most)
        return {folder["name"]: folder["pages"] for folder in drawn(web)["folders"]}

    assert folders(5) == {"a/1/": 2, "a/2/": 1, "b/1/": 1, "b/": 1, "c/": 1}
    assert folders(2) == {"a/": 3, "b/": 2, "*": 1}


@pytest.mark.parametrize("days", ["0", "-1", "nan", "inf", "soon"])
def test_a_half_life_must_be_a_length_of_time(web, days):
    assert web.get("/map.json", half_life=days).status == 400


def shown(notes, web, body, **keys):
    notes.page("work/note.md", body, **keys)
    return web.get("/preview", path="work/note.md").text.partition("</header>")[2]


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("[[Kiln]]", "work/kiln.md"),  # of two with that name, the one beside it
        ("[[kiln#Firing times|label]]", "work/kiln.md"),
        ("[text](../other/kiln.md)", "other/kiln.md"),
        ('<a href="kiln.md">raw</a>', "work/kiln.md"),
        ("[[Plan: May]]", "café & co.md"),
        ("[[café & co]]", "café & co.md"),
        ("[[a label|dotted.name]]", "dotted.name.md"),
        ("| a |\n|---|\n| [[kiln\\|label]] |", "work/kiln.md"),
        ("![[kiln]]", "work/kiln.md"),
        ("[[gone]]", ".trash/gone.md"),
        ("[[manual.pdf]]", "files/manual.pdf"),
        ("![[pic 1.png]]", "files/pic 1.png"),
        ("![](../files/pic%201.png)", "files/pic 1.png"),
        ('<img width="20" src="/files/pic 1.png">', "files/pic 1.png"),
    ],
)
def test_a_link_leads_to_its_page_or_file(notes, web, link, path):
    for name in ("other/kiln", "work/kiln", "dotted.name", "gone"):
        notes.page(f"{name}.md")
    notes.page("café & co.md", title='"Plan: May"')
    notes.write("files/manual.pdf", "x")
    notes.write("files/pic 1.png", PIXEL)
    notes.vault.forget("gone")
    [address] = map(urlsplit, map(unescape, re.findall(r'(?:href|src)="([^"]+)"', shown(notes, web, link))))
    assert parse_qs(address.query)["path"] == [path]
    assert web.get(address.path, path=path).status == 200


def test_a_dendron_link_shows_its_label(notes, web):
    notes.page("dotted.name.md")
    html = shown(notes, web, "[[the label|dotted.name]] [[dotted.name|another]]")
    assert re.findall(">([^<]+)</a>", html) == ["the label", "another"]


def test_links_within_a_page_have_somewhere_to_land(notes, web):
    html = shown(notes, web, "[a](#firing-times) [[#Firing times]] b[^1]\n\n## Firing times\n\n[^1]: Slowly.")
    assert Counter(re.findall(r'href="#([^"]+)"', html)) == {"note-firingtimes": 2, "note-1": 1}
    assert set(re.findall(r' id="([^"]+)"', html)) == {"note-firingtimes", "note-1"}


def test_a_page_that_is_only_properties_shows_them_with_their_links(notes, web):
    notes.page("kiln.md")
    html = shown(notes, web, "", related='["[[kiln]]"]', rating=7, empty="")
    assert re.findall("<dt>(.*?)</dt>", html) == ["related", "rating"]
    assert "path=kiln.md" in html


def test_a_page_that_is_too_long_or_deep_or_unreadable_still_shows(notes, web):
    assert "too long to show whole" in shown(notes, web, "word " * (note.MAX_SHOWN // 4))
    assert "<pre>&lt;div&gt;" in shown(notes, web, "<div>" * 50_000)
    notes.write("bad.md", b"---\ntier: [\n---\ncaf\xe9")
    html = web.get("/page", path="bad.md").text
    assert "cannot be read with certainty" in html and "caf" in html


def test_logseqs_keys_are_shown_once_and_its_bookkeeping_not_at_all(notes, web):
    notes.write("a.md", "type:: recipe\n\n- Knead\n  collapsed:: true\n  time:: ten minutes\n")
    html = web.get("/preview", path="a.md").text
    assert (html.count("recipe"), "collapsed" in html, "ten minutes" in html) == (1, False, True)


def test_an_outdated_page_says_so_and_why_its_tier_does_not_keep_it(notes, web):
    notes.vault.new("Old", "TTL is 60 s.", tier="semantic", project="global")
    notes.vault.new("New", "TTL is 300 s.", supersedes="old")
    for view in ("/page", "/preview"):
        assert ["is outdated" in web.get(view, path=path).text for path in ("old.md", "new.md")] == [
            True,
            False,
        ]
    assert "It has an expiry" in web.get("/page", path="old.md").text


@given(pieces=strategies.lists(strategies.sampled_from(SYNTAX), max_size=25))
def test_any_text_is_shown_with_no_script_and_no_mark_left(notes, pieces):
    notes.write("a.md", "# A\n\nText. ^b\n")
    check_shown(notes.vault, "".join(pieces))


@pytest.mark.parametrize("saved", ["\n", "\r\n", "\r"])
def test_a_note_looks_the_same_however_it_was_saved(notes, web, saved):
    text = "> [!tip] T\n> $$\n> a*b\n> $$\n\n```ad-note\ntitle: U\nx\n```\n\n"
    text += "One ^id\ntwo\n\n![[#^id2]]\n\nz ^id2\n"
    notes.write("a.md", text.replace("\n", saved))
    html = web.get("/preview", path="a.md").text
    assert [html.count(part) for part in ("callout-title", "<math", "<br>", "embedded", 'id="note-id"')] == [
        2,
        1,
        1,
        1,
        1,
    ]
