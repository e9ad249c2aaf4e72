"""A merge that has stopped, a clone that has no merge driver, and a history that cannot be read."""

from collections.abc import Iterator

from ...core.git.repository import GitError, Repository, git
from ...doctor.finding import Finding
from ...sweep.survey import Survey
from .conflicts import unmerged
from .driver_setup import fault

_MEND_GIT = "Make `git status` and `git log --raw` work here. Until then ages come from the files' times."


def check(survey: Survey) -> Iterator[Finding]:
    run = survey.run
    if not run.ages.in_git:
        return
    try:
        operation = Repository.at(run.root).operation()
        conflicts = unmerged(run.root)
        for path in conflicts:
            remedy = "`mem git resolve` settles those that the trash caused, and lists the rest."
            yield Finding("git-conflict", path, None, "git could not merge it", remedy, needs_action=True)
        if operation and not conflicts:
            message = f"a git {operation} is under way, so no sweep will run"
            yield Finding(
                "git-busy", None, None, message, "Finish or abort it; see `git status`.", needs_action=True
            )
        if cause := fault(run.root):
            shared = any(group.tier for group in survey.view.census()) and bool(git(run.root, "remote"))
            yield Finding("merge-driver", None, None, cause, "`mem git install`", needs_action=shared)
    except GitError as error:
        yield Finding("git-failed", None, None, str(error), _MEND_GIT, needs_action=True)
        return
    run.ages.committed("")  # reads the history, if no page has needed it yet
    if run.ages.trouble:
        yield Finding("git-failed", None, None, run.ages.trouble.message, _MEND_GIT, needs_action=True)
