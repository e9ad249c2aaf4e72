"""What speaks for a page: rules and holds, before it is trashed and after."""

from math import inf

import pytest

from ai_memory_cli import MemError, UsageError
from ai_memory_cli.core.values.page import Defaults, Keys, Note, Page
from ai_memory_cli.core.values.paths import matcher
from ai_memory_cli.sweep.policy import Hold, Score, Terms, decide

from .clones import LONG, pair, pull
from .notes import ago

SEMANTIC = "[[rules]]\nmatch = 'reference/'\ntier = 'semantic'\n"


def paths(pages):
    return [page.path for page in pages]


def settles(notes, nights=3):
    """Whether the coming sweeps leave every page where it is."""
    for _ in range(nights):
        notes.wait(1)
        report = notes.vault.sweep()
        if report.trashed or report.revived:
            return False
    return True


def test_the_policy_gives_every_reason_and_the_day_that_a_page_goes():
    keys = Keys(tier="episodic", expires_at=500)
    page, cold = Page(Note("x.md", keys, "x"), keys, Defaults(), 0, ""), Score(0.1, 50)
    holds = [Hold("over", "a", 99), Hold("opened", "b", 200), Hold("linked", "c")]
    verdict = decide(page, cold, holds, Terms(("episodic",), 0.2, 100))
    assert (verdict.reason, verdict.held, verdict.goes_at) == ("opened", True, 500)
    late = Terms(("episodic",), 0.2, 501)
    assert decide(page, cold, holds, late).reason == "expired"
    assert decide(page, cold, [Hold("unwritable", "d", firm=True)], late).goes_at == inf


def test_an_opened_page_lasts_as_long_as_a_new_one_and_a_hit_does_not(notes):
    notes.page("opened.md", "Quinces.", age=900)
    notes.page("found.md", "Medlars.", age=900)
    notes.vault.search("medlars")
    notes.vault.search("quinces")
    notes.vault.show("opened")  # within the minute, so it is no second read
    assert notes.info("opened.md").score == notes.info("found.md").score
    notes.vault.sync()
    assert f"opened_at: {ago(0)}" in notes.read("opened.md")
    notes.wait(80)
    assert notes.reasons() == {"opened.md": "opened", "found.md": "cold"}
    assert notes.json("explain", "opened")["holds"] == [
        {"reason": "opened", "source": "`opened_at`", "until": "2026-08-20T23:19:31Z"}
    ]
    notes.configure("[sweep]\nkeep_opened = false")
    assert notes.reasons()["opened.md"] == "cold"
    notes.configure("[sweep]\nkeep_opened = true")
    notes.wait(1)
    assert notes.reasons()["opened.md"] == "cold"


@pytest.mark.parametrize(
    "name",
    [
        "plan.sync-conflict-20260101-101500-ABCDEFG.md",
        "plan (conflicted copy 2026-01-01).md",
        "plan (laptop's conflicted copy 2026-01-01).md",
        "plan (Conflicted copy laptop 202601011015).md",
        "plan_conflict-20260101-101500.md",
        "plan (SFConflict a@example.com 2026-01-01-10-15-00).md",
        "plan (conflicted).md",
        "plan (copie en conflit de laptop 2026-01-01).md",
        "plan_laptop_Jan-01-101500-2026_Conflict.md",
    ],
)
def test_a_conflict_copy_is_never_swept(notes, name):
    notes.page(name, age=900, expires_at=ago(1))
    notes.page("conflict resolution (notes on a conflict).md", age=900)
    report = notes.vault.sweep()
    assert (report.kept, len(report.trashed)) == ({"sync-conflict": 1}, 1)
    assert [f.path for f in notes.vault.doctor().findings if f.needs_action] == [name]


