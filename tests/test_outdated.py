"""Facts that change: `supersedes`, and feedback of `stale` or `wrong`."""

import pytest

from ai_memory_cli import MemError


def found(notes):
    return [(hit.path, hit.outdated) for hit in notes.vault.search("cache TTL").hits]


@pytest.mark.parametrize("how", ["wrong", "stale", "supersedes"])
def test_an_outdated_fact_is_marked_comes_last_and_fades_however_often_it_is_found(notes, how):
    notes.vault.remember("Old", "The cache TTL is 60 s. Cache TTL matters.", tier="episodic")
    if how != "supersedes":
        notes.vault.feedback("old", how)
    older = ["old"] if how == "supersedes" else []
    notes.vault.remember(
        "New", "The cache TTL is 300 s, not as in [[old]].", tier="semantic", supersedes=older
    )
    assert [part.path for part in notes.vault.context().parts] == ["new.md"]
    assert "60 s" not in notes.vault.context("cache TTL").text
    if how != "supersedes":  # only a successor's link is known to be no reason to keep it
        notes.write("new.md", notes.read("new.md").replace("[[old]]", "the old page"))
    for _ in range(7):
        assert found(notes) == [("new.md", False), ("old.md", True)]
        notes.wait(days=14)
    assert [page.path for page in notes.vault.sweep().trashed] == ["old.md"]
    assert notes.vault.context("cache TTL").trashed == ()


def test_a_pin_still_keeps_it(notes):
    notes.page("old.md", "The cache TTL is 60 s.", age=400, pinned="true")
    notes.vault.remember("New", "The cache TTL is 300 s.", supersedes="old")
    assert "superseded_by: new.md\n" in notes.read("old.md") and notes.reasons()["old.md"] == "pinned"
    assert "60 s" not in notes.vault.context().text


def test_a_correction_lasts_as_long_and_goes_as_far_as_what_it_corrects(notes):
    notes.vault.remember("Old", "The user indents with tabs, always.", tier="semantic", project="global")
    notes.vault.within = ("shop@0123abcd",)
    new = notes.vault.remember("New", "The user indents with tabs, always. Not now.", supersedes="Old")
    assert (new.tier, new.project, new.similar) == ("semantic", "global", ())


def test_nothing_is_written_unless_every_older_page_can_be_marked(notes):
    notes.page("fine.md")
    notes.page("theirs.md", superseded_by="ADR 12")
    before = notes.snapshot()
    for name in ("missing", "theirs"):
        with pytest.raises(MemError):
            notes.vault.remember("New", "x", supersedes=["fine", name])
    assert notes.snapshot() == before


def test_helpful_feedback_or_a_correction_takes_the_mark_off(notes):
    notes.page("a.md", "TTL is 60 s.")
    signals = ("wrong", "not-helpful", "helpful", "stale")
    assert [notes.vault.feedback("a", s).pages[0].outdated for s in signals] == [True, True, False, True]
    done = notes.vault.update("a", "300", notes.vault.show("a").content_hash, old="60")
    assert (done.outdated, done.salience) == (False, 1) and "marked_as" not in notes.read("a.md")


@pytest.mark.parametrize("how", ["wrong", "supersedes"])
def test_an_agents_lasting_fact_goes_once_it_is_outdated_and_the_users_own_stays(notes, how):
    for name, project, pin in (("old", "global", False), ("pinned", "global", True), ("mine", None, False)):
        notes.vault.remember(name, "TTL is 60 s.", tier="semantic", project=project, pin=pin)
        if how == "wrong":
            notes.vault.feedback(name, how)
        else:
            notes.vault.remember(f"After {name}", f"Not as in [[{name}]].", supersedes=name)
    notes.wait(days=29)
    assert not notes.vault.sweep(dry_run=True).trashed
    notes.wait(days=2)
    assert [page.path for page in notes.vault.sweep().trashed] == ["old.md"]


def test_a_fact_that_is_put_right_lasts_again(notes):
    for name in "ab":
        notes.vault.remember(name, "TTL is 60 s.", tier="semantic", project="global")
        assert notes.vault.feedback(name, "stale").pages[0].expires_at
    assert not notes.vault.feedback("a", "helpful").pages[0].expires_at
    assert not notes.vault.update("b", "300", notes.vault.show("b").content_hash, old="60").expires_at


@pytest.mark.parametrize("ttl_first", [False, True])
@pytest.mark.parametrize("how", ["helpful", "update", "promote"])
def test_a_fact_that_is_put_right_keeps_an_expiry_of_its_own(notes, how, ttl_first):
    vault = notes.vault
    vault.remember("a", "TTL is 60 s.", tier="semantic", project="global", ttl="30d" if ttl_first else None)
    vault.feedback("a", "wrong")
    if not ttl_first:
        vault.set("a", ttl="1y")
    own = notes.info("a.md").expires_at
    if how == "update":
        vault.update("a", "300", vault.show("a").content_hash, old="60")
    else:
        vault.promote("a") if how == "promote" else vault.feedback("a", how)
    assert own and notes.info("a.md").expires_at == own


@pytest.mark.parametrize("verb", ["promote", "keep"])
def test_an_outdated_fact_that_the_user_wants_loses_the_expiry_that_came_with_the_mark(notes, verb):
    for name in "ab":
        notes.vault.remember(name, f"{name} is 60 s.", tier="semantic", project="global")
    notes.vault.feedback("a", "stale")
    notes.vault.remember("c", "It is 300 s.", supersedes="b")
    assert [page.outdated for page in getattr(notes.vault, verb)("a", "b").pages] == [True, True]
    notes.wait(40)
    assert notes.vault.sweep().trashed == ()
