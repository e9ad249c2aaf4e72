"""Which hits are weak or outdated, which count as reads, and what a hit shows."""

from datetime import timedelta

import pytest

from .notes import MEM, NOW
from .test_search import FILLER, found, highlighted


def read(notes):
    return {page.path for page in notes.vault.list().pages if page.access_count}


def test_one_stray_word_is_a_weak_hit_and_no_read(notes):
    notes.page("a.md", "Notes on the garden.")
    results = notes.vault.search("quantum chromodynamics lecture notes")
    assert [(hit.path, hit.weak, hit.top) for hit in results.hits] == [("a.md", True, False)]
    assert results.unknown_words == ("quantum", "chromodynamics", "lecture")
    pack = notes.vault.context("quantum chromodynamics lecture notes")
    assert [(part.reason, part.weak) for part in pack.parts] == [("weak", True)] and ", weak)" in pack.text
    assert read(notes) == set()
    assert notes.vault.search("quantum chromodynamics").hits == ()
    assert not notes.vault.search("how do I weed the garden").hits[0].weak


def test_only_strong_hits_close_to_the_best_are_reads(notes):
    notes.page("best.md", "Kiln firing: fire the kiln slowly.")
    notes.page("twin.md", "Kiln firing: fire the kiln gently.")
    notes.page("aside.md", f"{FILLER * 20}One kiln. {FILLER * 5} A firing.")
    hits = notes.vault.search("kiln firing").hits
    assert [(hit.path, hit.weak, hit.top) for hit in hits][1:] == [
        ("twin.md", False, True),
        ("aside.md", False, False),
    ]
    assert read(notes) == {"best.md", "twin.md"}


def test_weak_hits_stand_apart(notes):
    notes.page("strong.md", "Renew the passport at the embassy.")
    notes.page("weak.md", "Renew the lease.")
    lines = notes.mem("search", "renew passport embassy").stdout.splitlines()
    assert [line.split(": ")[1] for line in lines] == ["strong", "weak (weak)"]
    pexpect = pytest.importorskip("pexpect.pty_spawn", reason="needs a pseudo-terminal")
    screen = pexpect.spawn(MEM[0], [*MEM[1:], "search", "renew passport embassy"], cwd=notes.root).read()
    assert screen.index(b"strong.md") < screen.index(b"Weaker matches") < screen.index(b"weak.md")


@pytest.mark.parametrize(
    "keys", [{"marked_as": "wrong"}, {"marked_as": "stale"}, {"superseded_by": "new.md"}]
)
def test_an_outdated_page_is_marked_last_and_gains_no_read(notes, keys):
    notes.page("old.md", "Cache TTL is 60 s.", title="Cache TTL", **keys)
    notes.page("new.md", f"{FILLER}The TTL of the cache is 300 s.")
    notes.page("other.md", "A cache.")
    hits = notes.vault.search("cache ttl").hits
    assert [(hit.path, hit.outdated) for hit in hits] == [
        ("new.md", False),
        ("other.md", False),
        ("old.md", True),
    ]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert found(notes, "cache ttl", limit=2) == ["new.md", "old.md"]
    assert "60 s" not in notes.vault.context("cache ttl").text
    assert read(notes) == {"new.md"}
    assert "old.md:7: Cache TTL (outdated" in notes.mem("search", "cache ttl").stdout


def test_a_correction_answers_in_place_of_the_page_that_it_supersedes(notes):
    notes.page("first.md", "The staging database listens on port 5432.", superseded_by="second.md")
    notes.page("second.md", "Staging moved to 6432.", superseded_by="third.md")
    notes.page("third.md", "Now it is 7432.")
    notes.page("loop.md", "A port.", superseded_by="loop.md")
    hits = notes.vault.search("staging database port").hits
    assert [(hit.path, hit.top) for hit in hits if hit.path != "loop.md"] == [
        ("third.md", True),
        ("second.md", False),
        ("first.md", False),
    ]
    assert hits[0].snippet == "Now it is 7432."


def test_a_correction_that_the_filters_leave_out_is_only_named(notes):
    notes.page("old.md", "Port 5432.", superseded_by="new.md", tags="[db]")
    notes.page("new.md", "It moved.")
    [hit] = notes.vault.search("port", tag="db").hits
    assert (hit.path, hit.superseded_by) == ("old.md", "new.md")


def test_a_hit_gives_its_pages_date_tier_and_tags(notes):
    notes.page("a.md", "Heron #birds", age=3, tier="semantic", tags="[river]")
    notes.write("b.md", "Heron.", age=1)
    hits = {hit.path: hit for hit in notes.vault.search("heron").hits}
    assert (hits["b.md"].updated_at, hits["b.md"].tier, hits["b.md"].tags) == (NOW - timedelta(1), None, ())
    [hit] = notes.json("search", "river")["hits"]
    assert (hit["updated_at"], hit["tier"], hit["tags"]) == (
        "2026-05-29T12:00:00Z",
        "semantic",
        ["river", "birds"],
    )


@pytest.mark.parametrize(
    "opening",
    [
        "# Kiln log\n\n",
        "\n## Kiln *log* #\n",
        "Kiln log\n========\n",
        "title:: Kiln log\n\n",
        "# Kiln log\r\n\r\n",
    ],
)
def test_a_snippet_does_not_repeat_the_title(notes, opening):
    notes.write("Kiln log.md", f"{opening}Cone six took nine hours.")
    for query, marked in (("kiln log", []), ("cone", ["Cone"])):
        [hit] = notes.vault.search(query).hits
        assert (hit.snippet, highlighted(hit)) == ("Cone six took nine hours.", marked)
        assert hit.line == opening.count("\n") + 1


def test_a_snippet_loses_the_title_only_where_it_stands_alone(notes):
    notes.page("a.md", "Kiln log entries go here.", title="Kiln log")
    notes.page("b.md", "# Glaze")
    notes.page("c.md", "", title="Slip", maker="Leach")
    assert notes.vault.search("kiln").hits[0].snippet == "Kiln log entries go here."
    assert notes.vault.search("glaze").hits[0].snippet == ""
    assert notes.vault.search("slip").hits[0].snippet == "Leach"


def test_paths_work_from_the_current_folder_and_count_no_read(notes):
    notes.page("deep/an otter.md", "Otter, otter.")
    notes.page("top.md", f"An otter. {FILLER}")
    here = notes.root / "deep"
    listed = notes.mem("search", "otter", "--paths", cwd=here).stdout.splitlines()
    assert [(here / path).resolve() for path in listed] == [
        notes.root / "deep/an otter.md",
        notes.root / "top.md",
    ]
    assert notes.mem("search", "otter", "-0", cwd=here).stdout == "\0".join(listed) + "\0"
    assert read(notes) == set()


def test_the_project_filter_holds(notes):
    notes.page("shop.md", "Deploy on Fridays.", project="shop")
    notes.page("billing.md", "Deploy on Mondays.", project="billing")
    assert [hit["path"] for hit in notes.json("search", "deploy", "--project", "shop")["hits"]] == ["shop.md"]
