"""Two real clones, and what git makes of their reads, edits and sweeps."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_cli.core.values.page import TIERS, Keys
from ai_memory_cli.features.merge.merging import merge_keys

from .clones import LONG, conflicts, keys_of, pair, pull
from .notes import NOW, Notes, ago, on_posix, stamp

HOW = pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])


@HOW
def test_two_reads_add_up(notes, how):
    notes.page("x.md", LONG, age=10, access_count=3)
    other = pair(notes)
    notes.as_actor("laptop").touch("x")
    other.wait(1)
    other.as_actor("desk").touch("x")
    assert pull(notes, other, how)
    keys = keys_of(notes, "x.md")
    assert (keys.access_count, set(keys.accessed_by)) == (5, {"laptop", "desk"})
    assert keys.last_accessed_at == other.now.timestamp()
    assert stamp(notes.info("x.md").updated_at) == ago(10)  # neither mem's writes nor the merge is an edit


def test_what_both_sides_opened_marked_and_superseded_merges(notes):
    notes.page("x.md", LONG, age=10)
    other = pair(notes)
    notes.page("x.md", LONG, age=10, opened_at=ago(1), marked_as="stale", superseded_by="b.md")
    other.page("x.md", LONG, age=10, opened_at=ago(2), marked_as="wrong", superseded_by="a.md")
    assert pull(notes, other)
    keys = keys_of(notes, "x.md")
    assert (keys.opened_at, keys.marked_as, keys.superseded_by) == (NOW.timestamp() - 86400, "wrong", "b.md")


def test_every_other_byte_stays(notes):
    text = "\ufeff---\r\nzone: no # why\r\naccess_count: 3 # mine\r\ntier: Episodic\r\n---\r\nA\r\n"
    notes.write("x.md", text)
    notes.vault.touch("x")
    other = pair(notes)
    before = notes.read("x.md")
    notes.vault.touch("x")
    other.vault.touch("x")
    other.vault.touch("x")
    assert pull(notes, other)
    assert notes.read("x.md") == before.replace("access_count: 4", "access_count: 7")


def test_fsrs_state_follows_the_later_review(notes):
    notes.configure('model = "fsrs"')
    notes.page("x.md", age=5)
    notes.vault.sync(backfill=True)
    other = pair(notes)
    notes.vault.touch("x")
    other.wait(9)
    other.vault.touch("x")
    later = keys_of(other, "x.md")
    assert later.fsrs_stability != keys_of(notes, "x.md").fsrs_stability
    assert pull(notes, other)
    merged = keys_of(notes, "x.md")
    assert merged == later._replace(access_count=2, fsrs_reps=3)


@pytest.mark.parametrize(
    ("key", "base", "one", "other", "merged"),
    [
        ("salience", 1.0, 0.25, 1.0, 0.25),
        ("salience", 1.0, 0.25, 0.5, 0.5),
        ("salience", 0.5, 0.25, None, None),
        ("pinned", True, False, True, False),
        ("pinned", None, False, True, True),
        ("tier", None, "episodic", "semantic", "semantic"),
        ("tier", "episodic", "working", "semantic", "working"),
        ("expires_at", 5, 6, 7, 7),
        ("expires_at", 5, None, 7, None),
        ("trashed_at", 5, None, 7, None),
        ("restored_at", 5, None, 7, 7),
        ("opened_at", 5, 7, 6, 7),
        ("marked_as", None, "stale", "wrong", "wrong"),
        ("marked_as", "stale", None, "wrong", "wrong"),
        ("marked_as", "wrong", None, "wrong", None),
        ("superseded_by", "a.md", None, "b.md", "b.md"),
        ("access_count", None, 2, 3, 5),
        ("access_count", 9, 0, 10, 10),
        ("fsrs_reps", None, 2, 3, 3),
    ],
)
def test_the_value_that_keeps_the_page_longer_wins(key, base, one, other, merged):
    assert merge_keys(*(Keys(**{key: value}) for value in (base, one, other))) == Keys(**{key: merged})


def test_the_larger_count_wins_without_a_base():
    assert merge_keys(None, Keys(access_count=4), Keys(access_count=6)).access_count == 6


NUMBER = st.none() | st.integers(0, 3)
KEYS = st.builds(
    lambda **keys: Keys(**keys),  # given the class, hypothesis would fill its other fields, with NaN too
    tier=st.sampled_from([None, *TIERS]),
    pinned=st.none() | st.booleans(),
    session=st.sampled_from([None, "a", "b"]),
    marked_as=st.sampled_from([None, "stale", "wrong"]),
    superseded_by=st.sampled_from([None, "a.md", "b.md"]),
    trashed_reason=st.sampled_from([None, "cold", "forgotten"]),
    **dict.fromkeys(("salience", "access_count", "expires_at", "trashed_at", "fsrs_stability"), NUMBER),
)


@given(KEYS, KEYS, KEYS)
def test_it_does_not_matter_who_pulls(base, one, other):
    assert merge_keys(base, one, other) == merge_keys(base, other, one)
    assert merge_keys(base, base, other) == other


def edit(notes, old, new, path="x.md"):
    notes.write(path, notes.read(path).replace(old, new))


def test_two_recorded_edits_keep_the_later_date(notes):
    notes.page("x.md", LONG, age=70)
    notes.vault.sync()
    other = pair(notes)
    for clone, line, days in ((notes, "Line 1 ", 1), (other, "Line 9 ", 3)):
        clone.wait(days)
        edit(clone, line, "Changed ")
        clone.vault.touch("x")
        clone.commit()
    notes.wait(30)
    assert pull(notes, other)
    assert notes.read("x.md").count("Changed") == 2
    assert notes.info("x.md").updated_at == other.now


@pytest.mark.parametrize("recorded_edit", [False, True])
def test_an_edit_that_mem_has_not_seen_is_never_aged(notes, recorded_edit):
    notes.page("x.md", LONG, age=70)
    notes.vault.sync()
    other = pair(notes)
    if recorded_edit:
        edit(notes, "Line 1 ", "Early ")
    notes.vault.touch("x")
    notes.commit()
    other.wait(200)
    notes.wait(200)
    edit(other, "Line 9 ", "Late ")
    assert pull(notes, other)
    assert notes.reasons() == {"x.md": "warm"}


def test_keys_that_each_side_put_in_another_place_merge(notes):
    notes.write("x.md", "---\ntitle: A\na: 1\nb: 2\nc: 3\n---\n" + LONG)
    other = pair(notes)
    edit(notes, "title: A\n", "tier: semantic\ntitle: B\n")
    edit(other, "c: 3\n", "c: 4\ntier: episodic\n")
    assert pull(notes, other)
    assert notes.read("x.md") == "---\ntitle: B\na: 1\nb: 2\nc: 4\ntier: semantic\n---\n" + LONG


def test_a_true_conflict_stays_one_and_only_in_the_text(notes):
    notes.page("x.md", LONG, access_count=3)
    other = pair(notes)
    for clone, word in ((notes, "Mine "), (other, "Yours ")):
        edit(clone, "Line 5 ", word)
        clone.vault.touch("x")
    assert not pull(notes, other)
    text = notes.read("x.md")
    assert (text.count("<<<<<<< "), "Mine " in text, "Yours " in text) == (1, True, True)
    assert keys_of(notes, "x.md").access_count == 5
    assert "both sides changed it" in notes.mem("git", "resolve", code=1).stderr
    assert (notes.read("x.md"), conflicts(notes)) == (text, ["x.md"])


@pytest.mark.parametrize("trouble", ["unreadable page", "program gone", "no driver"])
def test_git_merges_as_usual_where_the_driver_cannot(notes, trouble):
    notes.page("x.md", LONG, title="Plan: two" if trouble == "unreadable page" else "Plan")
    notes.page("y.md", LONG + "More.", title="Plan: two")
    other = pair(notes)
    if trouble == "program gone":
        notes.git("config", "merge.mem.driver", "/gone" + notes.git("config", "merge.mem.driver").strip())
    elif trouble == "no driver":
        notes.git("config", "--remove-section", "merge.mem")
    for clone, line, word in ((notes, "Line 1 ", "Mine "), (other, "Line 9 ", "Yours ")):
        edit(clone, line, word)
        edit(clone, "Line 5 ", word, "y.md")
    assert not pull(notes, other)
    assert conflicts(notes) == ["y.md"]
    assert all(word in notes.read(path) for word in ("Mine ", "Yours ") for path in ("x.md", "y.md"))


def test_the_driver_needs_no_settings_or_path_and_imports_nothing_from_the_notes(notes):
    notes.page("x.md")
    notes.write("yaml.py", "raise SystemExit(9)")
    other = pair(notes)
    notes.vault.touch("x")
    other.as_actor("desk").touch("x")
    notes.configure("not toml")
    notes.commit()
    other.commit()
    names = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["env", "-i", "git", *names, "pull", "-q", "--no-rebase", "--no-edit", other.root]
    subprocess.run(command, cwd=notes.root, check=True)
    assert keys_of(notes, "x.md").access_count == 2


@on_posix
def test_install_covers_only_the_vault_and_leaves_nothing_to_commit(tmp_path):
    repository = Notes(tmp_path / "code")
    vault = Notes(repository.root / 'my "notes" [1]*')
    repository.commit()
    repository.write(".git/info/attributes", "*.png binary")
    assert vault.json("git", "install") == {"changed": True}
    assert vault.json("git", "install") == {"changed": False}
    inside = [f"{vault.root.name}/{path}" for path in ("a.md", "b/C.MD", ".trash/b/c.markdown")]
    found = repository.git("check-attr", "-z", "merge", *inside, "README.md", 'my "notes" 1x/a.md', "a.png")
    assert found.split("\0")[2::3] == ["mem"] * 3 + ["unspecified"] * 2 + ["unset"]
    assert repository.git("status", "--porcelain") == ""


def test_install_outside_git_says_so(notes):
    assert "git init" in notes.mem("git", "install", code=2).stderr
