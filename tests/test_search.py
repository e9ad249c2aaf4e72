"""Search by keyword."""

import os
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_cli import MemError
from ai_memory_cli.core.cache.database import cache_file
from ai_memory_cli.search.index import fulltext
from ai_memory_cli.search.index.stems import Stems

from .notes import ago

FILLER = "Plain words that fill the page and say very little about anything at all.\n\n"


def found(notes, query, **options):
    return [hit.path for hit in notes.vault.search(query, track=False, **options).hits]


def strong(notes, query):
    return [hit.path for hit in notes.vault.search(query, track=False).hits if not hit.weak]


def highlighted(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def cached_bytes(notes):
    return b"".join(file.read_bytes() for file in Path(cache_file(notes.vault.root)).parent.iterdir())


def test_a_hit_has_its_path_title_line_and_highlighted_prose(notes):
    body = f"# Bread\n\n{FILLER * 8}- **Feed** the [starter](https://example.com/x) daily."
    notes.page("bread.md", body, about="starter")
    result = notes.json("search", "starter")
    [hit] = result["hits"]
    assert (result["mode"], hit["path"], hit["title"]) == ("keyword", "bread.md", "Bread")
    assert "[starter]" in notes.read("bread.md").split("\n")[hit["line"] - 1]
    assert hit["snippet"].endswith("Feed the starter daily.")
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["starter"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("it's raining", "it's"),
        ("due on 2025-03-09", "2025-03-09"),
        ("due on 2025-03-09", "9 March 2025"),
        ("written in C++", "C++"),
        ("written in C#", "c#"),
        ("the pre-commit hook", "pre-commit"),
        ("the precommit hook", "pre-commit"),
        ("a friendly dog", "dog-friendly"),
        ("this AND that", "AND"),
        ("see a:b here", "a:b"),
        ("the WHO report", "what does the WHO do"),
        ("un café noir", "cafe"),
        ("un cafe noir", "café"),
        ("un cafe\u0301 noir", "café"),
        ("Søren in Łódź", "soren lodz"),
        ("die Straße", "strasse"),
        ("η Αθήνα", "αθηνα"),
        ("我们明天去北京开会", "北京"),
        ("数据库每天晚上自动备份", "数据库怎么备份"),
        ("東京でRustを勉強する", "rust"),
        ("내일 서울에서 만나요", "서울"),
        ("मुझे हिन्दी पसंद है", "हिन्दी"),
        ("great🥰news", "news"),
        ("she was running", "runs"),
        ("we bought a kettle", "buy"),
        ("the kubernetes cluster", "kube"),
        ("the kubernetes cluster", "ku*"),
    ],
)
def test_a_query_finds_the_page_and_shows_its_text_as_written(notes, text, query):
    notes.page("wanted.md", text)
    notes.page("other.md", "Vitamin C, a commit, 京都, हिम")
    [hit] = notes.vault.search(query).hits
    assert (hit.path, hit.snippet) == ("wanted.md", text.replace("e\u0301", "é"))
    assert hit.highlights


def test_no_query_is_an_error_or_costs_the_index(notes):
    notes.page("a.md", "near a star, 北京 and C++")
    found(notes, "star")
    file = Path(cache_file(notes.vault.root))
    with file.open("rb") as held:  # so that a new file could not get this one's number
        pieces = st.sampled_from(
            [*"\"'*():^-+{} \0\x02\x1f\ud800\u0301", "NEAR", "OR", "NOT", "a", "北", "body:", "0"]
        )

        @settings(max_examples=300)
        @given(
            st.lists(pieces | st.characters() | st.sampled_from(["may ", "31 ", "2025-", "in "])).map("".join)
        )
        def check(query):
            assert found(notes, query) in ([], ["a.md"])

        check()
        assert os.path.samestat(os.fstat(held.fileno()), file.stat())
    assert notes.json("search", '"')["hits"] == []


def test_bad_arguments_are_refused_in_a_line(notes):
    assert "limit is 4,096" in notes.mem("search", "a" * 4097, code=2).stderr
    assert "keyword, hybrid" in notes.mem("search", "a", "--mode", "fuzzy", code=2).stderr
    assert "mem embed" in notes.mem("search", "a", "--mode", "hybrid", code=1).stderr
    assert "from 0 up" in notes.mem("search", "a", "-n", "-1", code=2).stderr


def test_a_quoted_phrase_is_required(notes):
    notes.page("phrase.md", "The connection pool is full.")
    notes.page("apart.md", "A pool with a connection timeout.")
    assert found(notes, '"connection pool" timeout') == ["phrase.md"]
    assert found(notes, '"pool connection"') == []


