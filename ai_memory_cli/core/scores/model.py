"""What the sweep needs of a scoring model."""

from typing import Protocol

from ..values.page import Defaults, Keys, Note, Page
from ..values.settings import Settings
from .decay import DecayModel
from .fsrs import FsrsModel

# The few numbers that fix a page's score for all time, if it is left alone. A score never rises with time.
Curve = tuple[float, ...]


class Model(Protocol):
    name: str
    threshold: float

    def curve(self, page: Page) -> Curve: ...

    def score(self, curve: Curve, now: float) -> float: ...

    def cold_at(self, curve: Curve) -> float:
        """When the score falls below the threshold: -inf if it was never above, inf if it never does."""

    def terms(self, page: Page, now: float) -> dict[str, float | None]:
        """The formula's inputs and parts, for `explain`."""


def model_for(settings: Settings) -> Model:
    return FsrsModel(settings.fsrs) if settings.model == "fsrs" else DecayModel(settings.decay)


def lifetime(model: Model, defaults: Defaults, tier: str | None) -> float:
    """The seconds that a new page lasts unread."""
    keys = Keys(tier=tier, created_at=0)
    return model.cold_at(model.curve(Page(Note("", keys, ""), keys, defaults, 0, "")))
