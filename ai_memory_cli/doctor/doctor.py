"""Looking a vault over. Nothing is changed."""

from typing import NamedTuple

from ..core.run.base import Base
from ..core.run.run import begin
from ..sweep.survey import Survey
from .checks import CHECKS
from .finding import Finding


class Checkup(NamedTuple):
    pages: int
    findings: tuple[Finding, ...]


def doctor(vault: Base) -> Checkup:
    """What is wrong or odd in the pages, the rules, git and the schedule, each with its remedy."""
    with begin(vault) as run:
        survey = Survey(run)
        found = [finding for check in (*CHECKS, *vault.offered("CHECK")) for finding in check(survey)]
        count = survey.view.census().total()
    found.sort(key=lambda finding: (not finding.needs_action, finding.kind))
    return Checkup(pages=count, findings=tuple(found))
