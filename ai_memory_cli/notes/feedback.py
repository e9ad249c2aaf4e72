"""Saying how useful a page was."""

from ..core.run.arguments import choice
from ..core.run.base import Base
from ..core.run.run import begin
from ..core.scores.events import FEEDBACK, after_feedback
from ..core.values.page import Page
from ..sweep.results import Changes
from .keys import change
from .supersede import ending, unmarked


def feedback(vault: Base, page: str, signal: str) -> Changes:
    """Move a page's salience: `helpful` up, `not-helpful` down, `stale` and `wrong` to the floor.

    The last two also mark it as outdated, until it is called `helpful` or is corrected with `update`.
    """
    signal = choice("signal", signal, FEEDBACK)

    def edit(found: Page) -> Page:
        if signal == "helpful":
            found = unmarked(found)
        elif signal != "not-helpful":
            found = ending(found, run.now).with_keys(marked_as=signal)
        salience = after_feedback(found.salience, signal)
        return found if salience == found.salience else found.with_keys(salience=salience)

    with begin(vault) as run:
        return change(run, [page], edit)
