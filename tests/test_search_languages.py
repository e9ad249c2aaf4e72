"""Search in other languages, scripts and spellings."""

import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from unicodedata import category

import pytest

from ai_memory_cli import MemError
from ai_memory_cli.core.cache.database import cache_file
from ai_memory_cli.search.index.spelling import prepare
from ai_memory_cli.search.index.stems import LANGUAGES, Stems

from .test_search import cached_bytes, found, highlighted


@pytest.mark.parametrize(
    ("language", "text", "query", "marked"),
    [
        (None, "Полка с новыми книгами", "книга", ["книгами"]),
        (None, "Купили ёлку", "елка", ["ёлку"]),
        (None, "Старая доро\u0301га", "дороги", ["доро\u0301га"]),
        (None, "Τα σπίτια των ανθρώπων", "ανθρωπος", ["ανθρώπων"]),
        (None, "قرأت الكتاب أمس", "كتاب", ["الكتاب"]),
        (None, "قال أحمد", "احمد", ["أحمد"]),
        (None, "قال احمد", "أَحْمَد", ["احمد"]),
        (None, "אמר שָׁלוֹם לכולם", "שלום", ["שָׁלוֹם"]),
        (None, "नई किताबें आईं", "किताब", ["किताबें"]),
        (None, "型番はＡＢＣ１２３です", "abc123", ["ＡＢＣ１２３"]),
        (None, "Model abc123", "ＡＢＣ１２３", ["abc123"]),
        (None, "新しいｶﾞｲﾄﾞを読む", "ガイド", ["ｶﾞｲﾄﾞ"]),
        (None, "วันนี้กินข้าวที่บ้าน", "ข้าว", ["ข้าว"]),
        (None, "Add ½ cup of ﬁne ﬂour", "fine flour", ["ﬁne", "ﬂour"]),
        (None, "غرفة ٤٠٢", "402", ["٤٠٢"]),
        (None, "Call getInvoiceDueDate() first", "invoice due dates", ["InvoiceDueDate"]),
        (None, "Call getInvoiceDueDate() first", '"due date"', ["DueDate"]),
        (None, "Call getInvoiceDueDate() first", "getinvoiceduedate", ["getInvoiceDueDate"]),
        (None, "Use parseHTTPResponse", "http", ["HTTP"]),
        (None, "Set invoice_due_date", "invoiceDueDate", ["invoice_due_date"]),
        (None, "On GitHub Pages", '"github pages"', ["GitHub Pages"]),
        ("de", "Die alten Häuser", "Haus", ["Häuser"]),
        ("Turkish", "Yeni KİTAPLARI okudum", "kitap", ["KİTAPLARI"]),
        ("tr", "Ankara'dan geldi", "Ankara'ya", ["Ankara"]),
        ("fr", "Les chevaux de l'universite", "cheval université", ["chevaux", "universite"]),
        ("fr", "Devant l'université", "universite", ["université"]),
        ("pt-BR", "Os meninos cantavam", "cantar", ["cantavam"]),
        ("russian", "She was running", "runs", ["running"]),
    ],
)
def test_a_word_is_found_in_another_form_and_marked_as_written(notes, language, text, query, marked):
    notes.configure(f'search.languages = ["{language}"]' if language else "")
    notes.page("wanted.md", text)
    notes.page("other.md", "Другой текст, άλλο, 京都")
    [hit] = notes.vault.search(query).hits
    assert (hit.path, hit.snippet, highlighted(hit)) == ("wanted.md", text, marked)


def test_several_languages_are_stemmed_side_by_side(notes):
    notes.configure('search.languages = ["en", "german", "tur"]')
    pages = {"running": "runs", "Häusern": "Haus", "kitaplarımız": "kitap", "книгами": "книга"}
    for number, word in enumerate(pages):
        notes.page(f"{number}.md", word)
    assert [found(notes, query) for query in pages.values()] == [[f"{n}.md"] for n in range(4)]


def test_a_change_of_languages_takes_effect_at_the_next_search(notes):
    notes.page("a.md", "Die alten Häuser")
    assert found(notes, "Häusern") == []
    notes.vault.config("search.languages", "de")
    assert found(notes, "Häusern") == ["a.md"]
    notes.vault.config("search.languages", "en")
    assert found(notes, "Häusern") == []


def test_an_unknown_language_is_refused_with_the_choices(notes):
    notes.configure('search.languages = ["klingon"]')
    with pytest.raises(MemError, match=r"search\.languages.*german"):
        notes.vault.search("a")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_its_stemmer(language):
    assert len(Stems((language,)).of("word слово λέξη كلمة शब्द சொல் բառ ווארט").split()) == 8