def test_a_compound_that_one_page_has_does_not_hide_those_that_write_it_apart(notes):
    notes.page("exact.md", "Restart the mail-server on Sundays.")
    notes.page("joined.md", "Restart the mailserver on Mondays.")
    notes.page("apart.md", "Restart the server that holds our mail.")
    notes.page("router.md", "Restart the router. Restart it again.")
    notes.page("silent.md", "The server that holds our mail is in the attic, behind the boxes.")
    hits = found(notes, "restart mail-server")
    assert (set(hits[:2]), hits[2]) == ({"exact.md", "joined.md"}, "apart.md")
    assert "silent.md" in hits
    assert {"exact.md", "joined.md"} <= set(strong(notes, "restart mail-server")) <= set(hits[:3])
    assert set(found(notes, "mail-server")) == {"exact.md", "joined.md"}


def test_a_short_query_prefers_the_page_that_is_about_its_subject(notes):
    notes.page("about.md", f"Turn the compost.\n\n{FILLER * 3}Fill the bin.\n\n{FILLER * 3}" * 5)
    notes.page("passing.md", f"{FILLER * 15}A compost bin, and another compost bin.\n\n{FILLER * 15}")
    assert found(notes, "compost bin") == ["about.md", "passing.md"]


def test_titles_aliases_tags_file_names_and_properties_are_searched(notes):
    notes.page("zebra.md", title="Okapi", aliases="[Giraffe]", tags="[savanna]", keeper='"[[Wanjiru]]"')
    for query in ("zebra", "okapi", "giraffe", "savanna", "wanjiru"):
        assert [hit.snippet for hit in notes.vault.search(query).hits] == ["Some text."]
    assert found(notes, "episodic") == found(notes, "keeper") == []


def test_a_page_of_only_properties_shows_their_values(notes):
    notes.write("film.md", '---\ndirector:\n  - "[[Agnès Varda]]"\nyear: 1962\n---\n')
    assert notes.vault.search("varda").hits[0].snippet == "Agnès Varda · 1962"


def test_a_snippet_leaves_out_addresses_and_bookkeeping_unless_they_match(notes):
    text = "- See [[a/b|the otter]], [[river|wild.river]], https://example.com/holt and ![map](x.png)."
    notes.page("a.md", f"{text}\n  id:: 65f1")
    assert notes.vault.search("otter").hits[0].snippet == "See the otter, river, example.com and map."
    assert "https://example.com/holt" in notes.vault.search("holt").hits[0].snippet
    notes.page("b.md", "- ## The [stoat](https://example.com/stoat) and [[its den|wild.stoat]]", title="Den")
    assert notes.vault.search("stoat").hits[0].snippet == "The stoat and its den"
    assert "id:: 65f1" in notes.vault.search("65f1").hits[0].snippet


def test_the_page_that_the_query_names_comes_first(notes):
    notes.page("mentions.md", "The graph view is a view of the graph. Open the graph view.")
    notes.page("named.md", FILLER * 5, title="Graph view")
    assert found(notes, "graph view") == ["named.md", "mentions.md"]


def test_a_page_with_every_word_is_a_hit_however_far_behind(notes):
    notes.page("main.md", "Badger. " * 20, title="Badger")
    notes.page("aside.md", f"{FILLER * 100}One badger.")
    for number in range(8):
        notes.page(f"{number}.md", "Badger, badger.")
    assert found(notes, "badger")[-1] == "aside.md"


def test_words_together_beat_words_apart(notes):
    notes.page("apart.md", f"red {FILLER * 6} panda")
    notes.page("together.md", f"red panda {FILLER * 6}")
    assert found(notes, "red panda") == ["together.md", "apart.md"]


def test_a_date_in_the_query_favours_pages_of_that_time(notes):
    notes.page("a.md", "Budget meeting.", created_at="2026-01-10")
    notes.page("b.md", "Budget meeting.", created="2026-03-10")
    notes.page("daily/2026-05-31.md", "Budget meeting.")
    assert found(notes, "budget meeting in January")[0] == "a.md"
    assert found(notes, "budget meeting, March 2026")[0] == "b.md"
    assert found(notes, "budget last week")[0] == "daily/2026-05-31.md"
    assert found(notes, "what did I do yesterday") == ["daily/2026-05-31.md"]
    assert found(notes, "what happened on 10 March") == ["b.md"]
    assert found(notes, "volcano in January") == []


