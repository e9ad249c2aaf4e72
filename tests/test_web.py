"""Each job of `mem web`, done in a real browser."""
# ruff: noqa: F811  (fixtures are imported)

import re
import shutil
from contextlib import contextmanager

import pytest

from .web import PIXEL, browser, expect, open_map, painted, serving, tab, web  # noqa: F401


@pytest.fixture
def pages(notes):
    """Three pages for the next sweep, and one of each other kind."""
    notes.page("inbox/paint.md", "# Paint\n\nThe warm grey won.", age=200, tags="[house]")
    notes.page("inbox/podcast.md", "# Podcast\n\nAn idea about bread.", age=150)
    notes.page("work/retro.md", "# Retro\n\nThe deploy was slow.", age=100)
    notes.page("work/soon.md", "# Soon\n\nNearly cold.", age=75)
    notes.page("work/fresh.md", "# Fresh\n\nThe boiler was serviced.", age=1)
    notes.page("work/held.md", "# Held", age=300)
    notes.page("home.md", "# Home\n\nSee [[held]].", tier="semantic")
    notes.write("loose.md", "No tier.")


@contextmanager
def scripts_held_back(tab, address):
    """Open a view, and let its scripts load only when the block ends."""
    held = []
    tab.route("**/shared.js*", lambda route: held.append(route))
    with tab.expect_request("**/shared.js*"):
        tab.goto(address, wait_until="commit")
    yield
    held[0].continue_()


def legend(tab):
    rows = tab.locator("#legend li:visible").all()
    return {row.get_attribute("data-mark"): n for row in rows if (n := int(row.locator("b").inner_text()))}


def test_the_map_tells_each_kind_apart_and_a_click_opens_a_page(pages, web, tab):
    open_map(tab, web)
    assert legend(tab) == {"due": 3, "soon": 1, "far": 1, "held": 1, "protected": 1, "alone": 1}
    assert all(painted(tab, mark)["pixels"] for mark in legend(tab))
    dot = painted(tab, "soon")
    tab.mouse.move(dot["x"], dot["y"])
    expect(tab.locator("#tip")).to_contain_text("Soon")
    expect(tab.locator("#tip")).to_contain_text("Goes on 6 June 2026")
    tab.mouse.click(dot["x"], dot["y"])
    expect(tab.locator("h1")).to_have_text("Soon")
    expect(tab.locator(".why")).to_contain_text("6 Jun 2026")


def test_the_map_zooms_and_is_dragged(pages, web, tab):
    open_map(tab, web)
    before = painted(tab, "soon")
    tab.mouse.move(before["x"], before["y"])
    tab.mouse.wheel(0, -400)
    tab.mouse.down()
    tab.mouse.move(before["x"] + 40, before["y"] + 30, steps=3)
    tab.mouse.up()
    after = painted(tab, "soon")
    assert after["pixels"] > before["pixels"] * 1.3
    assert (after["x"], after["y"]) == pytest.approx((before["x"] + 40, before["y"] + 30), abs=3)
    tab.click("#zoom-fit")
    assert painted(tab, "soon")["x"] == pytest.approx(before["x"], abs=1)


