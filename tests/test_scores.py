"""Both models: their reference values, and the day a page goes cold."""

from datetime import timedelta

import fsrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_cli import DecaySettings, decay_score, fsrs_score
from ai_memory_cli.core.scores.events import with_reads
from ai_memory_cli.core.scores.fsrs import FsrsModel
from ai_memory_cli.core.scores.model import model_for
from ai_memory_cli.core.values.page import Defaults, Keys, Note, Page, Read
from ai_memory_cli.core.values.settings import FsrsSettings, Settings
from ai_memory_cli.core.values.times import DAY, to_datetime

from .notes import NOW, ago

FSRS = Settings(model="fsrs")
DECAY_TABLE = [
    (0, 0, None, 1.0, 0, 1.0),
    (80, 0, None, 1.0, 0, 0.201896518),
    (81, 0, None, 1.0, 0, 0.197898699),
    (30, 0, None, 0.25, 0, 0.137202909),
    (200, 50, 2, 1.0, 0, 2.196035147),
    (180, 12, 2, 1.0, 0, 1.447971730),
    (30, 20, 1, 1.0, 10, 4.324517225),
]


def page_born(at=0.0, **keys):
    own = Keys(tier="episodic", created_at=at, **keys)
    return Page(Note("x.md", own, "x"), own, Defaults(), at, "")


def after_reads(seconds):
    return with_reads(page_born(), [Read("x.md", second) for second in seconds], FSRS)


@pytest.mark.parametrize(("age", "count", "since", "salience", "actors", "expected"), DECAY_TABLE)
def test_the_decay_table(notes, age, count, since, salience, actors, expected):
    weighted = DecaySettings(breadth_weight=0.5)
    score = decay_score(age, count, since, salience=salience, distinct_actors=actors, settings=weighted)
    assert score == pytest.approx(expected, abs=1e-9)

    notes.configure("[decay]\nbreadth_weight = 0.5")
    read = {"last_accessed_at": since and ago(since), "accessed_by": list(range(actors))}
    notes.page("x.md", age=age, salience=salience, access_count=count, **read)
    assert notes.info("x.md").score == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("model", "days"), [("decay", 80.472), ("fsrs", 80.8)])
def test_when_an_unread_page_goes_cold(notes, model, days):
    notes.configure(f'model = "{model}"')
    assert (notes.vault.new("x").cold_at - NOW) / timedelta(days=1) == pytest.approx(days, rel=1e-3)


def test_the_fsrs_table(notes):
    assert [fsrs_score(day, 2.3065) for day in (0, 30, 81)] == pytest.approx(
        [0.73, 0.497268, 0.433821], abs=1e-6
    )
    notes.configure('model = "fsrs"')
    notes.vault.new("x")
    assert notes.vault.explain("x").terms["difficulty"] == pytest.approx(2.118104, abs=1e-6)
    for gap in (3, 7, 20):
        notes.wait(gap)
        notes.vault.show("x")
    notes.wait(60)
    page = notes.vault.explain("x")
    assert page.score == pytest.approx(0.690811, abs=1e-6)
    assert page.terms["stability"] == pytest.approx(100.0155, abs=1e-4)
    assert page.terms["difficulty"] == pytest.approx(2.09746, abs=1e-5)
    assert page.terms["storage_strength"] == 1.3


def driven_directly(seconds):
    scheduler = fsrs.Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)
    card, _ = scheduler.review_card(fsrs.Card(1), fsrs.Rating.Good, to_datetime(0))
    for moment in map(to_datetime, seconds):
        if moment - card.last_review >= timedelta(hours=24):
            card, _ = scheduler.review_card(card, fsrs.Rating.Good, moment)
    return card


@given(st.lists(st.integers(60, 3600) | st.integers(3600, 200 * 86400), max_size=40))
def test_any_history_agrees_with_the_fsrs_package(gaps):
    seconds = [sum(gaps[: index + 1]) for index in range(len(gaps))]
    state, card = FsrsModel(FsrsSettings()).state(after_reads(seconds)), driven_directly(seconds)
    assert (state.stability, state.difficulty) == (card.stability, card.difficulty)
    assert to_datetime(state.last_review_at) == card.last_review
    assert state.storage_strength == pytest.approx(1 + 0.1 * len(gaps))


