"""The program on a real pseudo-terminal."""

import re
import signal

import pexpect
import pytest

from .notes import MEM


def heed_ctrl_c():
    """A shell has its background jobs ignore it, and that would be inherited."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(notes):
    children = []

    def start(*arguments, **env):
        env = notes.env(TERM="xterm-256color", **env)
        child = pexpect.spawn(
            MEM[0],
            [*MEM[1:], *arguments],
            cwd=notes.root,
            env=env,
            encoding="utf-8",
            timeout=60,
            preexec_fn=heed_ctrl_c,
        )
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)


def finish(child, code=0):
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == code, child.before
    return child.before


def test_review_decides_each_page_with_one_key(notes, terminal):
    for name, age in zip("abcdefg", (140, 130, 120, 110, 100, 75, 70), strict=True):
        notes.page(f"{name}.md", f"Text of {name}.", age=age, salience=0.9 if name == "a" else None)
    notes.page("fresh.md")
    notes.page("safe.md", age=200, pinned=True)
    child = terminal("review")
    for name, key in zip("abcdef", "kpmtsq", strict=True):
        child.expect(f"Text of {name}")
        child.expect("quit")
        child.send(key)
    assert "Reviewed 5 pages" in finish(child)
    assert notes.reasons() == {
        "a.md": "warm",
        "b.md": "pinned",
        "c.md": "protected-tier",
        "e.md": "cold",
        "f.md": "warm",
        "g.md": "warm",
        "fresh.md": "warm",
        "safe.md": "pinned",
    }
    assert notes.has(".trash/d.md")
    assert (notes.info("a.md").score, notes.vault.status().queued_reads) == (1, 0)


def press(child, *steps):
    """Keys, each followed by what the screen must then say."""
    for keys, expected in zip(steps[::2], steps[1::2], strict=True):
        child.send(keys)
        child.expect_exact(expected)


def test_review_decides_the_rest_of_a_folder_and_undoes_each_choice(notes, terminal):
    for path, age in (("d/a.md", 140), ("top.md", 130), ("d/sub/b.md", 120), ("dx/c.md", 110)):
        notes.page(path, age=age)
    before = notes.snapshot()
    child = terminal("review")
    press(child, "", "1 of 4", "f", "For the 2 pages left in d/", "t", "Trashed: 2 pages")
    assert set(notes.reasons()) == {"top.md", "dx/c.md"}
    press(child, "f", "1 page left at the top", "\x1b", "[u]", "P", "Pinned: top.md", "m", "the last page")
    press(child, "u", "4 of 4", "u", "3 of 4", "u", "1 of 4", "u", "Nothing to undo", "?", "Undo the last")
    assert notes.snapshot() == before
    press(child, "t", "1 of 4", "s", "Skipped", "\x03", "Reviewed 1 page: 1 skipped.")
    finish(child)
    assert notes.snapshot() == before


def test_review_scrolls_follows_the_window_and_takes_no_code_or_paste_for_a_choice(notes, terminal):
    notes.page("long.md", "\n".join(f"Line {n}." for n in range(1, 101)), age=100)
    before = notes.snapshot()
    child = terminal("review")
    press(child, "", "lines 1-16 of 100", "\x1b[B", "lines 2-17", " ", "lines 17-32", "\x1b[F", "Line 100.")
    child.setwinsize(40, 120)
    child.expect_exact("lines 68-100")
    child.setwinsize(2, 8)
    child.expect_exact(" qu…")
    child.setwinsize(24, 80)
    press(child, "\x1bOP\x1bt\x1b[200~paste\x1b[201~\x1b[H", "lines 1-16")
    child.send("q")
    assert "\x1b[?1049l" in finish(child)
    assert notes.snapshot() == before


def test_review_opens_the_editor_and_outlives_a_page_that_moved(notes, terminal):
    notes.page("a.md", age=120)
    notes.page("b.md", age=110)
    child = terminal("review", EDITOR="sh -c 'echo Typed. >> \"$0\"'")
    press(child, "", "1 of 2", "e", "Typed.", "", "Saved.")
    (notes.root / "b.md").unlink()
    press(child, "s", "2 of 2", "t", "No page", "s", "the last page", "\r", "2 skipped")
    finish(child)
    assert notes.reasons() == {"a.md": "warm"}


def test_review_lists_its_pages_as_json_and_else_needs_a_terminal(notes):
    notes.page("a.md", age=100)
    assert [page["path"] for page in notes.json("review")["pages"]] == ["a.md"]
    assert "needs a terminal" in notes.mem("review", code=2).stderr


def test_review_obeys_no_page(notes, terminal):
    notes.page("\x1b]0;owned\x07.md", "\x1b]0;owned\x07 [/x]", title='"\\e]0;owned\\a"', age=100)
    child = terminal("review")
    press(child, "", "1 of 1")
    child.send("tq")
    screen = finish(child)
    assert ("[/x]" in screen, "Trashed" in screen, "\x1b]" in screen) == (True, True, False)


@pytest.mark.parametrize(("answer", "code", "left"), [("y", 0, 0), ("n", 3, 21)])
def test_the_brake_asks(notes, terminal, answer, code, left):
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    child = terminal("sweep")
    child.expect("Trash 21 pages")
    child.sendline(answer)
    finish(child, code)
    assert len(notes.reasons()) == left


def test_the_brake_asks_before_anything_is_archived(notes, terminal):
    notes.configure("[[rules]]\nmatch = 'daily/'\ntier = 'episodic'\nwhen_cold = 'archive'")
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    notes.write("daily/a.md", "Text.", age=100)
    child = terminal("sweep")
    child.expect("Trash 21 pages, archive 1")
    assert notes.has("daily/a.md")
    child.sendline("y")
    finish(child)
    assert len(notes.vault.restore(last=True).restored) == 22


def test_the_question_moves_sweeps_to_another_branch(notes, terminal):
    notes.page("x.md")
    notes.commit()
    notes.vault.sweep()
    notes.git("checkout", "-q", "-b", "next")
    child = terminal("sweep", "--yes")
    child.expect("Go ahead")
    child.sendline("y")
    finish(child)
    notes.mem("sweep", "-q")


def test_a_quiet_sweep_stops_at_the_brake_and_never_asks(notes, terminal):
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    child = terminal("sweep", "-q")
    child.sendline("y")
    assert "[y/N]" not in finish(child, 3)
    assert len(notes.reasons()) == 21


@pytest.mark.parametrize("answer", ["y", ""])
def test_a_sweep_offers_the_purge_that_it_postponed(notes, terminal, answer):
    notes.page("x.md", age=100)
    notes.vault.sweep()
    notes.wait(181)
    assert finish(terminal("sweep", "-q")) == ""
    child = terminal("sweep")
    child.expect_exact("Delete the 1 page for good now?")
    child.sendline(answer)
    assert ("Purged 1 page" in finish(child)) == bool(answer) != notes.has(".trash/x.md")


def test_ctrl_c_stops_watch(notes, terminal):
    child = terminal("watch")
    child.expect_exact("Ctrl-C stops it")
    child.sendintr()
    assert "Traceback" not in finish(child)


@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("", 1)])
def test_an_early_purge_asks(notes, terminal, answer, code):
    notes.page("x.md")
    notes.vault.forget("x")
    child = terminal("purge", "--all")
    child.expect("for good")
    child.sendline(answer)
    finish(child, code)
    assert notes.has(".trash/x.md") == bool(code)


def test_new_opens_the_editor(notes, terminal):
    finish(terminal("new", "X", EDITOR="sh -c 'echo Typed. >> \"$0\"'"))
    assert notes.vault.show("x").body == "Typed.\n"


@pytest.mark.parametrize("command", ["list", "show x", "explain x", "sweep --dry-run"])
def test_users_text_is_never_obeyed(notes, terminal, command):
    notes.page("x.md", "\x1b]0;owned\x07 &#27;[2J [/x]", title='"fix [/etc] :smile: \\e]0;owned\\a"', age=100)
    notes.page("\x1b]0;owned\x07.md", age=100)
    screen = finish(terminal(*command.split(), NO_COLOR="1", COLUMNS="200"))
    assert command.startswith("sweep") or "fix [/etc] :smile:" in screen
    assert set(re.findall(r"\x1b(?:\[[\d;]*\w|.)", screen)) <= {"\x1b[0m", "\x1b[1m", "\x1b[2m"}
