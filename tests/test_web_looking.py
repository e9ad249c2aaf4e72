"""What the browser shows is true, can all be reached, and keeps no page by being looked at."""
# ruff: noqa: F811  (fixtures are imported)

import pytest

from .web import browser, expect, open_map, painted, tab, web  # noqa: F401


def every_page_of(tab, items):
    """The texts of a list's items, following its Next link to the end."""
    found = tab.locator(items).all_inner_texts()
    while tab.locator("[rel=next]").count():
        with tab.expect_navigation():
            tab.click("[rel=next]")
        found += tab.locator(items).all_inner_texts()
    return found


def test_all_of_a_large_trash_can_be_reached_and_by_day(notes, web, tab, monkeypatch):
    monkeypatch.setattr("ai_memory_cli.features.web.views._ROWS", 3)
    for day in "ab":
        notes.vault.forget(*(str(notes.page(f"{day}{number}.md")) for number in range(5)))
        notes.wait(days=1)
    tab.goto(web.url("/trash"))
    assert every_page_of(tab, "td a") == [f"{day}{number}" for day in "ba" for number in range(5)]
    tab.select_option("[name=day]", "2026-06-01")
    expect(tab.locator(".pager")).to_contain_text("1 to 3 of 5")
    assert every_page_of(tab, "td a") == [f"a{number}" for number in range(5)]


def test_all_of_a_searchs_hits_can_be_reached(notes, web, tab):
    for number in range(65):
        notes.page(f"{number}.md", "A boiler. " + "Other words. " * number)
    tab.goto(web.url("/search", q="boiler"))
    tab.get_by_text("Go through all the hits").click()
    expect(tab.locator(".pager")).to_contain_text("1 to 30 of 65")
    assert sorted(map(int, every_page_of(tab, ".hit b"))) == list(range(65))


@pytest.mark.parametrize(
    ("view", "link"), [("/", "#going a"), ("/triage", "#preview h1 a"), ("/triage", None)]
)
def test_a_look_from_the_map_or_triage_is_no_read(notes, web, tab, view, link):
    notes.page("old.md", "See [[other]].", age=300)
    notes.page("other.md", age=200)
    tab.goto(web.url(view))
    if link:
        tab.locator(link, has_text="old").click()
    else:
        tab.locator("#preview .note").wait_for()
        tab.keyboard.press("Enter")
    expect(tab.locator(".fate")).to_have_text("Goes at the next sweep")
    tab.wait_for_load_state("networkidle")
    tab.click(".note a")
    expect(tab.locator("article h1")).to_have_text("other")
    tab.wait_for_load_state("networkidle")
    assert notes.reasons() == {"old.md": "cold", "other.md": "cold"}


def test_the_panel_shows_what_a_read_has_done(notes, web, tab):
    notes.page("old.md", age=300)
    tab.goto(web.url("/page", path="old.md"))
    expect(tab.locator(".fate")).to_contain_text("Goes in")
    goes = notes.vault.explain("old").goes_at
    expect(tab.locator(".why")).to_contain_text(f"goes on {goes.day} {goes:%b %Y}")


@pytest.mark.parametrize("age", [74.7, 75.3])  # it goes earlier in its day than the time now, or later
def test_a_pages_last_day_is_the_same_everywhere(notes, web, tab, age):
    notes.page("soon.md", age=age)
    goes = notes.vault.explain("soon").goes_at
    open_map(tab, web)
    dot = painted(tab, "soon")
    tab.mouse.move(dot["x"], dot["y"])
    expect(tab.locator("#tip")).to_contain_text(f"Goes on {goes.day} June 2026")
    tab.mouse.click(dot["x"], dot["y"])
    expect(tab.locator(".why")).to_contain_text(f"goes on {goes.day} Jun 2026")
    expect(tab.locator(".fate")).to_have_text(f"Goes in {goes.day - notes.now.day} days")


def test_the_map_lists_folders_by_their_losses_with_their_parents(notes, web, tab):
    for folder, cold, warm in (("work/a", 2, 1), ("work/b", 2, 0), ("inbox", 3, 2), ("safe", 0, 2)):
        for number in range(cold + warm):
            notes.page(f"{folder}/{number}.md", age=300 if number < cold else 0)
    open_map(tab, web)
    rows = tab.locator("#losing li")
    expect(rows).to_have_text(["work4 of 5", "inbox3 of 5", "work/a2 of 3", "work/b2 of 2"])
    rows.first.locator("a").click()
    expect(tab.locator("#subline")).to_have_text("1 of 5 pages stay.")


