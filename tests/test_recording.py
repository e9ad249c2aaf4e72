"""What the hooks keep of a session, which project it goes to, and what the next session is told."""

import json
import sqlite3
import sys
from contextlib import suppress

import pytest

from ai_memory_cli import MemError, Vault
from ai_memory_cli.features.agents.hook import handle_event
from ai_memory_cli.notes import transcript
from ai_memory_cli.notes.projects import project_of
from ai_memory_cli.search.packing import count_tokens

from .hooks import Session, repository
from .notes import Notes
from .test_hooks import id_of, pages, recorded
from .test_projects import git, made, needs_git
from .transcripts import write_transcript


def connect(*arguments, **options):
    pytest.importorskip("mcp")
    from . import client

    return client.connect(*arguments, **options)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    return tmp_path / "user"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def session(notes, shop):
    return Session(notes, "claude", shop, "one")


def told(notes, folder):
    return Session(notes, "claude", folder, "next").start()


def said(notes):
    return [entry.text for entry in transcript.entries_in(transcript.parse(recorded(notes)))]


@pytest.mark.parametrize(
    "text",
    [
        "It strips `<system-reminder>` blocks. We keep the regex.",
        "<goal>Ship the parser</goal> We keep the regex.",
        "Wrap it in `<private>`. We keep the regex.",
        "Put it between `<private>` and `</private>`. We keep the regex.",
        "Try `x <private> y`, or\n```html\n<private>\n```\nWe keep the regex.",
        "It strips `<ide_selection>…</ide_selection>` and <task-notification> too. We keep the regex.",
        "```\n<system-reminder>an example</system-reminder>\n```\nWe keep the regex.",
    ],
)
def test_a_tag_that_is_only_spoken_of_cuts_nothing(notes, session, shop, text):
    session.turn(text, text)
    assert said(notes) == [text, text] and told(notes, shop).count("\n> We keep") in (0, 2)
    assert "redacted" not in told(notes, shop)


def test_whatever_is_left_out_of_a_text_leaves_a_mark(notes, session):
    session.turn("a <bash-stdout>x</bash-stdout> b `c <private>x</private>` d <private>x", "word " * 30_000)
    asked, answered = said(notes)
    assert asked == "a […] b `c [redacted private]` d [redacted private]" and answered.count("[…]") == 1


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_selection>Lines 1 to 2:\n```\nthe file `x\n</ide_selection>\nFix the retry loop",
        "<ide_opened_file>the file</ide_opened_file><system-reminder>x</system-reminder>Fix the retry loop",
        "# Context from my IDE setup:\n\n## Active selection:\nthe file\n## My request for Codex:\nFix the retry loop",  # noqa: E501
        "Fix the retry loop\n--- Content from referenced files ---\nContent from @a:\nthe file\n--- End of content ---",  # noqa: E501
        "<ide_selection>a <private> member</ide_selection>\nFix the retry loop",
        "# Context from my IDE setup:\n\na <private> member\n## My request for Codex:\nFix the retry loop",
        "<ide_selection>a <ide_selection> b</ide_selection>\nFix the retry loop",
        "<ide_selection><ide_selection>a</ide_selection> b <ide_selection> c</ide_selection>Fix the retry loop",  # noqa: E501
        "<system-reminder>a <system-reminder></system-reminder>Fix the retry loop<system-reminder>b</system-reminder>",  # noqa: E501
        "[Request interrupted by user for tool use]\nFix the retry loop",
        "Fix the \u202eretry\u202c loop\u200b\U000e0041",
    ],
)
def test_only_the_request_is_kept_of_a_prompt(notes, session, prompt):
    session.ask(prompt)
    assert said(notes) == ["Fix the retry loop"] and notes.vault.list().pages[0].title.endswith(
        said(notes)[0]
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": "Search the code", "agent_id": "a1"},
        {"prompt": "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task has ended."},
        {"prompt": '<cross-session-message from="b">Stop now</cross-session-message> Answer it.'},
        {"prompt": "<task-notification>\n<status>done</status>\n</task-notification>"},
        {"prompt": "<task-notification>done</task-notification>\nFull transcript available at: /tmp/a"},
    ],
)
def test_what_the_user_did_not_say_is_no_prompt(notes, session, fields):
    session.send("UserPromptSubmit", **fields)
    assert not pages(notes)


