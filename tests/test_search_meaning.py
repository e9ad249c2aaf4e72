"""Search by meaning, with the real model. The first run downloads it."""

import http.server
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from ai_memory_cli import MemError, Vault
from ai_memory_cli.core.cache.database import cache_file, discard
from ai_memory_cli.core.values.settings import SearchSettings
from ai_memory_cli.search.embed import fetch

VET = "The veterinarian gave our puppy his vaccination."


@pytest.fixture(scope="session")
def model():
    """Fetched before any test moves the cache folder, so the hub client keeps it between runs."""
    pytest.importorskip("onnxruntime", reason="the `semantic` extra is not installed")
    return fetch(os.getcwd(), SearchSettings())


@pytest.fixture
def pets(notes, model):
    notes.page("a.md", VET)
    notes.page("b.md", "Quarterly revenue rose, and the board approved the budget.")
    notes.page("c.md", "Simmer the lentils with cumin for twenty minutes.")
    return notes


def found(notes, query, **options):
    return [hit.path for hit in notes.vault.search(query, track=False, **options).hits]


def paragraphs(numbers):
    return "\n\n".join(f"Paragraph {n}. " + "The harbour wall was mended with granite. " * 7 for n in numbers)


def copy_model(model, folder):
    folder.mkdir()
    shutil.copy(model.tokenizer, folder)
    return Path(shutil.copy(model.weights, folder / "model.onnx"))


def test_a_query_that_shares_no_word_with_its_page_finds_it(pets, model):
    hub = {"HF_HUB_CACHE": str(Path(model.tokenizer).parents[3])}
    assert pets.json("search", "dog doctor")["hits"] == []
    assert pets.json("embed", env=hub)["embedded"] == 3
    result = pets.json("search", "dog doctor")
    assert (result["mode"], result["notice"]) == ("hybrid", None)
    assert [(hit["path"], hit["snippet"]) for hit in result["hits"]] == [("a.md", VET)]
    assert pets.json("search", "dog doctor", "--mode", "keyword")["hits"] == []


def test_a_page_named_by_the_query_comes_first_though_its_name_has_no_vector(pets):
    pets.page("Puppy vaccination.md", "Tuesday, 14:30.")
    pets.vault.embed()
    assert found(pets, "puppy vaccination") == ["Puppy vaccination.md", "a.md"]


def test_nothing_relevant_is_nothing(pets):
    pets.page("commit.md", "9f3a7c1e5b20d4")
    pets.vault.embed()
    assert found(pets, "9f3a7c1e5b20d4") == ["commit.md"]
    for query in ("orbital mechanics of comets", "7c9e3a1f4d02b5", "", "?", '"dog doctor"'):
        assert found(pets, query) == []


def test_filters_and_the_trash_hold_for_meaning_too(pets):
    pets.vault.embed()
    assert found(pets, "dog doctor", tier="semantic") == []
    pets.vault.forget("a.md")
    results = pets.vault.search("dog doctor")
    assert (results.hits, [page.path for page in results.in_trash]) == ((), ["a.md"])


def test_only_new_text_is_embedded(pets):
    pets.page("long.md", paragraphs(range(5)))
    assert pets.vault.embed().embedded == 8
    pets.vault.touch("long.md")
    (pets.root / "long.md").rename(pets.root / "moved.md")
    pets.vault.forget("b.md")
    assert pets.vault.embed().embedded == 0
    pets.page("moved.md", paragraphs([0, 99, 1, 2, 3, 4]))
    assert pets.vault.embed().embedded == 1


def test_search_embeds_a_few_changes_and_does_not_wait_for_many(pets):
    pets.vault.embed()
    pets.page("car.md", "The mechanic replaced the brake pads on my sedan.")
    assert found(pets, "automobile repair") == ["car.md"]
    for number in range(200):
        pets.page(f"many/{number}.md", f"Entry token{number}x.")
    results = pets.vault.search("token7x")
    assert results.notice == "136 pages are found by keyword only. `mem embed` catches up."
    assert results.hits[0].path == "many/7.md"
    assert pets.vault.embed().embedded == 136


def test_an_interrupted_run_keeps_what_it_did(pets):
    for number in range(200):
        pets.page(f"many/{number}.md", f"Entry {number}.")

    def interrupt(label, done, total):
        if label == "Embedding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Vault(pets.root, progress=interrupt).embed()
    assert pets.vault.embed().embedded == 203 - 128


def test_search_stays_hybrid_when_the_index_is_lost(pets):
    pets.vault.embed()
    discard(cache_file(pets.vault.root))
    assert found(pets, "dog doctor") == ["a.md"]


