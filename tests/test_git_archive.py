"""The archive in git: ages, the log, the backtest, and merges between clones."""

import pytest

from .clones import LONG, attempt, keys_of, pair, pull, save, settle
from .notes import Notes, ago, needs, stamp

RULE = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\nwhen_cold = "archive"\n'
LINK, RESPELLED = "See [the plan](../plan.md).\n", "See [the plan](../../plan.md).\n"
TEXTS = {"long": LONG, "linked": LONG + LINK, "tiny": LINK}
KINDS = pytest.mark.parametrize("kind", TEXTS)
PULLS = pytest.mark.parametrize(("how", "swap"), [("--no-rebase", False), ("--rebase", True)])


def journal(notes, kind):
    """One cold day, which has no keys."""
    notes.configure(RULE)
    notes.write("plan.md", "The plan.\n", age=100)
    notes.write("daily/x.md", TEXTS[kind], age=100)
    notes.commit(age=100)


def archive(notes):
    assert [page.path for page in notes.vault.sweep(yes=True).archived] == ["daily/x.md"]
    notes.commit()


def copies(notes):
    return sorted(path for path in notes.snapshot() if path.endswith("/x.md"))


def exchange(notes, other, how="--no-rebase", swap=False):
    puller, source = (other, notes) if swap else (notes, other)
    if not pull(puller, source, how):
        settle(puller)
    assert puller.git("status", "--porcelain") == ""
    return puller


@KINDS
def test_a_page_keeps_its_age_in_the_archive_and_back(notes, tmp_path, kind):
    journal(notes, kind)
    here, there = notes.clone(tmp_path / "here"), notes.clone(tmp_path / "there")
    assert here.vault.sweep().archived
    assert stamp(here.info("Archive/daily/x.md").updated_at) == ago(100)
    assert pull(there, here)
    assert stamp(there.info("Archive/daily/x.md").updated_at) == ago(100)
    for clone in (here, there):
        clone.wait(5)
    here.vault.restore("daily/x.md")
    assert pull(there, here)
    assert there.read("daily/x.md") == TEXTS[kind]
    there.wait(5)
    assert there.vault.sweep().archived == ()
    there.use(80)
    assert there.vault.sweep().archived


@KINDS
def test_each_clone_s_log_tells_of_an_archiving_and_a_return_once(notes, kind):
    journal(notes, kind)
    other = pair(notes)
    archive(notes)
    notes.wait(3)
    notes.vault.restore("daily/x.md")
    assert pull(other, notes)
    for clone, reason in ((notes, "cold"), (other, None)):
        events = [(event.action, event.path, event.reason) for event in clone.vault.log().events]
        assert events == [("restored", "daily/x.md", None), ("archived", "daily/x.md", reason)]
    assert "archived" in other.mem("log").stdout


@KINDS
def test_the_backtest_takes_no_move_for_a_use(notes, kind):
    def figures():
        found = notes.vault.backtest()
        return found.pages, found.can_decay, found.returns, [folder.name for folder in found.folders]

    journal(notes, kind)
    archive(notes)
    assert figures() == (2, 1, 0, [".", "daily/"])
    notes.wait(5)
    notes.vault.restore("daily/x.md")
    notes.commit()
    assert figures() == (2, 1, 0, [".", "daily/"])
    notes.wait(5)
    notes.write("daily/x.md", TEXTS[kind] + "More.\n")
    notes.commit()
    assert figures() == (2, 1, 1, [".", "daily/"])


@PULLS
@KINDS
def test_an_edit_to_a_page_archived_elsewhere_is_kept_and_its_links_work(notes, kind, how, swap):
    journal(notes, kind)
    other = pair(notes)
    archive(notes)
    other.write("daily/x.md", TEXTS[kind] + "And [this](../new.md).\n")
    other.write("new.md", "New.\n")
    puller = exchange(notes, other, how, swap)
    puller.vault.sweep()  # git calls no driver for a page that one side only moved
    [place] = copies(puller)
    text = TEXTS[kind] + "And [this](../new.md).\n"
    assert puller.read(place) == (text if place == "daily/x.md" else text.replace("(../", "(../../"))
    assert not [finding for finding in puller.vault.doctor().findings if finding.kind == "broken-link"]


@PULLS
@KINDS
def test_a_read_of_a_page_archived_elsewhere_counts_once(notes, kind, how, swap):
    journal(notes, kind)
    other = pair(notes)
    archive(notes)
    other.vault.touch("daily/x.md")
    puller = exchange(notes, other, how, swap)
    [place] = copies(puller)
    assert keys_of(puller, place).access_count == 1
    assert puller.read(place).endswith(
        TEXTS[kind].replace(LINK, LINK if place == "daily/x.md" else RESPELLED)
    )


@KINDS
def test_a_page_that_both_archived_is_there_once(notes, kind):
    journal(notes, kind)
    other = pair(notes)
    other.wait(1)
    for clone in (notes, other):
        archive(clone)
    assert copies(exchange(notes, other)) == ["Archive/daily/x.md"]
    notes.vault.restore("daily/x.md")
    assert notes.read("daily/x.md") == TEXTS[kind]