@pytest.mark.parametrize(
    "typed",
    [
        "Why is\n--- Content from referenced files ---\nin my log?",
        "Why is <system-reminder> in my log?",
        "Why does it fail?\n```\nTraceback",
    ],
)
@pytest.mark.parametrize(
    ("added", "mark"),
    [
        ("", ""),
        ("\n<system-reminder>a</system-reminder>", ""),
        ("\n--- Content from referenced files ---\nContent from @a:\nb\n--- End of content ---", ""),
        ("\n--- Content from referenced files ---\nContent from @a:\nb", "\n[…]"),
    ],
)
def test_a_client_s_mark_that_the_user_typed_cuts_nothing(notes, session, typed, added, mark):
    session.ask(typed + added)
    assert said(notes) == [typed + mark]


def test_an_answer_stays_with_its_prompt(notes, session, shop, tmp_path):
    session.ask("Why does the cart fail?")
    session.folder = repository(tmp_path / "billing")
    session.answer("The cart has no total.")
    assert "no total" in told(notes, shop) and told(notes, session.folder) == ""


@needs_git
def test_a_project_keeps_its_memories_when_its_origin_moves(notes, tmp_path):
    store = made(tmp_path / "store", "https://example.com/ann/store")
    Session(notes, "claude", store, "one").turn("Add a basket page", "The basket is in place.")
    git(store, "remote", "set-url", "origin", "https://example.com/acme/market")
    assert "basket" in told(notes, store)
    assert "basket" in told(notes, made(tmp_path / "clone", "https://example.com/acme/market"))
    store.rename(tmp_path / "away")
    assert told(notes, made(store, "https://example.com/bob/other")) == ""


