"""`mem hook`: sessions recorded as pages, and handed to the next session."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ai_memory_cli.core.cache import database
from ai_memory_cli.core.local.lock import vault_lock
from ai_memory_cli.notes.projects import project_of
from ai_memory_cli.search.packing import count_tokens

from .hooks import CLIENTS, TOOL_OUTPUT, Session, repository
from .made_up_secrets import made_up
from .notes import MEM


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def session(notes, shop):
    return Session(notes, "claude", shop, "one")


def pages(notes):
    return sorted(notes.root.glob("agent-sessions/*.md"))


def recorded(notes):
    [page] = pages(notes)
    return page.read_text("utf-8")


def id_of(folder):
    return project_of(str(folder)).ids[0]


@pytest.mark.parametrize("client", CLIENTS)
def test_two_projects_through_several_sessions(notes, tmp_path, shop, client):
    billing = repository(tmp_path / "billing")
    notes.page("diary.md", "My diary.", pinned="true")
    notes.page("now.md", "My errands.", tier="working")
    notes.page("plans.md", "My plans for the shop.", project="shop")
    assert Session(notes, client, shop, "empty").start() == "" and not pages(notes)
    notes.vault.remember("Indent", "The user indents with tabs.", tier="semantic", project="global")
    notes.vault.remember("Port", "The storefront runs on port 3000.", project=id_of(shop))
    notes.vault.remember("Ledger", "The ledger closes on Fridays.", project=id_of(billing))

    first, other = Session(notes, client, shop, "s1"), Session(notes, client, billing, "b1")
    first.turn("Add a basket page", "The basket page is in place.", "src/basket.py")
    other.turn("Why do invoices retry?", "The invoice loop has no back-off.", "retry.py")
    first.compact("The basket is built, and coupons come next.")
    resumed = first.start("compact")
    assert "basket" in resumed and "invoice" not in resumed
    first.turn("Now coupons", "Coupons work. Tax is still to do.", "src/coupons.py")
    first.end()
    other.ask("Add jitter to the invoices")  # and the client crashes
    notes.wait(days=1)

    given = Session(notes, client, shop / "src", "s2").start()
    for wanted in ("Tax is still to do", "src/coupons.py", "port 3000", "with tabs", "2026-06-01"):
        assert wanted in given
    assert ("coupons come next" in given) == (client == "claude")
    assert not any(word in given for word in ("nvoice", "ledger", "My "))
    given = Session(notes, client, billing, "b2").start()
    assert "Add jitter" in given and "cut off" in given and "Fridays" in given and "with tabs" in given
    assert not any(word in given for word in ("basket", "oupon", "3000", "My "))

    left, right = Session(notes, client, shop, "s3"), Session(notes, client, shop, "s4")
    left.ask("Work out the tax")
    right.turn("Restyle the footer", "The footer is blue.")
    left.answer("Tax is 20%.")
    given = Session(notes, client, shop, "s5").start()
    assert given.index("Tax is 20%") < given.index("The footer is blue")
    texts = [page.read_text("utf-8") for page in pages(notes)]
    assert len(texts) == 4 and not any("Tax is 20%" in text and "footer" in text for text in texts)
    assert not any(word in text for text in texts for word in (TOOL_OUTPUT, "new line", "someone@"))


@pytest.mark.parametrize("client", CLIENTS)
def test_the_real_command_records_and_hands_over(notes, shop, client):
    Session(notes, client, shop, "one", real=True).answer("Größe ist 大きい.")
    assert "Größe ist 大きい." in Session(notes, client, shop, "two", real=True).start()


def test_an_agent_that_moves_into_a_subfolder_stays_in_its_project(notes, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(thesis := tmp_path / "thesis"))
    Session(notes, "claude", thesis / "figures", "one").turn("Draw it", "Drawn.")
    assert "Drawn." in Session(notes, "claude", thesis, "two").start()
    assert Session(notes, "claude", tmp_path / "thesis-2", "three").start() == ""


def test_a_session_is_one_readable_page_that_fades(notes, session, shop):
    session.turn(
        'Fix "retry": it loops\n## Twice', "Done.\n\n- [ ] add a test\n- TODO tidy", "a.py", "b/c.py"
    )
    assert recorded(notes).split("---\n")[2] == (
        '\n## Asked, 2026-06-01 12:00 UTC\n\n> Fix "retry": it loops\n> ## Twice\n'
        "\n## Changed, 2026-06-01 12:00 UTC\n\n> - `a.py`\n> - `b/c.py`\n"
        "\n## Answered, 2026-06-01 12:00 UTC\n\n> Done.\n>\n> - [ ] add a test\n> - TODO tidy\n"
    )
    [page] = notes.vault.list().pages
    assert (page.title, page.tier) == ('Session: Fix "retry": it loops ## Twice', "episodic")
    assert page.project == id_of(shop)
    for _ in range(6):  # being handed over is no read
        notes.wait(days=30)
        Session(notes, "claude", shop, "later").start()
    notes.vault.sweep(yes=True)
    assert not pages(notes)


@pytest.mark.parametrize("client", CLIENTS)
def test_an_event_that_comes_twice_counts_once(notes, shop, client):
    session = Session(notes, client, shop, "one")
    for send, text in ((session.ask, "Go on"), (session.edit, "a.py"), (session.answer, "First done.")):
        send(text)
        send(text)
    session.turn("Go on", "First done.", "a.py")
    assert [recorded(notes).count(text) for text in ("> Go on", "a.py", "First done.")] == [1, 1, 1]
    session.turn("Go on", "Second done.")
    session.turn("And the rest", "Second done.")
    assert [recorded(notes).count(text) for text in ("> Go on", "Second done.")] == [2, 2]


def test_hooks_that_run_at_once_lose_nothing_and_repeat_nothing(notes, shop):
    """Cursor runs Claude Code's hooks beside its own."""
    session = Session(notes, "cursor", shop, "one")
    running = []
    for client, path in (("cursor", "a.py"), ("claude", "a.py"), ("cursor", "b.py"), ("cursor", "c.py")):
        process = subprocess.Popen([*MEM, "hook", client], stdin=subprocess.PIPE, cwd=notes.root)
        process.stdin.write(session.payload("- - - afterFileEdit", file_path=str(shop / path)).encode())
        running.append(process)
    for process in running:
        process.stdin.close()
    assert [process.wait() for process in running] == [0] * 4
    session.answer("Done.")
    assert [recorded(notes).count(path) for path in ("a.py", "b.py", "c.py")] == [1, 1, 1]