def test_a_rule_s_protection_wins_over_a_page_s_own_tier(notes):
    notes.configure(SEMANTIC)
    notes.vault.new("X", path="daily/")
    (notes.root / "daily").rename(notes.root / "reference")
    notes.wait(82)
    assert notes.reasons() == {"reference/x.md": "protected-tier"}
    assert "stays semantic" in notes.mem("set", "x", "--tier", "episodic").stderr
    assert "stays semantic" in notes.mem("new", "Y", "--path", "reference/", "--tier", "episodic").stderr
    assert notes.mem("new", "Z", "--path", "reference/", "--tier", "procedural").stderr == ""


def test_the_user_s_own_expiry_takes_no_protected_page(notes):
    notes.write("reference/Passport.md", "---\nexpires_at: 2025-01-01\n---\nNumber 1.\n")
    notes.vault.adopt("reference/", "semantic")
    notes.vault.keep("Passport")
    notes.wait(2)
    assert notes.vault.sweep().kept == {"protected-tier": 1}
    assert "expires_at: 2025-01-01\n" in notes.read("reference/Passport.md")
    assert notes.vault.search("passport").hits
    notes.vault.set("Passport", ttl="1d")
    assert "tier: semantic" in notes.read("reference/Passport.md")
    notes.wait(2)
    assert paths(notes.vault.sweep().trashed) == ["reference/Passport.md"]


def test_a_rule_can_match_by_tag_or_property(notes):
    notes.configure(
        "[[rules]]\ntag = 'keep'\npinned = true\n[[rules]]\nproperty = 'Publish'\ntier = 'semantic'"
    )
    notes.page("tagged.md", "Text #Keep/always", age=900)
    notes.page("published.md", age=900, publish="true")
    notes.page("draft.md", age=900, publish="false", tags="[keepsake]")
    assert notes.reasons() == {"tagged.md": "pinned", "published.md": "protected-tier", "draft.md": "cold"}
    with pytest.raises(MemError, match='the tag "keep"'):
        notes.vault.forget("tagged")


WANTED = {
    "linked": lambda notes: notes.page("hub.md", "[[x]]", pinned=True),
    "pinned": lambda notes: notes.configure("[[rules]]\nmatch = 'reference/'\npinned = true"),
    "protected-tier": lambda notes: notes.configure(SEMANTIC),
}


@pytest.mark.parametrize("reason", WANTED)
def test_a_cold_page_comes_back_when_something_speaks_for_it(notes, reason):
    notes.page("reference/x.md", age=100)
    notes.vault.sweep()
    notes.wait(181)
    WANTED[reason](notes)
    assert notes.vault.purge().purged == notes.vault.purge(everything=True, yes=True).purged == ()
    with pytest.raises(MemError, match="not purged"):
        notes.vault.purge("x", yes=True)
    assert notes.vault.trash().pages[0].purge_at is None
    preview = notes.vault.sweep(dry_run=True)
    assert notes.vault.sweep(yes=True) == preview._replace(dry_run=False)
    assert [(page.path, page.returns) for page in preview.revived] == [("reference/x.md", reason)]
    assert settles(notes)
    assert notes.reasons()["reference/x.md"] == reason


@pytest.mark.parametrize("in_git", [False, True])
def test_one_new_link_brings_back_one_page_of_a_chain(notes, in_git):
    for day in range(5):
        notes.page(f"day-{day}.md", f"After [[day-{day - 1}]].", age=100)
    if in_git:
        notes.commit(age=100)
    notes.vault.sweep(commit=in_git)
    notes.page("hub.md", "[[day-4]]", pinned=True)
    assert paths(notes.vault.sweep(commit=in_git).revived) == ["day-4.md"]
    assert settles(notes)
    notes.use(181)
    assert paths(notes.vault.sweep().purged) == ["day-0.md", "day-1.md", "day-2.md"]  # day-4 links to day-3
    notes.page("hub.md", "No link.", pinned=True)
    assert paths(notes.vault.sweep().trashed) == ["day-4.md"]