def test_common_words_are_no_answer_and_rank_first_together(notes):
    for number in range(4):
        notes.page(f"{number}.md", f"A long {FILLER * 6} time.")
    assert strong(notes, "long time japan") == []
    notes.page("together.md", "A long time.")
    assert found(notes, "long time japan")[0] == "together.md"


def test_an_answer_in_the_trash_does_not_vouch_for_live_pages(notes):
    notes.page("answer.md", "Renew the passport at the embassy.")
    notes.page("stray.md", "Renew, renew, renew.", title="Renew")
    notes.vault.forget("answer.md")
    results = notes.vault.search("renew passport embassy")
    assert [hit.weak for hit in results.hits] == [True]
    assert [page.path for page in results.in_trash] == ["answer.md"]


def test_results_follow_the_files_at_once(notes):
    notes.page("a.md", "apple")
    assert found(notes, "apple") == ["a.md"]
    notes.page("a.md", "peach")
    assert (found(notes, "apple"), found(notes, "peach")) == ([], ["a.md"])
    (notes.root / "a.md").rename(notes.root / "b.md")
    assert found(notes, "peach") == ["b.md"]
    (notes.root / "b.md").unlink()
    assert found(notes, "peach") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_line_is_right_deep_in_a_long_page_and_after_a_write(notes, newline):
    notes.write("a.md", f"---\ntier: episodic\n---\n{FILLER * 900}needle\n{FILLER}".replace("\n", newline))
    for _ in range(2):
        [hit] = notes.vault.search("needle").hits
        assert notes.read("a.md").split(newline)[hit.line - 1] == "needle"
        notes.vault.touch("a.md")


def test_an_unreadable_page_is_found_and_reported(notes):
    notes.write("yaml.md", "---\ntitle: Plan: two\n---\nThe walrus.\n")
    notes.write("latin.md", "Café walrus".encode("cp1252"))
    results = notes.vault.search("walrus")
    assert {(hit.path, hit.line) for hit in results.hits} == {("yaml.md", 4), ("latin.md", 1)}
    assert {problem.path for problem in results.problems} == {"yaml.md", "latin.md"}


def test_filters_reach_past_better_pages(notes):
    for number in range(120):
        notes.page(f"n{number}.md", "otter otter otter")
    notes.page("deep/x.md", f"otter {FILLER * 9}", age=200, tags="[river]", tier="semantic")
    for only in ({"tag": "river"}, {"tier": "semantic"}, {"path": "deep/"}, {"cold": True}):
        assert found(notes, "otter", **only) == ["deep/x.md"]
    assert len(found(notes, "otter")) == 10
    assert len(found(notes, "otter", limit=110)) == 110
    assert found(notes, "otter", limit=0) == []


def test_retention_breaks_ties_and_no_more(notes):
    notes.page("a-old.md", "heron", age=300)
    notes.page("b-new.md", "heron")
    assert found(notes, "heron") == ["b-new.md", "a-old.md"]
    notes.page("a-old.md", "heron heron", age=300)
    notes.page("b-new.md", "heron egret", salience=50)
    assert found(notes, "heron") == ["a-old.md", "b-new.md"]


def test_an_expired_page_is_left_out_unless_pinned(notes):
    notes.page("gone.md", "voucher", expires_at=ago(1))
    notes.page("pinned.md", "voucher", expires_at=ago(1), pinned="true")
    assert found(notes, "voucher") == ["pinned.md"]


def test_hits_count_as_reads_and_change_no_file(notes):
    notes.page("hit.md", "lynx")
    notes.page("miss.md")
    before = notes.snapshot()
    notes.mem("search", "lynx", "--no-track")
    assert notes.info("hit.md").access_count == 0
    notes.mem("search", "lynx")
    assert [notes.info(path).access_count for path in ("hit.md", "miss.md")] == [1, 0]
    assert notes.snapshot() == before


def test_a_trashed_page_is_named_with_a_command_that_restores_it(notes):
    notes.page("old/tax.md", "# Tax return\nDeadline.", age=200)
    notes.page("weak.md", f"One tax {FILLER * 3}", age=200)
    notes.page("live.md", "A tax return.")
    notes.vault.sweep()
    results = notes.vault.search("tax return", limit=2)
    assert [hit.path for hit in results.hits] == ["live.md"]
    assert [(page.path, page.title) for page in results.in_trash] == [("old/tax.md", "Tax return")]
    assert found(notes, "deadline", trash=True) == [".trash/old/tax.md"]
    assert notes.vault.sweep().revived == ()
    command = notes.mem("search", "deadline").stderr.partition("Tax return. mem ")[2].split("\n")[0]
    notes.mem(*command.split())
    assert found(notes, "deadline") == ["old/tax.md"]