def test_dragging_the_date_shows_a_later_day_at_its_own_address(notes, pages, web, tab):
    open_map(tab, web)
    box = tab.locator("#day").bounding_box()
    tab.mouse.move(box["x"] + 8, middle := box["y"] + box["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] / 4, middle, steps=4)
    tab.mouse.up()
    day = tab.input_value("#day")
    assert len(notes.vault.sweep(at=f"+{day}d").trashed) == 4
    tab.reload()
    expect(tab.locator("#headline")).to_have_text("4 pages gone by then")
    assert legend(tab) == {"gone": 4, "later": 1, "held": 1, "protected": 1, "alone": 1}
    assert painted(tab, "soon")["pixels"] == 0
    tab.click("#to-triage")
    expect(tab.locator(".row")).to_have_count(4)


def test_a_large_map_comes_roughly_then_exactly_and_opens_by_folder(notes, web, tab, monkeypatch):
    monkeypatch.setattr("ai_memory_cli.features.web.views._ROUGH_PAST", 5)
    monkeypatch.setattr("ai_memory_cli.features.web.map.MAX_DOTS", 8)
    for number in range(8):
        notes.page(f"daily/{number}.md", age=70 if number else 300)
    notes.page("home.md", "[[1]]", tier="semantic")
    open_map(tab, web, day=30)
    expect(tab.locator("#headline")).to_have_text("7 pages gone by then")  # roughly, it is 8
    expect(tab.locator("#rough")).to_be_hidden()
    expect(tab.locator("#grouped")).to_contain_text("up to 3 pages")
    dot = painted(tab, "held")
    tab.mouse.click(dot["x"], dot["y"] + 26)  # beside its dots
    expect(tab.locator(".crumbs")).to_contain_text("daily/")
    expect(tab.locator("#subline")).to_have_text("1 of 8 pages stay.")


def test_trying_a_half_life_changes_nothing_until_it_is_saved(notes, pages, web, tab):
    before = notes.snapshot()
    open_map(tab, web)
    tab.fill("#half-life", "70")
    tab.keyboard.press("Enter")
    expect(tab.locator("#headline")).to_have_text("1 page goes at the next sweep")
    expect(tab.locator("#going a")).to_have_text("Paint")
    expect(tab.locator("#effect")).to_contain_text("3 pages")
    expect(tab.locator("#misses")).to_contain_text("No miss rate")
    assert notes.snapshot() == before
    with tab.expect_navigation():
        tab.click("#save")
    assert notes.vault.config()["decay.half_life_days"] == 70
    assert [page.path for page in notes.vault.sweep(dry_run=True).trashed] == ["inbox/paint.md"]


@pytest.mark.skipif(not shutil.which("git"), reason="no git")
def test_in_git_a_trial_gives_the_miss_rate(notes, web, tab):
    notes.configure('[[rules]]\nmatch = "*"\ntier = "episodic"\n')
    for age in (400, 280, 250):  # a return after 120 days, and one after 30
        notes.write("a.md", f"Written {age} days ago.", age)
        notes.commit(age)
    open_map(tab, web, half_life=100)
    expect(tab.locator("#misses")).to_contain_text("Miss rate 0.0%, against 50.0% as saved")


def test_triage_by_keyboard_with_undo(notes, pages, web, tab):
    before = notes.snapshot()
    tab.goto(web.url("/triage"))
    expect(tab.locator(".row .name")).to_have_text(["Paint", "Podcast", "Retro", "Soon"])
    expect(tab.locator("#preview")).to_contain_text("The warm grey won.")
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#preview")).to_contain_text("An idea about bread.")
    assert notes.info("inbox/podcast.md").access_count == 0
    tab.keyboard.press("ArrowUp")
    tab.keyboard.type("kpmt")  # faster than the server answers
    expect(tab.locator("#list")).to_contain_text("Nothing to decide")
    reasons = notes.reasons()
    assert [reasons[path] for path in ("inbox/paint.md", "inbox/podcast.md", "work/retro.md")] == [
        "warm",
        "pinned",
        "protected-tier",
    ]
    assert notes.has(".trash/work/soon.md")
    tab.click("#toast button")
    tab.keyboard.type("uuu")
    expect(tab.locator(".row")).to_have_count(4)
    assert notes.snapshot() == before


def test_triage_of_several_pages_and_of_a_folder(notes, pages, web, tab, monkeypatch):
    tab.goto(web.url("/triage"))
    tab.get_by_label("Select Paint").check()
    tab.get_by_label("Select Soon").check()
    expect(tab.locator("#selected")).to_have_text("2 pages selected")
    tab.click("[data-choice=pin]")
    expect(tab.locator(".row .name")).to_have_text(["Podcast", "Retro"])
    tab.keyboard.press("u")
    expect(tab.locator(".row")).to_have_count(4)

    monkeypatch.setattr("ai_memory_cli.features.web.triage.MAX_ROWS", 2)  # a folder has pages with no row
    tab.reload()
    expect(tab.locator(".row .name")).to_have_text(["Paint", "Retro"])
    tab.keyboard.type("ft")
    expect(tab.locator("#toast")).to_contain_text("Trashed 2 pages")
    assert {page.path for page in notes.vault.trash().pages} == {"inbox/paint.md", "inbox/podcast.md"}


def test_triage_filters_are_in_the_address(pages, web, tab):
    tab.goto(web.url("/triage"))
    names = tab.locator(".row .name")
    tab.select_option("[name=folder]", "work/")
    expect(names).to_have_text(["Retro", "Soon"])
    tab.select_option("[name=within]", "0")
    expect(names).to_have_text(["Retro"])
    tab.reload()
    expect(names).to_have_text(["Retro"])
    tab.select_option("[name=tag]", "house")
    tab.get_by_text("Clear the filters").click()
    tab.get_by_label("Filter by name").press_sequentially("pod")  # `p` is a letter here, and pins nothing
    expect(names).to_have_text(["Podcast"])


@pytest.mark.parametrize(
    ("view", "field", "value", "shown", "found"),
    [
        ("/triage", "[name=q]", "pod", ".row .name", ["Podcast"]),
        ("/triage", "[name=folder]", "work/", ".row .name", ["Retro", "Soon"]),
        ("/search", "[name=q]", "boiler", ".hit b", ["Fresh"]),
    ],
)
def test_what_is_typed_before_the_scripts_load_counts(pages, web, tab, view, field, value, shown, found):
    with scripts_held_back(tab, web.url(view)):
        (tab.fill if "q" in field else tab.select_option)(field, value)
    expect(tab.locator(shown)).to_have_text(found)


def test_no_button_is_shown_before_the_scripts_can_answer_it(notes, pages, web, tab):
    notes.vault.sweep()
    row = tab.locator("tr", has_text="Podcast")
    with scripts_held_back(tab, web.url("/trash")):
        expect(row).to_be_visible()
        expect(row.locator("button")).to_be_hidden()
    row.locator("button").click()
    expect(row).to_have_count(0)
    assert notes.has("inbox/podcast.md")


def test_a_page_shows_its_links_pictures_and_standing(notes, pages, web, tab):
    notes.write("files/deep/plan one.png", PIXEL)
    notes.write("work/beside.png", PIXEL)
    notes.page("work/a.md", "[[held|the held one]] [[nowhere]] ![[plan one.png|40]] ![](beside.png)", age=10)
    tab.goto(web.url("/page", path="work/a.md", look="yes"))
    expect(tab.locator(".broken")).to_have_text("nowhere")
    expect(tab.locator(".note img")).to_have_count(2)
    for picture in tab.locator(".note img").all():
        expect(picture).to_have_js_property("naturalWidth", 1)
    expect(tab.locator(".curve")).to_contain_text("today 0.82")
    tab.get_by_text("the held one").click()
    expect(tab.locator(".fate")).to_have_text("Held")
    expect(tab.locator(".holds")).to_contain_text("home links to it")
    expect(tab.locator("#neighbours a")).to_have_text(["home", "a"])


def test_opening_a_page_is_one_read_and_a_reload_shows_the_file(notes, pages, web, tab):
    with tab.expect_response(re.compile("/read")):
        tab.goto(web.url("/page", path="work/fresh.md"))
    assert notes.info("work/fresh.md").access_count == 1
    notes.wait(days=2)
    notes.page("work/fresh.md", "Edited elsewhere.")
    tab.reload(wait_until="networkidle")
    expect(tab.locator(".note")).to_have_text("Edited elsewhere.")
    assert notes.info("work/fresh.md").access_count == 1


def test_a_page_is_pinned_trashed_and_restored_from_its_own_view(notes, pages, web, tab):
    tab.goto(web.url("/page", path="work/fresh.md"))
    tab.keyboard.press("p")
    tab.get_by_text("Unpin").click()
    tab.click("[data-choice=trash]")
    expect(tab.locator(".fate")).to_have_text("In the trash")
    assert not notes.has("work/fresh.md")
    tab.get_by_role("button", name="Restore").click()
    expect(tab.locator(".fate")).to_contain_text("Goes in")
    assert notes.has("work/fresh.md")


def test_search_as_you_type_counts_no_reads(notes, pages, web, tab):
    tab.goto(web.url("/trash"))
    tab.get_by_role("link", name="Search").click()
    tab.get_by_role("searchbox").press_sequentially("boi")
    tab.wait_for_url(lambda url: "q=boi" in url)
    expect(tab.locator(".hit mark")).to_have_text(["boiler"])
    tab.reload()
    expect(tab.locator(".hit b")).to_have_text("Fresh")
    assert notes.info("work/fresh.md").access_count == 0
    tab.get_by_role("searchbox").press("Enter")
    expect(tab.locator("h1")).to_have_text("Fresh")


def test_the_trash_has_purge_dates_the_log_and_restore(notes, pages, web, tab):
    notes.vault.sweep()
    tab.goto(web.url("/trash"))
    expect(tab.locator("#log li")).to_have_count(3)
    row = tab.locator("tr", has_text="Podcast")
    expect(row).to_contain_text("28 Nov 2026")
    row.get_by_role("link").click()
    expect(tab.locator(".note")).to_have_text("An idea about bread.")
    tab.go_back()
    row.get_by_role("button").click()
    expect(row).to_have_count(0)
    expect(tab.locator("#log li")).to_have_count(4)
    assert notes.has("inbox/podcast.md")


def test_empty_and_failing_views_say_what_to_do(notes, tab):
    with serving(notes.vault) as web:
        for view, advice in {"/": "mem new", "/triage": "Look further ahead", "/trash": "Triage"}.items():
            tab.goto(web.url(view))
            expect(tab.locator(".empty:visible")).to_contain_text([advice])
        tab.goto(web.url("/page", path="moved.md"))
        expect(tab.locator(".empty")).to_contain_text("Search the vault")
        notes.configure("model = 3")
        tab.goto(web.url("/triage"))
        expect(tab.locator(".empty")).to_contain_text("config.toml")
        expect(tab.locator(".message code").first).to_contain_text("model")
        tab.goto(web.url("/search"))
    tab.get_by_role("searchbox").fill("boiler")
    expect(tab.locator("#toast")).to_contain_text("Start it again")


def test_every_view_fits_a_narrow_dark_window(notes, pages, web, tab):
    notes.page("wide.md", f"# {'Long' * 40}\n\n```\n{'code ' * 90}\n```\n\nboiler {'x' * 300}", age=400)
    notes.vault.forget("inbox/paint.md")
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    for view in ("/", "/triage", "/page", "/search", "/archive", "/trash"):
        tab.goto(web.url(view, path="wide.md", q="boiler" if view == "/search" else ""))
        assert tab.evaluate("[...document.querySelectorAll('html, main')].map(e => e.scrollWidth)") == [
            360,
            360,
        ]
        expect(tab.locator("body")).to_have_css("background-color", "rgb(21, 23, 28)")