@pytest.mark.parametrize("part", ["name", "disc"])
def test_a_folder_is_hit_by_its_name_and_by_its_disc(notes, web, tab, part):
    for number in range(45):
        notes.page(f"{'big' if number < 40 else 'small'}/{number}.md", age=300 if number > 42 else 0)
    tab.add_init_script(
        """const write = CanvasRenderingContext2D.prototype.fillText;
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
          if (text === "small") window.written = { x, y: y + this.canvas.getBoundingClientRect().y };
          write.call(this, text, x, y);
        };"""
    )
    open_map(tab, web)
    painted(tab, "due")
    name = tab.evaluate("window.written")
    place = name["x"], name["y"] + (-4 if part == "name" else 22)
    tab.mouse.move(*place)
    expect(tab.locator("#tip")).to_contain_text("Loses 2 of 5 pages at the next sweep")
    tab.mouse.click(*place)
    expect(tab.locator(".crumbs")).to_contain_text("small/")


def test_pages_with_one_title_are_told_apart_in_every_list(notes, web, tab):
    for name in ("kiln", "roof", "gone"):
        notes.page(f"drawings/{name}.md", "A sketch.", age=300, title="Text Elements")
    notes.vault.forget("gone")
    for view, items, shown in (
        ("/", "#going", ["drawings/kiln", "drawings/roof"]),
        ("/triage", "#list", ["drawings/", "kiln", "roof"]),
        ("/search", "#results", ["drawings/kiln", "drawings/roof"]),
        ("/trash", "#trashed", ["drawings/gone"]),
    ):
        tab.goto(web.url(view, q="sketch" if view == "/search" else ""))
        for text in shown:
            expect(tab.locator(items)).to_contain_text(text, use_inner_text=True)


def test_a_half_life_of_nothing_is_not_saved_as_the_one_tried_before(notes, web, tab):
    notes.page("a.md")
    open_map(tab, web, half_life=7)
    tab.fill("#half-life", "0")
    posts = []
    tab.on("request", lambda request: request.method == "POST" and posts.append(request.post_data_json))
    tab.click("#save")
    expect(tab.locator("#half-life")).to_be_focused()  # the browser says what is wrong with it
    tab.fill("#half-life", "9")
    with tab.expect_response("**/half-life?*"):
        tab.click("#save")
    assert posts == [{"days": 9}]


def test_a_note_scrolls_by_key_and_keeps_its_place_on_a_reload(notes, web, tab):
    notes.page("long.md", "A line.\n\n" * 300)
    tab.goto(web.url("/page", path="long.md", look="yes"))
    tab.keyboard.press("PageDown")
    tab.wait_for_function("() => scrollY > 500")
    tab.reload()
    tab.wait_for_function("() => scrollY > 500")


def show(notes, web, tab, body):
    notes.page("note.md", body)
    tab.goto(web.url("/page", path="note.md", look="yes"))
    return tab.locator(".note")


def test_formulas_are_typeset_or_shown_as_written(notes, web, tab):
    note = show(
        notes,
        web,
        tab,
        "It costs $5 or $6-$7, and $320*340*3 = 230,400$ or `$a*b*c$`.\n\n"
        "> $$\n> \\begin{aligned} a_1 &\n> =\n> \\frac{b_1}{2} \\\\\n>\n> - c &< d \\end{aligned}\n> $$\n\n"
        "$\\nosuch{a*b*c}$\n\n    $x_1$ ==y== %%z%%",
    )
    expect(note.locator("math")).to_have_text(["320*340*3=230,400", "a1=b12−c<d"])
    expect(note.locator("blockquote mtr")).to_have_count(2)
    above, below = (part.bounding_box() for part in note.locator("mfrac > *").all())
    assert above["y"] < below["y"]
    expect(note).to_contain_text("It costs $5 or $6-$7, and")
    expect(note.locator("code")).to_have_text(["$a*b*c$", "$\\nosuch{a*b*c}$", "$x_1$ ==y== %%z%%"])


