import json
import math
import re
import shutil
import sqlite3
import tarfile
from contextlib import closing

import frontmatter
import pytest

from ai_memory_cli.core.values.errors import MemError, UsageError
from ai_memory_cli.features.importers.reading import MAX_RECORDS, MAX_SOURCE_BYTES
from ai_memory_cli.notes.projects import project_of

from . import sources
from .made_up_secrets import made_up
from .notes import ago
from .sources import BUILDERS, database, entity, json_lines, sql_time, write

every_kind = pytest.mark.parametrize("kind", BUILDERS)


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def by_title(notes):
    return {page.title: page for page in notes.vault.list().pages}


def header(notes, page):
    """By another parser than mem's."""
    return frontmatter.loads(notes.read(page.path)).metadata


@every_kind
def test_an_import_can_be_previewed_and_repeated_and_leaves_its_source(notes, source, kind):
    path = BUILDERS[kind](source)
    theirs, before = contents(source), notes.snapshot()
    preview = notes.vault.import_from(kind, path, dry_run=True)
    assert notes.snapshot() == before
    done = notes.vault.import_from(kind, path)
    assert (done.problems, done) == ((), preview._replace(dry_run=False))
    assert sorted(done.imported) == sorted(page.path for page in notes.vault.list().pages)
    assert len(done.imported) >= 3
    after = notes.snapshot()
    again = notes.vault.import_from(kind, path)
    assert (again.imported, again.existing) == ((), len(done.imported))
    notes.vault.sync()
    assert notes.snapshot() == after
    assert contents(source) == theirs


@every_kind
def test_no_secret_reaches_a_file_or_the_cache(notes, source, tmp_path, kind):
    line, secret = made_up()["stripe"]
    done = notes.vault.import_from(kind, BUILDERS[kind](source, line))
    assert done.redacted == ("stripe-key",)
    assert notes.vault.search("redacted stripe", mode="keyword").hits
    for file, data in (contents(notes.root) | contents(tmp_path / "cache")).items():
        assert secret[8:].lower().encode() not in (bytes(file) + data).lower()


def test_private_text_reaches_no_page_and_no_name(notes, source):
    memories = json_lines(source / "a", {"memory": "Ann <private>has gout</private> likes tea"})
    assert notes.vault.import_from("mem0", memories).redacted == ("private",)
    assert "likes tea" in str(notes.snapshot()) and "gout" not in str(notes.snapshot())


def test_a_secret_in_a_name_or_under_a_telling_key_is_redacted(notes, source):
    key = made_up()["github"][1]
    notes.vault.import_from(
        "mcp-memory", json_lines(source / "a", entity(key), sources.relation("b", key, key))
    )
    notes.vault.import_from("claude-memory", write(source / "memory" / f"{key}.md", "Text.").parent)
    notes.vault.import_from(
        "mem0", json_lines(source / "b", {"memory": "M", "metadata": {"password": key[4:]}})
    )
    assert len(notes.vault.list().pages) == 4
    assert key[4:].lower() not in str(notes.snapshot()).lower()


def test_an_ai_memory_page_scores_as_it_did_there(notes, source, tmp_path):
    (repo := tmp_path / "shop").mkdir()
    done = notes.vault.import_from("ai-memory", sources.ai_memory(source, repo=repo))
    pages = {page.path.removeprefix("imported/ai-memory/"): page for page in notes.vault.list().pages}
    assert {path: page.reason for path, page in pages.items()} == {
        "shop/sessions/one.md": "warm",
        "shop/sessions/old.md": "cold",
        "shop/decisions/queue.md": "protected-tier",
        "shop/notes/row.md": "protected-tier",
        "shop/_slots/focus.md": "pinned",
        "_global/_rules/style.md": "pinned",
    }
    assert (done.skipped, done.cold) == (1, 1)
    one, queue, style = map(
        pages.get, ("shop/sessions/one.md", "shop/decisions/queue.md", "_global/_rules/style.md")
    )
    assert one.score == pytest.approx(1.5 * math.exp(-0.02 * 180) + 0.6 * math.log(13) * math.exp(-0.04 * 2))
    assert queue.score == pytest.approx(math.exp(-0.02 * 30))
    assert (one.title, one.tags, queue.title) == ("First session", ("ops",), "The queue")
    assert queue.expires_at.day == 11
    assert header(notes, one)["accessed_by"] == ["claude", "codex"]
    assert "sources" not in header(notes, one)
    assert (header(notes, one)["project"], header(notes, style)["project"]) == (
        project_of(repo).ids[0],
        "global",
    )
    assert style.path in str(notes.vault.links(one.path))
    assert pages["shop/notes/row.md"].tags == ("db",)


