"""A choice in the browser acts on the pages that the screen showed, and on no others."""
# ruff: noqa: F811  (fixtures are imported)

import json

import pytest

from ai_memory_cli.features.web import views

from .notes import ago
from .web import browser, expect, settle, slow, tab, web  # noqa: F401


@pytest.fixture
def six(notes):
    """Cold pages, which Triage lists in the order of their names."""
    for number, name in enumerate("abcdef"):
        notes.page(f"Notes/{name}.md", f"The text of {name}.", age=300 - number)


def triage(tab, web, **query):
    tab.goto(web.url("/triage", **query))
    tab.locator("#preview .note").wait_for()


def trashed(notes, tab):
    settle(tab)
    return sorted(page.path for page in notes.vault.trash().pages)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_ticks_stay_on_their_pages_after_opening_another_and_going_back(notes, six, web, tab):
    triage(tab, web)
    for name in "de":
        tab.get_by_label(f"Select {name}", exact=True).check()
    tab.locator(".row", has_text="b").dblclick()
    expect(tab.locator(".fate")).to_be_visible()
    notes.page("Notes/0.md", age=400)  # every row is one further down
    tab.go_back()
    expect(tab.locator("#preview")).to_contain_text("The text of b.")
    expect(tab.locator(".row:has(:checked) .name")).to_have_text(["d", "e"])
    press(tab, "t")
    assert trashed(notes, tab) == ["Notes/d.md", "Notes/e.md"]


@pytest.mark.parametrize("answered", [False, True])
def test_a_double_click_is_one_choice(notes, six, web, tab, answered):
    def double_click(button):
        """The server answers between the two clicks, or after both."""
        button.hover()
        for count in (1, 2):
            tab.mouse.down(click_count=count)
            tab.mouse.up(click_count=count)
            if answered:
                settle(tab)
        settle(tab)

    triage(tab, web)
    double_click(tab.locator("[data-choice=trash]"))
    assert trashed(notes, tab) == ["Notes/a.md"]

    tab.goto(web.url("/page", path="Notes/b.md", look="yes"))
    double_click(tab.locator("[data-choice=pin]"))
    assert notes.info("Notes/b.md").pinned
    tab.locator("#toast button").dispatch_event("click")  # the message may have timed out
    expect(tab.locator("#toast")).to_contain_text("Undid pin")
    assert not notes.info("Notes/b.md").pinned

    notes.vault.forget("c")
    tab.goto(web.url("/trash"))
    double_click(tab.locator("[data-restore]").first)
    expect(tab.locator("#toast span")).to_have_text("Restored Notes/a.md.")
    assert trashed(notes, tab) == ["Notes/c.md"]


def test_a_key_acts_on_the_row_under_the_cursor_while_the_server_is_slow(notes, six, web, tab):
    triage(tab, web)
    with slow(notes.vault, "choose"), slow(views, "explanation"):
        press(tab, "k", "ArrowDown")
        expect(tab.locator(".row[aria-current] .name")).to_have_text("c")
        expect(tab.locator("#preview")).to_have_text("Notes/c.md")  # and not the text of a
        press(tab, "t", "ArrowDown", "ArrowDown")
    assert trashed(notes, tab) == ["Notes/c.md"]
    assert notes.info("Notes/a.md").reason == "warm"
    expect(tab.locator(".row .name")).to_have_text(["b", "d", "e", "f"])
    expect(tab.locator("#preview")).to_contain_text("The text of f.")


def test_no_key_acts_while_a_field_has_the_focus(notes, six, web, tab):
    notes.page("Nests/x.md", age=300)
    before = notes.snapshot()
    triage(tab, web)
    tab.focus("[name=folder]")
    tab.keyboard.type("Notes")
    expect(tab.locator("[name=folder]")).to_have_value("Notes/")
    expect(tab.locator(".row")).to_have_count(6)
    press(tab, "t")
    settle(tab)
    assert notes.snapshot() == before


@pytest.mark.parametrize(
    ("meanwhile", "told"),
    [
        (lambda notes: notes.vault.forget("./Ideas.md"), "already in the trash"),
        (lambda notes: (notes.root / "Ideas.md").unlink(), "moved or deleted"),
        (lambda notes: notes.write("Ideas.md", notes.read("Ideas.md") + "More.", age=300), "has changed"),
        (lambda notes: notes.vault.keep("./Ideas.md"), "has changed"),
        (lambda notes: notes.page("home.md", "[[/Ideas]]", tier="semantic"), "has changed"),
    ],
)
def test_a_stale_row_is_refused(notes, web, tab, meanwhile, told):
    notes.page("Ideas.md", age=300)
    notes.write("Projects/alpha/Ideas.md", "No tier.")
    triage(tab, web)
    meanwhile(notes)
    before = notes.snapshot()
    press(tab, "t")
    expect(tab.locator("#toast")).to_contain_text(told)
    assert notes.snapshot() == before
    assert "No tier." not in web.get("/page", path="Ideas.md").text


