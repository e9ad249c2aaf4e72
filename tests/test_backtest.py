import os
import shutil
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_cli import MemError
from ai_memory_cli.features.backtest.replay import Cost, Gap, Untouched

from .notes import Notes

EPISODIC = '[[rules]]\nmatch = "*"\ntier = "episodic"\n'
UNREAD = log(5) / 0.02  # the day that an unread page goes cold


def edit(notes, *paths, after=0):
    """Wait some days, then add a line to each page and commit."""
    notes.wait(after)
    for path in paths:
        notes.write(path, (notes.read(path) if notes.has(path) else f"{path}\n") + "More.\n")
    notes.commit()


def figures(notes, **options):
    found = notes.vault.backtest(**options)
    return found.pages, found.returns, found.policies[0].misses


def test_sizes_and_misses_of_each_policy(notes):
    edit(notes, "late.md", "never.md")
    edit(notes, "late.md", after=100)
    found = notes.json("backtest", "--all")
    decay, fsrs, untouched, foresight = found["policies"]
    assert (found["pages"], found["returns"]) == (2, 1)
    assert (decay["name"], decay["size"], decay["miss_rate"]) == ("decay", pytest.approx(UNREAD / 100), 1)
    assert (fsrs["name"], fsrs["size"]) == ("fsrs", pytest.approx(0.808, abs=0.001))
    assert (untouched["days"], untouched["size"]) == pytest.approx((UNREAD, decay["size"]))
    assert (foresight["size"], foresight["miss_rate"]) == (0.5, 0)


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_the_misses_are_those_of_real_sweeps(notes, model):
    notes.configure(f'model = "{model}"\n')
    notes.vault.new("a", path="a.md", body="Text.")
    notes.commit()
    missed = 0
    for days in (85, 4000, 70, 3, 95, 60, 9):
        notes.wait(days)
        if notes.vault.sweep().trashed:
            missed += 1
            notes.commit()
            notes.vault.restore("a.md")
        notes.vault.touch("a.md")
        edit(notes, *["a.md"] * (days == 3))
    assert missed >= 2
    assert notes.vault.backtest().policies[0].name == model
    assert figures(notes) == (1, 7, missed)


def test_a_page_counts_once_a_day_and_not_on_its_first(notes):
    for after in (0, 0.1, 1, 0.1, 1):
        edit(notes, "a.md", after=after)
    assert figures(notes) == (1, 2, 0)


def test_uses_go_by_the_author_date(notes):
    edit(notes, "a.md")
    written = notes.now
    edit(notes, "a.md", after=200)
    notes.git("commit", "-q", "--amend", "--no-edit", f"--date={written.replace(day=5).isoformat()}")
    assert figures(notes, all_pages=True) == (1, 1, 0)


@pytest.mark.parametrize(("pages", "returns"), [(50, 50), (51, 0)])
def test_a_bulk_edit_is_no_use(notes, pages, returns):
    for after in (0, 5):
        edit(notes, *(f"{n}.md" for n in range(pages)), after=after)
    assert figures(notes) == (pages, returns, 0)


def test_a_branch_counts_and_its_merge_does_not(notes):
    edit(notes, "a.md")
    notes.git("switch", "-qc", "side")
    edit(notes, "a.md", after=3)
    notes.git("switch", "-q", "main")
    notes.git("mv", "a.md", "b.md")
    notes.commit(age=1)
    notes.wait(200)
    notes.git("merge", "-q", "--no-edit", "side")
    assert figures(notes, all_pages=True) == (1, 1, 0)


def test_an_exact_rename_is_followed_and_is_no_use(notes):
    edit(notes, "old/a.md")
    notes.wait(50)
    notes.git("mv", "old", "new")
    notes.commit()
    edit(notes, "new/a.md", after=50)
    assert figures(notes, all_pages=True) == (1, 1, 1)
    assert [folder.name for folder in notes.vault.backtest().folders] == ["new/"]