def test_callouts_and_admonitions_have_their_titles_and_fold(notes, web, tab):
    note = show(
        notes,
        web,
        tab,
        "> [!warning] Do **not** mix\n> Bleach.\n> > [!faq]- Why?\n> > Gas.\n\n"
        "````ad-note\ntitle: On $x$\nSome *prose*.\n```\ncode\n```\n````\n\n"
        "- item\n  ```ad-tip\n  - inner\n  ```",
    )
    expect(note.locator(".callout-title")).to_have_text(["Do not mix", "On x", "Tip"])
    expect(note.locator(".callout em")).to_have_text("prose")
    expect(note.locator("pre")).to_have_text("code")
    expect(note.locator("li .callout li")).to_have_text("inner")
    expect(note.get_by_text("Gas.")).to_be_hidden()
    note.get_by_text("Why?").click()
    expect(note.get_by_text("Gas.")).to_be_visible()


def test_highlights_comments_line_breaks_and_bare_addresses(notes, web, tab):
    note = show(
        notes,
        web,
        tab,
        "One ==very **bright**== word%% unseen%%, a == b ^one\nsee https://example.org/a_(b)?c=1&d=2.\n\n"
        "%%\nNor\n\nthis.\n%%\n\n- [ ] a\n  b\n- c",
    )
    lines = [line.strip() for line in note.inner_text().splitlines() if line]
    assert lines == ["One very bright word, a == b", "see https://example.org/a_(b)?c=1&d=2.", "a", "b", "c"]
    expect(note.locator("mark")).to_have_text("very bright")
    expect(note.locator("a")).to_have_attribute("href", "https://example.org/a_(b)?c=1&d=2")


def test_blocks_and_sections_are_linked_and_embedded(notes, web, tab):
    filler = "Filler.\n\n" * 80
    notes.page(
        "far.md", f"{filler}## Firing\nSlowly.\n### Cones\nSix.\n## Rest\n- no\n- The point. ^key\n\n{filler}"
    )
    notes.page("loop.md", "Round ![[note]]")
    note = show(
        notes, web, tab, "[[far#^key]]\n\n![[far#^key]]\n\n![[far#Firing]]\n\n![[loop]]\n\n![[far#None]]"
    )
    embedded = [text.split()[1:] for text in note.locator(".embedded").all_inner_texts()]
    assert embedded == [["The", "point."], ["Firing", "Slowly.", "Cones", "Six."], ["Round", "note"]]
    note.get_by_text("far > ^key").click()
    expect(tab.locator("li:has(:target)")).to_have_text("The point.")
    expect(tab.locator("li:has(:target)")).to_be_in_viewport()


def test_the_map_says_when_the_brake_would_stop_the_sweep(notes, web, tab):
    for number in range(60):
        notes.page(f"{number}.md", age=300)
    report = notes.vault.sweep(dry_run=True)
    assert report.brake
    open_map(tab, web)
    expect(tab.locator("#notice")).to_have_text(report.notice.replace("`", ""))


def test_every_view_knows_the_archive(notes, web, tab):
    notes.configure('[[rules]]\nmatch = "daily/"\ntier = "episodic"\nwhen_cold = "archive"\n')
    for path in ("daily/one.md", "daily/two.md", "inbox/three.md"):
        notes.page(path, "The boiler.", age=300)
    notes.vault.choose("archive", "one")
    open_map(tab, web)
    expect(tab.locator("#subline")).to_contain_text("1 to the archive, and 1 to the trash")
    expect(tab.locator("[data-mark=archived] b")).to_have_text("1")
    assert painted(tab, "archived")["pixels"]
    assert [page.reason for page in notes.vault.map(folder="Archive", rough_past=0).pages] == ["archived"]
    tab.goto(web.url("/triage"))
    expect(tab.locator(".row .quiet")).to_have_text(["cold, to the archive", "cold"])
    expect(tab.locator("#preview")).to_contain_text("Goes to the archive at the next sweep")
    tab.goto(web.url("/search", q="boiler"))
    expect(tab.locator(".hit:has(.badge)")).to_contain_text(["Archive/daily/one.md"])
    tab.get_by_role("link", name="Archive", exact=True).click()
    tab.locator("tr", has_text="Archive/daily/one.md").get_by_role("button").click()
    expect(tab.locator("#archived")).to_contain_text("The archive is empty")
    assert notes.has("daily/one.md")