@given(st.integers(1, 60), st.integers(60, 20 * 86400))
def test_replay_equals_evenly_spread_reads(count, gap):
    model = FsrsModel(FsrsSettings())
    replayed = model.state(page_born(access_count=count, last_accessed_at=count * gap))
    assert replayed == model.state(after_reads([gap * number for number in range(1, count + 1)]))


def test_close_reads_raise_stability_and_never_lower_it():
    assert after_reads([23 * 3600 * n for n in range(1, 31)]).keys.fsrs_stability > 20
    same_day = [after_reads([5 * DAY + 3600 * n for n in range(reads)]).keys for reads in range(1, 11)]
    assert len({keys.fsrs_stability for keys in same_day}) == 1
    assert same_day[-1].fsrs_storage_strength == 2


def test_a_billion_reads_replay(notes):
    notes.page("x.md", created_at="0001-01-01", access_count=10**9, last_accessed_at=ago(1))
    assert notes.vault.explain("x", model="fsrs").terms["storage_strength"] == 10


@settings(max_examples=400)
@given(
    st.sampled_from(["decay", "fsrs"]),
    st.floats(0, 5),
    st.integers(0, 500),
    st.none() | st.integers(-400 * 86400, 400 * 86400),
    st.builds(
        lambda a, b: DecaySettings(rate=a, mu=b), st.floats(0.001, 1), st.just(0) | st.floats(0.001, 1)
    ),
)
def test_a_page_is_warm_a_minute_before_cold_at_and_cold_a_minute_after(
    name, salience, count, read_at, decay
):
    model = model_for(Settings(model=name, decay=decay))
    curve = model.curve(page_born(salience=salience, access_count=count, last_accessed_at=read_at))
    cold_at = model.cold_at(curve)
    assert cold_at < -1e12 or model.score(curve, min(cold_at, 1e10) - 60) >= model.threshold
    assert cold_at > 1e11 or model.score(curve, max(cold_at, -1e12) + 60) < model.threshold


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_the_sweep_takes_a_page_at_cold_at_and_not_before(notes, model):
    notes.configure(f'model = "{model}"')
    notes.page("x.md", age=30, access_count=2, last_accessed_at=ago(3))
    cold_at, minute = notes.info("x.md").cold_at, timedelta(minutes=1)
    assert notes.vault.sweep(at=cold_at - minute).kept == {"warm": 1}
    assert len(notes.vault.sweep(at=cold_at + minute).trashed) == 1
    assert notes.has("x.md")


def test_forget_is_an_again_review(notes):
    notes.configure('model = "fsrs"')
    notes.vault.new("x")
    notes.wait(10)
    notes.vault.forget("x")
    notes.vault.restore("x")
    terms = notes.vault.explain("x").terms
    assert terms["stability"] < 2.3065
    assert terms["storage_strength"] == 1.3
    assert "fsrs_lapses: 1" in notes.read("x.md")


def test_fsrs_keys_are_written_only_under_fsrs_and_then_kept_current(notes):
    notes.page("x.md", age=20, access_count=3, last_accessed_at=ago(2))
    notes.write("plain.md", "No tier.")
    notes.vault.touch("x")
    assert "fsrs" not in notes.read("x.md")
    preview = notes.info("x.md", model="fsrs").score
    assert notes.vault.sync(backfill=True).updated == ("x.md",)
    assert notes.vault.sync(backfill=True).updated == ()
    notes.vault.config("model", "fsrs")
    assert notes.info("x.md").score == preview
    notes.vault.config("model", "decay")
    notes.wait(5)
    notes.vault.touch("x")
    assert "fsrs_storage_strength: 1.5" in notes.read("x.md")


def test_an_edit_does_not_wipe_the_replay_of_a_page_with_no_creation_date(notes):
    notes.page("x.md", access_count=5, last_accessed_at=ago(9))
    assert notes.vault.explain("x", model="fsrs").terms["stability"] > 10