@pytest.mark.parametrize("leave", [("rm", "-q", "a.md"), ("mv", "a.md", "a.txt")])
def test_a_deleted_page_ends_and_its_path_can_hold_a_new_one(notes, leave):
    edit(notes, "a.md")
    notes.wait(10)
    notes.git(*leave)
    notes.commit()
    edit(notes, "a.md", after=500)
    assert figures(notes, all_pages=True) == (2, 0, 0)
    assert notes.vault.backtest(all_pages=True).policies[0].size == 1


def test_a_vault_in_a_subfolder_with_odd_names(notes):
    names = ["a b.md", "🌱.MD", "-x.markdown", "cafe\u0301.md", 'say "hi"\n.md', "@1.md", "[red]/x.md"]
    names[4] = "say 'hi'.md" if os.name == "nt" else names[4]
    others = ["../outside.md", "templates/t.md", ".obsidian/x.md", "picture.png"]
    inner = Notes(notes.root / "the vault", f'ignore = ["templates/"]\n{EPISODIC}')
    for after in (0, 100):
        edit(notes, *(f"the vault/{name}" for name in names + others), after=after)
    assert figures(inner) == (7, 7, 7)
    assert "[red]/" in inner.mem("backtest").stdout


def test_a_folded_read_counts_when_it_was_made(notes):
    notes.configure(f"{EPISODIC}[sweep]\nkeep_opened = false\n")
    edit(notes, "a.md")
    notes.wait(70)
    notes.vault.show("a.md")
    notes.wait(30)
    notes.vault.sync()
    notes.commit()
    assert figures(notes) == (1, 1, 0)
    edit(notes, "a.md", after=40)  # a miss, because the read was no edit
    assert figures(notes) == (1, 2, 1)


def test_many_reads_in_one_commit_all_count_and_hide_no_edit(notes):
    notes.configure(EPISODIC)
    paths = [f"{n}.md" for n in range(51)]
    edit(notes, "edited.md", *paths)
    notes.wait(5)
    notes.vault.touch(*paths)
    edit(notes, "edited.md")
    assert figures(notes) == (52, 52, 0)


def test_other_writes_by_mem_are_no_use(notes):
    edit(notes, "a.md")
    for write in (notes.vault.pin, notes.vault.unpin):
        notes.wait(100)
        write("a.md")
        notes.commit()
    assert figures(notes) == (1, 0, 0)


