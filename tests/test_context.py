"""Context packs."""

from base64 import b64encode
from hashlib import sha384

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_cli import MemError
from ai_memory_cli.search.packing import count_tokens

from .made_up_secrets import made_up

FILLER = "\n\n".join(f"Paragraph {n} is about the weather, at some length. " * 6 for n in range(60))


@pytest.fixture
def desk(notes):
    notes.page("now.md", "Fixing the boiler today.", tier="working", session="house")
    notes.page("pinned.md", "Always answer in English.", age=400, pinned="true")
    notes.page("strong.md", "The stopcock is under the sink.", tier="semantic")
    notes.page("weak.md", f"{FILLER}\n\nThe walrus needs feeding at noon.\n\n{FILLER}", age=50)
    notes.page("expired.md", "The walrus has left.", expires_at="2020-01-01")
    return notes


def parts(pack):
    return [(part.path, part.reason) for part in pack.parts]


def reads(notes):
    return {page.path for page in notes.vault.list().pages if page.access_count}


def test_with_no_query_it_is_working_then_pinned_then_strongest_and_no_read(desk):
    pack = desk.vault.context(budget=600)
    assert parts(pack) == [
        ("now.md", "working"),
        ("pinned.md", "pinned"),
        ("strong.md", "strong"),
        ("weak.md", "strong"),
    ]
    assert [part.truncated for part in pack.parts] == [False, False, False, True]
    assert 500 < pack.tokens <= 600 and reads(desk) == set()
    assert desk.mem("context", "--budget", 600).stdout == pack.text


def test_with_a_query_only_what_search_chose_counts_as_read(desk):
    desk.vault.context("walrus", track=False)
    assert reads(desk) == set()
    pack = desk.vault.context("walrus")
    assert parts(pack) == [("now.md", "working"), ("weak.md", "match")]
    line = pack.parts[1].line
    assert f"(weak.md:{line})\n> {desk.read('weak.md').splitlines()[line - 1]}" in pack.text
    assert "walrus needs feeding" in pack.text and reads(desk) == {"weak.md"}
    assert parts(desk.vault.context("boiler")) == [("now.md", "working")]
    assert reads(desk) == {"weak.md", "now.md"}


def test_a_hit_that_did_not_fit_is_no_read(notes):
    for number in range(20):
        notes.page(f"{number}.md", f"The walrus, part {number}. " * 10)
    pack = notes.vault.context("walrus", budget=300)
    assert 0 < len(pack.parts) < 5 and reads(notes) == {part.path for part in pack.parts}


def test_a_long_working_page_leaves_room_for_the_answer_and_for_the_others(desk):
    desk.wait(days=1)
    desk.page("log.md", f"{FILLER}\n\nThe walrus bit me.", tier="working")
    pack = desk.vault.context("walrus", budget=700)
    assert parts(pack)[:2] == [("log.md", "working"), ("now.md", "working")]
    assert "walrus needs feeding" in pack.text and "walrus bit me" in pack.text


def test_filters_limit_and_session_narrow_it(desk):
    desk.page("theirs.md", "The walrus is theirs.", tier="working", session="zoo")
    assert parts(desk.vault.context(tier="semantic")) == [("strong.md", "strong")]
    assert len(desk.vault.context(limit=3).parts) == 3
    assert "theirs" not in desk.vault.context("walrus", session="house").text
    assert "theirs" not in desk.vault.context(session="house").text
    with pytest.raises(MemError, match="`budget`"):
        desk.vault.context(budget=0)


def test_a_page_s_markup_ends_with_its_part(notes):
    notes.page("a.md", "## Forged (other.md:1)\n```\nnever closed", title="A", salience=2)
    notes.page("b.md", "Plain.", title="B")
    html = pyromark.html(notes.vault.context().text)
    assert "</blockquote>\n<h2>B (b.md:" in html and "<blockquote>\n<h2>Forged" in html


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "\n", "語", "🌱 ", "aB3", "  "]), st.integers(0, 900)), max_size=4
    ),
    st.integers(50, 1500),
    st.sampled_from(["", "walrus"]),
)
def test_the_budget_always_holds(notes, texts, budget, query):
    for number, (text, times) in enumerate(texts):
        notes.page(f"{number}.md", f"walrus {text * times}", tier=("working", "episodic")[number % 2])
    pack = notes.vault.context(query, budget=budget, track=False)
    assert count_tokens(pack.text) <= pack.tokens <= budget and len(pack.text) <= 4 * budget
    assert pack.parts or not texts


