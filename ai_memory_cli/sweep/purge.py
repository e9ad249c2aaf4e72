"""Deleting trashed pages for good."""

from typing import NamedTuple

from ..core.run.base import Base
from ..core.run.lookup import named_in_trash
from ..core.run.run import begin
from ..core.run.write import reporting, writing
from ..core.values.errors import MemError, PageError, Problem, UsageError, param
from .apply import Applier
from .brake import partial_view
from .plan import due_for_purge
from .results import TrashEntry, trash_entry
from .survey import Fate, Survey


class Purged(NamedTuple):
    dry_run: bool
    purged: tuple[TrashEntry, ...]
    problems: tuple[Problem, ...]


class PartialViewError(MemError):
    """As the sweep's brake: some of the vault is out of sight, and may link to what would be deleted."""

    code = "brake"
    exit_code = 3


def purge(
    vault: Base, *pages: str, everything: bool = False, yes: bool = False, dry_run: bool = False
) -> Purged:
    """Delete for good what has passed its window. Named pages, or `everything`, go early, and need `yes`."""
    if pages and everything:
        raise UsageError(f"Name pages or give {param('everything')}, not both.")
    if (pages or everything) and not (yes or dry_run):
        raise UsageError(
            f"Purging early cannot be undone. Add {param('yes')}, or {param('dry_run')} to see what would go."
        )
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        survey = Survey(run)
        problems: list[Problem] = []
        if pages:
            chosen = _named(survey, pages, problems)
        else:
            chosen = (
                [fate for fate in survey.trash if not fate.spared] if everything else due_for_purge(survey)
            )
        if chosen and not (dry_run or yes) and (causes := "; ".join(partial_view(survey))):
            raise PartialViewError(f"Stopped: {causes}. Nothing changed.\nAdd {param('yes')} to go ahead.")
        if not dry_run:
            applier = Applier(run)
            chosen = applier.purge(chosen)
            problems += applier.skipped + applier.failures
        return Purged(dry_run=dry_run, purged=tuple(map(trash_entry, chosen)), problems=tuple(problems))


def _named(survey: Survey, names: tuple[str, ...], problems: list[Problem]) -> list[Fate]:
    allowed, fates = [], {fate.page.path: fate for fate in survey.trash}
    for fate in (fates[page.path] for page in named_in_trash(survey.view, names, problems, exactly=True)):
        with reporting(problems, fate.page.path, alone=len(names) == 1):
            if fate.spared:
                raise PageError(fate.page.path, f"not purged, because {fate.spared}")
            allowed.append(fate)
    return allowed