@pytest.mark.parametrize("searches_the_trash", [False, True])
def test_a_purged_page_leaves_no_word_in_the_cache(notes, searches_the_trash):
    notes.page("kept.md", "ordinary")
    notes.page("secret.md", "qqdraftword")
    found(notes, "ordinary")
    notes.page("secret.md", "zzfinalword", title="xxtitleword")
    found(notes, "ordinary")
    notes.vault.forget("secret.md")
    if searches_the_trash:
        found(notes, "ordinary")
    assert b"zzfinalword" in cached_bytes(notes)
    notes.mem("purge", "--all", "--yes")
    assert not [word for word in (b"draftword", b"finalword", b"titleword") if word in cached_bytes(notes)]
    assert found(notes, "ordinary") == ["kept.md"]


def test_a_sweep_builds_no_full_text(notes):
    notes.page("a.md", "unindexed", age=200)
    notes.vault.sweep()
    assert b"unindexed" not in cached_bytes(notes)


def test_a_damaged_index_is_rebuilt(notes):
    notes.page("a.md", "marmot")
    found(notes, "marmot")
    db = sqlite3.connect(cache_file(notes.vault.root))
    with db:
        db.execute("UPDATE words_data SET block = x'ffffffffffff'")
    db.close()
    assert found(notes, "marmot") == ["a.md"]


def test_threads_that_write_and_search_each_find_their_own_page(notes):
    def work(number):
        notes.page(f"{number}.md", f"token{number}x")
        return found(notes, f"token{number}x")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(60))) == [[f"{number}.md"] for number in range(60)]


def test_a_page_cannot_drive_the_terminal(notes):
    notes.page("a.md", "# fix [/etc] mount\nmount \x1b[31m \x02 \x03 :smile:")
    done = notes.mem("search", "mount")
    assert done.stdout == "a.md:6: fix [/etc] mount: mount \ufffd[31m :smile:\n"
    assert re.fullmatch(r"To search by meaning too, run .*`mem embed`\.\n", done.stderr)


def test_an_index_from_other_stemmers_is_rebuilt_though_no_page_has_changed(notes, monkeypatch):
    class Unstemmed(Stems):
        def of(self, text):
            return text

    notes.page("a.md", "Полка с книгами.")
    with monkeypatch.context() as older:
        older.setattr(fulltext, "stemmers_version", lambda: "0")
        older.setattr(fulltext, "stems_for", Unstemmed)
        for _ in range(2):  # a file that was only just written is read once more
            notes.mem("list")
        assert found(notes, '"книга"') == []
    assert found(notes, '"книга"') == ["a.md"]


def test_a_warm_keyword_search_loads_nothing_heavy(notes):
    notes.page("a.md", "stoat")
    for _ in range(2):  # a file that was only just written is read once more
        notes.mem("search", "stoat")
    command = [sys.executable, "-X", "importtime", "-m", "ai_memory_cli", "search", "stoat", "--json"]
    log = subprocess.run(command, cwd=notes.root, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sqlite3" in loaded
    assert loaded.isdisjoint({"numpy", "onnxruntime", "huggingface_hub", "yaml", "rich"})
    assert not any(name.endswith((".packing", ".secrets")) for name in loaded)


def test_passages_are_the_pages_own_text_best_first(notes):
    notes.page("a.md", f"{FILLER * 8}# Ibex\n\nThe **ibex** climbs.\n\n{FILLER * 8}")
    notes.page("b.md", f"An ibex. {FILLER * 3} It climbs.")
    pack = notes.vault.context("ibex climbs")
    assert [part.path for part in pack.parts] == ["a.md", "b.md"]
    assert "\n> The **ibex** climbs." in pack.text
    assert notes.read("a.md").split("\n")[pack.parts[0].line - 1] == "# Ibex"


def test_links_are_out_back_or_broken(notes):
    notes.page("hub.md", "[[leaf]], [[nowhere]], [[old]], ![[photo.png]] and [web](https://example.com)")
    notes.page("a/leaf.md", "[up](../hub.md)")
    notes.page("old.md")
    notes.vault.forget("old.md")
    result = notes.json("links", "hub")
    assert (result["out"], result["back"]) == (["a/leaf.md"], ["a/leaf.md"])
    assert [tuple(link.values()) for link in result["broken"]] == [
        ("nowhere", None),
        ("old", ".trash/old.md"),
    ]
    assert notes.mem("links", "leaf").stdout == "out   hub.md\nback  hub.md\n"
    assert notes.info("hub.md").access_count == 0
    with pytest.raises(MemError, match="No page"):
        notes.vault.links("absent")
