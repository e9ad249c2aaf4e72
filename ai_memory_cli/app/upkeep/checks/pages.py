"""Pages that are stuck, and keys that cannot be right."""

from collections.abc import Iterator

from ....domain.page import PAST_KEYS
from ....domain.paths import TRASH
from ....domain.times import iso_day
from ....retention.absence import CLOCK_SLACK
from ...evidence.conflicts import is_conflict_copy
from ...survey import Survey
from .finding import Finding


def check(survey: Survey) -> Iterator[Finding]:
    yield from _stuck(survey)
    latest = survey.run.now + CLOCK_SLACK
    for path in sorted(filter(is_conflict_copy, survey.view.scan.paths)):
        if not path.startswith(TRASH):
            remedy = "Move any text that you need into the page that it is a copy of, then delete it."
            yield Finding(
                "sync-conflict", path, None, "a sync tool's conflict copy", remedy, needs_action=True
            )
    for page in sorted(survey.view.dated_after(latest), key=lambda page: page.path):
        keys = page.keys
        if keys.expires_at is not None and page.pinned:
            message = f"pinned by {page.pinned_by}, so its expiry of {iso_day(keys.expires_at)} has no effect"
            remedy = "`mem set PAGE --ttl none` to drop the expiry, or unpin the page to let it go."
            yield Finding("pin-with-expiry", page.path, None, message, remedy)
        future = {f"`{key}`": time for key in PAST_KEYS if (time := getattr(keys, key)) and time > latest}
        if page.edited_at > latest and page.tier and keys.updated_at is None:
            future[page.age_source] = page.edited_at
        for name, time in future.items():
            remedy = "Correct the time, or this machine's clock. A future time counts as today."
            yield Finding("future-time", page.path, None, f"{name} is {iso_day(time)}", remedy)


def _stuck(survey: Survey) -> Iterator[Finding]:
    for problem in survey.view.problems():
        if problem != survey.run.ages.trouble:  # that has a finding of its own
            yield Finding(
                "unreadable", *problem, "Mend it. Until then mem leaves it alone.", needs_action=True
            )
    for problem in survey.view.problems(trashed=True):
        yield Finding("unreadable-in-trash", *problem, "mem never purges these. Mend or delete them by hand.")
    for fate in survey.trash:
        if fate.returns == "changed":
            message = "it was edited, read or pinned after it was trashed"
            yield Finding(
                "changed-in-trash", fate.page.path, None, message, "The next `mem sweep` brings it back."
            )
        elif fate.stranded:
            message = "it changed in the trash, and another page has its path"
            yield Finding(
                "stranded", fate.page.path, None, message, "`mem restore PAGE --to PATH`", needs_action=True
            )
