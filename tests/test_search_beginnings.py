"""Words found from their beginnings, languages written in syllables, and days in a vault's own format."""

import json

import pytest

from .test_search import found, highlighted, strong

VIETNAMESE = [
    "Sáng nay tôi đi chợ mua rau và cá cho cả nhà. Giá rau năm nay cao hơn năm trước rất nhiều, nên mẹ bảo "
    "tôi trồng thêm rau ở sau vườn và học cách làm phân bón từ lá cây.",
    "Máy tính của công ty bị hỏng ổ đĩa. Anh quản trị đã sao lưu dữ liệu sang máy chủ mới, rồi cài lại hệ "
    "điều hành trong một buổi chiều. Mọi người làm việc bình thường từ hôm sau.",
    "Con gái tôi bắt đầu học đàn vào mùa thu. Cô giáo nói cháu có tai nghe tốt, nhưng cần tập đều mỗi ngày "
    "nửa giờ thì tay mới quen với phím đàn.",
]


@pytest.mark.parametrize(
    ("language", "word"),
    [
        *((None, word) for word in ("configuration", "running", "hoping", "studying", "sensibility")),
        *((None, word) for word in ("keyboard", "deployment", "analysis", "universities", "Régulation")),
        (None, "Книгами"),
        (None, "getInvoiceDueDate"),
        ("de", "Häusern"),
        ("tr", "kitaplarımızdan"),
    ],
)
def test_every_beginning_of_a_word_finds_it(notes, language, word):
    notes.configure(f'search.languages = ["{language}"]' if language else "")
    notes.page("a.md", f"… {word} …")
    notes.page("b.md", "A key to run and hop, and a con to study and deploy.")
    for end in range(1, len(word) + 1):
        for query in (word[:end], f"{word[:end]}*"):
            assert "a.md" in found(notes, query), query


def test_typing_a_query_never_loses_its_page(notes):
    notes.page("a.md", "The configuration for running it.")
    typed = "configuration for running"
    assert all(found(notes, typed[:end]) == ["a.md"] for end in range(1, len(typed) + 1))
    assert highlighted(notes.vault.search("runn* configura").hits[0]) == ["configuration", "running"]


def test_a_longer_word_is_only_a_weak_hit_for_a_word_that_the_vault_has(notes):
    notes.page("long.md", "Category, category and category.", title="Category")
    notes.page("word.md", "We have fed the cat, and then we went out for a walk.")
    assert (found(notes, "cat"), strong(notes, "cat")) == (["word.md", "long.md"], ["word.md"])
    assert found(notes, '"cat"') == ["word.md"]


def test_a_stem_alone_does_not_match_a_longer_beginning(notes):
    notes.page("a.md", "A run.")
    assert found(notes, "runw") == found(notes, "runw*") == []


def test_syllables_of_other_words_are_no_answer(notes):
    for number, text in enumerate(VIETNAMESE):
        notes.page(f"{number}.md", text)
    # It asks about school holidays. The first page has five of its syllables, each in another word.
    unanswered = "Nhà trường cho học sinh nghỉ bao nhiêu ngày trong năm?"
    assert "0.md" in found(notes, unanswered) and strong(notes, unanswered) == []
    assert strong(notes, "Ai đã sao lưu dữ liệu của công ty?") == strong(notes, "ổ đĩa") == ["1.md"]


def test_a_list_of_short_words_still_answers_to_any_two_of_them(notes):
    notes.page("shop.md", "milk " + "eggs ham jam bread rum figs " * 10 + "salt")
    assert strong(notes, "salt milk") == ["shop.md"]


@pytest.mark.parametrize("day_format", ["YYYY/MM-MMMM/DD", "YY-MM-DD", "DDMMYYYY"])
def test_today_is_found_in_any_format_even_one_set_after_the_index_was_built(notes, day_format):
    settings = json.dumps({"folder": "days", "format": day_format})
    notes.write(".obsidian/daily-notes.json", settings)
    path = notes.vault.today("Rang the bank.").path
    notes.write(path, "Rang the bank.")
    notes.write(".obsidian/daily-notes.json", json.dumps({"folder": "days", "format": "[week] ww"}))
    found(notes, "bank")
    notes.write(".obsidian/daily-notes.json", settings)
    assert found(notes, "today") == [path]
    notes.wait(days=1)
    assert (found(notes, "yesterday"), found(notes, "today")) == ([path], [])