@PULLS
@pytest.mark.parametrize("kind", ["long", "linked"])
def test_the_archive_wins_over_the_trash(notes, kind, how, swap):
    journal(notes, kind)
    other = pair(notes)
    archive(notes)
    other.write("daily/x.md", "First.\n\n" + TEXTS[kind])
    save(other)
    other.vault.forget("daily/x.md")
    puller = exchange(notes, other, how, swap)
    [place] = copies(puller)
    assert not place.startswith(".trash") and keys_of(puller, place).trashed_at is None
    assert "First." in puller.read(place)


@PULLS
def test_a_tiny_page_stays_archived_when_its_trashed_twin_is_purged(notes, how, swap):
    journal(notes, "tiny")
    other = pair(notes)
    archive(notes)
    other.vault.forget("daily/x.md")
    puller = exchange(notes, other, how, swap)
    assert copies(puller) == [".trash/daily/x.md", "Archive/daily/x.md"]  # git saw neither move
    for days in (1, 200):
        puller.use(days)
        puller.vault.sweep(yes=True)
        assert puller.read("Archive/daily/x.md") == RESPELLED
    assert copies(puller) == ["Archive/daily/x.md"]
    save(puller)
    behind = notes if swap else other
    assert copies(exchange(behind, puller)) == ["Archive/daily/x.md"]


@KINDS
def test_a_page_restored_here_gets_the_edit_made_in_the_archive_there(notes, kind):
    journal(notes, kind)
    archive(notes)
    other = pair(notes)
    notes.vault.restore("daily/x.md")
    other.write("Archive/daily/x.md", other.read("Archive/daily/x.md") + "More.\n")
    assert copies(exchange(notes, other)) == ["daily/x.md"]
    assert notes.read("daily/x.md") == TEXTS[kind] + "More.\n"


def test_two_clones_reports_do_not_conflict(notes):
    journal(notes, "long")
    notes.configure(f'[sweep]\nreport = "Fading.md"\n{RULE}')
    other = pair(notes)
    other.write("daily/y.md", "Another day.\n", age=100)
    other.commit(age=100)
    other.vault.forget("daily/y.md")
    for clone in (notes, other):
        clone.vault.sweep(yes=True)
    assert notes.read("Fading.md") != other.read("Fading.md")
    assert pull(notes, other)


# A filter stands in for git-crypt's: what git stores is binary, and differs wholly after any change.


def encrypted_pair(notes, tmp_path):
    needs("gzip")
    notes.write(".gitattributes", "*.md filter=secret\n")
    notes.git("init", "-q", "-b", "main")
    options = {"filter.secret.clean": "gzip -n", "filter.secret.smudge": "gzip -d"}
    for key, value in options.items():
        notes.git("config", key, value)
    notes.commit(age=100)
    notes.git(
        "clone", "-q", *(f"--config={key}={value}" for key, value in options.items()), ".", tmp_path / "b"
    )
    other = Notes(tmp_path / "b", notes.read(".mem/config.toml"))
    for clone in (notes, other):
        clone.vault.git_install()
    return other


@PULLS
def test_two_reads_of_an_encrypted_page_add_up(notes, tmp_path, how, swap):
    notes.page("x.md", LONG, access_count=3)
    other = encrypted_pair(notes, tmp_path)
    other.wait(1)
    for clone in (notes, other):
        clone.vault.touch("x")
    puller = exchange(notes, other, how, swap)
    assert (keys_of(puller, "x.md").access_count, puller.read("x.md").endswith(f"{LONG}\n")) == (5, True)
    assert puller.git("grep", "-L", "Line", "HEAD", "--", "x.md")


def test_clashing_edits_to_an_encrypted_page_are_left_to_the_user(notes, tmp_path):
    notes.page("x.md", LONG)
    other = encrypted_pair(notes, tmp_path)
    for clone, word in ((notes, "Mine"), (other, "Yours")):
        clone.write("x.md", clone.read("x.md") + word)
    assert not pull(notes, other)
    assert "both sides changed it" in notes.vault.git_resolve().problems[0].message


def test_what_is_typed_after_a_pull_has_stopped_is_kept(notes):
    notes.page("x.md", "Hi.", age=100)
    other = pair(notes)
    other.vault.sweep()
    notes.vault.touch("x")
    assert not pull(notes, other)
    notes.write("x.md", notes.read("x.md") + "Typed meanwhile.\n")
    settle(notes)
    assert notes.read("x.md").endswith("Hi.\nTyped meanwhile.\n") and not notes.has(".trash/x.md")


def test_a_stash_that_meets_a_trashing_is_settled(notes):
    notes.page("x.md", "Hi.", age=100)
    other = pair(notes)
    other.vault.sweep()
    notes.write("x.md", notes.read("x.md") + "Stashed.\n")
    notes.git("stash", "-q")
    assert pull(notes, other)
    assert not attempt(notes, "stash", "pop")
    assert notes.vault.git_resolve().kept == ("x.md",)
    assert notes.read("x.md").endswith("Stashed.\n") and not notes.has(".trash/x.md")
