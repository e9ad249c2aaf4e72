"""`mem import claude-sessions` and its like: the clients' transcripts, as the hooks would have kept them."""

import json
import random
import shutil
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

import pytest

from ai_memory_cli import MemError

from .hooks import Session, repository
from .made_up_secrets import made_up
from .notes import Notes
from .test_readers_fuzz import damaged
from .transcripts import CLIENTS, write_transcript

TURNS = [
    ("/review 12", "I have read it.\n\n# Review of the basket\n\nIt is fine.", "a.py", "src/b.py"),
    (f"Charge with {made_up()['stripe'][1]} <private>hidden</private>", "Charged. " * 6000),
    ("Now work out the tax", "Tax is 20%.", "tax.py"),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    return tmp_path / "user"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", "https://example.com/acme/shop")


def everything(notes):
    return "".join(page.read_text("utf-8") for page in notes.root.rglob("*.md"))


@pytest.mark.parametrize("client", CLIENTS)
def test_it_makes_the_very_pages_that_the_hooks_make(notes, tmp_path, home, shop, client):
    write_transcript(home, client, "one", shop, notes.now, TURNS)
    session = Session(hooked := Notes(tmp_path / "hooked"), client, shop, "one")
    for turn in TURNS:
        session.turn(*turn)
    notes.wait(days=400)
    planned = notes.vault.import_from(f"{client}-sessions", dry_run=True)
    assert list(notes.snapshot()) == [".mem/config.toml"]
    done = notes.vault.import_from(f"{client}-sessions")
    assert done == planned._replace(dry_run=False) and not done.problems
    assert (len(done.imported), done.cold, done.redacted) == (2, 2, ("private", "stripe-key"))
    assert {path: notes.read(path) for path in done.imported} == {p: hooked.read(p) for p in done.imported}
    assert not hooked.vault.import_from(f"{client}-sessions").imported


def test_a_gemini_session_that_names_no_folder_goes_by_its_digest(notes, tmp_path, home):
    (folder := tmp_path / "shop").mkdir()
    file = write_transcript(home, "gemini", "one", folder, notes.now, TURNS[2:])
    (file.parent.parent / ".project_root").unlink()
    [path] = notes.vault.import_from("gemini-sessions").imported
    assert notes.info(path).project == f"shop@{sha256(bytes(folder)).hexdigest()[:8]}"


@pytest.mark.parametrize("client", CLIENTS)
def test_only_the_turns_that_no_page_has_are_added(notes, home, shop, client):
    turns = [("go on", f"Step {number} is done.") for number in range(5)]
    start, kind = notes.now, f"{client}-sessions"
    notes.wait(minutes=5)
    for turn in turns[1:3]:  # the hooks were there for only these
        Session(notes, client, shop, "one").turn(*turn)
    for count in (4, 4, 5):
        write_transcript(home, client, "one", shop, start, turns[:count])
        notes.vault.import_from(kind)
        assert [everything(notes).count(f"> {answer}") for _, answer in turns[:count]] == [1] * count
    assert not notes.vault.import_from(kind, again=True).imported


def test_a_session_that_was_archived_forgotten_or_purged_does_not_come_again(notes, home, shop):
    for number, name in enumerate(("archived", "forgotten", "purged")):
        start = notes.now - timedelta(days=300 - number)
        write_transcript(home, "claude", name, shop, start, [(f"The {name} one", "Done.")])
    _, forgotten, purged = notes.vault.import_from("claude-sessions").imported
    notes.vault.forget(forgotten)
    (notes.root / purged).unlink()
    assert len(notes.vault.sweep(yes=True).archived) == 1
    done = notes.vault.import_from("claude-sessions")
    assert (done.imported, done.existing) == ((), 3)
    assert notes.vault.import_from("claude-sessions", again=True).imported == (purged,)


def test_a_fork_adds_only_what_it_did_not_copy(notes, home, shop):
    write_transcript(home, "claude", "one", shop, notes.now, TURNS[2:])
    write_transcript(home, "claude", "two", shop, notes.now, [*TURNS[2:], ("Try another rate", "It is 19%.")])
    assert len(notes.vault.import_from("claude-sessions").imported) == 2
    assert [everything(notes).count(f"> {text}") for text in ("Tax is 20%.", "It is 19%.")] == [1, 1]


def test_a_compaction_s_summary_comes_and_an_interrupted_remark_does_not(notes, home, shop):
    file = write_transcript(home, "claude", "one", shop, notes.now, TURNS[2:])
    *records, last = map(json.loads, file.read_text("utf-8").splitlines())
    summary = "This session is being continued from before.\n\nSummary:\nHalf way.\n\nContinue the conversation from where it left off."  # noqa: E501
    records.append(last | {"type": "user", "message": {"content": "[Request interrupted by user]"}})
    records.append(last | {"type": "user", "message": {"content": summary}, "isCompactSummary": True})
    file.write_text("\n".join(map(json.dumps, records)), "utf-8")
    notes.vault.import_from("claude-sessions", file)
    assert everything(notes).endswith("`tax.py`\n\n## Summary so far, 2026-06-01 12:00 UTC\n\n> Half way.\n")
    assert "remark" not in everything(notes)


def test_a_broken_line_is_named_and_an_unfinished_one_is_not(notes, home, shop):
    file = write_transcript(home, "codex", "one", shop, notes.now, TURNS[2:])
    first, rest = file.read_text("utf-8").split("\n", 1)
    file.write_text(f'{first}\n{{"torn\n{rest}{{"unfinished', "utf-8")
    done = notes.vault.import_from("codex-sessions", home / ".codex")
    assert [problem.line for problem in done.problems] == [2] and "Tax is 20%." in everything(notes)
    with pytest.raises(MemError, match="no sessions of Gemini CLI"):
        notes.vault.import_from("gemini-sessions", home / ".codex")


def test_an_excluded_project_is_skipped_and_connect_counts_the_transcripts(notes, home, shop, tmp_path):
    write_transcript(home, "gemini", "one", shop, notes.now, TURNS[2:])
    write_transcript(
        home, "gemini", "two", repository(tmp_path / "diary"), notes.now, [("Dear diary", "Yes?")]
    )
    said = notes.mem("connect", "gemini").stdout
    assert "2 earlier sessions" in said and "import gemini-sessions" in said and "trust its folder" in said
    notes.configure("[agents]\nexclude = ['diary']")
    done = notes.json("import", "gemini-sessions")
    assert (len(done["imported"]), done["skipped"]) == (1, 1) and "diary" not in everything(notes)


def test_the_command_says_when_the_client_has_kept_nothing(notes):
    assert "usual folder has no sessions" in notes.mem("import", "claude-sessions").stdout


def check_transcript(root, client, file):
    """Returns how many pages it gave."""
    notes = Notes(root)
    with suppress(MemError):
        notes.vault.import_from(f"{client}-sessions", file)
    listing = notes.vault.list()
    assert listing.problems == () and all(page.tier == "episodic" for page in listing.pages)
    assert all(page.path.count("/") == 1 and page.session for page in listing.pages)
    shutil.rmtree(root)
    return len(listing.pages)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_damaged_transcript_gives_an_error_or_pages_that_mem_can_read(notes, tmp_path, home, shop, client):
    file = write_transcript(home, client, "one", shop, notes.now, TURNS[::2])
    rng, data, pages = random.Random(1), file.read_bytes(), 0
    for _ in range(40):
        file.write_bytes(damaged(rng, data))
        pages += check_transcript(tmp_path / "vault", client, file)
    assert pages