def test_one_ai_memory_project_comes_from_its_folder_or_its_archive(notes, source, tmp_path):
    shop = sources.ai_memory(source) / "wiki" / str(sources.WORKSPACE) / str(sources.SHOP)
    assert len(notes.vault.import_from("ai-memory", shop).imported) == 5
    assert notes.vault.import_from("ai-memory", source).imported == (
        "imported/ai-memory/_global/_rules/style.md",
    )
    with tarfile.open(tmp_path / "copy-bundle.tar.gz", "w:gz") as archive:
        archive.add(shop, ".")
        archive.add(shop / "_slots/focus.md", "../../../../outside.md")
    done = notes.vault.import_from("ai-memory", tmp_path / "copy-bundle.tar.gz")
    assert notes.info("imported/ai-memory/copy/sessions/old.md").reason == "cold"
    assert len(done.imported) == 6
    assert all(path.startswith("imported/ai-memory/copy/") and ".." not in path for path in done.imported)


def test_engram_keeps_links_and_pins_and_skips_what_it_hides(notes, source):
    done = notes.vault.import_from("engram", sources.engram(source))
    remark, deploys, office = (page for _, page in sorted(by_title(notes).items()))
    assert (len(done.imported), done.skipped) == (3, 3)
    assert (deploys.reason, deploys.score) == ("warm", pytest.approx(math.exp(-0.2)))
    assert (office.reason, office.salience) == ("pinned", 1.6)
    assert remark.expires_at.day == 6
    assert office.path in str(notes.vault.links(deploys.path))
    assert notes.read(deploys.path).count("[[") == 1