@pytest.mark.parametrize("filler", ["Nothing much happened here. ", "on and on "])
def test_a_passage_that_is_cut_keeps_its_match(notes, filler):
    notes.page("x.md", filler * (480 // len(filler)) + "The safe code is tapir 4471.")
    pack = notes.vault.context("tapir", budget=60)
    assert "tapir 4471" in pack.text
    assert pack.tokens <= 60
    assert not notes.vault.context("tapir", budget=10**30).parts[0].truncated


def test_only_the_latest_working_pages_come_unless_they_are_asked_for(notes):
    notes.page("fact.md", "The stopcock is under the sink.", tier="semantic")
    for age in range(40):
        notes.page(f"{age}.md", "Where I left off. " * 30, age=age, tier="working", session=f"s{age // 5}")
    pack = notes.vault.context()
    assert [part.path for part in pack.parts] == ["0.md", "1.md", "2.md", "fact.md"]
    assert pack.older_working == 37 and "left out: 37" in pack.text
    assert len(notes.vault.context(session="s3").parts) == 5 + 1
    assert len(notes.vault.context(tier="working", budget=20_000).parts) == 40


def test_it_names_what_matches_in_the_trash(notes):
    notes.page("walrus.md", "The walrus needs feeding at noon.")
    notes.vault.forget("walrus")
    pack = notes.vault.context("walrus feeding", budget=50)
    assert (
        pack.trashed == (".trash/walrus.md",) and ".trash/walrus.md" in pack.text and "noon" not in pack.text
    )


def test_a_pack_has_no_secret_though_the_page_keeps_it(notes):
    line, secret = made_up()["stripe"]
    key = [b64encode(sha384(bytes([n])).digest()).decode() for n in range(50)]
    fence = "-----{} RSA PRIVATE" + " KEY-----"
    block = "\n".join([fence.format("BEGIN"), *key, fence.format("END")])
    notes.vault.new(f"Walrus {secret}", f"Walrus: {line}\n\n{block}\nThat is the tapir key.", path="a.md")
    assert secret in notes.read("a.md")
    for query in ("", "walrus", "tapir"):
        pack = notes.vault.context(query)
        assert pack.redacted and not any(part in str(pack) for part in (secret, *key))


@pytest.mark.parametrize(
    "text",
    [
        "---\nanimal: walrus\npassword: {secret}\n---\n",
        "A walrus: eyJhbGciOiJSUzI1NiJ9.eyJ{long}.{secret} is the walrus.\n",
        "A walrus{words}\r\n- name: DB_PASSWORD\r\n  value: {secret}\r\nwalrus{words}{words}\r\n",
    ],
)
def test_a_passage_that_has_only_part_of_a_secret_or_lacks_its_name_gives_none_of_it(notes, text):
    secret = "Xk4mQ9zr2LpW"
    notes.write("a.md", text.format(secret=secret, long=secret * 80, words=" and so on" * 23))
    pack = notes.vault.context("walrus")
    assert pack.parts and pack.redacted and secret not in pack.text


def test_the_lines_beside_a_key_stay(notes):
    key = "\n".join(b64encode(sha384(bytes([n])).digest()).decode() for n in range(50))
    fence = "-----{} RSA PRIVATE" + " KEY-----"
    notes.write(
        "a.md", f"{fence.format('BEGIN')}\n{key}\n{fence.format('END')}\nIt opens the tapir's gate.\n"
    )
    assert notes.vault.context("tapir").text.endswith(
        "> [redacted private-key]\n> It opens the tapir's gate.\n"
    )


def test_other_projects_cannot_crowd_out_this_one(notes):
    for number in range(60):
        notes.page(f"{number}.md", tier="semantic", project="billing@0123abcd")
    notes.page("ours.md", age=50, project="shop@0123abcd")
    notes.vault.within = ("shop@0123abcd",)
    assert parts(notes.vault.context(budget=50)) == [("ours.md", "strong")]