def test_a_repeated_request_does_nothing(notes, six, web):
    choice = {"id": "one", "choice": "pin", "pages": ["Notes/a.md"]}
    assert web.post("/choose", **choice).text == web.post("/choose", **choice).text
    assert "Undid pin" in json.loads(web.post("/undo", id="one").text)["message"]
    web.post("/choose", **choice)
    assert "nothing to undo" in web.post("/undo", id="one").text
    assert not notes.info("Notes/a.md").pinned


def test_a_folder_includes_those_inside_it_and_kept_pages_leave_the_list(notes, web, tab):
    for path in ("a/1.md", "a/deep/2.md", "a b/3.md", "4.md"):
        notes.page(path, age=300)
    triage(tab, web, within=90)
    tab.locator("[data-name='a/'] .whole-folder").check()
    press(tab, "k")
    expect(tab.locator("#list")).to_contain_text("2 pages that you kept")
    tab.locator("[data-name=''] .whole-folder").check()
    expect(tab.locator("#selected")).to_have_text("1 page selected")
    press(tab, "a", "t")
    assert trashed(notes, tab) == ["4.md", "a b/3.md"]


def test_an_undo_takes_back_its_own_tabs_choice(notes, six, web, tab):
    triage(tab, web)
    press(tab, "t", "t")
    settle(tab)
    triage(other := tab.context.new_page(), web)
    press(other, "t")
    assert trashed(notes, other) == ["Notes/a.md", "Notes/b.md", "Notes/c.md"]
    tab.locator("#toast button").dispatch_event("click")  # the message may have timed out
    assert trashed(notes, tab) == ["Notes/a.md", "Notes/c.md"]
    triage(tab, web)
    press(tab, "u", "u")
    assert trashed(notes, tab) == ["Notes/c.md"]


def test_an_undo_of_a_choice_that_is_refused_undoes_no_earlier_one(notes, six, web, tab):
    triage(tab, web)
    press(tab, "t")
    settle(tab)
    notes.vault.pin("b")
    with slow(notes.vault, "choose"):
        press(tab, "t", "u")
    assert trashed(notes, tab) == ["Notes/a.md"]


@pytest.mark.parametrize("key", ["k", "m"])
def test_a_page_that_is_kept_outlives_its_expiry(notes, web, tab, key):
    notes.page("offer.md", expires_at=ago(-4))
    triage(tab, web)
    press(tab, key)
    expect(tab.locator("#toast")).to_contain_text("offer.md no longer expires")
    assert notes.vault.sweep(at="+10d").trashed == ()


def test_keep_leaves_a_far_expiry_and_says_when_it_cannot_help(notes, web):
    notes.page("a.md", age=300, expires_at=ago(-400))
    notes.vault.choose("keep", "a")
    assert notes.info("a.md").expires_at
    notes.configure("[decay]\nsalience_default = 0.01\n")
    notes.page("b.md")
    assert "pin it" in web.post("/choose", choice="keep", pages=["b.md"]).text


def test_space_ticks_the_box_that_has_the_focus(notes, six, web, tab):
    notes.page("work/x.md", age=300)
    triage(tab, web)
    tab.focus("[data-name='work/'] .whole-folder")
    press(tab, "Space")
    expect(tab.locator(".row:has(:checked) .name")).to_have_text(["x"])
    press(tab, "ArrowDown", "Space")
    expect(tab.locator(".row:has(:checked) .name")).to_have_text(["b", "x"])


def test_ticks_outlast_a_filter_and_no_key_acts_on_one_that_it_hides(notes, six, web, tab):
    triage(tab, web)
    press(tab, "Space", "ArrowDown", "Space")
    for name, selected in (("c", "0 pages selected, and 2"), ("b", "1 page selected, and 1")):
        tab.fill("[name=q]", f"{name}.md")
        expect(tab.locator("#selected")).to_have_text(f"{selected} not listed")
        press(tab, "Enter", "t")
    assert trashed(notes, tab) == ["Notes/b.md"]
    tab.fill("[name=q]", "")
    expect(tab.locator(".row:has(:checked) .name")).to_have_text(["a"])


def test_a_tag_selects_what_it_does_on_the_command_line(notes, web, tab):
    for number, tag in enumerate(("work", "Work", "work/deep", "workshop")):
        notes.page(f"{number}.md", age=300, tags=f"[{tag}]")
    triage(tab, web)
    tab.select_option("[name=tag]", "work")
    expect(tab.locator(".row .name")).to_have_text(["0", "1", "2"])
    assert len(notes.vault.list(tag="work").pages) == 3


def test_a_pages_view_follows_it_to_the_archive_and_back(notes, six, web, tab):
    tab.goto(web.url("/page", path="Notes/a.md", look="yes"))
    for key, fate in (("e", "In the archive"), ("u", "Goes at the next sweep"), ("e", "In the archive")):
        press(tab, key)
        expect(tab.locator(".fate")).to_have_text(fate)
    tab.reload()
    tab.get_by_role("button", name="Restore").click()
    expect(tab.locator(".fate")).to_contain_text("Goes in")
    assert notes.has("Notes/a.md")
