"""How text is spelled for the index and cut up, and how dates are read from queries."""

from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_cli.core.values.times import to_datetime
from ai_memory_cli.search.index.passages import LONGEST, SECTION, passages, sections, snippet
from ai_memory_cli.search.index.periods import find_period
from ai_memory_cli.search.index.spelling import prepare, restore

from .notes import NOW

PIECES = [
    "word ",
    "\n",
    "\n\n",
    "\n# ",
    ". ",
    "x" * 700,
    "北京",
    "C++",
    "F#",
    "øß",
    "ά",
    "กิน",
    "ｶﾞ",
    "ё",
    "❤️",
    "e\u0301",
    " " * 300,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=200).map("".join)


@given(TEXTS)
def test_spelling_for_the_index_can_be_undone(text):
    assert restore(prepare(text)) == normalize("NFC", text)


@given(TEXTS, st.integers(1, 8))
def test_sections_and_passages_lose_no_text_and_keep_to_their_sizes(text, copies):
    text *= copies
    assert "".join(text[start:end] for start, end in sections(text)) == text
    assert "".join("".join(text[start:end] for start, end in passages(text)).split()) == "".join(text.split())
    assert all(end - start <= SECTION for start, end in sections(text))
    assert all(end - start <= LONGEST for start, end in passages(text))


@given(st.integers(0, 80), st.integers(0, 80))
def test_a_snippet_shows_its_match_wherever_that_is(before, after):
    at = 6 * before
    text, highlights = snippet("lorem " * before + "needle" + " ipsum" * after, [(at, at + 6)], at)
    assert [text[start:end] for start, end in highlights] == ["needle"]
    assert len(text) <= 202


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("on 2025-03-09", "2025-03-09 2025-03-10"),
        ("2025-12", "2025-12-01 2026-01-01"),
        ("the 3rd of may, 2023?", "2023-05-03 2023-05-04"),
        ("on oct. 6, 2022", "2022-10-06 2022-10-07"),
        ("june 2023", "2023-06-01 2023-07-01"),
        ("in december", "2025-12-01 2026-01-01"),
        ("on 4 march", "2026-03-04 2026-03-05"),
        ("during 2021", "2021-01-01 2022-01-01"),
        ("yesterday", "2026-05-31 2026-06-01"),
        ("last week", "2026-05-25 2026-06-01"),
        ("last month", "2026-05-01 2026-06-01"),
        ("this year", "2026-01-01 2027-01-01"),
        *((text, None) for text in ("port 2048", "we may march", "2025-13-45", "cve-2021-44228", "3 decks")),
    ],
)
def test_dates_in_queries(query, expected):
    period = find_period(query, NOW.timestamp())
    assert (period and " ".join(str(to_datetime(time).date()) for time in period[:2])) == expected


@pytest.mark.parametrize(("query", "text"), [("email", "E-mail"), ("nodejs", "node.js"), ("1200", "$1,200")])
def test_a_word_is_found_where_a_page_splits_it(notes, query, text):
    notes.page("x.md", f"About {text} today.")
    assert [hit.path for hit in notes.vault.search(query).hits] == ["x.md"]