def test_accents_that_were_typed_put_their_own_spelling_first(notes):
    notes.page("a.md", "Le côté, le côté.")
    notes.page("b.md", "La côte et la mer.")
    assert found(notes, "côte") == ["b.md", "a.md"]


@pytest.mark.parametrize("languages", [("english",), ("turkish", "serbian", "yiddish")])
def test_stems_keep_every_words_place_whatever_the_character(languages):
    """Or a highlight would land on the wrong word."""
    codes = [*range(1, 0x3400), *range(0xA000, 0xAC20), *range(0xF900, 0x20000, 3)]
    characters = [chr(code) for code in codes if category(chr(code)) != "Cn"]
    texts = [
        prepare(" ".join(f"{c} a{c}b" for c in characters[n : n + 50])) for n in range(0, len(characters), 50)
    ]
    stems = Stems(languages)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE t USING fts5(page, stems, tokenize = "{stems.tokenizer}")')
        db.executemany(
            "INSERT INTO t VALUES (?, ?)", [(f"{text} zzz", f"{stems.of(text)} zzz") for text in texts]
        )
        db.execute("CREATE VIRTUAL TABLE places USING fts5vocab(t, instance)")
        places = "SELECT offset FROM places WHERE term = 'zzz' AND col = ? ORDER BY doc"
        in_page, in_stems = (db.execute(places, [column]).fetchall() for column in ("page", "stems"))
    assert in_page == in_stems and len(in_page) == len(texts)


def test_an_edit_and_a_purge_take_a_pages_stems_with_them(notes):
    notes.configure('search.languages = ["de"]')
    notes.page("kept.md", "Обычный текст")
    notes.page("secret.md", "Черновиками, getZebrafishName")
    found(notes, "текст")
    notes.page("secret.md", "Тайниками, Geheimnissen")
    assert (found(notes, "черновик zebrafish"), found(notes, "тайник")) == ([], ["secret.md"])
    notes.vault.forget("secret.md")
    notes.mem("purge", "--all", "--yes")
    assert not [
        word for word in ("ерновик", "айник", "eheimnis", "ebrafish") if word.encode() in cached_bytes(notes)
    ]
    assert found(notes, "текст") == ["kept.md"]
    with closing(sqlite3.connect(cache_file(notes.vault.root))) as db:
        terms = db.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, words, row)")
        assert terms.execute("SELECT term FROM terms").fetchall() == [("kept",), ("обычн",), ("текст",)]


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73", "\uff9e\u0316"])
def test_a_megabyte_of_combining_marks_does_not_stall_search(notes, marks):
    """In quadratic time this would take many minutes."""
    notes.page("marks.md", "heron a" + marks * (1_000_000 // len(marks.encode())))
    assert found(notes, "heron") == ["marks.md"]


@pytest.mark.parametrize("name", ["2026-03-14", "20260314", "2026_03_14", "March 14th, 2026", "2026/03/14"])
@pytest.mark.parametrize("query", ["2026-03-14", "20260314", "14 March"])
def test_a_day_finds_its_page_however_either_spells_it(notes, name, query):
    notes.page(f"{name}.md")
    notes.page("2026-03-15.md")
    assert found(notes, query) == [f"{name}.md"]


@pytest.fixture
def zone(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("a process cannot change its time zone on Windows")

    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


def test_day_words_mean_the_users_day(notes, zone):
    notes.now = datetime(2026, 12, 16, 2, tzinfo=UTC)
    for day in (14, 15, 16):
        notes.page(f"2026-12-{day}.md")
    notes.page("tea.md", created_at="2026-12-16T00:00:00Z")
    notes.page("dawn.md", created="2026-12-15T06:00")
    zone("PST8")
    assert set(found(notes, "today")) == {"2026-12-15.md", "tea.md", "dawn.md"}
    assert found(notes, "yesterday") == found(notes, "last monday") == ["2026-12-14.md"]
    assert found(notes, "tomorrow") == ["2026-12-16.md"]
    written_out = notes.vault.search("text on 2026-12-15", track=False)
    zone("JST-9")
    assert set(found(notes, "today")) == {"2026-12-16.md", "tea.md"}
    assert notes.vault.search("text on 2026-12-15", track=False) == written_out


def test_todays_page_comes_before_one_that_says_today(notes):
    notes.page("new.md", created="2026-06-01")
    notes.page("old.md", "Today, today.", created="2026-05-31")
    assert found(notes, "today") == ["new.md", "old.md"]