@needs_git
def test_a_submodule_belongs_to_the_project_around_it(notes, tmp_path):
    store, library = made(tmp_path / "store"), made(tmp_path / "library")
    git(store, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    Session(notes, "claude", store, "one").turn("Add a basket page", "The basket is in place.")
    assert "basket" in told(notes, store / "vendor/library")
    assert project_of(str(made(store / "unrelated"))).ids[0] != id_of(store)


@pytest.mark.parametrize("named", ["shop", "{shop}", "{shop.parent}"])
def test_an_excluded_project_is_briefed_and_not_recorded(notes, session, shop, tmp_path_factory, named):
    notes.configure(f"[agents]\nexclude = ['{named.format(shop=shop)}']")
    notes.vault.remember("Port", "It runs on port 3000.", project=id_of(shop))
    session.ask("Why does the cart fail?")
    session.folder = tmp_path_factory.mktemp("elsewhere")
    session.answer("The cart has no total.")
    assert not pages(notes) and "3000" in told(notes, shop)
    Session(notes, "claude", session.folder, "two").ask("Hello")
    assert pages(notes)


def test_a_title_says_something_and_the_user_s_own_stays(notes, session):
    def title():
        return notes.vault.list().pages[0].title

    session.turn("/review 12", "I have read it all.")
    assert title() == "Session: I have read it all."
    session.turn("go on", "Here it is.\n\n# Review: the basket\n\nIt is fine.")
    assert title() == "Session: Review: the basket"
    pages(notes)[0].write_text(recorded(notes).replace('"Session: Review: the basket"', "Mine"), "utf-8")
    session.turn("Now mend all of that", "Mended.")
    assert title() == "Mine"


def test_a_question_needs_no_question_mark_to_be_small_talk(notes, session, shop):
    session.turn("Migrate the orders table", "Half of it is migrated. Do not deploy until the rest is.")
    for number, text in enumerate(["what time is it", "list the files in src", "tell me the node version"]):
        Session(notes, "claude", shop, f"chat{number}").turn(text, "Here it is.")
    assert "Do not deploy" in told(notes, shop)


@pytest.mark.parametrize("chats", [1, 12])
def test_small_talk_does_not_displace_a_handoff(notes, session, shop, chats):
    session.turn("Migrate the orders table", "Half of it is migrated. Do not deploy until the rest is.")
    for number in range(chats):
        Session(notes, "claude", shop, f"chat{number}").turn(f"What is {number} in hex?", "It is a digit.")
    given = told(notes, shop)
    assert given.index("Do not deploy") < given.index(f"What is {chats - 1} in hex?")
    assert ("- 2026-06-01: What is 10 in hex?" in given) == (chats == 12)


def test_a_briefing_fills_its_budget_and_counts_what_it_leaves_out(notes, session, shop):
    session.turn("Migrate the orders table", "One step is done. " * 2000)
    assert 2000 < count_tokens(told(notes, shop)) <= 2400
    for number in range(90):
        notes.page(f"{number}.md", f"Rule {number} always holds.", tier="semantic", project=id_of(shop))
    given = told(notes, shop)
    assert 2200 < count_tokens(given) <= 2400 and "only if they are passed to `remember`" in given
    assert f"left out for lack of room: {90 - given.count('always holds')}." in given


def test_a_briefing_says_when_sweeps_have_stopped(notes, shop):
    for number in range(60):
        notes.page(f"{number}.md", age=400)
    notes.mem("sweep", code=3)
    assert sum("stopped" in line for line in told(notes, shop).splitlines()) == 1


def test_an_archived_session_is_found_is_in_no_briefing_and_resumes_in_its_page(notes, session, shop):
    session.turn("Why do invoices retry?", "The loop has no back-off.")
    notes.wait(days=365)
    assert len(notes.vault.sweep(yes=True).archived) == 1 and told(notes, shop) == ""
    with connect(notes.root, notes.env(), cwd=shop) as agent:
        assert "no back-off" in agent("context", query="invoices retry")["text"]
        assert '"archived":true' in agent.result("search", query="invoices").content[0].text
        assert len(agent("consolidate")["sessions"]) == 1
    session.turn("Add the jitter", "Added.")
    assert len(list(notes.root.rglob("*.md"))) == 1 and len(said(notes)) == 4


def test_what_is_remembered_lasts_unless_it_is_told_otherwise(notes):
    remember = notes.vault.remember
    how = remember("Deploy", "Run it.", tier="procedural")
    options = [{}, {"ttl": "7d"}, {"session": "s"}, {"tier": "episodic"}, {"supersedes": how.path}]
    tiers = [remember("Ask", "Always ask first.", **each).tier for each in options]
    assert tiers == ["semantic", "episodic", "episodic", "episodic", "procedural"]


@pytest.mark.parametrize("name", ["claude-code", "another"])
def test_a_model_reads_a_short_hit_and_goes_on_from_its_line(notes, name):
    notes.page("long.md", "Filler.\n\n" * 3000 + "The boiler wants 1.5 bar.\n\nAnd more.")
    with connect(notes.root, notes.env(), name=name) as agent:
        result = agent.result("search", query="boiler")
        [hit] = json.loads(result.content[0].text)["hits"]
        assert hit.keys() == {"path", "title", "snippet", "line", "updated_at", "tier"}
        assert ("score" in result.structured_content["hits"][0]) == (name == "another")
        assert agent("read", page="long.md", line=hit["line"])["body"].startswith("The boiler wants")


def test_gemini_is_briefed_with_its_first_prompt_and_only_its_final_answer_is_kept(notes, home, shop):
    def send(name, *options, **fields):
        event = gemini.payload(f"- - {name}", **fields).encode()
        return handle_event(str(notes.root), "gemini", event, options=options)

    gemini = Session(notes, "gemini", shop, "one")
    notes.vault.remember("Port", "It runs on port 3000.", project=id_of(shop))
    assert send("SessionStart", "--at-prompt", source="startup") == ""
    assert "3000" in send("BeforeAgent", "--no-capture", prompt="Hello") and not pages(notes)
    assert send("BeforeAgent", prompt="Fix it") == ""
    file = write_transcript(home, "gemini", "one", shop, notes.now, [("Fix it", "Fixed.")])
    send("AfterAgent", prompt="Fix it", prompt_response="A remark.\nFixed.", transcript_path=str(file))
    assert said(notes) == ["Fix it", "Fixed."]


def test_eject_disconnects_a_vault_that_was_moved(notes, home, tmp_path):
    notes.vault.connect("claude")
    Vault(notes.root.rename(tmp_path / "moved")).eject(yes=True)
    assert not any("--vault" in file.read_text("utf-8") for file in home.rglob("*.json"))


@pytest.mark.parametrize("name", ["vault", "other"])
def test_eject_leaves_another_vault_whose_drive_is_unplugged(home, tmp_path, shop, name):
    own, other = Notes(tmp_path / "vault"), Notes(tmp_path / "drive" / name)
    own.vault.connect("claude")
    own.vault.connect("codex")
    Session(own, "claude", shop, "one").turn("Add a basket page", "Done.")
    other.vault.connect("codex")
    other.vault.connect("gemini")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert Vault(own.root.rename(tmp_path / "moved")).eject(yes=True).clients == ("claude",)
    assert all(
        "--vault" in (home / file).read_text("utf-8")
        for file in (".codex/hooks.json", ".gemini/settings.json")
    )


def test_a_moved_vault_that_noted_no_folder_is_known_by_its_name(home, tmp_path, shop):
    own, other = Notes(tmp_path / "a" / "vault"), Notes(tmp_path / "drive" / "other")
    own.vault.connect("claude")
    Session(own, "claude", shop, "one").turn("Add a basket page", "Done.")
    (own.root / ".mem/local/connected-at").unlink()  # as 0.2.0 left it
    other.vault.connect("codex")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert Vault((tmp_path / "a").rename(tmp_path / "b") / "vault").eject(yes=True).clients == ("claude",)


def test_claude_on_windows_gets_a_hook_that_needs_no_shell(notes, home, monkeypatch):
    program = "C:\\Users\\Ann Lee\\mem.exe"
    monkeypatch.setattr("ai_memory_cli.features.agents.connect.program", lambda: [program])
    monkeypatch.setattr("ai_memory_cli.features.agents.connect.sys", type(sys)("sys"))
    monkeypatch.setattr("ai_memory_cli.features.agents.connect.sys.platform", "win32", raising=False)
    notes.vault.connect("claude")
    [hook] = json.loads((home / ".claude/settings.json").read_text("utf-8"))["hooks"]["Stop"][0]["hooks"]
    assert (hook["command"], hook["args"]) == (program, ["hook", "claude", "--vault", str(notes.root)])
    assert not notes.vault.connect("claude").changed
    assert not notes.vault.connect("claude", remove=True).hooks


@pytest.mark.parametrize("text", ["Merged in PR #43 after review", "See #4: it is done", "#1 rule"])
def test_an_imported_value_is_not_cut_at_a_hash(notes, tmp_path, text):
    (memory := tmp_path / "memory").mkdir()
    header = f"description: {text}\ntype: user # a comment\nmore: |\n  note: as in #2\n"
    (memory / "a.md").write_text(f"---\n{header}---\nText.\n", "utf-8")
    [path] = notes.vault.import_from("claude-memory", memory).imported
    assert f'description: "{text}"\ntype: "user"\nmore: "note: as in #2' in notes.read(path)


def test_the_other_engram_is_named(notes, tmp_path):
    database = sqlite3.connect(tmp_path / "engram.db")
    database.execute("CREATE TABLE observations (id, title, content)")
    database.close()
    (tmp_path / "export.json").write_text('{"version": "1", "observations": [{"id": 1}]}', "utf-8")
    for source in (tmp_path, tmp_path / "export.json"):
        with pytest.raises(MemError, match="the other Engram, zanfiel/engram"):
            notes.vault.import_from("engram", source)


def test_an_agent_at_work_is_no_sign_that_the_owner_is_there(notes, shop):
    for number in range(30):
        notes.page(f"daily/{number}.md")
    for number in range(24):
        notes.wait(days=14)
        Session(notes, "claude", shop, f"s{number}").turn("Add a basket page", "Done.")
        if number % 12 == 0:
            with connect(notes.root, notes.env(), cwd=shop) as agent:
                agent("remember", title=f"Fact {number}", body="It holds.")
        with suppress(MemError):
            notes.vault.sweep()
    assert len(list(notes.root.glob("daily/*.md"))) == 30