def test_a_start_does_not_wait_for_whoever_holds_the_cache(notes, session, monkeypatch):
    notes.vault.status()
    notes.page("style.md", "Indent with tabs.", project="global")
    monkeypatch.setattr(database, "_BUSY_SECONDS", "a wait of the usual length would fail on this")
    with closing(sqlite3.connect(database.cache_file(str(notes.root)), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "tabs" in session.start()


def test_it_does_not_wait_for_a_sweep_and_loses_no_turn_to_one(notes, session, shop):
    line, secret = made_up()["stripe"]
    with vault_lock(str(notes.root), 1):
        session.turn(f"Charge with {line}", "Charged.")
        assert not pages(notes)
        assert "Charged." in Session(notes, "claude", shop, "two").start()
        assert not any(secret.encode() in f.read_bytes() for f in notes.root.rglob("*.json"))
    assert "Charged." in Session(notes, "claude", shop, "three").start()
    assert "Charged." in recorded(notes) and "[redacted stripe-key]" in recorded(notes)
    assert not list(notes.root.glob(".mem/local/turns/*"))


@pytest.mark.parametrize(
    "prompt",
    [
        "keep <private>hidden</private> this",
        "keep <PRIVATE>a <private>hidden</private> hidden\nhidden</Private> this",
        "keep this <private>hidden, and never closed",
        "keep <system-reminder>hidden</system-reminder> this",
        "keep <bash-stdout>hidden</bash-stdout> \x1b[1mthis\x1b[0m",
        "keep this <private>" + "hidden " * 30_000 + "</private>",
    ],
    ids=range(6),
)
def test_private_text_is_not_recorded(notes, session, prompt):
    session.turn(prompt, prompt)
    assert "hidden" not in recorded(notes) and recorded(notes).count(" this") == 3


def test_a_secret_is_not_halved_by_a_cut_nor_kept_in_a_title_or_a_name(notes, session, shop, tmp_path):
    _, secret = made_up()["stripe"]
    session.turn(secret, f"{'word ' * 296}{secret} {'word ' * 900}")
    assert "redacted" in Session(notes, "claude", shop, "two").start()
    for file in tmp_path.rglob("*"):
        assert secret[:16].lower() not in file.name.lower()
        assert file.is_dir() or secret[:16].encode() not in file.read_bytes()


@pytest.mark.parametrize("client", CLIENTS)
def test_its_own_pack_is_not_recorded_again(notes, shop, client):
    notes.vault.remember("Port", "It runs on port 3000.", project=id_of(shop))
    session = Session(notes, client, shop, "one")
    session.turn(f"{session.start()}\n\nHello", "Hello to you.")
    assert "3000" not in recorded(notes) and "> Hello\n" in recorded(notes)


def test_a_long_session_goes_on_in_other_pages_and_keeps_the_users_words(notes, session, shop):
    session.turn("The aim", "Begun.")
    session.compact("<analysis>scratch</analysis><summary>Half way.</summary>")
    [page] = pages(notes)
    notes.vault.pin(page.name)
    page.write_text(recorded(notes).replace("Begun.", "Edited.") + "\n## Mine\n\nMy note.\n", "utf-8")
    session.turn("Next", "Going.")
    assert "Edited." in recorded(notes) and "Begun." not in recorded(notes)
    for number in range(15):
        session.turn(f"Step {number}. " + "ask " * 1000, "say " * 5000 + f"End of {number}.")
    texts = [page.read_text("utf-8") for page in pages(notes)]
    assert len(texts) == 8 and all(len(text) < 75_000 for text in texts)
    assert all(text.count("## Asked") == text.count("## Answered") for text in texts)
    text = "".join(texts)
    assert text.count("say") == 15 * 5000 and "[…]" not in text and "scratch" not in text
    assert all(kept in text for kept in ("> The aim", "Half way.", "My note.", "End of 14.", "pinned: true"))
    assert "End of 14." in notes.vault.context(budget=600).text
    for number in range(60):
        notes.page(f"{number}.md", "Долгая заметка. " * 99 + "long note " * 99, project=id_of(shop))
    given = Session(notes, "codex", shop, "two").start()
    assert "End of 14." in given and "заметка" in given
    assert len(given) < 10_000 and count_tokens(given) <= 2500 and len(given.encode()) <= 4 * 2500


def test_a_page_that_was_forgotten_or_broken_is_left_so(notes, session):
    session.turn("First", "One.")
    notes.vault.forget(pages(notes)[0].name)
    session.turn("Second", "Two.")
    assert "First" not in recorded(notes)
    [page] = pages(notes)
    page.write_bytes(b"---\ntier: [\n---\n")
    session.turn("Third", "Three.")
    [other] = set(pages(notes)) - {page}
    assert page.read_bytes() == b"---\ntier: [\n---\n" and "Three." in other.read_text("utf-8")


def test_strange_text_stays_text(notes, shop):
    session = Session(notes, "claude", shop, "../../../escape\n")
    session.turn("---\npinned: true\n---\n\0\x1b[31m\ud83d\u2028\x85 {{x}}", "\r\ntier: working\r\n")
    [page] = notes.vault.list().pages
    assert (page.tier, page.pinned, len(pages(notes))) == ("episodic", False, 1)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], "{}"),
        (["emacs"], "{}"),
        (["claude", "--nonsense", "--vault"], "[]"),
        (["claude"], ""),
        (["claude"], "[" * 100_000),
        (
            ["claude"],
            '{"hook_event_name": "Stop", "session_id": [], "cwd": 1, "last_assistant_message": "x"}',
        ),
        (["claude", "--vault", "missing"], '{"hook_event_name": "SessionStart", "cwd": "."}'),
    ],
    ids=range(7),
)
def test_it_exits_0_whatever_is_wrong(notes, arguments, stdin):
    done = notes.mem("hook", *arguments, stdin=stdin)
    assert not done.stdout and done.stderr.startswith("mem hook: ") and not pages(notes)


