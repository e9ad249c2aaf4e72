"""Settings that are lost, and rules that cover nothing."""

from collections.abc import Iterator

from ....domain.paths import CONFIG
from ...core.lost_settings import lost_settings
from ...survey import Survey
from .finding import Finding


def check(survey: Survey) -> Iterator[Finding]:
    if lost := lost_settings(survey.run.root):
        message, remedy = str(lost).split("\n")
        yield Finding("lost-settings", None, None, message, remedy, needs_action=True)
    for rule in survey.run.settings.rules:
        if not survey.view.has_match(rule):
            # A pin that misses leaves the pages it was meant for unprotected.
            message = f"the rule for {rule.label()} {'pins' if rule.pins() else 'matches'} no page"
            remedy = "Correct the rule, or remove it. Its `match` is a .gitignore pattern."
            yield Finding("idle-rule", CONFIG, None, message, remedy, needs_action=rule.pins())
