"""Saying how useful a page was."""

from ...domain.page import Page
from ...retention.events import FEEDBACK, after_feedback
from ..core.arguments import choice
from ..core.base import Base
from ..core.run import begin
from ..results import Changes
from .change import change


def feedback(vault: Base, page: str, signal: str) -> Changes:
    """Move a page's salience: `helpful` up, `not-helpful` down, `stale` and `wrong` to the floor."""
    signal = choice("signal", signal, FEEDBACK)

    def edit(found: Page) -> Page:
        salience = after_feedback(found.salience, signal)
        return found if salience == found.salience else found.with_keys(salience=salience)

    with begin(vault) as run:
        return change(run, [page], edit)
