"""Looking a vault over. Nothing is changed."""

from typing import NamedTuple

from ..core.base import Base
from ..core.run import begin
from ..survey import Survey
from .checks import agents, attachments, git, headers, links, pages, privacy, schedule, settings
from .checks.finding import Finding

CHECKS = (
    pages.check,
    headers.check,
    links.check,
    attachments.check,
    settings.check,
    git.check,
    privacy.check,
    schedule.check,
    agents.check,
)


class Checkup(NamedTuple):
    pages: int
    findings: tuple[Finding, ...]


def doctor(vault: Base) -> Checkup:
    """What is wrong or odd in the pages, the rules, git and the schedule, each with its remedy."""
    with begin(vault) as run:
        survey = Survey(run)
        found = [finding for check in CHECKS for finding in check(survey)]
        count = survey.view.census().total()
    found.sort(key=lambda finding: (not finding.needs_action, finding.kind))
    return Checkup(pages=count, findings=tuple(found))