@pytest.mark.parametrize("ignored", ["", ".trash/"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_stay_in_the_trash_is_no_deletion(notes, ignored, by_hand):
    notes.configure(EPISODIC)
    notes.write(".gitignore", ignored)
    edit(notes, "back.md", "stays.md")
    notes.wait(100)
    assert len(notes.vault.sweep().trashed) == 2
    notes.commit()
    notes.wait(50)
    shutil.move(notes.root / ".trash/back.md", notes.root) if by_hand else notes.vault.restore("back.md")
    notes.commit()
    edit(notes, "back.md", after=50)
    assert figures(notes) == (2, 1, 1)
    assert notes.vault.backtest().policies[0].size == pytest.approx(UNREAD / 200)


@pytest.mark.parametrize("ignored", ["", ".trash/"])
def test_a_reverted_sweep_is_no_use(notes, ignored):
    notes.write(".gitignore", ignored)
    notes.vault.new("a", path="a.md", body="Text.")
    notes.commit()
    notes.wait(100)
    notes.vault.sweep()
    notes.commit()
    notes.git("revert", "--no-edit", "HEAD")
    assert figures(notes) == (1, 0, 0)


def test_two_pages_trashed_from_one_path_stay_apart(notes):
    notes.configure(EPISODIC)
    for _ in range(2):
        edit(notes, "a.md")
        notes.wait(100)
        notes.vault.sweep()
        notes.commit()
    edit(notes, "b.md", after=100)
    assert notes.has(".trash/a~2.md")
    assert notes.vault.backtest().policies[0].size == pytest.approx(2 * UNREAD / 500)


def test_tiers_pins_and_links_protect_unless_all(notes):
    notes.page("daily/plain.md")
    notes.page("daily/linked.md")
    notes.page("daily/pinned.md", pinned="true")
    notes.page("facts/fact.md", tier="semantic", salience=2)
    notes.page("home.md", "[[linked]]", tier=None)
    notes.commit()
    edit(notes, "daily/plain.md", "daily/linked.md", "daily/pinned.md", "facts/fact.md", "home.md", after=100)
    found = notes.vault.backtest()
    assert (found.policies[0].miss_rate, found.can_decay, found.decaying.miss_rate) == (0.2, 1, 1)
    assert [(f.name, f.miss_rate, f.if_episodic.miss_rate) for f in found.folders] == [
        (".", 0, 1),
        ("daily/", 1 / 3, 1),
        ("facts/", 0, 1),
    ]
    assert figures(notes, all_pages=True) == (5, 5, 5)
    notes.configure("[sweep]\nkeep_linked = false\n")
    assert figures(notes) == (5, 5, 2)


def write(notes, path, text, after=0):
    notes.wait(after)
    notes.write(path, f"{text}\n")
    notes.commit()


def time_in_trash(notes):
    """In days, of the pages under daily/."""
    found = notes.vault.backtest()
    [folder] = (folder for folder in found.folders if folder.name == "daily/")
    return (1 - folder.size) * folder.pages * (found.until - found.since).days


DAILY = '[[rules]]\nmatch = "daily/"\ntier = "episodic"\n'


@pytest.mark.parametrize(
    ("linked", "misses", "trashed"),
    [((0, 120), 1, 80), ((150, None), 0, 150 - UNREAD), ((200, None), 1, 200 - UNREAD)],
)
def test_a_link_counts_while_it_stood(notes, linked, misses, trashed):
    notes.configure(DAILY)
    start, end = linked
    edit(notes, "daily/a.md")
    write(notes, "home.md", "See [[a]].", after=start)
    if end:
        write(notes, "home.md", "Nothing.", after=end - start)
    edit(notes, "daily/a.md", after=200 - (end or start))
    assert (figures(notes)[2], time_in_trash(notes)) == (misses, pytest.approx(trashed))


def test_a_warm_page_s_link_counts_and_passes_no_further(notes):
    notes.configure(DAILY)
    for name, text in (("a", "[[b]]"), ("b", "[[c]]"), ("c", "End.")):
        notes.write(f"daily/{name}.md", f"{text}\n")
    notes.commit()
    edit(notes, "daily/a.md", after=60)
    edit(notes, "daily/b.md", "daily/c.md", after=60)
    assert figures(notes) == (3, 3, 1)
    assert time_in_trash(notes) == pytest.approx(120 - UNREAD)


@pytest.mark.parametrize(
    ("text", "setting", "held"),
    [
        ("- [ ] Call the roofer", "keep_open_task", 150),
        ("---\nstarred: true\n---", "keep_bookmarked", 150),
        ("---\ndue: 2026-09-01\n---", "keep_upcoming", 122.5),
    ],
)
def test_what_a_page_said_held_it_for_as_long_as_it_did(notes, text, setting, held):
    notes.configure(DAILY)
    write(notes, "daily/a.md", text)
    write(notes, "daily/a.md", "Done.", after=150)
    assert (figures(notes)[2], time_in_trash(notes)) == (held < 150, pytest.approx(150 - held, abs=0.01))
    notes.configure(f"{DAILY}[sweep]\n{setting} = false\n")
    assert time_in_trash(notes) == pytest.approx(150 - UNREAD)


def test_a_template_s_task_held_nothing(notes):
    notes.configure(DAILY)
    for number in range(5):
        write(notes, f"daily/{number}.md", f"Day {number}\n\n- [ ] Stretch")
    edit(notes, "daily/0.md", after=100)
    assert figures(notes) == (5, 1, 1)


def test_an_opening_held_a_page_as_long_as_a_new_one_lasts(notes):
    notes.configure(DAILY)
    edit(notes, "daily/a.md")
    notes.wait(70)
    notes.vault.show("a")
    notes.vault.sync()
    notes.commit()
    edit(notes, "daily/a.md", after=75)
    assert figures(notes) == (1, 2, 0)


def test_another_half_life_can_be_tried(notes):
    notes.configure(EPISODIC)
    for after in (0, 100):
        edit(notes, "a.md", after=after)
    assert (figures(notes), figures(notes, half_life_days=50)) == ((1, 1, 1), (1, 1, 0))
    assert "half-life of 50 days" in notes.mem("backtest", "--half-life-days", 50).stdout
    assert "--half-life-days" in notes.mem("backtest", "--half-life-days", 0, code=2).stderr
    assert notes.git("status", "--porcelain") == ""


def test_a_deleted_page_keeps_its_own_tier(notes):
    notes.page("a.md")
    notes.commit()
    edit(notes, "a.md", after=100)
    notes.git("rm", "-q", "a.md")
    notes.commit()
    assert figures(notes) == (1, 1, 1)


def test_the_report_fits_80_columns_and_changes_nothing(notes):
    notes.configure('[[rules]]\nmatch = "daily/"\ntier = "episodic"\n')
    for after in (0, 100, 5):
        edit(notes, "daily/a.md", "facts/b.md", after=after)
    text = notes.mem("backtest").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "25.0%" in next(line for line in text.splitlines() if "your settings" in line)
    chart = "".join(line for line in text.splitlines() if "│" in line or "┤" in line)
    assert [chart.count(mark) for mark in "●○+*"] == [1, 1, 1, 1]
    assert notes.git("status", "--porcelain") == ""


def test_each_lack_of_history_names_its_cause(notes, tmp_path):
    def refused(vault, cause):
        for verb in (vault.vault.backtest, vault.vault.tune):
            with pytest.raises(MemError, match=cause):
                verb()
        adopted = vault.vault.adopt("*", "episodic", dry_run=True)
        assert (adopted.matched, adopted.miss_rate) == (1, None)

    notes.write("a.md", "Text.")
    refused(notes, "not in a git repository")
    notes.git("init", "-q")
    refused(notes, "no commits")
    notes.git("commit", "-q", "--allow-empty", "-m", "empty")
    refused(notes, "No commit holds a page")
    notes.commit()
    notes.git("clone", "-q", "--depth=1", notes.root.as_uri(), tmp_path / "shallow")
    refused(shallow := Notes(tmp_path / "shallow"), "shallow clone")
    notes.git("config", "uploadpack.allowFilter", "true")
    edit(notes, "gone.md")
    notes.git("rm", "-q", "gone.md")
    notes.commit()
    notes.git("clone", "-q", "--filter=blob:none", notes.root.as_uri(), tmp_path / "partial")
    refused(Notes(tmp_path / "partial"), "partial clone")
    assert shallow.json("backtest", code=1)["error"]["code"] == "no-history"


def test_adopt_shows_the_miss_rate_of_the_pages_that_match(notes):
    for after in (0, 100, 5, 5, 5):
        edit(notes, "daily/a.md", "other.md", after=after)
    assert notes.vault.adopt("daily/", dry_run=True).miss_rate is None  # four returns are too few
    for _ in range(16):
        edit(notes, "daily/a.md", after=5)
    said = notes.mem("adopt", "daily/", "--dry-run").stdout
    assert "pages 20 times. With this rule, 1 of those times (5.0%) you would have found" in said
    assert notes.vault.adopt("daily/", "semantic").miss_rate is None  # no sweep takes that tier


@given(st.lists(st.integers(0, 1000), min_size=1), st.floats(0, 1))
def test_the_plain_rule_can_match_any_size(lengths, share):
    rule = Untouched([Gap(None, 0, length, True) for length in lengths], Cost())
    limit = rule.limit_for(share * sum(lengths))
    assert sum(max(0, length - limit) for length in lengths) == pytest.approx(share * sum(lengths), abs=1e-6)
    assert rule.cost(limit).misses == sum(length > limit for length in lengths)