def test_a_purge_removes_that_pages_vectors_and_no_others(pets):
    pets.vault.embed()
    pets.vault.touch("b.md")
    pets.vault.forget("a.md")
    pets.mem("purge", "--all", "--yes")
    with closing(sqlite3.connect(cache_file(pets.vault.root))) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (2,)
    assert pets.vault.embed().embedded == 0


def test_a_model_in_a_folder_works_until_it_is_damaged(pets, model, tmp_path):
    weights = copy_model(model, tmp_path / "model")
    pets.vault.embed()
    pets.vault.config("search.model", "../model")
    assert pets.vault.search("puppy").mode == "keyword"
    assert pets.vault.embed().embedded == 3
    assert found(pets, "dog doctor") == ["a.md"]
    weights.write_bytes(weights.read_bytes()[:100_000])
    results = pets.vault.search("puppy")
    assert (results.mode, len(results.hits)) == ("keyword", 1)
    assert "cannot be run" in results.notice
    assert pets.mem("embed", code=1).stderr.count("\n") == 1
    weights.unlink()
    with pytest.raises(MemError, match="must hold"):
        pets.vault.embed()


class BrokenHub(http.server.BaseHTTPRequestHandler):
    """Promises more bytes than it sends."""

    def do_HEAD(self):
        self.server.seen.append(f"{self.path} {self.headers['User-Agent']}")
        self.send_response(self.server.status)
        for name, value in {"Content-Length": 999, "ETag": '"abc"', "X-Repo-Commit": "a" * 40}.items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize("status", [200, 403])
def test_a_failed_download_is_two_lines_and_leaves_keyword_search(notes, tmp_path, status):
    pytest.importorskip("onnxruntime", reason="the `semantic` extra is not installed")
    notes.page("a.md", VET)
    with http.server.HTTPServer(("127.0.0.1", 0), BrokenHub) as hub:
        hub.status, hub.seen = status, []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "127.0.0.1"}
        env |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
        first, second = notes.mem("embed", code=1, env=env).stderr.splitlines()
        asked = list(hub.seen)
        assert notes.json("search", "puppy", env=env)["hits"][0]["path"] == "a.md"
        hub.shutdown()
    assert first.startswith("Cannot download") and second.startswith("Keyword search still works")
    assert asked == hub.seen
    assert asked and all("/resolve/" in request and "agent" not in request for request in asked)


def test_without_the_extra_search_is_by_keyword_and_says_how_to_get_more(notes):
    notes.page("a.md", VET)
    program = "import sys; sys.modules['onnxruntime'] = None; import ai_memory_cli.cli.start as m; m.main()"
    for arguments, code in ((["search", "puppy"], 0), (["embed"], 1)):
        done = subprocess.run(
            [sys.executable, "-c", program, *arguments], cwd=notes.root, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout.startswith("a.md")) == (code, not code)
        [line] = done.stderr.splitlines()
        assert ".[semantic]" in line


def test_offline_a_cached_model_with_only_full_weights_is_used(pets, model, tmp_path):
    repository = tmp_path / "hub/models--someone--model"
    snapshot = repository / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40, encoding="utf-8")
    shutil.copy(model.tokenizer, snapshot)
    pets.configure('search.model = "someone/model"')
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert "Cannot download" in pets.mem("embed", code=1, env=offline).stderr
    copy_model(model, snapshot / "onnx")
    assert pets.json("embed", env=offline)["embedded"] == 3


def test_a_change_of_languages_keeps_the_model_and_its_vectors(pets):
    pets.vault.embed()
    pets.vault.config("search.languages", "en,de")
    assert found(pets, "dog doctor") == ["a.md"]
    assert pets.vault.embed().embedded == 0


def test_meaning_alone_makes_a_strong_hit_only_in_a_language_that_the_model_reads(pets):
    """To an English model, any two Russian sentences are alike."""
    pets.page("soup.md", "Суп из чечевицы варить двадцать минут, потом добавить соль.")
    pets.page("tax.md", "Налоговую декларацию нужно подать до конца апреля.")
    pets.vault.embed()
    assert [(hit.path, hit.top) for hit in pets.vault.search("dog doctor").hits] == [("a.md", True)]
    assert found(pets, "расписание поездов до Владивостока и обратно") == ["tax.md"]
    assert pets.vault.search("расписание поездов до Владивостока и обратно").hits[0].weak
    assert found(pets, "орбиты далёких комет") == []
    assert [(hit.path, hit.top) for hit in pets.vault.search("как варить суп").hits] == [("soup.md", True)]
