"""What a sweep takes, what it keeps, and why."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from ai_memory_cli import BrakeError, Vault
from ai_memory_cli.core.local.lock import vault_lock

from .notes import Notes, ago

SAMPLE = Path(__file__).parent.parent / "sample_vault"


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_the_sample_shows_every_reason_and_all_views_agree(tmp_path, model):
    notes = Notes(shutil.copytree(SAMPLE, tmp_path / "sample"), f'model = "{model}"')
    notes.wait(228)
    preview = notes.vault.sweep(dry_run=True)
    reasons = notes.reasons()
    assert set(reasons.values()) == {
        "pinned",
        "no-tier",
        "expired",
        "protected-tier",
        "warm",
        "linked",
        "opened" if model == "decay" else "warm",  # FSRS makes more of one read
        "bookmarked",
        "open-task",
        "upcoming",
        "cold",
    }
    assert all(notes.vault.explain(path).reason == reason for path, reason in reasons.items())
    counted = Counter(preview.kept) + Counter(page.reason for page in preview.trashed)
    assert counted == Counter(reasons.values()) + Counter(unreadable=1) == notes.vault.status().reasons
    assert len(preview.purged) == 1
    assert notes.vault.sweep() == preview._replace(dry_run=False)


def test_previewing_a_model_equals_switching_to_it(notes):
    for number in range(12):
        notes.page(
            f"{number}.md", age=number * 20, access_count=number % 3, last_accessed_at=ago(number * 15)
        )
    vault = notes.vault
    previews = vault.status(model="fsrs"), vault.list(model="fsrs"), vault.explain("7", model="fsrs")
    assert previews[1] != vault.list()
    vault.config("model", "fsrs")
    assert previews == (vault.status(), vault.list(), vault.explain("7"))


def test_the_first_matching_reason_wins(notes):
    gone = {"age": 900, "expires_at": ago(1)}
    notes.page("pinned.md", pinned=True, **gone)
    notes.page("working.md", tier="working", pinned=False, **gone)
    notes.page("no-tier.md", tier=None, **gone)
    notes.page("expired.md", tier="semantic", expires_at=ago(1))
    notes.page("protected.md", "[[expired]]", tier="procedural", age=900)
    assert notes.reasons() == {
        "pinned.md": "pinned",
        "working.md": "pinned",
        "no-tier.md": "no-tier",
        "expired.md": "expired",
        "protected.md": "protected-tier",
    }
    assert {page.path for page in notes.vault.sweep(tier="procedural").trashed} == {
        "expired.md",
        "protected.md",
    }


def test_a_folder_with_no_tiers_is_left_exactly_as_it_is(tmp_path, notes):
    shutil.rmtree(notes.root / ".mem")
    notes.write("a.md", f"---\nupdated_at: {ago(900)}\n---\n", age=900)
    before = sorted(notes.root.rglob("*")), notes.snapshot()
    assert "mem adopt" in notes.mem("sweep", "--vault", notes.root, cwd=tmp_path).stdout
    notes.vault.show("a")
    assert (sorted(notes.root.rglob("*")), notes.snapshot()) == before


def test_later_sweeps_on_one_day_write_nothing(notes):
    notes.page("cold.md", age=100)
    notes.page("read.md", age=100)
    notes.vault.show("read")
    notes.vault.sweep()
    files = {file: file.stat().st_ctime_ns for file in notes.root.rglob("*.md")}
    for _ in range(23):
        notes.wait(hours=1)
        assert notes.vault.sweep().kept == {"warm": 1}
    assert files == {file: file.stat().st_ctime_ns for file in notes.root.rglob("*.md")}


@pytest.mark.parametrize(("cold", "warm", "trips"), [(20, 0, False), (21, 20, True), (21, 21, False)])
def test_the_brake(notes, cold, warm, trips):
    for number in range(cold + warm):
        notes.page(f"{number}.md", age=100 if number < cold else 0)
        notes.page(f"pinned-{number}.md", pinned=True)
    assert notes.vault.sweep(dry_run=True).brake == trips


def test_the_brake_stops_everything_until_told(notes):
    notes.page("old.md")
    notes.vault.forget("old")
    notes.wait(200)
    for number in range(21):
        notes.page(f"{number}.md", age=100)
    before = notes.snapshot()
    assert "brake" in notes.mem("sweep", "--dry-run").stdout
    assert notes.json("sweep", code=3)["error"]["code"] == "brake"
    with pytest.raises(BrakeError) as stopped:
        notes.vault.sweep()
    assert notes.snapshot() == before
    notes.page("not-shown.md", age=100)
    assert notes.vault.sweep(yes=stopped.value.report).trashed == stopped.value.report.trashed


def test_a_page_that_changes_after_the_plan_is_skipped(notes):
    notes.page("a.md", age=101)
    notes.page("b.md", age=100)

    def edit_meanwhile(label, done, total):
        if (label, done) == ("Trashing", 1):
            notes.page("b.md", "Edited.", age=100)

    report = Vault(notes.root, progress=edit_meanwhile).sweep()
    assert [page.path for page in report.trashed] == ["a.md"]
    assert ([problem.path for problem in report.problems], report.failed) == (["b.md"], 0)
    assert notes.read("b.md").endswith("Edited.\n")


def test_one_writer_at_a_time_and_readers_go_on(notes):
    notes.page("x.md", age=100)
    impatient = Vault(notes.root, lock_timeout=0.05)
    with vault_lock(str(notes.root), 1):
        with pytest.raises(Exception, match="Another mem") as refused:
            impatient.sweep()
        assert len(impatient.sweep(dry_run=True).trashed) == 1
        impatient.show("x")
    assert refused.value.exit_code == 4
    assert impatient.sweep().kept == {"warm": 1}


@pytest.mark.parametrize("keys", [{}, {"salience": 0.1}, {"expires_at": ago(3)}])
@pytest.mark.parametrize(
    ("held_by", "release"),
    [
        ({"pinned": True}, lambda vault: vault.unpin("x")),
        ({"tier": "working"}, lambda vault: vault.unpin("x")),
        ({"tier": "semantic"}, lambda vault: vault.set("x", tier="episodic")),
        ({"tier": None}, lambda vault: vault.set("x", tier="episodic")),
    ],
)
def test_a_page_never_goes_on_the_night_its_protection_ends(notes, held_by, release, keys):
    notes.page("x.md", age=900, **held_by, **keys)
    release(notes.vault)
    notes.wait(hours=12)
    assert notes.vault.sweep().trashed == ()
    notes.wait(81)
    assert len(notes.vault.sweep().trashed) == 1


def test_an_expiry_set_after_a_renewal_holds(notes):
    notes.page("x.md")
    notes.vault.keep("x")
    notes.vault.set("x", ttl="1h")
    notes.wait(hours=2)
    assert notes.reasons() == {"x.md": "expired"}


def test_a_vault_inside_another_keeps_to_its_own_rules(notes):
    inner = Notes(notes.root / "inner", '[[rules]]\nmatch = "*"\npinned = true')
    inner.page("x.md", age=900)
    assert notes.vault.sweep().trashed == ()
    assert "skipped" in notes.mem("forget", os.path.join("inner", "x.md"), code=1).stderr


def test_status_counts_scores_and_the_coming_weeks(notes):
    for name, days in {"a": 78, "b": 70, "c": 69, "cold": 100, "read": 79}.items():
        notes.page(f"{name}.md", age=days)
    notes.page("pinned.md", age=78, pinned=True)
    notes.vault.show("read")
    status = notes.vault.status()
    assert [week.pages for week in status.going_cold][:6] == [1, 2, 0, 0, 0, 1]
    assert {band.low: band.pages for band in status.histogram if band.pages} == {0.1: 1, 0.2: 4, 0.6: 1}
    assert (status.queued_reads, status.last_sweep_at, status.verdicts) == (1, None, {"keep": 5, "trash": 1})
    notes.vault.sweep()
    status = notes.vault.status()
    assert (status.queued_reads, status.last_sweep_at, status.trash.pages) == (0, notes.now, 1)
    assert (status.trash.next_purge_at - notes.now).days == 180


def test_a_folder_of_a_vault_is_not_swept_as_a_vault(notes):
    notes.page("daily/x.md", age=900)
    notes.write(".trash/y.md", "")
    for arguments in (["sweep", "--vault", "daily"], ["sweep", "--vault", ".trash"], ["init", "daily"]):
        assert "part of the vault" in notes.mem(*arguments, code=2).stderr
    notes.configure('ignore = ["daily/"]')
    assert len(notes.json("sweep", "--vault", "daily")["trashed"]) == 1


def test_a_first_tier_does_not_let_an_old_expiry_strike_that_night(notes):
    notes.page("x.md", tier=None, expires_at=ago(5))
    notes.vault.set("x", tier="semantic")
    assert notes.reasons() == {"x.md": "renewed"}