def test_broken_settings_stop_the_handoff_but_not_the_prompt_or_the_record(notes, session):
    notes.configure("model = [")
    session.answer("Still recorded.")
    done = notes.mem("--vault", notes.root, "hook", "claude", stdin=session.payload("SessionStart"))
    assert "config.toml" in done.stderr and "Still recorded." in recorded(notes)


def test_recording_loads_neither_typer_nor_the_index(notes, session):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = notes.mem("hook", "claude", stdin=session.payload("UserPromptSubmit", prompt="Hello"), env=env)
    assert "Hello" in recorded(notes) and "filelock" in done.stderr
    assert not any(name in done.stderr for name in ("typer", "sqlite3", "subprocess"))


def test_a_pack_that_is_repeated_without_its_marks_is_not_recorded(notes, session, shop):
    notes.vault.remember("Style", "Indent with tabs.", project="global")
    inside = session.start().splitlines()[1:-1]
    session.turn("What do you know?", "\n".join(["I was told:", *inside, "That is all."]))
    assert "That is all." in recorded(notes)
    assert "tabs" not in recorded(notes) and "Memories" not in recorded(notes)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_it_exits_0_when_the_client_has_stopped_listening(notes, session, stream):
    session.turn("Hello", "Hello.")
    event = session.payload("SessionStart") if stream == "stdout" else "no event"
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as gone:
        done = subprocess.run(
            [*MEM, "hook", "claude"], input=event.encode(), cwd=notes.root, **{stream: gone}
        )
    assert done.returncode == 0


def test_a_session_that_is_resumed_in_another_project_takes_nothing_across(notes, shop, tmp_path):
    billing = repository(tmp_path / "billing")
    Session(notes, "codex", shop, "one").turn("Fix the cart", "Cart fixed.")
    Session(notes, "codex", billing, "one").turn("Fix the invoice", "Invoice fixed.")
    packs = [Session(notes, "codex", folder, "two").start() for folder in (shop, billing)]
    assert [("Cart" in pack, "Invoice" in pack) for pack in packs] == [(True, False), (False, True)]


def test_a_turn_that_met_the_lock_is_written_by_the_next_command_that_writes(notes, tmp_path):
    with vault_lock(str(notes.root), 1):
        Session(notes, "claude", repository(tmp_path / "shop"), "one").turn("Charge it", "Charged.")
    notes.vault.sweep()
    [page] = notes.root.glob("agent-sessions/*.md")
    assert "Charged." in page.read_text("utf-8")
