"""Listing pages and tags."""

import json
from dataclasses import replace
from datetime import timedelta

from ai_memory_cli import to_json

from .notes import NOW


def paths(notes, **filters):
    return sorted(page.path for page in notes.vault.list(**filters).pages)


def test_since_goes_by_the_last_edit_and_not_by_reads(notes):
    notes.page("new.md", age=2)
    notes.write("plain.md", "No tier.", age=3)
    notes.page("read.md", age=30)
    notes.vault.touch("read")
    for since in ("7d", "2026-05-28", timedelta(days=7), NOW - timedelta(days=7)):
        assert paths(notes, since=since) == ["new.md", "plain.md"]
    assert notes.mem("list", "--since", "60h", "--paths").stdout == "new.md\n"
    assert "--since: `lately`" in notes.mem("list", "--since", "lately", code=2).stderr


def test_an_orphan_has_no_link_from_another_live_page(notes):
    notes.page("hub.md", "[[linked]]")
    notes.page("linked.md")
    notes.page("vain.md", "[[vain]]")
    notes.page("bereft.md")
    notes.page("gone.md", "[[bereft]]")
    notes.vault.forget("gone")
    assert [page["path"] for page in notes.json("list", "--orphans", "--sort", "path")["pages"]] == [
        "bereft.md",
        "hub.md",
        "vain.md",
    ]
    assert len(notes.vault.list(orphans=True, limit=2).pages) == 2


def test_only_a_page_that_can_go_has_a_day(notes):
    notes.page("decays.md")
    notes.page("pinned.md", pinned=True)
    notes.page("fact.md", tier="semantic")
    notes.write("plain.md", "No tier.")
    assert [line.split()[5] for line in notes.mem("list").stdout.splitlines() if "2026-" in line] == [
        "decays.md"
    ]


def test_a_tag_s_count_is_what_list_gives_for_it(notes):
    notes.page("a.md", "#work/hiring #work/pay", tags="[Food]")
    notes.page("b.md", tags="[work, food]")
    notes.page("c/d.md", "#food #Food", tier="semantic")
    notes.page("gone.md", tags="[food, lost]")
    notes.vault.forget("gone")
    found = {tag["tag"]: tag["count"] for tag in notes.json("tags")["tags"]}
    assert list(found.items()) == [("food", 3), ("work", 2), ("work/hiring", 1), ("work/pay", 1)]
    assert found == {tag: len(paths(notes, tag=tag)) for tag in found}
    assert notes.mem("tags", "--path", "c/").stdout.lower().split() == ["pages", "tag", "1", "food"]


def test_a_long_list_gives_the_same_json_as_a_short_one(notes):
    for number in range(1001):
        notes.page(
            f"{number}.md",
            age=number / 7,
            title='"Ünï 😀 \\x7f\\e"',
            tags="[a]",
            expires_at="1960-01-01" if number == 5 else None,
        )
    notes.write("bad.md", "---\ntier: [\n---\n")
    printed, listing = notes.mem("list", "--json").stdout, notes.vault.list()
    assert printed.isascii()
    assert json.loads(printed) == to_json(listing)
    assert (len(listing.pages), len(listing.problems)) == (1001, 1)
    assert vars(replace(listing.pages[0])) == vars(listing.pages[0])


def test_pages_that_tie_come_by_path(notes):
    for name, age in (("b.md", 1), ("c.md", 9), ("a.md", 1)):
        notes.page(name, age=age)
    assert [page.path for page in notes.vault.list().pages] == ["a.md", "b.md", "c.md"]
    assert [page.path for page in notes.vault.list(reverse=True, limit=2).pages] == ["c.md", "b.md"]
