"""The brake: why a sweep that would move or delete pages must be told to go ahead."""

from collections.abc import Iterator
from math import inf

from ..core.git.repository import left_out
from ..core.local import ledger
from ..core.values.errors import CANNOT_OPEN
from ..core.values.paths import CONFIG, TRASH
from .absence import last_use, trips_brake
from .policy import TRASHING
from .survey import Survey
from .trash_policy import went_for


def brake_causes(survey: Survey, tonight: int, can_decay: int, *, attended: bool) -> list[str]:
    """Each is the end of a sentence. This sweep would trash `tonight` of the pages that `can_decay`."""
    return [*_too_many(survey, tonight, can_decay, attended), *partial_view(survey)]


def _too_many(survey: Survey, tonight: int, can_decay: int, attended: bool) -> Iterator[str]:
    unseen = _swept_unseen(survey) if tonight and not attended else 0
    if trips_brake(tonight, unseen, can_decay):
        cause = f"this sweep would trash {tonight:,} of the {can_decay:,} pages that can decay"
        yield cause + f", and {unseen:,} more have gone since the vault was last used" * bool(unseen)


def _swept_unseen(survey: Survey) -> int:
    """Since anyone last edited or read a page, or told a sweep to go ahead."""
    run = survey.run
    approved = ledger.last_run(run.root).approved_at
    since = approved if approved is not None and approved <= run.now else -inf
    swept = (f.page.keys.trashed_at or 0 for f in survey.trash if went_for(f.page) in TRASHING)
    times = [at for at in swept if since < at <= run.now]
    used = last_use(survey.view.uses(), run.now) if times else 0
    return sum(at >= int(used) for at in times)


def partial_view(survey: Survey) -> Iterator[str]:
    """What is out of sight may link to a page, or be what a pin was meant for."""
    run, view = survey.run, survey.view
    closed = [p.path for p in view.problems() if p.message.startswith(CANNOT_OPEN)]
    if closed := [path for path in closed if not path.startswith(TRASH)]:
        yield f"{_some(closed)} cannot be opened, so links from there are not seen"
    if absent := left_out(run.root, run.settings.ignore):
        yield f"a sparse checkout leaves out {_some(absent)}, so links from there are not seen"
    for rule in run.settings.rules:
        if rule.pins() and not view.has_match(rule):
            yield f"the rule for {rule.label()} in {CONFIG} pins no page"


def _some(paths: list[str]) -> str:
    return paths[0] + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
