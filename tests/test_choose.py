"""Choices that can be taken back, and a look at a page in the trash."""

from datetime import timedelta

import pytest

from ai_memory_cli import AmbiguousError, NotFoundError, UsageError, to_json

from .notes import NOW, ago


@pytest.mark.parametrize(
    ("choice", "reason"),
    [("keep", "warm"), ("pin", "pinned"), ("promote", "protected-tier"), ("trash", None)],
)
def test_undo_puts_back_the_bytes_the_reads_and_the_verdict(notes, choice, reason):
    notes.configure('[[rules]]\nmatch = "daily/"\ntier = "episodic"')
    notes.write("daily/bare.md", "\ufeffNo header.\r\n", age=200)
    notes.page("read.md", age=100, salience=0.3)
    notes.page("expired.md", expires_at=ago(1))
    notes.vault.show("read")
    names, before, listed = ["daily/bare.md", "read.md", "expired.md"], notes.snapshot(), notes.reasons()

    chosen = notes.vault.choose(choice, *names)
    assert (list(chosen.paths), chosen.problems) == (names, ())
    assert [notes.reasons().get(name) for name in names] == [reason] * 3
    assert to_json(chosen)["choice"] == choice

    assert list(notes.vault.undo(chosen).paths) == names
    assert (notes.snapshot(), notes.reasons()) == (before, listed)
    assert notes.info("read.md").access_count == 1


@pytest.mark.parametrize(("choice", "place"), [("keep", "a.md"), ("trash", ".trash/a.md")])
def test_undo_leaves_a_page_that_changed_since(notes, choice, place):
    notes.page("a.md", age=100)
    notes.page("b.md", age=100)
    chosen = notes.vault.choose(choice, "a", "b")
    notes.write(place, edited := notes.read(place) + "More.\n")
    undone = notes.vault.undo(chosen)
    assert (undone.paths, [problem.path for problem in undone.problems]) == (("b.md",), ["a.md"])
    assert notes.read(place) == edited
    assert notes.vault.undo(chosen).paths == ()


def test_undo_overwrites_no_new_page(notes):
    notes.page("a.md", "Old.")
    chosen = notes.vault.choose("trash", "a")
    notes.write("a.md", "New.")
    assert "another page" in notes.vault.undo(chosen).problems[0].message
    assert (notes.read("a.md"), notes.has(".trash/a.md")) == ("New.", True)


def test_one_refusal_stops_no_other_page(notes):
    notes.page("a.md", pinned=True)
    notes.page("b.md")
    chosen = notes.vault.choose("trash", "a", "b", "gone")
    assert (chosen.paths, {problem.path for problem in chosen.problems}) == (("b.md",), {"a.md", "gone"})
    with pytest.raises(UsageError, match="keep, pin, promote, trash"):
        notes.vault.choose("burn", "a")


def test_show_and_explain_say_why_a_page_went_and_count_no_read(notes):
    notes.page("daily/old.md", "Old words.", age=100)
    notes.vault.sweep()
    before = notes.snapshot()
    shown = notes.mem("show", "old")
    assert shown.stdout == "Old words.\n"
    for text in (shown.stderr, notes.mem("explain", "daily/old").stdout):
        assert "since 2026-06-01, because it had gone cold.\nIt is purged on 2026-11-28." in text
    for found in (notes.vault.show(".trash/daily/old.md"), notes.vault.explain("old")):
        assert (found.path, found.trash_path) == ("daily/old.md", ".trash/daily/old.md")
        assert (found.trashed_at, found.trashed_reason) == (NOW, "cold")
        assert (found.purge_at, found.goes_at) == (NOW + timedelta(days=180), None)
    assert notes.vault.status().queued_reads == 0
    assert (notes.vault.sweep().revived, notes.snapshot()) == ((), before)


def test_a_live_page_comes_before_a_trashed_one_of_its_name(notes):
    for path in ("a/x.md", "b/x.md"):
        notes.page(path, "Old.")
        notes.vault.forget(path)
    with pytest.raises(AmbiguousError):
        notes.vault.show("x")
    notes.page("a/x.md", "New.")
    assert (notes.vault.text("x"), notes.vault.text(".trash/a/x.md")) == ("New.\n", "Old.\n")
    assert notes.vault.show("x").trash_path is None
    with pytest.raises(NotFoundError, match="No page `y`"):
        notes.vault.show("y")


def test_a_file_that_another_app_trashed_is_shown(notes):
    notes.write(".trash/theirs.md", "Theirs.")
    notes.write(".trash/photo.png", b"\x89PNG")
    assert "not purged, because mem did not put it" in notes.mem("explain", "theirs").stdout
    assert notes.vault.show("theirs").body == "Theirs."
    assert notes.vault.explain(".trash/photo.png").purge_at is None


def test_archiving_breaks_no_link_and_its_undo_leaves_the_pages_cold(notes):
    notes.page("daily/a.md", "[b](./b.md) [home](../home.md)", age=100)
    notes.page("daily/b.md", age=100)
    notes.page("daily/c.md", age=100)
    notes.page("daily/d.md", pinned=True)
    notes.page("home.md", "[c](./daily/c.md)", tier="semantic")
    before, listed = notes.snapshot(), notes.reasons()

    chosen = notes.vault.choose("archive", *"abcd")
    assert chosen.paths == ("daily/a.md", "daily/b.md")
    assert ["home.md would break" in str(chosen.problems[0]), "pinned" in str(chosen.problems[1])] == [
        True
    ] * 2
    assert "(../../home.md)" in notes.read("Archive/daily/a.md")

    assert notes.vault.undo(chosen).paths == chosen.paths
    assert {path: notes.snapshot()[path] for path in listed} == {path: before[path] for path in listed}
    assert notes.reasons() == listed
    assert notes.vault.undo(chosen).paths == ()