@pytest.mark.parametrize("state", ["closed", "running", "copied while running"])
def test_engrams_database_gives_its_fsrs_state_and_is_left_as_it_was(notes, source, tmp_path, state):
    notes.configure('model = "fsrs"')
    fsrs = {"fsrs_stability": 40.0, "fsrs_difficulty": 3.5, "fsrs_storage_strength": 2.0, "fsrs_reps": 4}
    fsrs |= {"fsrs_lapses": 1, "fsrs_last_review_at": sql_time(40), "embedding": b"\xff\x00"}
    reads = {"tags": '["ops"]', "access_count": 3, "last_accessed_at": sql_time(40)}
    row = {"id": 1, "content": "Old", "created_at": sql_time(90)} | fsrs | reads
    with closing(sqlite3.connect(database(source / "memory.db", memories=[row]))) as running:
        running.create_function("libsql_vector_idx", 1, lambda vector: vector, deterministic=True)
        running.execute("CREATE INDEX vectors ON memories(libsql_vector_idx(embedding))")
        running.execute("UPDATE memories SET content = 'Studied'")
        running.commit()
        if state == "closed":
            running.close()
        elif state != "running":
            source = shutil.copytree(source, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
        before = {file: file.stat().st_size for file in source.iterdir()}
        notes.vault.import_from("engram", source)
        assert {file: file.stat().st_size for file in source.iterdir()} == before
    page = by_title(notes)["Studied"]
    assert page.score == pytest.approx(0.7 * 0.9 + 0.3 * 2 / 10)  # retrieval is 0.9 after `stability` days
    assert (page.tags, page.access_count, header(notes, page)["fsrs_lapses"]) == (("ops",), 3, 1)


def test_each_entity_of_a_graph_is_one_semantic_page_with_its_relations(notes, source):
    notes.vault.import_from("mcp-memory", sources.mcp_memory(source).parent)
    pages = by_title(notes)
    assert {title: page.tier for title, page in pages.items()} == dict.fromkeys(
        ("Shop API", "C++", "C#"), "semantic"
    )
    text = notes.read(pages["Shop API"].path)
    assert "- Runs on port 8080\n- Has two replicas\n" in text
    assert "- calls Nowhere\n" in text
    links = str(notes.vault.links("Shop API"))
    assert pages["C++"].path in links
    assert pages["C#"].path not in links


def test_mem0_keeps_dates_and_only_a_runs_memories_fade(notes, source):
    done = notes.vault.import_from("mem0", sources.mem0(source))
    pages = by_title(notes)
    assert "updated_at: 2025-01-01T10:00:00Z" in notes.read(pages["Prefers short answers"].path)
    assert (pages["Prefers short answers"].tier, pages["Is debugging"].reason, done.cold) == (
        "semantic",
        "cold",
        1,
    )
    assert pages["Is debugging"].tags == ("work",)
    assert pages["Has a coupon"].expires_at.isoformat().startswith("2026-07-01T23:59")
    assert header(notes, pages["Has a coupon"])["metadata"] == {"note": "Prefers short answers"}


def test_a_rule_for_a_tag_counts_in_what_is_called_cold(notes, source):
    notes.configure('[[rules]]\ntag = "work"\npinned = true')
    assert notes.vault.import_from("mem0", sources.mem0(source), dry_run=True).cold == 0


def test_mem0s_markdown_export_may_have_rules_in_its_text(notes, source):
    blocks = [
        f"---\nid: {name}\ncreated_at: {ago(5)}\ntype: \nfiles: a.py\ncategories: ops, db\n---\n{text}\n\n"
        for name, text in (("a", "One\n---\nstill one"), ("b", "Two"))
    ]
    notes.vault.import_from("mem0", write(source / "mem0-export-shop-2026-05-30.md", "".join(blocks)))
    pages = by_title(notes)
    assert (sorted(pages), pages["Two"].tags) == (["One", "Two"], ("ops", "db"))
    assert notes.read(pages["One"].path).endswith("One\n---\nstill one\n")
    assert header(notes, pages["Two"])["project"] == "shop"


def test_claudes_memories_find_their_project_and_need_no_valid_yaml(notes, source, tmp_path):
    (repo := tmp_path / "my_shop.v2").mkdir()
    sources.claude_memory(source, project=re.sub("[^A-Za-z0-9]", "-", str(repo.resolve())))
    write(source / "projects/-gone/memory/MEMORY.md", "# Notes\n\nThe build needs 8 GB.\n")
    notes.vault.import_from("claude-memory", source)
    pages = by_title(notes)
    assert sorted(pages) == ["Deploys: the rule", "MEMORY", "Testing", "plain"]
    testing = header(notes, pages["Testing"])
    assert (testing["project"], testing["type"], testing["tier"]) == (
        project_of(repo).ids[0],
        "feedback",
        "semantic",
    )
    assert f"updated_at: {ago(300)}" in notes.read(pages["Testing"].path)
    assert pages["Deploys: the rule"].path in str(notes.vault.links("Testing"))


def test_a_page_that_was_moved_or_purged_comes_again_only_when_asked(notes, source):
    path = sources.mem0(source)
    moved, purged, _ = notes.vault.import_from("mem0", path).imported
    (notes.root / moved).rename(notes.root / "mine.md")
    (notes.root / purged).unlink()
    assert notes.vault.import_from("mem0", path).imported == ()
    assert notes.vault.import_from("mem0", path, again=True).imported == (moved, purged)


def test_an_import_that_was_cut_short_is_finished_and_no_page_is_overwritten(notes, source):
    mine = notes.write("imported/claude-memory/nowhere-shop/plain.md", "Mine.")
    done = notes.vault.import_from("claude-memory", sources.claude_memory(source))
    assert (len(done.imported), len(done.problems), mine.read_bytes()) == (2, 1, b"Mine.")
    shutil.rmtree(notes.root / ".mem/imported")
    mine.unlink()
    notes.wait(3)
    done = notes.vault.import_from("claude-memory", source)
    assert (len(done.imported), done.existing, done.problems) == (1, 2, ())


def test_bad_records_are_named_and_the_rest_go_on(notes, source):
    lines = [
        {"id": 1, "content": "Good"},
        '{"id": 2, "cont',
        {"id": 3},
        [4],
        {"content": "x", "created_at": "soon"},
    ]
    file = json_lines(source / "e.jsonl", *lines, {"content": "Half \ud83d"})
    file.write_bytes(file.read_bytes() + b'\n{"content": "caf\xe9"}')
    done = notes.mem("import", "engram", file, code=1)
    assert sorted(by_title(notes)) == ["Good", "Half ?"]
    causes = (
        "2: is not valid JSON",
        "3: has no text",
        "4: is not a JSON object",
        "5: its `created_at`",
        "7: is not UTF-8",
    )
    assert [cause for cause in causes if f"e.jsonl:{cause}" not in done.stderr] == []


def test_a_records_text_cannot_set_a_key(notes, source):
    title = 'a: "b"\u2028\x85\npinned: true'
    file = json_lines(
        source / "m", entity(title, "---\npinned: true\n---") | {"entityType": "x\ntier: working"}
    )
    notes.vault.import_from("mcp-memory", file)
    (page,) = notes.vault.list().pages
    assert (page.reason, header(notes, page)["type"]) == ("protected-tier", "x\ntier: working")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_reads_the_same(notes, source, encoding):
    text = json.dumps([{"id": "a", "memory": "Café"}], ensure_ascii=False, indent=1).replace("\n", "\r\n")
    notes.vault.import_from("mem0", write(source / "m.json", text.encode(encoding)))
    assert list(by_title(notes)) == ["Café"]


def test_a_table_or_a_markdown_export_with_too_many_records_is_refused(notes, source, monkeypatch):
    monkeypatch.setattr("ai_memory_cli.features.importers.reading.MAX_RECORDS", 2)
    table = database(source / "memory.db", memories=sources.engram_memories()[:3])
    for kind, path in (("engram", table), ("mem0", write(source / "a.md", "---\nid: a\n---\nText\n" * 3))):
        with pytest.raises(MemError, match="limit of 2 records"):
            notes.vault.import_from(kind, path)


def test_a_source_that_cannot_be_read_is_refused_with_its_cause(notes, source):
    graph, before = sources.mcp_memory(source), notes.snapshot()
    with (source / "large.json").open("wb") as large:
        large.truncate(MAX_SOURCE_BYTES + 1)
    for kind, path, cause in (
        ("notion", graph, "not one of"),
        ("mem0", source / "missing", "No file or folder"),
        ("mem0", source, "not a file"),
        ("mem0", graph, "no mem0 memories"),
        ("mem0", write(source / "empty.json", ""), "may be empty"),
        ("ai-memory", graph, "neither a folder"),
        ("claude-memory", graph, "not a folder"),
        ("engram", write(source / "cut.json", '{\n  "memories": [\n    {"id"'), "line 3"),
        ("engram", write(source / "bad.db", b"SQLite format 3\0" + b"x" * 5000), "cannot be read"),
        ("engram", source / "large.json", "limit of 256 MiB"),
        ("mem0", write(source / "many.jsonl", "{}\n" * (MAX_RECORDS + 1)), "1,000,000 records"),
        ("engram", write(source / "many.json", f"[{'0,' * MAX_RECORDS}0]"), "1,000,000 records"),
    ):
        with pytest.raises(MemError, match=cause):
            notes.vault.import_from(kind, path)
    with pytest.raises(UsageError, match="outside the vault"):
        notes.vault.import_from("mcp-memory", graph, into="../elsewhere")
    assert notes.snapshot() == before


def test_the_command_says_what_came_and_what_is_cold(notes, source):
    path = sources.mem0(source, made_up()["npm"][0])
    said = notes.mem("import", "mem0", path, "--into", "facts", "--project", "global").stdout
    assert "Imported 3 pages" in said
    assert "1 page is already cold" in said
    assert "npm-token" in said
    assert all(
        p.path.startswith("facts/") and header(notes, p)["project"] == "global"
        for p in by_title(notes).values()
    )
    assert notes.json("import", "mem0", path)["existing"] == 3


def test_engrams_flags_may_be_text(notes, source):
    flags = {"is_latest": "1", "is_forgotten": "0", "is_static": "0", "created_at": sql_time(1)}
    file = json_lines(source / "e", flags | {"content": "Kept"}, flags | {"content": "Old", "is_latest": "0"})
    notes.vault.import_from("engram", file)
    assert {title: page.tier for title, page in by_title(notes).items()} == {"Kept": "episodic"}


def test_two_graphs_may_share_a_name_and_one_may_grow(notes, source):
    def imported(*facts):
        return notes.vault.import_from(
            "mcp-memory", json_lines(source / "m", entity("user", *facts))
        ).imported

    assert [len(imported(*facts)) for facts in (["Likes tea"], ["Likes tea", "And cake"], ["Uses vim"])] == [
        1,
        0,
        1,
    ]


def test_two_projects_of_one_name_stay_apart(notes, source, tmp_path):
    for place in ("work", "play"):
        (repo := tmp_path / place / "shop").mkdir(parents=True)
        sources.claude_memory(source, project=re.sub("[^A-Za-z0-9]", "-", str(repo.resolve())))
    assert len(notes.vault.import_from("claude-memory", source).imported) == 6
    assert len({header(notes, page)["project"] for page in notes.vault.list().pages}) == 2