def test_a_page_that_comes_back_keeps_its_links_that_very_night(notes):
    notes.page("reference/a.md", "[[b]] and [[c]]", age=100)
    notes.page("b.md", age=100)
    notes.page("c.md", age=75)
    notes.vault.sweep()
    notes.wait(10)
    notes.configure(SEMANTIC)
    report = notes.vault.sweep()
    assert (paths(report.revived), report.trashed) == (["b.md", "reference/a.md"], ())


def test_a_forgotten_or_expired_page_stays_put_and_is_purged(notes):
    notes.configure(SEMANTIC)
    notes.page("reference/forgotten.md", tier=None)
    notes.page("expired.md", expires_at=ago(1))
    notes.vault.forget("forgotten")
    notes.page("hub.md", "[[forgotten]] [[expired]]", pinned=True)
    assert notes.vault.sweep(dry_run=True).broken_links == 1
    assert "would break 1 link" in notes.mem("sweep", "--dry-run").stdout
    notes.vault.sweep()
    assert settles(notes)
    notes.use(180)
    assert paths(notes.vault.sweep().purged) == ["expired.md", "reference/forgotten.md"]


def test_a_rule_that_came_later_spares_even_a_forgotten_page(notes):
    notes.page("reference/x.md")
    notes.vault.forget("x")
    notes.configure(SEMANTIC)
    notes.use(181)
    report = notes.vault.sweep(yes=True)
    assert (report.purged, report.revived) == ((), ())


def test_sweeping_a_protected_tier_on_purpose_is_not_undone(notes):
    notes.configure(SEMANTIC)
    notes.page("reference/x.md", tier=None, age=900)
    assert notes.vault.sweep(tier="semantic").trashed
    assert settles(notes)


def test_a_link_to_a_reused_path_still_spares_the_old_page(notes):
    notes.page("todo.md", "Old.", age=100)
    notes.vault.sweep()
    notes.page("todo.md", "New.", pinned=True)
    notes.page("hub.md", "[[todo]]", pinned=True)
    notes.use(181)
    report = notes.vault.sweep()
    assert (paths(report.purged), report.revived, report.problems) == ([], (), ())


def test_other_programs_leavings_are_no_pages(notes):
    for path in ("._a.md", "logseq/bak/a.md", "graph/logseq/version-files/local/a.md", "bak/a.md"):
        notes.page(path, age=900)
    assert notes.reasons() == {"bak/a.md": "cold"}


def test_a_folder_with_brackets_can_be_adopted(notes):
    notes.write("[2024-01] trip/a.md", "Text.")
    assert notes.vault.adopt("[2024-01] trip/", "episodic").matched == 1
    assert "not a path pattern" in notes.mem("adopt", "[2024-01] other/", code=2).stderr


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("*a*a*a*a*a*a*a*a*a*a*a*a*b", "a" * 200 + ".md", False),
        ("*a*[ab]*a?*.md", "x/aabab.md", True),
        ("*-*-*.md", "a-b/c-d.md", False),
        ("a*b*/*c*d", "abb/xcxcd/e.md", True),
    ],
)
def test_many_stars_match_as_in_git_without_hanging(pattern, path, matches):
    assert matcher((pattern,))(path) == matches


def test_one_tag_given_as_text_is_one_tag(notes):
    assert notes.vault.new("T", tags="ops").tags == ("ops",)


def test_an_error_names_the_parameter_as_each_face_does(notes):
    with pytest.raises(UsageError, match=r"^`limit`: `-1`") as refused:
        notes.vault.list(limit=-1)
    assert refused.value.parameter == "limit"
    assert notes.mem("list", "--cold-within", "x", code=2).stderr.startswith("--cold-within: ")


def test_arguments_stay_as_typed(notes):
    """Typer would expand these on Windows."""
    notes.write("daily/a.md", "Text.")
    notes.mem("new", "Cost", "--body", "$SECRET %SECRET%", env={"SECRET": "leaked"})
    assert "$SECRET %SECRET%" in notes.read("cost.md")
    assert notes.json("adopt", "daily/*")["pattern"] == "daily/*"


