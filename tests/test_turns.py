"""Recorded sessions in search and in packs, and pages in the archive or the trash."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_cli import MemError
from ai_memory_cli.search.index.passages import SECTION, cuts, passages_in
from ai_memory_cli.search.packing import count_tokens

from .hooks import Session, repository
from .made_up_secrets import made_up
from .test_context import reads
from .test_search import FILLER, found, highlighted


@pytest.fixture
def session(notes, tmp_path):
    session = Session(notes, "claude", repository(tmp_path / "shop"), "one")
    for number in range(8):
        session.turn(f"Rename the helper number {number}.", f"Done, helper {number} has its name.")
    return session


def test_a_prompt_comes_with_its_answer_though_that_has_no_word_of_the_query(notes, session):
    session.turn("Why do invoices retry twice?", "The gateway times out after ten seconds.", "pay.py")
    session.turn("Thanks.", "You are welcome.")
    pack = notes.vault.context("why do invoices retry")
    [part] = pack.parts
    assert pack.text.endswith(
        "> Asked: Why do invoices retry twice?\n> Answered: The gateway times out after ten seconds.\n"
    )
    assert notes.read(part.path).split("\n")[part.line - 1] == "> Why do invoices retry twice?"
    assert "pay.py" in notes.vault.context("who changed pay.py").text
    assert notes.vault.search("gateway").hits[0].snippet == "The gateway times out after ten seconds."


def test_an_answer_comes_with_its_prompt_and_every_gap_is_marked(notes, session):
    session.turn(f"Review the branch. {FILLER * 9}", f"{FILLER * 300}The walrus leaks.\n\n{FILLER * 300}")
    text = notes.vault.context("walrus", budget=300).text
    assert "> Asked: Review the branch." in text and "The walrus leaks." in text
    assert "[…]\n> Answered: […] " in text and text.endswith("> […]\n")


def test_a_very_long_or_interrupted_prompt_still_has_its_answer(notes, session):
    session.turn(f"Explain this walrus log.\n\n{FILLER * 300}", "The disk was full.")
    session.ask("Where is the tapir kept?")
    session.turn("Go on.", "In the barn.")
    assert "Answered: The disk was full." in notes.vault.context("walrus", budget=300).text
    assert "Answered: In the barn." in notes.vault.context("tapir").text


def test_words_in_different_turns_make_no_answer(notes, session):
    for word in ("walrus", "tapir", "okapi", "ibex"):
        session.turn(f"Feed the {word}.", "Done.")
    assert [hit.weak for hit in notes.vault.search("walrus tapir okapi ibex").hits] == [True]
    assert [part.weak for part in notes.vault.context("walrus tapir okapi ibex").parts] == [True] * 4
    assert reads(notes) == set()


def test_a_page_of_the_last_release_is_cut_into_turns_too(notes):
    entry = "## {}, 2026-0{}-01 09:00 UTC\n\n> {}\n\n".format
    first = entry("Asked", 3, "Feed the walrus.") + entry("Answered", 3, "Fed.")
    later = entry("Asked", 4, "Wash the tapir.") + entry("Answered", 4, "Washed.")
    notes.write("old.md", f"{first}*Earlier turns are left out.*\n\n{later}".replace("\n", "\r\n"))
    assert notes.vault.context("tapir").text.endswith("> Asked: Wash the tapir.\n> Answered: Washed.\n")
    assert "walrus" not in notes.vault.context("1 April 2026").text.partition(", weak")[0]


def test_a_pack_is_filled_with_weak_parts_which_count_no_read(notes):
    notes.page("answer.md", "Renew the passport at the embassy.")
    for number in range(200):
        notes.page(f"{number}.md", f"Renew lease {number}.")
    pack = notes.vault.context("renew passport embassy")
    assert pack.tokens > 0.95 * pack.budget and reads(notes) == {"answer.md"}
    assert [part.path for part in pack.parts if not part.weak] == [pack.parts[0].path] == ["answer.md"]


def test_an_archived_page_is_found_just_behind_a_live_one_and_is_never_offered_unasked(notes):
    notes.page("Archive/a.md", "The heron is back.", pinned="true")
    notes.page("Archive/w.md", "Still mending the fence.", tier="working")
    notes.page("b.md", "The heron is back.", age=400)
    notes.page("c.md", f"One heron. {FILLER * 3}")
    hits = notes.vault.search("heron").hits
    assert [(hit.path, hit.archived) for hit in hits] == [
        ("b.md", False),
        ("Archive/a.md", True),
        ("c.md", False),
    ]
    assert "a (archived): The heron is back." in notes.mem("search", "heron").stdout
    pack = notes.vault.context("heron")
    assert [part.archived for part in pack.parts] == [
        False,
        True,
        False,
    ] and ", archived)\n> The" in pack.text
    assert {part.path for part in notes.vault.context().parts} == {"b.md", "c.md"}


def test_a_match_in_the_trash_has_an_excerpt_but_an_agent_sees_only_what_went_cold(notes):
    notes.page("cold.md", "The walrus eats at noon.", age=200)
    notes.page("private.md", "The walrus <private>bit me</private>.", age=200)
    notes.page("forgotten.md", "The walrus was a mistake.")
    notes.vault.sweep(yes=True)
    notes.vault.forget("forgotten")
    shown = {hit.path: hit for hit in notes.vault.search("walrus").in_trash}
    assert [highlighted(hit) for hit in shown.values()] == [["walrus"]] * 3
    assert "\n  The walrus eats at noon.\n" in notes.mem("search", "walrus").stderr
    notes.vault.within = ("shop@0123abcd",)
    snippets = {hit.path: hit.snippet for hit in notes.vault.search("walrus").in_trash}
    assert snippets == {"cold.md": "The walrus eats at noon.", "private.md": "", "forgotten.md": ""}


def test_an_agent_gets_no_excerpt_of_a_trashed_page_whose_front_matter_has_a_secret(notes):
    _, secret = made_up()["stripe"]
    notes.page("key.md", "", age=200, about=f"walrus {secret}")
    notes.vault.sweep(yes=True)
    assert secret in notes.vault.search("walrus").in_trash[0].snippet
    notes.vault.within = ("shop@0123abcd",)
    assert [hit.snippet for hit in notes.vault.search("walrus").in_trash] == [""]


def test_every_hit_can_be_reached_a_page_at_a_time(notes):
    for number in range(141):
        notes.page(f"{number}.md", f"An otter. {FILLER * (number % 7)}")
    pages = [notes.vault.search("otter", limit=30, offset=start, track=False) for start in range(0, 150, 30)]
    assert [hit.path for page in pages for hit in page.hits] == found(notes, "otter", limit=None)
    assert {page.total for page in pages} == {141} and notes.vault.search("otter").total is None
    with pytest.raises(MemError, match="from 0 up"):
        notes.vault.search("otter", offset=-1)


def check_cuts(text):
    """Sections lose no text, and passages lie within theirs in order. The fuzzer calls this too."""
    own = list(cuts(text))
    assert "".join(text[cut.start : cut.end] for cut in own) == text
    for cut in own:
        edges = [edge for passage in passages_in(text[cut.start : cut.end], cut.kind) for edge in passage[:2]]
        assert edges == sorted(edges) and max(edges, default=0) <= cut.end - cut.start <= SECTION


HEADINGS = [f"\n## {kind}, 2026-03-01 09:00 UTC\n" for kind in ("Asked", "Changed", "Answered")]
SCRAPS = ["\n## Asked, 2026-13-45 99:00 UTC\n", "> walrus 北京\n", ">\n", "\n", f"> {FILLER * 60}", "walrus "]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(HEADINGS + SCRAPS), max_size=25).map("".join), st.integers(50, 900))
def test_a_session_edited_in_any_way_packs_within_its_budget(notes, text, budget):
    check_cuts(text)
    notes.page("a.md", text)
    pack = notes.vault.context("walrus", budget=budget, track=False)
    assert count_tokens(pack.text) <= pack.tokens <= budget
    assert pack.parts or "walrus" not in text


def test_private_text_in_a_prompt_stays_out_of_its_turns_part(notes):
    prompt = f"> Keep <private>zebra {FILLER.strip() * 200} zebra</private> to yourself.\n"
    notes.page("a.md", f"{HEADINGS[0]}\n{prompt}{HEADINGS[2]}\n> The walrus is safe.\n")
    pack = notes.vault.context("walrus")
    assert "The walrus is safe." in pack.text and "zebra" not in pack.text and "Plain" not in pack.text


def test_a_turn_that_is_cut_to_fit_starts_at_its_match(notes):
    answer = "> Done\n" * 4 + f"> {'on and on ' * 18}walrus fed, and the gate shut behind the keeper\n"
    notes.page("a.md", f"{HEADINGS[0]}\n> Go on.\n{HEADINGS[2]}\n{answer}")
    assert "> … walrus fed" in notes.vault.context("walrus", budget=50).text
