"""What a page's own tasks, dates and links keep, and for how long."""

import pytest


def trashed(notes):
    return [page.path for page in notes.vault.sweep().trashed]


def findings(notes, kind):
    return [(f.path, f.message) for f in notes.vault.doctor().findings if f.kind == kind]


@pytest.mark.parametrize(("task", "done"), [("- [ ] Call", "- [x] Call"), ("- TODO Call", "- DONE Call")])
def test_an_open_task_keeps_a_page_until_it_is_done(notes, task, done):
    notes.page("x.md", task, age=900)
    assert notes.reasons() == {"x.md": "open-task"}
    notes.page("x.md", done, age=900)
    assert trashed(notes) == ["x.md"]


def test_a_templates_task_keeps_no_page_and_brings_none_back(notes):
    for number in range(6):
        notes.page(f"{number}.md", "- [ ] Water the plants", age=100 if number else 0)
    notes.page("own.md", "- [ ] Water the plants\n- [ ] Call the plumber", age=100)
    assert trashed(notes) == [f"{number}.md" for number in range(1, 6)]
    assert notes.vault.sweep().revived == ()
    assert notes.reasons() == {"0.md": "warm", "own.md": "open-task"}


@pytest.mark.parametrize(
    ("path", "body", "keys"),
    [
        ("Flight 2026-08-14.md", "Text", {}),
        ("x.md", "Text", {"due": "2026-08-14"}),
        ("x.md", "Text", {"date": "2026-08-14"}),
        ("x.md", "Text", {"scheduled": "14 August 2026"}),
        ("x.md", "- [x] Book the flight of 2026-08-14", {}),
    ],
)
def test_a_date_to_come_keeps_a_page_until_thirty_days_after(notes, path, body, keys):
    notes.page(path, body, age=200, **keys)
    [hold] = notes.vault.explain(path).holds
    assert (hold.reason, f"{hold.until:%Y-%m-%d}") == ("upcoming", "2026-09-13")
    notes.wait(104)
    assert notes.reasons() == {path: "upcoming"}
    notes.wait(1)
    assert trashed(notes) == [path]


def test_a_daily_notes_own_day_is_no_plan(notes):
    notes.configure('[[rules]]\nmatch = "*"\nhalf_life_days = 2')
    notes.page("2026-05-22.md", age=10)
    assert trashed(notes) == ["2026-05-22.md"]


def test_an_expiry_to_come_keeps_a_page_until_then(notes):
    path = notes.vault.new("Lease", ttl="2y").path
    notes.wait(729)
    assert notes.reasons() == {path: "upcoming"}
    notes.wait(2)
    assert notes.reasons() == {path: "expired"}


@pytest.mark.parametrize(("setting", "body"), [("open_task", "- [ ] Call"), ("upcoming", "- [x] 2030-01-01")])
def test_each_hold_has_its_setting(notes, setting, body):
    notes.page("x.md", body, age=100)
    assert trashed(notes) == []
    notes.configure(f"[sweep]\nkeep_{setting} = false")
    assert trashed(notes) == ["x.md"]


def test_the_links_of_a_held_page_keep_others(notes):
    notes.page("plan.md", "- [ ] Read [[kiln]]", age=100)
    notes.page("kiln.md", age=100)
    assert notes.reasons() == {"plan.md": "open-task", "kiln.md": "linked"}


@pytest.mark.parametrize("link", ["[[Kiln Log]]", "[[k7f2]]", "[[The Firing]]", "[k](a/kiln-log.md)"])
def test_a_new_link_of_any_kind_brings_a_page_back(notes, link):
    notes.page("a/kiln-log.md", "# The firing", age=100, id="k7f2")
    assert trashed(notes) == ["a/kiln-log.md"]
    notes.page("source.md", link)
    assert findings(notes, "link-into-trash") == [("source.md", "links to .trash/a/kiln-log.md")]
    notes.vault.sweep()
    assert notes.has("a/kiln-log.md")


def test_a_link_to_a_path_that_a_new_page_has_taken_spares_the_old_one(notes):
    notes.page("todo.md", "Old", age=100)
    assert trashed(notes) == ["todo.md"]
    notes.page("todo.md", "New", pinned=True)
    notes.page("source.md", "[[todo]]", pinned=True)
    notes.wait(200)
    notes.vault.purge()
    assert notes.has(".trash/todo.md")


def test_doctor_lists_attachments_that_only_trashed_pages_use(notes):
    for name in ("a/only.png", "b/only.png", "a/shared.pdf", "on-board.jpg", "cover.jpg", "unused.png"):
        notes.write(name, "x" * 2500)
    body = "![](./only.png) ![[shared.pdf#page=2]] ![[on-board.jpg|300]] ![[cover.jpg]] ![[gone.png]]"
    notes.page("a/old.md", body, age=100)
    notes.page("kept.md", '<embed src="a/shared.pdf">', cover="cover.jpg")
    notes.write("board.canvas", '{"nodes": [{"type": "file", "file": "on-board.jpg"}]}')
    assert findings(notes, "attachment-of-trashed") == []
    assert trashed(notes) == ["a/old.md"]
    before = notes.snapshot()
    assert findings(notes, "attachment-of-trashed") == [
        ("a/only.png", "2.5 kB, used only by trashed pages, such as .trash/a/old.md")
    ]
    assert notes.snapshot() == before and notes.has("a/only.png")
