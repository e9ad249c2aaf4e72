"""FSRS-6 with two strengths: retrieval fades between reviews, storage only grows."""

from functools import cache, lru_cache
from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from ..values.page import Page
from ..values.settings import FsrsSettings
from ..values.times import DAY, EPOCH, to_datetime

if TYPE_CHECKING:
    from fsrs import Scheduler

RETRIEVAL_WEIGHT, STORAGE_WEIGHT, MAX_STORAGE = 0.7, 0.3, 10.0
READ_GAIN, LAPSE_GAIN = 0.1, 0.3
MAX_REPLAYED = 3650  # ten years of daily reviews; bounds the replay of any count

Parameters = tuple[float, ...] | None
_DEFAULT = FsrsSettings()


class State(NamedTuple):
    """A page's memory. Each field is the front matter key `fsrs_<field>`."""

    stability: float
    difficulty: float
    storage_strength: float
    reps: int
    lapses: int
    last_review_at: float


STATE_KEYS = tuple(f"fsrs_{field}" for field in State._fields)
_stored = attrgetter(*STATE_KEYS)


def fsrs_score(
    days: float,
    stability: float,
    storage_strength: float = 1.0,
    *,
    salience: float = 1.0,
    settings: FsrsSettings = _DEFAULT,
) -> float:
    """0.7 · retrieval + 0.3 · storage / 10, `days` after the last review, read or edit."""
    return FsrsModel(settings).score((stability * salience, 0.0, storage_strength), days * DAY)


class FsrsModel:
    name = "fsrs"

    def __init__(self, settings: FsrsSettings) -> None:
        self.threshold = settings.cold_threshold
        self.parameters = settings.parameters
        self.decay: float = scheduler(self.parameters).parameters[20]
        self.factor: float = 0.9 ** (-1 / self.decay) - 1

    def curve(self, page: Page) -> tuple[float, ...]:
        state = self.state(page)
        start = max(state.last_review_at, page.age_start, page.keys.last_accessed_at or -inf)
        return state.stability * page.salience, start, state.storage_strength

    def retrieval(self, span: float, seconds: float) -> float:
        # The package's own retrievability floors to whole days, so a score would move in steps.
        if not span:
            return 0.0
        return (1 + self.factor * seconds / DAY / span) ** -self.decay if seconds > 0 else 1.0

    def score(self, curve: tuple[float, ...], now: float) -> float:
        span, start, storage = curve
        return RETRIEVAL_WEIGHT * self.retrieval(span, now - start) + STORAGE_WEIGHT * storage / MAX_STORAGE

    def cold_at(self, curve: tuple[float, ...]) -> float:
        span, start, storage = curve
        needed = (self.threshold - STORAGE_WEIGHT * storage / MAX_STORAGE) / RETRIEVAL_WEIGHT
        if needed <= 0:
            return inf
        if needed > 1 or not span:
            return -inf
        growth: float = needed ** (-1 / self.decay)
        return start + DAY * span * (growth - 1) / self.factor

    def terms(self, page: Page, now: float) -> dict[str, float | None]:
        state, (span, start, _) = self.state(page), self.curve(page)
        return {
            "stability": state.stability,
            "difficulty": state.difficulty,
            "retrieval_strength": self.retrieval(span, now - start),
            "storage_strength": state.storage_strength,
            "salience": page.salience,
            "days_elapsed": max(0, now - start) / DAY,
            "factor": self.factor,
            "w20": self.decay,
        }

    def state(self, page: Page) -> State:
        """The state in the page's keys, with any that are missing made up by replay."""
        stored = _stored(page.keys)
        if None not in stored:
            return State._make(stored)
        replayed = self._replay(page)
        return State._make(new if old is None else old for old, new in zip(stored, replayed, strict=True))

    def after_read(self, state: State, at: float) -> State:
        """A read is a review once a day has passed since the last review, not since the last read."""
        if at - state.last_review_at >= DAY:
            state = self._review(state, at, good=True)
        return _strengthen(state, READ_GAIN)

    def after_forget(self, state: State, at: float) -> State:
        return _strengthen(self._review(state, max(at, state.last_review_at), good=False), LAPSE_GAIN)

    def _review(self, state: State, at: float, *, good: bool) -> State:
        days = int((at - state.last_review_at) // DAY)
        memory = _reviewed(self.parameters, state.stability, state.difficulty, days, good)
        return State(*memory, state.storage_strength, state.reps + 1, state.lapses + (not good), at)

    def _replay(self, page: Page) -> State:
        """A Good review at creation, then the page's reads, spread evenly up to the last."""
        keys = page.keys
        count, last_read = keys.access_count or 0, keys.last_accessed_at
        created = page.note.created if keys.created_at is None else keys.created_at
        if created is None:
            created = page.edited_at
            if last_read is not None and last_read < created:  # it is older than that: say a read a day
                created = last_read - min(count, MAX_REPLAYED) * DAY
        born = int(created)
        span = int(last_read - born) if count and last_read is not None else 0
        reviews = gap_days = elapsed = 0
        if span > 0:
            reads_per_review = -(-int(DAY) * count // span)
            reviews = count // reads_per_review
            gap_days = reads_per_review * span // (count * int(DAY))
            elapsed = reviews * reads_per_review * span // count
        memory = _after_reviews(self.parameters, gap_days, min(reviews, MAX_REPLAYED))
        return _strengthen(State(*memory, 1.0, 1 + reviews, 0, born + elapsed), READ_GAIN * count)


def has_state(page: Page) -> bool:
    return any(value is not None for value in _stored(page.keys))


def with_state(page: Page, state: State) -> Page:
    return page.with_keys(**dict(zip(STATE_KEYS, state, strict=True)))


def _strengthen(state: State, gain: float) -> State:
    return state._replace(storage_strength=min(MAX_STORAGE, round(state.storage_strength + gain, 9)))


@cache
def scheduler(parameters: Parameters) -> "Scheduler":
    """Raises ValueError for parameters outside the package's bounds."""
    from fsrs.scheduler import DEFAULT_PARAMETERS, Scheduler

    return Scheduler(
        parameters or DEFAULT_PARAMETERS, learning_steps=(), relearning_steps=(), enable_fuzzing=False
    )


@lru_cache(maxsize=65536)
def _reviewed(
    parameters: Parameters, stability: float | None, difficulty: float | None, days: int, good: bool
) -> tuple[float, float]:
    """Stability and difficulty after one review. The package counts whole days, so pages share results."""
    from fsrs import Card, Rating
    from fsrs import State as Phase

    # Without a card_id, Card() sleeps to make one from the clock.
    card = Card(0, due=EPOCH)
    if stability is not None:
        card = Card(0, Phase.Review, None, stability, difficulty, due=EPOCH, last_review=EPOCH)
    rating = Rating.Good if good else Rating.Again
    card, _ = scheduler(parameters).review_card(card, rating, to_datetime(min(days, 1_000_000) * DAY))
    assert card.stability is not None
    assert card.difficulty is not None
    return card.stability, card.difficulty


@lru_cache(maxsize=65536)
def _after_reviews(parameters: Parameters, gap_days: int, reviews: int) -> tuple[float, float]:
    memory = _reviewed(parameters, None, None, 0, True)
    for _ in range(reviews):
        memory = _reviewed(parameters, *memory, gap_days, True)
    return memory
