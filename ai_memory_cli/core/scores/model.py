"""The default scoring model, and the choice between the two."""

from math import exp, inf, log, log1p

from ..values.page import Defaults, Keys, Note, Page
from ..values.settings import DecaySettings, Settings
from ..values.times import DAY
from .fsrs import FsrsModel

Curve = tuple[float, ...]  # the few numbers that fix a page's score for all time, if it is left alone
_DEFAULT = DecaySettings()


def decay_score(
    age_days: float,
    access_count: int = 0,
    days_since_access: float | None = None,
    *,
    salience: float = 1.0,
    distinct_actors: int = 0,
    settings: DecaySettings = _DEFAULT,
) -> float:
    """salience · exp(−λ · age) + σ · ln(1 + reads) · exp(−μ · days since the last read) · breadth"""
    model = DecayModel(settings)
    use = 0.0 if days_since_access is None else model.use(access_count, distinct_actors)
    return model.score((salience, -age_days * DAY, settings.rate, use, -(days_since_access or 0) * DAY), 0)


class DecayModel:
    """Salience fades with age, and reads add a term that fades faster."""

    name = "decay"

    def __init__(self, settings: DecaySettings) -> None:
        self.settings = settings
        self.threshold = settings.cold_threshold
        self.mu = settings.mu

    def breadth(self, actors: int) -> float:
        return 1 + self.settings.breadth_weight * log(actors) if actors > 1 else 1.0

    def use(self, count: int, actors: int) -> float:
        return self.settings.sigma * log1p(count) * self.breadth(actors)

    def curve(self, page: Page) -> Curve:
        keys, start, half_life = page.keys, page.age_start, page.defaults.half_life_days
        rate = log(2) / half_life if half_life else self.settings.rate
        if keys.last_accessed_at is None:
            return page.salience, start, rate, 0.0, start
        use = self.use(keys.access_count or 0, len(keys.accessed_by or ()))
        return page.salience, start, rate, use, keys.last_accessed_at

    def score(self, curve: Curve, now: float) -> float:
        salience, start, rate, use, read_at = curve
        if now > start:
            salience *= exp(rate * (start - now) / DAY)
        if use and now > read_at:
            use *= exp(self.mu * (read_at - now) / DAY)
        return salience + use

    def cold_at(self, curve: Curve) -> float:
        """When the score falls below the threshold: -inf if it was never above, inf if it never does."""
        salience, start, rate, use, read_at = curve
        limit, mu = self.threshold, self.mu
        if salience + use < limit:
            return -inf
        if not use or not mu:
            return _falls_to(limit - use, salience, start, rate)
        if not salience or not limit:
            return _falls_to(limit, use, read_at, mu)
        moment = start if start > read_at else read_at
        if self.score(curve, moment) < limit:  # it crossed while the later term still stood at its full value
            if start < read_at:
                return _falls_to(limit - use, salience, start, rate)
            return _falls_to(limit - salience, use, read_at, mu)
        moment = max(moment, _falls_to(limit, salience, start, rate), _falls_to(limit, use, read_at, mu))
        for _ in range(100):  # Newton's method on ln(score), which is convex: it closes in from the left
            first = salience * exp(rate * (start - moment) / DAY)
            second = use * exp(mu * (read_at - moment) / DAY)
            slope = rate * first + mu * second
            step = DAY * log((first + second) / limit) * (first + second) / slope if slope else 0
            moment += step
            if step < 10:  # seconds. The next would be under a thousandth of one
                break
        return moment

    def terms(self, page: Page, now: float) -> dict[str, float | None]:
        """The formula's inputs and parts, for `explain`."""
        salience, start, rate, use, read_at = self.curve(page)
        keys = page.keys
        return {
            "salience": salience,
            "lambda": rate,
            "age_term": self.score((salience, start, rate, 0.0, read_at), now),
            "sigma": self.settings.sigma,
            "mu": self.mu,
            "access_count": keys.access_count or 0,
            "days_since_access": None if keys.last_accessed_at is None else max(0, now - read_at) / DAY,
            "breadth": self.breadth(len(keys.accessed_by or ())),
            "access_term": self.score((0.0, start, rate, use, read_at), now),
        }


def _falls_to(level: float, height: float, start: float, rate: float) -> float:
    return start + DAY * (log(height) - log(level)) / rate if level > 0 else inf


# A model turns a page into a curve. From that come its `score` at any time, which never rises, and `cold_at`.
Model = DecayModel | FsrsModel


def model_for(settings: Settings) -> Model:
    return FsrsModel(settings.fsrs) if settings.model == "fsrs" else DecayModel(settings.decay)


def lifetime(model: Model, defaults: Defaults, tier: str | None) -> float:
    """The seconds that a new page lasts unread."""
    keys = Keys(tier=tier, created_at=0)
    return model.cold_at(model.curve(Page(Note("", keys, ""), keys, defaults, 0, "")))
