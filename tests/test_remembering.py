"""remember, update and session end."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_cli import MemError

from .made_up_secrets import made_up

LESSON = "Run the database migrations before restarting the workers, or they crash on a missing column."


def update(notes, path, body, **options):
    return notes.vault.update(path, body, notes.vault.show(path, track=False).content_hash, **options)


def test_remember_names_near_copies_without_reading_or_overwriting_them(notes):
    first = notes.vault.remember("Deploys", LESSON)
    notes.vault.remember("Deploys and backups", "Back up the database before restarting it for an upgrade.")
    written = notes.read(first.path)
    again = notes.vault.remember("Deploys", LESSON.replace("crash", "fail"))
    assert (again.path, [page.path for page in again.similar]) == ("deploys-2.md", ["deploys.md"])
    assert notes.read(first.path) == written and notes.info(first.path).access_count == 0


def test_remember_looks_past_a_template_s_opening(notes):
    opening = "Weekly report for the team, in the usual form and the usual order. " * 10

    def report(number):
        return opening + " ".join(f"measurement{number}x{n}" for n in range(150))

    for number in range(30):
        notes.page(f"{number}.md", report(number))
    assert [page.path for page in notes.vault.remember("Report", report(17)).similar] == ["17.md"]
    assert notes.vault.remember("?!", '"').similar == ()


def test_update_changes_the_text_and_dates_it(notes):
    notes.page("a.md", "One.\nTwo.", age=200, pinned="true", zone="x  # mine")
    digest = notes.vault.show("a").content_hash
    notes.vault.feedback("a", "helpful")  # mem's own writes leave the hash good
    done = notes.vault.update("a", "2", digest, old="Two")
    assert notes.read("a.md").endswith("---\nOne.\n2.\n") and "zone: x  # mine\n" in notes.read("a.md")
    assert (done.pinned, done.updated_at, notes.info("a.md").updated_at) == (True, notes.now, notes.now)
    assert notes.vault.update("a", "Three.", done.content_hash, append=True).changed
    assert notes.vault.text("a") == "One.\n2.\n\nThree.\n" and notes.info("a.md").access_count == 1


def test_update_refuses_what_would_lose_text(notes):
    notes.page("a.md", "aaa twice twice")
    notes.page("long.md", "word " * 4000 + "end")
    stale = notes.vault.show("a").content_hash
    notes.page("a.md", "aaa twice twice, and an edit made elsewhere")
    before = notes.snapshot()
    with pytest.raises(MemError, match="has changed"):
        notes.vault.update("a", "Mine.", stale)
    for path, body, options, cause in [
        ("a", "x", {"old": "twice"}, "more than once"),
        ("a", "x", {"old": "aa"}, "more than once"),
        ("a", "x", {"old": ""}, "more than once"),
        ("a", "x", {"old": "absent"}, "not in its text"),
        ("a", "x", {"old": "edit", "append": True}, "not both"),
        ("a", " \n", {}, "empty"),
        ("a", "a\0b", {}, "UTF-8"),
        ("long", notes.vault.read("long").body, {}, "not given in one read"),
    ]:
        with pytest.raises(MemError, match=cause):
            update(notes, path, body, **options)
    assert not update(notes, "a", notes.vault.text("a")).changed
    assert notes.snapshot() == before
    update(notes, "long", "END", old="end")
    assert notes.vault.text("long") == "word " * 4000 + "END\n"


def test_update_keeps_line_ends_and_gives_a_page_with_no_tier_no_keys(notes):
    notes.write("a.md", "\ufeff---\r\ntitle: A\r\n---\r\n\r\nOne.\r\nTwo.\r\n")
    notes.write("bare.md", "One.")
    update(notes, "a", "1.\n2.", old="One.\nTwo.")
    update(notes, "bare", "Two.", append=True)
    assert notes.read("a.md") == "\ufeff---\r\ntitle: A\r\n---\r\n\r\n1.\r\n2.\r\n"
    assert notes.read("bare.md") == "One.\n\nTwo.\n"


LINES = st.lists(
    st.sampled_from(
        ["---", "+++", "pinned: true", "tier: semantic", "", "text", "\ufeff---", "<<<<<<< a", "..."]
    ),
    max_size=5,
).map("\n".join)


@settings(max_examples=60)
@given(
    st.sampled_from(
        ["old", "---\n---", "---\ntier: episodic\n---", "---\nprose\n---\nold", "---\ntitle: a\n---\n"]
    ),
    LINES.filter(str.strip),
    st.booleans(),
)
def test_no_body_can_set_a_key(notes, page, body, append):
    notes.write("a.md", page)
    tier = notes.info("a.md").tier
    try:
        update(notes, "a.md", body, append=append)
    except MemError as error:  # on a page with none of mem's keys, it would pass for a pin gone astray
        assert "this pin" in str(error) and (tier, notes.read("a.md")) == (None, page)
        return
    shown = notes.vault.show("a.md", track=False)
    assert (shown.tier, shown.pinned, shown.problems) == (tier, False, ())
    assert shown.body.endswith(body.strip("\n") + "\n")


def test_session_end_frees_only_that_session_s_working_pages(notes):
    notes.vault.new("Plan", "x", tier="working", session="billing")
    notes.vault.new("Other", "x", tier="working", session="garden")
    notes.vault.new("Fact", "x", tier="semantic", session="billing", pin=True)
    notes.wait(days=300)
    before = notes.snapshot()
    assert [page["path"] for page in notes.json("session", "end", "billing", "--dry-run")["pages"]] == [
        "plan.md"
    ]
    assert notes.snapshot() == before
    assert "plan.md: episodic. Left alone, it goes cold" in notes.mem("session", "end", "billing").stdout
    assert notes.reasons() == {"plan.md": "warm", "other.md": "pinned", "fact.md": "pinned"}
    assert [path for path, data in notes.snapshot().items() if data != before[path]] == ["plan.md"]
    assert "no working pages. Open sessions: garden." in notes.mem("session", "end", "billing").stdout
    notes.wait(days=81)
    assert notes.reasons()["plan.md"] == "cold"


def test_session_end_never_undoes_a_rule_s_pin(notes):
    notes.configure("[[rules]]\nmatch = 'keep/'\npinned = true\n[[rules]]\nmatch = 'now/'\ntier = 'working'")
    notes.page("keep/a.md", tier="working", session="s")
    notes.page("now/b.md", tier=None, session="s")
    done = notes.vault.end_session("s")
    assert [(page.tier, page.pinned) for page in done.pages] == [("episodic", True)]
    assert "change that rule" in done.problems[0].message
    assert notes.reasons() == {"keep/a.md": "pinned", "now/b.md": "pinned"}


def test_a_page_that_was_read_in_part_cannot_be_replaced_whole(notes):
    notes.page("x.md", "Start. The rest.")
    content_hash = notes.vault.read("x", limit=6).content_hash
    for _ in range(2):  # an edit to a passage shows no more of the page
        with pytest.raises(MemError, match="one read"):
            notes.vault.update("x", "Start, edited.", content_hash)
        content_hash = notes.vault.update("x", "More.", content_hash, append=True).content_hash
    assert "The rest." in notes.read("x.md")


def test_an_agent_closes_its_own_working_pages_and_not_the_users(notes):
    notes.page("mine.md", tier="working")
    notes.page("named.md", tier="working", session="s")
    notes.page("kept.md", pinned="true", project="shop@0123abcd")
    notes.vault.within = ("shop@0123abcd",)
    for title in "abc":
        notes.vault.remember(title, "Where I left off.", tier="working")
    for name in ("mine", "kept"):
        with pytest.raises(MemError, match="not a working page of"):
            notes.vault.close("a", name)
    assert [page.path for page in notes.vault.close("a").pages] == ["a.md"]
    assert [page.path for page in notes.vault.close().pages] == ["b.md", "c.md"]
    assert [page.path for page in notes.vault.close(session="s").pages] == ["named.md"]
    assert {path for path, reason in notes.reasons().items() if reason == "pinned"} == {"mine.md", "kept.md"}


def test_update_writes_no_secret_and_destroys_none_of_the_users(notes):
    line, secret = made_up()["stripe"]
    notes.page("a.md", "password: TBD")
    assert update(notes, "a", "x7$kQ2pLm9", old="TBD").redacted and "x7$k" not in notes.read("a.md")
    notes.page("b.md", f"{line}\nOld.")
    with pytest.raises(MemError, match="would be lost"):
        update(notes, "b", f"{line}\nNew.")
    assert update(notes, "b", f"New {secret}", old="Old").redacted
    assert notes.vault.text("b") == f"{line}\nNew [redacted stripe-key].\n"