def test_a_new_page_gets_its_folder_s_rule_where_case_is_ignored(notes):
    notes.configure(SEMANTIC)
    notes.write("reference/a.md", "Text.")
    if not notes.has("Reference"):
        pytest.skip("this disk tells letter case apart")
    page = notes.vault.new("X", path="Reference/")
    assert (page.path, page.tier) == ("reference/x.md", "semantic")


def test_a_page_that_comes_back_spares_what_it_links_to(notes):
    notes.page("a.md", "[[b]]", age=100)
    notes.page("b.md", age=100)
    notes.vault.sweep()
    notes.use(181)
    notes.page("hub.md", "[[a]]", pinned=True)
    with pytest.raises(MemError, match="links to it"):
        notes.vault.purge("b", yes=True)
    report = notes.vault.sweep()
    assert (paths(report.revived), report.purged) == (["a.md"], ())


def test_a_page_whose_path_is_reused_still_answers_to_its_own_alias(notes):
    notes.page("todo.md", "Old.", age=100, aliases="[Kiln plan]")
    notes.vault.sweep()
    notes.page("todo.md", "New, after the [[Kiln plan]].", pinned=True)
    notes.use(181)
    assert notes.vault.sweep().purged == ()


@pytest.mark.parametrize("date", ["2020-01-01", "2026-07-01"])
@pytest.mark.parametrize(
    "step",
    [
        lambda vault: vault.set("x", tier="semantic"),
        lambda vault: vault.set("x", tier="episodic"),
        lambda vault: vault.promote("x"),
        lambda vault: (vault.forget("x"), vault.restore("x")),
    ],
)
def test_no_command_arms_or_drops_the_user_s_own_expiry(notes, date, step):
    notes.configure(SEMANTIC)
    notes.write("reference/x.md", f"---\nexpires_at: {date}\n---\nA passport.\n")
    step(notes.vault)
    notes.wait(90)
    assert notes.vault.sweep().kept == {"protected-tier": 1}
    assert f"expires_at: {date}\n" in notes.read("reference/x.md")


def test_a_hold_that_one_clone_alone_sees_makes_no_page_flap(notes):
    notes.write(".gitignore", "private/\n")
    notes.page("x.md", f"{LONG} [[y]]", age=100)
    notes.page("y.md", age=100)
    notes.commit(age=100)
    other = pair(notes)
    notes.page("private/hub.md", "[[x]]", pinned=True)
    moves = []
    for _ in range(3):
        for clone, source in ((other, notes), (notes, other)):
            clone.wait(1)
            assert pull(clone, source)
            report = clone.vault.sweep()
            moves.append(len(report.trashed + report.revived))
    assert moves == [2, 1, 0, 0, 0, 0]
    assert (notes.reasons()["x.md"], other.reasons()["x.md"]) == ("linked", "revived")


def test_a_faint_page_is_not_trashed_on_the_day_that_it_is_edited(notes):
    notes.page("x.md", age=100, salience=0.1)
    notes.vault.append("x", "More.")
    assert notes.vault.sweep().kept == {"edited": 1}
    notes.wait(1)
    assert paths(notes.vault.sweep().trashed) == ["x.md"]


def test_a_date_that_is_also_the_page_s_age_is_still_to_come(notes):
    notes.write("flight.md", f"---\ntier: episodic\nsalience: 0.1\ndate: {ago(-100)[:10]}\n---\n")
    notes.vault.touch("flight")
    notes.wait(125)
    assert notes.reasons() == {"flight.md": "upcoming"}


def test_purging_makes_no_task_of_a_template_s_line(notes):
    for day in range(6):
        notes.page(f"{day}.md", f"Day {day}.\n\n- [ ] meditate", age=100)
    notes.vault.sweep()
    notes.vault.purge("0", "1", "2", yes=True)
    assert settles(notes)
